/** Takes commands and steps through their passes, giving each cycle's read the control bits that travel with it. */
import { times } from '../../src/times.ts';
import { constant } from '../hdl/constant.ts';
import { type Enum, defineEnum } from '../hdl/enum.ts';
import { all, firstOf, implies, isInRange, next, nextInGates, pack, select } from '../hdl/logic.ts';
import { type Body, type Module, defineModule } from '../hdl/module.ts';
import { BIT, type Range, below, bits, widthOf } from '../hdl/range.ts';
import { type Signal, type TableEntry, concat, mux, signal, table } from '../hdl/signal.ts';
import { type Command, isPaired } from './commands.ts';
import type { Geometry } from './geometry.ts';
import { type Pass, SOURCE, type TimedPass, isLayer, isTransfer, pivotOf, writingPhase } from './schedule.ts';

/** An engine has the first few of the commands, so their codes are the same in all. */
function opcodesOf(passes: readonly TimedPass[]): Enum<Command> {
  return defineEnum('op', [...new Set(passes.map(({ command }) => command))]);
}

/** Such as `ntt_forward7`, or `ntt2_forward7_b` where a command works on two slots in turn. */
function passName(pass: TimedPass): string {
  const { command, kind, layer, writes } = pass;
  if (!isLayer(pass)) return command === kind ? kind : `${command}_${kind}`;
  return `${command}_${kind}${layer}${writes === 'dst' ? '' : `_${writes}`}`;
}

export function commandPorts(
  { slots }: Geometry,
  passes: readonly TimedPass[],
): Record<'cmd_valid' | 'cmd_op' | 'cmd_dst' | 'cmd_a' | 'cmd_b', [Range, string]> {
  const opcodes = opcodesOf(passes);
  return {
    cmd_valid: [BIT, 'a command is offered'],
    cmd_op: [opcodes.range, opcodes.doc],
    cmd_dst: [below(slots), 'the slot of the result'],
    cmd_a: [below(slots), 'the slot of the first operand'],
    cmd_b: [below(slots), 'the slot of the second operand'],
  };
}

const OUTPUTS = {
  cmd_ready: 'a command can be taken',
  load: 'a load is the current command',
  unload: 'an unload is the current command',
  read_slot: 'the slot to read; this and all below travel with one read',
  write_slot: 'the slot for its result',
  word: 'the word to read, and later to write',
  write: 'its result is to be written',
  finish: 'it is the last read of its command',
  read_shuffle: 'before the butterflies, unshuffle the word',
  read_swap: 'before the butterflies, trade coefficients with the next word',
  read_hold: 'before the butterflies, keep the even coefficients for a cycle',
  write_shuffle: 'after the butterflies, shuffle the word',
  write_swap: 'after the butterflies, trade coefficients with the next word',
  write_hold: 'after the butterflies, keep the even coefficients for a cycle',
  mix: 'the butterflies add and subtract before they multiply',
  split: 'the butterflies do not add or subtract after they multiply',
  negate: 'the even lanes negate b',
  dot: 'the butterflies sum two successive products',
  twist: 'the twiddles are the gammas of the base case',
  twiddle_layer: 'the layer within words, one-hot; zero for the layers across words',
  twiddle_index: "the address in the twiddles' tables",
} as const;

type Input = keyof ReturnType<typeof commandPorts> | 'transferred';
export type Control = keyof typeof OUTPUTS;

/** A property of the current pass, one cycle behind the pass counter. */
type Decode = (name: string, property: (pass: TimedPass) => TableEntry) => Signal;

/**
 * The word to read is the step with its lowest bit moved up to the pivot, so that the two words of a butterfly follow
 * each other: with the pivot at bit 2, steps 0, 1, 2, 3 read words 0, 4, 1, 5.
 *
 * In a layer across words, the twiddle depends only on the bits above the pivot. The twiddle's index keeps those, and
 * has a zero at the pivot and ones below it. That pattern names the layer too, so all such layers share one table.
 */
