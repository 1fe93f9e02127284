/**
 * A round per cycle, in about three LUT4s for each bit of the state and with no multiplexer in the round.
 *
 * Outside a round θ gives zeros, so χ does too, and a lane that is enabled takes the word that is added to all lanes.
 * That both clears and absorbs. The word's old value comes from a copy of the rate, which also lets a block leave
 * while the next permutation runs.
 */
import { times } from '../../src/times.ts';
import { constant } from '../hdl/constant.ts';
import { all, any, firstOf, next, pack, rotateLeft, select } from '../hdl/logic.ts';
import { type Body, CENTRAL_ATTRIBUTE, SLICED_ATTRIBUTE, defineModule } from '../hdl/module.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { type Signal, concat, mux, signal, table } from '../hdl/signal.ts';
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

const LANE = bits(LANE_BITS);
const CENTRAL = { [CENTRAL_ATTRIBUTE]: 1 };
const RATE_LANES = (8 * MAX_RATE) / LANE_BITS;

/** θ and ρ. Left to itself, synthesis spends half as many LUTs again on these exclusive ORs. */
function thetaAndRho(m: Body, prefix: string, lanes: readonly Signal[], run: Signal): Signal[] {
  const rows = times(5, (y) => `row${y}`);
  const columnParity = defineModule(
    {
      name: `${prefix}_parity`,
      doc: 'The parity of each column in a sheet.',
      inputs: Object.fromEntries(rows.map((name) => [name, [LANE, 'a lane of the sheet'] as const])),
      outputs: { parity: 'their exclusive OR' },
      keepHierarchy: true,
    },
    (_, inputs) => ({ parity: parity(Object.values(inputs)) }),
  );
  const thetaLane = defineModule(
    {
      name: `${prefix}_theta`,
      doc: 'Theta for one lane, in one LUT4 for each bit.',
      inputs: {
        run: [BIT, 'otherwise the result is zero'],
        lane: [LANE, 'lane (x, y)'],
        left: [LANE, 'the parity of sheet x - 1'],
        right: [LANE, 'the parity of sheet x + 1'],
      },
      outputs: { result: 'the lane after theta' },
      keepHierarchy: true,
    },
    (_, { run: running, lane, left, right }) => ({
      result: mux(running, parity([lane, left, rotateLeft(right, 1)]), 0),
    }),
  );
  const parities = times(5, (x) => {
    const sheet = Object.fromEntries(column(lanes, x).map((lane, y) => [rows[y]!, lane]));
    return m.instance(`sheet${x}`, columnParity).connect(sheet).parity;
  });
  return lanes.map((lane, i) => {
    const [left, right] = [parities[(i + 4) % 5]!, parities[(i + 1) % 5]!];
    const { result } = m.instance(`theta${i}`, thetaLane).connect({ run, lane, left, right });
    return m.wire(`rho${i}`, rotateLeft(result, ROTATIONS[i]!));
  });
}

/** Spreads the seven bits of a round constant over the lane. */
function spread(roundConstant: Signal): Signal {
  const gaps = CONSTANT_BITS.map((position, j) => position - (CONSTANT_BITS[j - 1] ?? -1) - 1);
  return concat(
    ...gaps.flatMap((gap, j) => [...(gap > 0 ? [signal(0).low(gap)] : []), roundConstant.bit(j)]).toReversed(),
  );
}

