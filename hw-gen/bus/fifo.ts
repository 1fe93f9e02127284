/** The streams' plumbing: a FIFO, and gearboxes between beats of two widths. */
import { times } from '../../src/times.ts';
import { next, select } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { concat, mux } from '../hdl/signal.ts';
import { ram } from '../tech/memory.ts';

type Input = 'in_valid' | 'in_data' | 'out_ready';
type Output = 'in_ready' | 'out_valid' | 'out_data';

export type Gearbox = Module<Input | 'in_last', Output | 'out_last'>;

export interface FifoShape {
  readonly depth: number;
  readonly style: 'block' | 'distributed';
}

/** `depth` is a power of two. */
export function fifo(
  name: string,
  width: number,
  depth: number,
  style: FifoShape['style'] = 'block',
): Module<Input, Output | 'level'> {
  const spec = {
    name,
    doc: `A FIFO of ${depth} words in ${style} RAM. The oldest word waits in the RAM's read register, from 2 cycles after it came.`,
    inputs: { in_valid: [BIT, ''], in_data: [bits(width), ''], out_ready: [BIT, ''] },
    outputs: { in_ready: '', out_valid: '', out_data: '', level: 'how many words it holds' },
  } as const;
  const addressBits = Math.log2(depth);

  return defineModule(spec, (m, { in_valid, in_data, out_ready }) => {
    const level = m.state('level', bits(addressBits + 1));
    const valid = m.state('out_valid', BIT);
    const [head, tail] = [m.state('head', below(depth)), m.state('tail', below(depth))];
    const ready = m.wire('in_ready', level.bit(addressBits).not());
    const push = m.wire('push', in_valid.and(ready));
    const pop = m.wire('pop', valid.and(out_ready));
    m.update(level, mux(push, next(level), level.subtract(1).low(level.width)), { reset: 0, enable: push.xor(pop) });
    m.update(tail, next(tail), { reset: 0, enable: push });

    m.comment('The read register holds a word of any full FIFO, so equal addresses always mean an empty RAM.');
    const stored = m.wire('stored', head.equals(tail).not());
    const free = m.wire('free', out_ready.or(valid.not()));
    const fetch = m.wire('fetch', stored.and(free));
    m.update(head, next(head), { reset: 0, enable: fetch });
    m.update(valid, stored, { reset: 0, enable: free });
    const data = ram(m, { prefix: name }, 'words', {
      depth,
      style,
      write: { address: tail, data: in_data, enable: push },
      readAddress: head,
      readEnable: fetch,
    });
    return { in_ready: ready, out_valid: valid, out_data: data, level };
  });
}

/** One width is the other times a power of two. The first narrow beat is the lowest part of the wide one. */
export function gearbox(name: string, from: number, to: number): Gearbox {
  const spec = {
    name,
    doc: `Turns beats of ${from} bits into beats of ${to}, the lowest bits first.`,
    inputs: { in_valid: [BIT, ''], in_data: [bits(from), ''], in_last: [BIT, ''], out_ready: [BIT, ''] },
    outputs: { in_ready: '', out_valid: '', out_data: '', out_last: '' },
  } as const;
  const parts = Math.max(from, to) / Math.min(from, to);

  return defineModule(spec, (m, { in_valid, in_data, in_last, out_ready }) => {
    if (parts === 1) return { in_ready: out_ready, out_valid: in_valid, out_data: in_data, out_last: in_last };
    const part = m.state('part', below(parts));
    const final = m.wire('final_part', part.equals(parts - 1));
    if (from > to) {
      m.update(part, next(part), { reset: 0, enable: in_valid.and(out_ready) });
      const slices = times(parts, (i) => in_data.slice(i * to, to));
      return {
        in_ready: out_ready.and(final),
        out_valid: in_valid,
        out_data: select(part, slices),
        out_last: in_last.and(final),
      };
    }
    const [valid, data] = [m.state('out_valid', BIT), m.state('out_data', bits(to))];
    const ready = m.wire('in_ready', out_ready.or(valid.not()));
    const taken = m.wire('taken', in_valid.and(ready));
    m.update(part, next(part), { reset: 0, enable: taken });
    m.update(valid, in_valid.and(final), { reset: 0, enable: ready });
    m.update(data, concat(in_data, data.shiftRight(from)), { reset: 0, enable: taken });
    const last = m.register('out_last', in_last, { enable: taken });
    return { in_ready: ready, out_valid: valid, out_data: data, out_last: last };
  });
}
