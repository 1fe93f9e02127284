/**
 * The state in block RAM, a few slices to a word. Every step is a sweep along the lanes:
 *
 *     RAM -> ρ, π, χ, ι, or none of them -> θ, or a message's bits, or neither -> RAM
 *
 * A permutation is 25 sweeps from one half of the RAM to the other: θ alone, 23 with all steps, and one without θ.
 * Each begins a little before slice 0, which fills ρ's delays and gives θ the parity of slice 63.
 */
import { times } from '../../src/times.ts';
import { constant } from '../hdl/constant.ts';
import { between } from '../hdl/sequential.ts';
import { all, any, atLeast, firstOf, isAllOnes, next, pack, select } from '../hdl/logic.ts';
import type { Body } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { type Signal, concat, mux, signal, table } from '../hdl/signal.ts';
import { ram } from '../tech/memory.ts';
import { planBanks } from './banks.ts';
import { MAX_RATE } from './modes.ts';
import {
  CONSTANT_BITS,
  LANES,
  LANE_BITS,
  ROTATIONS,
  ROUNDS,
  ROUND_CONSTANTS,
  ROUND_CONSTANT_DOC,
  column,
  parity,
  permuteAndMix,
} from './round.ts';
import { type KeccakState, STEP, defineState } from './state.ts';

const WORD_BITS = 16;
/** From a sweep's last read to the next one's first. */
const TURNAROUND = 3;

/** The part of a lane that was read `delay` slices ago. */
function delayed(m: Body, name: string, part: Signal, delay: number): Signal {
  if (delay === 0) return part;
  const history = m.state(name, bits(delay));
  const window = concat(part, history);
  m.update(history, window.shiftRight(part.width));
  return window.low(part.width);
}

