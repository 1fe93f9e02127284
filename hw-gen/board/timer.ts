import type { Body } from '../hdl/module.ts';
import { below } from '../hdl/range.ts';
import { type Signal, mux } from '../hdl/signal.ts';

/** Pulses once `running` has been high for `first` cycles, and then after every `period`. */
export function timer(m: Body, name: string, running: Signal, period: number, first = period): Signal {
  const remaining = m.state(`${name}_remaining`, below(period));
  const tick = m.wire(name, running.and(remaining.equals(0)));
  // It is reloaded at zero, so it never goes below.
  const counted = mux(tick, period - 1, remaining.subtract(1).reinterpret(remaining.range));
  m.update(remaining, mux(running, counted, first - 1));
  return tick;
}
