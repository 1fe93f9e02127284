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
import { all, any, firstOf, isAllOnes, next, pack, select } from '../hdl/logic.ts';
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
  const lead = 1 + Math.max(...banks.flatMap(({ lanes }) => lanes.map(({ delay }) => Math.ceil(delay / slices))));
  const doc = `The state of Keccak in block RAM, ${slices} slices in each cycle.`;

  const module = defineState(prefix, WORD_BITS, doc, (m, _, { sinks: { step }, sources: { out } }) => {
    const { kind, index, data, final } = step.payload;
    m.comment('Take a step, and start its sweeps.');
    const [busy, reading, starting, half, valid] = ['busy', 'reading', 'starting', 'half', 'out_valid'].map((name) =>
      m.state(name, BIT),
    ) as [Signal, Signal, Signal, Signal, Signal];
    const ready = m.wire('step_ready', busy.or(valid).not());
    const take = m.wire('take', step.valid.and(ready));
    const doing = (name: string, member: (typeof STEP.names)[number]): Signal =>
      m.register(name, STEP.is(kind, member), { enable: take });
    const [clearing, absorbing] = [doing('clearing', 'clear'), doing('absorbing', 'absorb')];
    const [permuting, emitting] = [doing('permuting', 'permute'), doing('emitting', 'emit')];
    const endIndex = m.register('end_index', index, { enable: take });
    const ending = m.register('ending', final, { enable: take });
    const position = m.state('position', bits(index.width));
    const sweep = m.state('sweep', bits(5));
    const swept = m.state('swept', BIT);
    const mixing = m.register('mixing', permuting.and(sweep.equals(0).not()));
    const withTheta = m.register(
      'with_theta',
      permuting.and(sweep.equals(constant('ROUNDS', ROUNDS, '12 + 2 * log2(64)')).not()),
    );
    const atEnd = m.register('at_end', position.equals(endIndex));
    const sent = m.wire('sent', valid.and(out.ready));
    const again = m.wire('again', any(swept.and(withTheta), sent.and(atEnd.not())));
    m.update(starting, take.or(again), { reset: 0 });
    m.update(busy, any(take, again, busy.and(swept.not())), { reset: 0 });
    m.update(valid, swept.and(emitting).or(valid.and(out.ready.not())), { reset: 0 });
    m.update(sweep, mux(take, 0, next(sweep)), { enable: take.or(swept) });
    m.update(half, half.not(), { enable: swept.and(permuting), reset: 0 });
    m.update(
      position,
      firstOf(
        [
          [valid, next(position)],
          [STEP.is(kind, 'absorb'), index],
        ],
        0,
      ),
      { enable: take.or(sent) },
    );

    m.comment('Stage 0: count the parts. The top bit is set from part 0 on.');
    const count = m.state('count', bits(partBits + 1));
    const wordStart = concat(
      signal(1),
      position.low(Math.log2(LANE_BITS / WORD_BITS)),
      signal(0).low(Math.log2(wordParts)),
    );
    m.update(
      count,
      firstOf(
        [
          [reading, next(count)],
          [permuting, constant('EARLY_START', parts - lead, `PARTS - ${lead}, which fills the longest delay of rho`)],
          [clearing, constant('PARTS', parts, `${LANE_BITS} bits in a lane / ${slices} slices`)],
        ],
        wordStart,
      ),
    );
    const last = m.wire(
      'last',
      all(reading, mux(permuting.or(clearing), isAllOnes(count), isAllOnes(count.low(Math.log2(wordParts))))),
    );
    m.update(reading, starting.or(reading.and(last.not())), { reset: 0 });
    const part = count.low(partBits);

    m.comment(
      'Stage 1: the RAMs answer. Rho, pi, chi and iota. Lane x + 5y is rotated partly by its address, and partly by a delay.',
    );
    const readPart = m.register('read_part', part);
    const writePart = m.register('write_part', readPart);
    const writing = m.register('writing', m.register('will_write', reading.and(count.bit(partBits)), { reset: 0 }), {
      reset: 0,
    });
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
    const lane = position.shiftRight(Math.log2(LANE_BITS / WORD_BITS));
    const word = m.state('out_data', bits(WORD_BITS));
    const old = select(lane, times((8 * MAX_RATE) / LANE_BITS, lanePart));
    m.update(
      word,
      mux(take, mux(STEP.is(kind, 'absorb'), data, 0), concat(mux(emitting, old, 0), word.shiftRight(slices))),
      { enable: take.or(writing), reset: 0 },
    );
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
    step.accept(ready);
    out.send(valid, { data: word, last: all(valid, ending, atEnd) });
  });
  const cycles = {
    word: wordParts + TURNAROUND + 1,
    permutation: (ROUNDS + 1) * (parts + lead + TURNAROUND),
    overlapsOutput: false,
  };
  return { module, wordBits: WORD_BITS, cycles };
}