export function slicedState(prefix: string, slices: number): KeccakState {
  const banks = planBanks(slices);
  const parts = LANE_BITS / slices;
  const partBits = Math.log2(parts);
  const wordParts = WORD_BITS / slices;
  const [wordPartBits, laneWordBits] = [Math.log2(wordParts), Math.log2(LANE_BITS / WORD_BITS)];
  const lead = 1 + Math.max(...banks.flatMap(({ lanes }) => lanes.map(({ delay }) => Math.ceil(delay / slices))));
  const doc = `The state of Keccak in block RAM, ${slices} slices in each cycle.`;

  const module = defineState(prefix, WORD_BITS, doc, (m, _, { sinks: { step }, sources: { out } }) => {
    const { kind, index, data, final } = step.payload;
    const [busy, reading, starting, half, valid, begun] = [
      'busy',
      'reading',
      'starting',
      'half',
      'out_valid',
      'begun',
    ].map((name) => m.state(name, BIT)) as [Signal, Signal, Signal, Signal, Signal, Signal];
    const [absorbing, swept] = [m.state('absorbing', BIT), m.state('swept', BIT)];
    const count = m.state('count', bits(partBits + 1));
    const inWord = count.low(wordPartBits);

    m.comment(
      "A step begins when it is offered, and is taken when its data is needed. A message's next word begins while the last two parts of this one are read.",
    );
    const follows = all(absorbing, STEP.is(kind, 'absorb'), reading.not().or(atLeast(inWord, wordParts - 2)));
    const begin = m.wire('begins', all(step.valid, begun.not(), busy.not().or(follows)));
    const take = m.register('take', m.register('about_to_take', starting.and(begun), { reset: 0 }), { reset: 0 });
    between(m, begun, begin, take);
    const doing = (name: string, member: (typeof STEP.names)[number]): Signal =>
      m.register(name, STEP.is(kind, member), { enable: begin });
    m.update(absorbing, STEP.is(kind, 'absorb'), { enable: begin });
    const [clearing, permuting, emitting] = [
      doing('clearing', 'clear'),
      doing('permuting', 'permute'),
      doing('emitting', 'emit'),
    ];
    const endIndex = m.register('end_index', index, { enable: begin });
    const ending = m.register('ending', final, { enable: begin });
    const position = m.state('position', bits(index.width));
    const sweep = m.state('sweep', bits(5));
    const mixing = m.register('mixing', permuting.and(sweep.equals(0).not()));
    const withTheta = m.register(
      'with_theta',
      permuting.and(sweep.equals(constant('ROUNDS', ROUNDS, '12 + 2 * log2(64)')).not()),
    );
    m.update(sweep, mux(begin, 0, next(sweep)), { enable: begin.or(swept) });
    m.update(half, half.not(), { enable: swept.and(permuting), reset: 0 });

    m.comment(
      'Output is read ahead. If a word has to wait, what was read is dropped, and read again once it has left.',
    );
    const atEnd = m.register('at_end', position.equals(endIndex));
    const sent = m.wire('sent', valid.and(out.ready));
    const stalled = m.wire('stalled', valid.and(out.ready.not()));
    const keeps = m.wire('keeps', stalled.or(valid.and(atEnd)).not());
    const again = m.wire('again', any(swept.and(withTheta), all(sent, atEnd.not(), reading.not())));
    m.update(starting, begin.or(again), { reset: 0 });
    between(m, busy, begin, all(swept, any(withTheta, reading, starting).not()).or(sent.and(atEnd)));
    m.update(position, mux(valid, next(position), mux(STEP.is(kind, 'absorb'), index, 0)), { enable: begin.or(sent) });

    m.comment('Stage 0: count the parts. The top bit is set from part 0 on.');
    const wordStart = concat(signal(1), position.low(laneWordBits), signal(0).low(wordPartBits));
    const firstPart = firstOf(
      [
        [permuting, constant('EARLY_START', parts - lead, `PARTS - ${lead}, which fills the longest delay of rho`)],
        [clearing, constant('PARTS', parts, `${LANE_BITS} bits in a lane / ${slices} slices`)],
      ],
      wordStart,
    );
    m.update(count, mux(starting, firstPart, next(count)), { enable: starting.or(reading) });
    const readLane = m.state('read_lane', bits(position.width - laneWordBits));
    m.update(readLane, mux(starting, position.shiftRight(laneWordBits), next(readLane)), {
      enable: starting.or(reading.and(isAllOnes(count.low(partBits)))),
    });
    const last = m.wire('last', reading.and(mux(absorbing, isAllOnes(inWord), isAllOnes(count).and(emitting.not()))));
    m.update(reading, starting.or(all(reading, last.not(), keeps)), { reset: 0 });
    const part = count.low(partBits);

    m.comment(
      'Stage 1: the RAMs answer. Rho, pi, chi and iota. Lane x + 5y is rotated partly by its address, and partly by a delay.',
    );
    const readPart = m.register('read_part', part);
    const writePart = m.register('write_part', readPart);
    const lane = m.register('lane', readLane);
    const willWrite = m.register('will_write', all(reading, count.bit(partBits).or(emitting), keeps), { reset: 0 });
    const writing = m.register('writing', willWrite.and(keeps), { reset: 0 });
    m.update(swept, m.register('was_last', last, { reset: 0 }), { reset: 0 });
    const results = m.state('results', bits(LANES * slices));
    const lanePart = (lane: number): Signal => results.slice(lane * slices, slices);
    const effects = times(5, (x) => m.declare(`effect${x}`, bits(slices)));
    const rows = m.state('rows', bits(5));
    const [stored, rotated]: [Signal[], Signal[]] = [[], []];
    for (const [b, { steps, lanes }] of banks.entries()) {
      const changed = lanes.map(({ lane }) =>
        lanePart(lane).xor(mux(rows.bit(Math.floor(lane / 5)), effects[lane % 5]!, 0)),
      );
      const offsets = lanes.map(({ lane }) => ROTATIONS[lane]).join(', ');
      const rotation = constant(`BANK${b}_ROTATION`, steps, `in parts; its lanes rotate by ${offsets} bits`);
      const words = ram(m, { prefix }, `bank${b}`, {
        depth: 2 * parts,
        write: { address: concat(half.xor(permuting), writePart), data: pack(changed, slices), enable: writing },
        readAddress: concat(half, part.subtract(mux(mixing, rotation, 0)).low(partBits)),
      });
      for (const [i, { lane, delay }] of lanes.entries()) {
        stored[lane] = words.slice(i * slices, slices);
        rotated[lane] = m.wire(`rho${lane}`, delayed(m, `history${lane}`, stored[lane], delay));
      }
    }
    m.comment(ROUND_CONSTANT_DOC);
    const roundConstant = m.register('round_constant', table(sweep, [0, ...ROUND_CONSTANTS]));
    const iota = times(slices, (s) =>
      any(
        ...CONSTANT_BITS.flatMap((bit, j) =>
          bit % slices === s ? [roundConstant.bit(j).and(readPart.equals(Math.floor(bit / slices)))] : [],
        ),
      ),
    );
    const mixed = permuteAndMix(rotated).map((value, lane) => (lane === 0 ? value.xor(pack(iota, 1)) : value));
    m.update(results, mux(clearing, 0, mux(mixing, pack(mixed, slices), pack(stored, slices))));

    m.comment(
      "Stage 2: theta. A message's bits take the same way, into one row. The word's old bits shift in behind them.",
    );
    const word = m.state('out_data', bits(WORD_BITS));
    const old = select(m.register('write_lane', lane), times((8 * MAX_RATE) / LANE_BITS, lanePart));
    m.update(word, mux(take, data, concat(old, word.shiftRight(slices))), {
      enable: take.or(writing.and(stalled.not())),
      reset: 0,
    });
    m.update(valid, all(writing, emitting, isAllOnes(writePart.low(wordPartBits))).or(stalled), { reset: 0 });
    m.comment('Lane x + 5y is in row y and column x, one-hot. Theta changes every row.');
    m.update(
      rows,
      mux(
        withTheta,
        2 ** 5 - 1,
        table(
          lane,
          times(LANES, (i) => 1 << Math.floor(i / 5)),
        ),
      ),
    );
    const columns = m.register(
      'columns',
      mux(
        absorbing,
        table(
          lane,
          times(LANES, (i) => 1 << (i % 5)),
        ),
        0,
      ),
    );
    const parities = times(5, (x) => m.wire(`parity${x}`, parity(column(times(LANES, lanePart), x))));
    effects.forEach((effect, x) => {
      const right = delayed(m, `parity_before${x}`, parities[(x + 1) % 5]!, 1);
      m.drive(
        effect,
        firstOf(
          [
            [withTheta, parities[(x + 4) % 5]!.xor(right)],
            [columns.bit(x), word.low(slices)],
          ],
          0,
        ),
      );
    });
    step.accept(take);
    out.send(valid, { data: word, last: all(valid, ending, atEnd) });
  });
  const cycles = {
    word: wordParts,
    permutation: (ROUNDS + 1) * (parts + lead + TURNAROUND) + 2 * TURNAROUND,
    overlapsOutput: false,
  };
  return { module, wordBits: WORD_BITS, cycles };
}
