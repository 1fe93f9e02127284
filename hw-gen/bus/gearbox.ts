/**
 * Between the bus's words and a core's beats. One width is the other times a power of two, so a part never straddles
 * two beats, and no shifter is needed. The cores' own packers, whose fields do straddle words, share no logic with it.
 */
import { times } from '../../src/times.ts';
import { all, select } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { counter } from '../hdl/sequential.ts';
import { concat, mux } from '../hdl/signal.ts';
import { type StreamType, link, streamType } from '../hdl/stream.ts';

type Beats = readonly [StreamType<'data' | 'last'>, string];

export type Gearbox = Module<never, never, { in: Beats }, { out: Beats }>;

function beats(width: number, doc: string): Beats {
  return [streamType({ data: [bits(width), 'the beat'], last: [BIT, "it is a packet's last"] }, { stalls: true }), doc];
}

/** The first narrow beat is the lowest part of the wide one. */
export function gearbox(name: string, from: number, to: number): Gearbox {
  const spec = {
    name,
    doc: `Turns beats of ${from} bits into beats of ${to}, the lowest bits first.`,
    sinks: { in: beats(from, `${from} bits in`) },
    sources: { out: beats(to, `${to} bits out`) },
  };
  const parts = Math.max(from, to) / Math.min(from, to);

  return defineModule(spec, (m, _, { sinks: { in: input }, sources: { out: output } }) => {
    if (parts === 1) return link(input, output);
    const { data, last } = input.payload;
    if (from > to) {
      const part = counter(m, 'part', parts, input.valid.and(output.ready));
      const slices = times(parts, (i) => data.slice(i * to, to));
      input.accept(output.ready.and(part.atEnd));
      return output.send(input.valid, { data: select(part.count, slices), last: last.and(part.atEnd) });
    }

    m.comment('The early parts gather apart from the beat that waits, so in_ready does not depend on out_ready.');
    const [valid, gathered] = [m.state('out_valid', BIT), m.state('gathered', bits(to - from))];
    const taken = m.declare('taken', BIT);
    const part = counter(m, 'part', parts, taken);
    const ready = m.wire('in_ready', all(part.atEnd, valid).not());
    m.drive(taken, input.valid.and(ready));
    const completes = m.wire('completes', part.last);
    const joined = m.wire('joined', concat(data, gathered));
    m.update(gathered, joined.shiftRight(from), { reset: 0, enable: taken });
    m.update(valid, mux(valid, output.ready.not(), completes), { reset: 0 });
    input.accept(ready);
    return output.send(valid, {
      data: m.register('out_data', joined, { reset: 0, enable: completes }),
      last: m.register('out_last', last, { reset: 0, enable: completes }),
    });
  });
}
