import type { Body } from './body.ts';
import { BIT } from './range.ts';
import { type Signal, mux } from './signal.ts';

export interface Beats {
  readonly valid: Signal;
  readonly data: Signal;
}

/**
 * Registers valid, data and ready without losing throughput, at the cost of two copies of the data.
 * `source` is given the registered ready. The output data is zero while it is not valid.
 */
export function skidBuffer(
  m: Body,
  name: string,
  downstreamReady: Signal,
  source: (ready: Signal) => Beats,
): Beats & { readonly nextReady: Signal } {
  const ready = m.state(`${name}_ready`, BIT);
  const upstream = source(ready);

  m.comment('A spare register catches the beat that is already on its way when the receiver stalls.');
  const valid = m.state(`${name}_valid`, BIT);
  const free = m.wire(`${name}_free`, downstreamReady.or(valid.not()));
  const waiting = m.wire(`${name}_waiting`, upstream.valid.or(ready.not()));
  const spare = m.register(`${name}_spare`, upstream.data, { enable: ready });
  const nextReady = free.or(waiting.not());
  m.update(ready, nextReady, { reset: 1 });
  m.update(valid, waiting, { reset: 0, enable: free });
  const data = m.register(`${name}_data`, mux(ready, mux(upstream.valid, upstream.data, 0), spare), {
    reset: 0,
    enable: free,
  });
  return { valid, data, nextReady };
}
