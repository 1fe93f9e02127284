/** Takes commands and steps through their passes, giving each cycle's read the control bits that travel with it. */
import { times } from '../../src/times.ts';
import { all, firstOf, next, pack, select } from '../hdl/logic.ts';
import { type Body, type Module, defineModule } from '../hdl/module.ts';
import { BIT, type Range, below, bits, widthOf } from '../hdl/range.ts';
import { type Signal, concat, mux, signal, table } from '../hdl/signal.ts';
import type { Geometry } from './geometry.ts';
import { type Pass, SOURCES, type TimedPass, isLayer, isTransfer, pivotOf, writingPhase } from './schedule.ts';

/** An engine has the first few of the commands, so their codes are the same in all. */
export function commandPorts(
  { slots }: Geometry,
  passes: readonly TimedPass[],
): Record<'cmd_valid' | 'cmd_op' | 'cmd_dst' | 'cmd_a' | 'cmd_b', [Range, string]> {
  const commands = [...new Set(passes.map(({ command }) => command))];
  return {
    cmd_valid: [BIT, 'a command is offered'],
    cmd_op: [below(commands.length), commands.map((name, code) => `${code} ${name}`).join(', ')],
    cmd_dst: [below(slots), 'the slot of the result'],
    cmd_a: [below(slots), 'the slot of the first operand'],
    cmd_b: [below(slots), 'the slot of the second operand'],
  };
}

const OUTPUTS = {
  cmd_ready: 'a command can be taken',
  load: 'a load is the current command',
  unload: 'an unload is the current command',
  read_slot: 'this and all below describe one read',
  write_slot: '',
  word: 'the word to read, and later to write',
  write: 'its result is to be written',
  finish: 'it is the last read of its command',
  read_shuffle: 'for the exchange before the butterflies',
  read_swap: '',
  read_hold: '',
  write_shuffle: 'for the exchange after them',
  write_swap: '',
  write_hold: '',
  mix: 'for the butterflies',
  split: '',
  negate: 'for the even lanes',
  dot: '',
  twist: 'for the twiddles',
  twiddle_layer: 'one-hot; none for the layers across words',
  twiddle_index: '',
} as const;

type Input = keyof ReturnType<typeof commandPorts> | 'transferred';
export type Control = keyof typeof OUTPUTS;

/** A property of the current pass, one cycle behind the pass counter. */
type Decode = (name: string, property: (pass: TimedPass) => number | boolean) => Signal;

/** See `pivotOf`. The twiddle's index is the step with the bits that do not matter to it replaced by 0, 1, ..., 1. */
function addresses(
  m: Body,
  geometry: Geometry,
  decode: Decode,
  step: Signal,
  fourReads: Signal,
  inLanes: Signal,
): Record<'word' | 'twiddle_index', Signal> {
  const under = times(geometry.wordBits, (i) => decode(`under_pivot${i}`, (pass) => i < pivotOf(pass, geometry)));
  const atPivot = (i: number): Signal => under[i - 1] ?? signal(1);
  const word = under.map((isUnder, i) =>
    firstOf(
      [
        [fourReads, step.bit(i + 2)],
        [isUnder, step.bit(i + 1)],
        [atPivot(i), step.bit(0)],
      ],
      step.bit(i),
    ),
  );
  const index = under.map((isUnder, i) => isUnder.or(step.bit(i).and(i === 0 ? inLanes : atPivot(i).not())));
  const joined = (name: string, parts: Signal[]): Signal =>
    m.register(
      name,
      pack(
        parts.map((part, i) => m.wire(`${name}_bit${i}`, part)),
        1,
      ),
    );
  return { word: joined('word', word), twiddle_index: joined('twiddle_index', index) };
}