export function wideState(prefix: string): KeccakState {
  const doc = 'The state of Keccak in flip-flops, with a round in every cycle.';
  const module = defineState(prefix, LANE_BITS, doc, (m, _, { sinks: { step }, sources: { out } }) => {
    const { kind, index, data, final } = step.payload;
    m.comment('Stage 0: take a step. The copy is stale after a permutation, and not needed after a clear.');
    const [permuting, emitting, stale, fresh] = ['permuting', 'emitting', 'stale', 'fresh'].map((name) =>
      m.state(name, BIT),
    ) as [Signal, Signal, Signal, Signal];
    const is = (name: (typeof STEP.names)[number]): Signal => STEP.is(kind, name);
    const copying = m.state('copying', BIT);
    const ready = m.wire(
      'step_ready',
      permuting.not().and(
        firstOf(
          [
            [is('emit'), emitting.not()],
            [is('absorb'), any(stale, copying).not()],
          ],
          1,
        ),
      ),
    );
    const [clear, absorb, permute, emit] = STEP.names.map((name) => m.wire(name, all(step.valid, ready, is(name)))) as [
      Signal,
      Signal,
      Signal,
      Signal,
    ];
    const refresh = m.wire('refresh', all(is('absorb'), stale, permuting.not(), emitting.not()));
    m.update(stale, permute.or(stale.and(any(clear, refresh).not())), { reset: 0 });
    m.update(fresh, clear, { enable: clear.or(permute) });
    const round = m.state('round', bits(5));
    m.update(round, mux(permuting, next(round), 0));
    m.update(
      permuting,
      permute.or(permuting.and(round.equals(constant('LAST_BUT_ONE', ROUNDS - 2, `${ROUNDS} rounds - 2`)).not())),
      { reset: 0 },
    );

    m.comment('Stage 1: add the word to its old value.');
    const position = m.state('position', below(32), CENTRAL);
    const inRound = m.register('in_round', permute.or(permuting), { reset: 0 });
    const clearing = m.register('clearing', clear);
    const absorbing = m.register('absorbing', absorb);
    const target = m.register('target', index);
    const addend = m.register('addend', data);
    m.update(copying, emit.or(refresh), { reset: 0 });
    const copy = times(RATE_LANES, (i) => m.state(`copy${i}`, LANE, { [SLICED_ATTRIBUTE]: i }));
    const chosen = m.wire('chosen', select(position, copy));

    m.comment('Stage 2: change the state.');
    const run = m.state('run', BIT, CENTRAL);
    m.update(run, inRound);
    const word = m.register('word', mux(absorbing, addend.xor(mux(m.register('was_fresh', fresh), 0, chosen)), 0));
    m.comment(ROUND_CONSTANT_DOC);
    const roundConstant = m.register(
      'round_constant',
      mux(inRound, table(round, ROUND_CONSTANTS), 0).low(CONSTANT_BITS.length),
    );
    const enables = m.register(
      'enables',
      pack(
        times(RATE_LANES + 1, (i) => any(inRound, clearing, absorbing.and(target.equals(i)))),
        1,
      ),
    );
    const capture = m.register('capture', copying, { reset: 0 });
    const lanes = times(LANES, (i) => m.state(`lane${i}`, LANE, { [SLICED_ATTRIBUTE]: i }));
    permuteAndMix(thetaAndRho(m, prefix, lanes, run)).forEach((mixed, i) => {
      const terms = [mixed, ...(i < RATE_LANES ? [word] : []), ...(i === 0 ? [spread(roundConstant)] : [])];
      m.update(lanes[i]!, parity(terms), { enable: enables.bit(Math.min(i, RATE_LANES)) });
    });
    copy.forEach((lane, i) => m.update(lane, lanes[i]!, { enable: capture }));

    m.comment('The output.');
    const valid = m.state('out_valid', BIT);
    const free = m.wire('free', out.ready.or(valid.not()));
    const offered = m.wire('offered', all(emitting, copying.not(), capture.not()));
    const send = m.wire('send', offered.and(free));
    const atEnd = m.wire('at_end', position.equals(m.register('end_index', index, { enable: emit })));
    m.update(emitting, emit.or(emitting.and(send.and(atEnd).not())), { reset: 0 });
    m.update(
      position,
      firstOf(
        [
          [emitting, next(position)],
          [is('emit'), 0],
        ],
        index,
      ),
      { enable: send.or(emitting.not()) },
    );
    m.update(valid, offered, { reset: 0, enable: free });
    const ending = m.register('ending', final, { enable: emit });
    step.accept(ready);
    out.send(valid, {
      data: m.register('out_data', chosen, { enable: send, reset: 0 }),
      last: m.register('out_last', atEnd.and(ending), { enable: send, reset: 0 }),
    });
  });
  return { module, wordBits: LANE_BITS, cycles: { word: 1, permutation: ROUNDS + 2, overlapsOutput: true } };
}