function addresses(
  m: Body,
  geometry: Geometry,
  decode: Decode,
  step: Signal,
  fourReads: Signal,
  withinWords: Signal,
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
  const index = under.map((isUnder, i) => isUnder.or(step.bit(i).and(i === 0 ? withinWords : atPivot(i).not())));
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
    doc: 'Takes commands and steps through their passes. A pass reads one word in each cycle, and may end with idle cycles.',
    inputs: { ...commandPorts(geometry, passes), transferred: [BIT, 'the load or unload has ended'] },
    outputs: OUTPUTS,
    keepHierarchy: geometry.controlApart,
  } as const;
  const opcodes = opcodesOf(passes);
  const passCodes = defineEnum('pass', passes.map(passName));
  const laneLayer = ({ layer = Infinity }: Pass): number => (layer <= laneBits ? 1 << (layer - 1) : 0);
  // A word is back in order after one shuffle for each bit of a position in it: the layers within words, and one more.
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
    const firstPass = m.wire(
      'first_pass',
      opcodes.table(cmd_op, (op) => passCodes.of(passName(passes.find(({ command }) => command === op)!))),
    );
    const taken = ready.and(cmd_valid);
    m.assert('known_command', implies(taken, isInRange(cmd_op)), 'cmd_op is not a command of this engine');
    m.assert(
      'two_slots',
      implies(taken.and(opcodes.is(cmd_op, ...opcodes.names.filter(isPaired))), cmd_a.equals(cmd_b).not()),
      'this command needs two different slots in cmd_a and cmd_b',
    );
    m.update(pass, mux(ready, firstPass, m.wire('next_pass', nextInGates(pass))), { enable: ready.or(last) });
    m.update(count, mux(ready.or(last), 0, next(count)));

    m.comment('Stage 1: what the pass does.');
    const decode: Decode = (name, property) =>
      m.register(
        name,
        passCodes.table(pass, (_, i) => property(passes[i]!)),
      );
    const busy = m.register('busy', ready.not(), { reset: 0 });
    const during = (name: string): Signal => m.register(name, ready.not().and(passCodes.is(pass, name)), { reset: 0 });
    const [load, unload] = [during('load'), during('unload')];
    const step = m.register('step', count);
    const final = decode('final_pass', (each) => each.final);
    const transfer = decode('transfer', isTransfer);
    m.comment('The length of each pass in cycles, less 2.');
    const lastButOne = decode('last_but_one', ({ length }) => length - 2);
    m.update(last, busy.and(mux(transfer, transferred, count.equals(lastButOne))), { reset: 0 });
    m.update(ready, mux(ready, cmd_valid.not(), last.and(final)), { reset: 1 });
    m.comment('The operand to read, by the pass and the two low bits of the cycle.');
    const sources = passes.flatMap(({ reads }) => times(4, (phase) => SOURCE.of(reads[phase % reads.length]!)));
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
    const isBefore = (rounds: number): Signal => round.shiftRight(Math.log2(rounds)).equals(0);
    const reading = m.wire(
      'reading',
      all(
        busy,
        transfer.not(),
        firstOf(
          [
            [fourReads, isBefore(4)],
            [twoReads, isBefore(2)],
          ],
          isBefore(1),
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
    const slotOf = (name: Signal): Signal =>
      select(name, [a!, b!, dst!, constant('SCRATCH_SLOT', slots, 'the slot after those that commands can name')]);
    const swap = m.wire('swap', all(reading, swaps, odd.not()));
    return {
      cmd_ready: ready,
      load,
      unload,
      read_slot: m.register('read_slot', slotOf(source)),
      write_slot: m.register('write_slot', slotOf(decode('target', ({ writes }) => SOURCE.of(writes)))),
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
      finish: m.register(
        'finish',
        all(
          reading,
          final,
          lastRound,
          step
            .low(wordBits)
            .equals(
              constant('LAST_WORD', geometry.words - 1, `256 coefficients / ${2 * geometry.lanes} in a word - 1`),
            ),
        ),
        {
          reset: 0,
        },
      ),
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
