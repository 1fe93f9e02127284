/**
 * Between words and beats. Both are counted in units of one bit for each lane: a word has 16 of them, and a beat
 * as many as a coefficient has bits. A polynomial fills a whole number of words, so each ends where it began.
 */
import { COEFFICIENT_BITS } from '../../arith/coefficient.ts';
import { times } from '../../../src/times.ts';
import { oneOf, pack, shiftLeft } from '../../hdl/logic.ts';
import type { Body } from '../../hdl/module.ts';
import { below, bits } from '../../hdl/range.ts';
import { type Signal, concat, mux } from '../../hdl/signal.ts';
import { WORD_BITS_PER_LANE } from '../shape.ts';

/** The numbers of bits in which a coefficient can be encoded. */
export const BIT_COUNTS: readonly number[] = times(COEFFICIENT_BITS, (i) => i + 1);

/** One-hot flags, each with the bits of a coefficient that it stands for. */
export type Widths = readonly (readonly [Signal, number])[];

const OFFSET_BITS = Math.log2(WORD_BITS_PER_LANE);

export interface Unpacked {
  /** Whether this cycle takes the word that is offered, if there is one. */
  readonly ready: Signal;
  /** One cycle after the word. */
  readonly valid: Signal;
  /** Each in the top bits of 12. */
  readonly fields: Signal[];
}

/** Runs while `run` is high, and starts afresh after any cycle in which it is low. `early` is `widths` in that cycle. */
export function unpack(m: Body, run: Signal, widths: Widths, early: Widths, word: Signal, wordValid: Signal): Unpacked {
  const lanes = word.width / WORD_BITS_PER_LANE;
  m.comment('The next beat starts one unit above the offset, in the word before or in the one that is offered.');
  const offset = m.state('offset', below(WORD_BITS_PER_LANE));
  m.comment('The offset after it is known a cycle ahead, so that the sender learns early whether its word is taken.');
  const ahead = m.state('offset_ahead', bits(OFFSET_BITS + 1));
  const [following, crosses] = [ahead.low(OFFSET_BITS), ahead.bit(OFFSET_BITS)];
  const step = m.wire('step', run.and(wordValid.or(crosses.not())));
  const [initial, moves] = [WORD_BITS_PER_LANE - 1, { enable: step.or(run.not()) }];
  const firstAhead = oneOf(early.map(([flag, width]) => [flag, initial + width]));
  m.update(offset, mux(run, following, initial), moves);
  m.update(ahead, mux(run, following.add(m.wire('units', oneOf(widths))), firstAhead), moves);
  const earlier = m.register('earlier', word.shiftRight(lanes), { enable: step.and(crosses), reset: 0 });
  let window = concat(word, earlier);
  for (let bit = OFFSET_BITS - 1; bit >= 0; bit--) {
    const width = lanes * (COEFFICIENT_BITS + 2 ** bit - 1);
    window = m.wire(`shifted${bit}`, mux(offset.bit(bit), window.slice(lanes << bit, width), window.low(width)));
  }
  const beat = m.register('beat', window);
  const fields = times(lanes, (i) => {
    const aligned = widths.map(
      ([flag, width]) => [flag, shiftLeft(beat.slice(i * width, width), COEFFICIENT_BITS - width)] as const,
    );
    return m.wire(`aligned${i}`, oneOf(aligned).low(COEFFICIENT_BITS));
  });
  return { ready: run.and(crosses), valid: m.register('beat_valid', step, { reset: 0 }), fields };
}

/** From the beat that fills a word to that word. */
export const REPACK_LATENCY = 2;

/** Takes the top bits of each field. */
export function repack(
  m: Body,
  widths: Widths,
  fields: readonly Signal[],
  valid: Signal,
): Record<'valid' | 'word' | 'staysBusy', Signal> {
  const lanes = fields.length;
  const wordBits = lanes * WORD_BITS_PER_LANE;
  const joined = widths.map(
    ([flag, width]) =>
      [
        flag,
        pack(
          fields.map((field) => field.shiftRight(COEFFICIENT_BITS - width)),
          width,
        ),
      ] as const,
  );
  const beatValid = m.register('beat_valid', valid, { reset: 0 });
  let window = m.register('beat', oneOf(joined));

  m.comment('Move the beat to its place in the word. What overflows starts the next word.');
  const offset = m.state('offset', below(WORD_BITS_PER_LANE));
  const following = m.wire('following', offset.add(m.wire('units', oneOf(widths))));
  m.update(offset, following.low(OFFSET_BITS), { reset: 0, enable: beatValid });
  for (let bit = 0; bit < OFFSET_BITS; bit++)
    window = m.wire(`shifted${bit}`, mux(offset.bit(bit), shiftLeft(window, lanes << bit), window));
  const placed = m.register('placed', window);
  const placedValid = m.register('placed_valid', beatValid, { reset: 0 });
  const full = m.register('full', following.bit(OFFSET_BITS));
  const partial = m.state('partial', bits(wordBits));
  const word = m.wire('filled', partial.or(placed.low(wordBits)));
  m.update(partial, mux(full, placed.shiftRight(wordBits), word), { reset: 0, enable: placedValid });
  return { valid: placedValid.and(full), word, staysBusy: valid.or(beatValid) };
}