export function sequencer(prefix: string, geometry: Geometry, passes: readonly TimedPass[]): Module<Input, Control> {
  const { laneBits, wordBits, slots } = geometry;
  const spec = {
    name: `${prefix}_sequencer`,
    doc: `Takes commands and steps through their passes. The passes, with their lengths in cycles, are: ${passes
      .map(
        (pass, i) =>
          `${i} ${pass.command}/${pass.kind}${isLayer(pass) ? pass.layer : ''}${isTransfer(pass) ? '' : ` (${pass.length})`}`,
      )
      .join(', ')}.`,
    inputs: { ...commandPorts(geometry, passes), transferred: [BIT, 'the load or unload has ended'] },
    outputs: OUTPUTS,
  } as const;
  const laneLayer = ({ layer = Infinity }: Pass): number => (layer <= laneBits ? 1 << (layer - 1) : 0);
  // Once for each bit of a position: the layers within a word, and the one next to them.
  const shuffles =
    (kind: Pass['kind']) =>
    (pass: Pass): boolean =>
      pass.kind === kind && pass.layer! <= laneBits + 1;

  return defineModule(spec, (m, { cmd_valid, cmd_op, cmd_dst, cmd_a, cmd_b, transferred }) => {
    m.comment('Stage 0: the command, its pass, and the cycle within that pass.');
    const ready = m.state('cmd_ready', BIT);
    const last = m.state('last', BIT);
    const pass = m.state('pass', bits(widthOf(below(passes.length))));
    const count = m.state('count', bits(widthOf(below(Math.max(...passes.map(({ length }) => length))))));
    const [dst, a, b] = Object.entries({ dst: cmd_dst, a: cmd_a, b: cmd_b }).map(([name, slot]) =>
      m.register(name, slot, { enable: ready }),
    );
    const firstPasses = passes.flatMap(({ command }, i) => (command === passes[i - 1]?.command ? [] : [i]));
    const firstPass = m.wire('first_pass', table(cmd_op, firstPasses));
    m.update(pass, mux(ready, firstPass, next(pass)), { enable: ready.or(last) });
    m.update(count, mux(ready.or(last), 0, next(count)));

    m.comment('Stage 1: what the pass does.');
    const decode: Decode = (name, property) => m.register(name, table(pass, passes.map(property)));
    const isKind = (name: string, kind: Pass['kind']): Signal =>
      m.wire(
        name,
        table(
          pass,
          passes.map((each) => each.kind === kind),
        ),
      );
    const busy = m.register('busy', ready.not(), { reset: 0 });
    const load = m.register('load', ready.not().and(isKind('is_load', 'load')), { reset: 0 });
    const unload = m.register('unload', ready.not().and(isKind('is_unload', 'unload')), { reset: 0 });
    const step = m.register('step', count);
    const final = decode('final_pass', (each) => each.final);
    const transfer = decode('transfer', isTransfer);
    const lastButOne = decode('last_but_one', ({ length }) => length - 2);
    m.update(last, busy.and(mux(transfer, transferred, count.equals(lastButOne))), { reset: 0 });
    m.update(ready, mux(ready, cmd_valid.not(), last.and(final)), { reset: 1 });
    const sources = passes.flatMap(({ reads }) => times(4, (phase) => SOURCES.indexOf(reads[phase % reads.length]!)));
    const source = m.register('source', table(concat(pass, count.low(2)), sources));
    const twoReads = decode('two_reads', ({ reads }) => reads.length >= 2);
    const fourReads = decode('four_reads', ({ reads }) => reads.length === 4);
    const swaps = decode('swaps', (each) => each.reads.length > 1 || (isLayer(each) && !laneLayer(each)));
    const twiddleLayer = decode('twiddle_lanes', laneLayer);
    const twist = decode('twists', ({ kind }) => kind === 'twist');
    const inverse = decode('inverse', ({ kind }) => kind === 'inverse');
    const writeOdd = decode('write_odd', (each) => writingPhase(each) === 1);

    m.comment('Stage 2: what this cycle does. A pass may end with cycles in which it reads nothing.');
    const [odd, second] = [step.bit(0), step.bit(1)];
    const round = step.shiftRight(wordBits);
    const within = (rounds: number): Signal => round.shiftRight(Math.log2(rounds)).equals(0);
    const reading = m.wire(
      'reading',
      all(
        busy,
        transfer.not(),
        firstOf(
          [
            [fourReads, within(4)],
            [twoReads, within(2)],
          ],
          within(1),
        ),
      ),
    );
    const lastRound = firstOf(
      [
        [fourReads, round.equals(3)],
        [twoReads, round.equals(1)],
      ],
      1,
    );
    const slotOf = (name: Signal): Signal => select(name, [a!, b!, dst!, slots]);
    const swap = m.wire('swap', all(reading, swaps, odd.not()));
    return {
      cmd_ready: ready,
      load,
      unload,
      read_slot: m.register('read_slot', slotOf(source)),
      write_slot: m.register('write_slot', slotOf(decode('target', ({ writes }) => SOURCES.indexOf(writes)))),
      ...addresses(m, geometry, decode, step, fourReads, twiddleLayer.equals(0).not()),
      write: m.register(
        'write',
        reading.and(
          firstOf(
            [
              [fourReads, second.and(odd.not())],
              [twoReads, odd.equals(writeOdd)],
            ],
            1,
          ),
        ),
        { reset: 0 },
      ),
      finish: m.register('finish', all(reading, final, lastRound, step.low(wordBits).equals(geometry.words - 1)), {
        reset: 0,
      }),
      read_shuffle: m.register('read_shuffle', decode('unshuffles', shuffles('inverse'))),
      write_shuffle: m.register('write_shuffle', decode('shuffles', shuffles('forward'))),
      twist: m.register('twist', twist),
      read_swap: m.register('read_swap', swap),
      read_hold: m.register('read_hold', all(swap, fourReads, second)),
      write_swap: m.register('write_swap', swap.and(fourReads.not().or(second))),
      write_hold: m.register('write_hold', all(reading, fourReads, odd, second.not())),
      mix: m.register('mix', inverse),
      split: m.register('split', inverse.or(twist)),
      // A single lane takes the even and the odd pairs in turn.
      negate: m.register('negate', laneBits > 0 ? twist : twist.and(odd.not())),
      dot: m.register('dot', fourReads),
      twiddle_layer: m.register('twiddle_layer', twiddleLayer),
    };
  });
}
