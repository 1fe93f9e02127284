import { all, next } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { mux, signal } from '../hdl/signal.ts';
import { streamType } from '../hdl/stream.ts';
import { type RamStyle, ram } from '../tech/memory.ts';
import { WORD_BITS } from './register-map.ts';

export interface FifoShape {
  /** A power of two. */
  readonly depth: number;
  readonly style: RamStyle;
  /** Whether it overwrites each word that has left. */
  readonly erases: boolean;
}

const WORDS = streamType({ data: [bits(WORD_BITS), 'the word'] }, { stalls: true });
const SINKS = { in: [WORDS, 'the newest word'] } as const;
const SOURCES = { out: [WORDS, 'the oldest word'] } as const;

export type Fifo = Module<never, 'level' | 'erased', typeof SINKS, typeof SOURCES>;

export function fifo(name: string, { depth, style, erases }: FifoShape): Fifo {
  const erasing = ' A word that has left is overwritten with zero, in a cycle in which none comes in.';
  const spec = {
    name,
    doc: `A FIFO of ${depth} words in ${style} RAM. The oldest word waits in the RAM's read register, from 2 cycles after it came.${erases ? erasing : ''}`,
    sinks: SINKS,
    sources: SOURCES,
    outputs: { level: 'how many words it holds', erased: 'no word that has left still waits to be overwritten' },
  } as const;
  const addressBits = Math.log2(depth);

  return defineModule(spec, (m, _, { sinks, sources }) => {
    const level = m.state('level', bits(addressBits + 1));
    const valid = m.state('out_valid', BIT);
    const [head, tail] = [m.state('head', below(depth)), m.state('tail', below(depth))];
    const ready = m.wire('in_ready', level.bit(addressBits).not());
    const push = m.wire('push', sinks.in.valid.and(ready));
    const pop = m.wire('pop', valid.and(sources.out.ready));
    sinks.in.accept(ready);
    m.update(level, mux(push, next(level), level.subtract(1).low(level.width)), { reset: 0, enable: push.xor(pop) });
    m.update(tail, next(tail), { reset: 0, enable: push });

    m.comment('The read register holds a word of any full FIFO, so equal addresses always mean an empty RAM.');
    const stored = m.wire('stored', head.equals(tail).not());
    const free = m.wire('free', sources.out.ready.or(valid.not()));
    const fetch = m.wire('fetch', stored.and(free));
    m.update(head, next(head), { reset: 0, enable: fetch });
    m.update(valid, stored, { reset: 0, enable: free });

    let [write, read, stale] = [{ address: tail, data: sinks.in.payload.data, enable: push }, fetch, signal(0)];
    if (erases) {
      m.comment('The words from `scrub` up to `head` have left. A new word that lands on one erases it just as well.');
      const scrub = m.state('scrub', below(depth));
      stale = m.wire('stale', scrub.equals(head).not());
      m.update(scrub, next(scrub), { reset: 0, enable: stale.and(push.not().or(scrub.equals(tail))) });
      write = { address: mux(push, tail, scrub), data: mux(push, write.data, 0), enable: push.or(stale) };
      m.comment('An empty RAM has a zero at `head`, and reading that erases the read register.');
      read = all(free, stored.or(push.not()));
    }
    const data = ram(m, { prefix: name }, 'store', {
      depth,
      style,
      write: {
        address: m.wire('write_address', write.address),
        data: m.wire('write_data', write.data),
        enable: m.wire('write', write.enable),
      },
      readAddress: head,
      readEnable: m.wire('read', read),
    });
    sources.out.send(valid, { data });
    return { level, erased: stale.not() };
  });
}
