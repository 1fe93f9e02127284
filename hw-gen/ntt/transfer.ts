/** The two stream ports. The exchanges hold the words; these modules count the beats and drive them. */
import { wordOf } from '../arith/coefficient.ts';
import { constant } from '../hdl/constant.ts';
import { all, next } from '../hdl/logic.ts';
import { type Body, type Module, defineModule } from '../hdl/module.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { ownCopy } from '../hdl/repeater.ts';
import { type Signal, concat, mux, signal } from '../hdl/signal.ts';
import { skidBuffer } from '../hdl/skid-buffer.ts';
import { type StreamPorts, type StreamType, streamType } from '../hdl/stream.ts';
import type { Geometry } from './geometry.ts';

type Sinks = { readonly in: readonly [StreamType<'data'>, string] };
type Sources = { readonly out: readonly [StreamType<'data' | 'last'>, string] };

export function streamsOf({ beat }: Geometry): { sinks: Sinks; sources: Sources } {
  const data = [wordOf(beat), beat === 1 ? 'one coefficient' : `${beat} coefficients, the first one lowest`] as const;
  const last = [BIT, "the beat is its polynomial's last"] as const;
  return {
    sinks: { in: [streamType({ data }, { stalls: true }), 'input stream'] },
    sources: { out: [streamType({ data, last }, { stalls: true }), 'output stream'] },
  };
}

/** Counts the cycles in which `step` is high, wraps, and is zero after any cycle in which `run` is low. */
function countWhile(m: Body, count: Signal, run: Signal, step: Signal): void {
  m.update(count, mux(run, next(count), 0), { enable: step.or(run.not()) });
}

export function loader(
  prefix: string,
  geometry: Geometry,
): Module<'run', 'beat' | 'advance' | 'write' | 'word' | 'finishing', Sinks> {
  const { words, wordBits, beatsPerWord } = geometry;
  const spec = {
    name: `${prefix}_loader`,
    doc: 'Takes one polynomial from the input stream each time that run rises.',
    inputs: { run: [BIT, 'stays high until finished'] },
    sinks: streamsOf(geometry).sinks,
    outputs: {
      beat: 'the last beat taken',
      advance: 'the exchange shifts it in',
      write: 'the exchange is about to hold a whole word',
      word: 'its address',
      finishing: 'the last word is written in the next cycle',
    },
  } as const;
  const beatBits = Math.log2(beatsPerWord);

  return defineModule(spec, (m, { run }, { sinks: { in: input } }) => {
    const ready = m.state('in_ready', BIT);
    input.accept(ready);
    const taken = m.wire('taken', input.valid.and(ready));
    const count = m.state('count', below(words * beatsPerWord));
    countWhile(m, count, run, taken);
    const takenLast = m.wire(
      'taken_last',
      taken.and(
        count.equals(constant('LAST_BEAT', words * beatsPerWord - 1, `${words} words * ${beatsPerWord} beats - 1`)),
      ),
    );
    const starting = m.wire('starting', run.and(m.register('running', run, { reset: 0 }).not()));
    m.update(ready, starting.or(ready.and(takenLast.not())), { reset: 0 });

    m.comment('A beat enters the exchange one cycle after it is taken, and its word is written in the next.');
    const wordEnds = beatBits === 0 ? signal(1) : count.low(beatBits).equals(beatsPerWord - 1);
    return {
      beat: m.register('beat', input.payload.data),
      advance: m.register('advance', taken.or(run.not())),
      write: m.register('write', taken.and(wordEnds), { reset: 0 }),
      word: m.register('word', count.slice(beatBits, wordBits)),
      finishing: m.register('finishing', takenLast, { reset: 0 }),
    };
  });
}

export function unloader(
  prefix: string,
  geometry: Geometry,
  readLatency: number,
): Module<'run' | 'beat', 'word' | 'advance' | 'shift' | 'finishing', StreamPorts, Sources> {
  const { wordBits, beat, beatsPerWord, controlApart } = geometry;
  const spec = {
    name: `${prefix}_unloader`,
    doc: 'Sends one polynomial to the output stream each time that run rises. The RAM waits with the next word while the exchange shifts this one out.',
    inputs: { run: [BIT, 'stays high until finished'], beat: [wordOf(beat), 'from the exchange'] },
    sources: streamsOf(geometry).sources,
    keepHierarchy: controlApart,
    outputs: {
      word: 'the address to read',
      advance: 'the exchange may change',
      shift: 'it then shifts by a beat, and otherwise takes the next word',
      finishing: 'the last beat is leaving',
    },
  } as const;

  return defineModule(spec, (m, { run, beat: offered }, { sources: { out } }) => {
    const count = m.state('count', bits(wordBits + 1));
    const shift = m.state(controlApart ? 'own_shift' : 'shift', BIT);
    let advance!: Signal;
    let nextShift!: Signal;
    const buffered = skidBuffer(m, 'skid', out.ready, (room) => {
      advance = room;
      const exhausted = count.bit(wordBits);
      const settled = m.state('settled', bits(readLatency));
      // A wide engine looks for the end a cycle earlier, which takes a gate out of `capture`.
      const [endsEarly, endsNow] = controlApart ? [exhausted, signal(0)] : [signal(0), exhausted];
      const available = m.wire('available', settled.bit(readLatency - 1).and(endsNow.not()));
      const capture = m.wire('capture', all(room, shift.not(), available));
      countWhile(m, count, run, capture);
      m.comment('Ones shift in until the RAM has answered a new address.');
      m.update(settled, mux(all(run, capture.not(), endsEarly.not()), concat(settled, signal(1)).low(readLatency), 0), {
        reset: 0,
      });

      const position = m.state('position', below(Math.max(2, beatsPerWord)));
      m.update(position, mux(shift, next(position), 0), { enable: room });
      const hasNextBeat =
        beatsPerWord === 1 ? signal(0) : mux(shift, position.equals(beatsPerWord - 2).not(), available);
      m.update(shift, hasNextBeat, { reset: 0, enable: room });
      nextShift = mux(room, hasNextBeat, shift);
      const full = m.register('full', shift.or(available), { reset: 0, enable: room });
      return { valid: full, data: concat(exhausted.and(shift.not()), offered) };
    });
    const last = m.wire('last', buffered.data.bit(offered.width));
    out.send(buffered.valid, { data: buffered.data.low(offered.width), last });
    return {
      word: count.low(wordBits),
      // Registers that reach a whole wide word would draw the logic here across the chip after them.
      advance: controlApart ? ownCopy(m, prefix, 'far_advance', buffered.nextReady) : advance,
      shift: controlApart ? ownCopy(m, prefix, 'far_shift', nextShift) : shift,
      finishing: all(buffered.valid, out.ready, last),
    };
  });
}
