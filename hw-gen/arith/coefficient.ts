/** Coefficients modulo q, and the corrections that keep them in [0, q). */
import { Q } from '../../src/mlkem/params.ts';
import { constant } from '../hdl/constant.ts';
import { tighten } from '../hdl/evaluate.ts';
import { times } from '../../src/times.ts';
import { atLeast, pack } from '../hdl/logic.ts';
import type { Pipeline } from '../hdl/pipeline.ts';
import { type Range, below, bits, widthOf } from '../hdl/range.ts';
import { type Signal, mux, requireWithin } from '../hdl/signal.ts';

export const COEFFICIENT: Range = below(Q);
export const COEFFICIENT_BITS: number = widthOf(COEFFICIENT);

export const MODULUS: Signal = constant('Q', Q, 'the modulus, 13 * 2^8 + 1');
export const MINUS_MODULUS: Signal = constant('MINUS_Q', -Q, '-Q');

export function wordOf(count: number): Range {
  return bits(count * COEFFICIENT_BITS);
}

/** Coefficients side by side, the first one lowest. Only values in [0, q) get into a word. */
export function toWord(coefficients: readonly Signal[]): Signal {
  for (const coefficient of coefficients) requireWithin(coefficient, COEFFICIENT, 'a coefficient in a word');
  return pack(coefficients, COEFFICIENT_BITS).widen(wordOf(coefficients.length));
}

/** Nothing is checked: an idle word may hold anything, and what is computed from it is then not used. */
export function fromWord(word: Signal): Signal[] {
  return times(word.width / COEFFICIENT_BITS, (i) => word.shiftRight(i * COEFFICIENT_BITS).reinterpret(COEFFICIENT));
}

/** From [-q, q) to [0, q). */
export function addQIfNegative(value: Signal): Signal {
  return tighten(value.add(mux(value.isNegative(), MODULUS, 0)));
}

/** From [-q, q) to [-q, 0). */
export function subtractQUnlessNegative(value: Signal): Signal {
  return tighten(value.subtract(mux(value.isNegative(), 0, MODULUS)));
}

const HALF_MINUS_Q = constant('HALF_MINUS_Q', (1 - Q) / 2, '(1 - Q) / 2');
const HALF_PLUS_Q = constant('HALF_PLUS_Q', (1 + Q) / 2, '(1 + Q) / 2');

/** A register for value / 2 modulo q, from [0, 2q) to [0, q): an odd value is first made even by adding or subtracting q. */
export function halve(pipe: Pipeline, name: string, value: Signal): Signal {
  // An odd value is at least q exactly when it is at least q - 1, whose low bits are all zero.
  const isLarge = atLeast(value, Q - 1);
  const halved = (large: Signal): Signal =>
    value.shiftRight(1).add(mux(value.bit(0), mux(large, HALF_MINUS_Q, HALF_PLUS_Q), 0));
  const atOnce = tighten(halved(isLarge));
  if (pipe.depth !== 'medium') return pipe.register(name, atOnce);
  // In a wide engine the comparison and the adder do not fit one cycle, and the result is not needed so soon.
  const inTurn = halved(pipe.register(`${name}_is_large`, isLarge));
  return pipe.register(name, inTurn.assume(atOnce.range, pipe.inRange(`${name}_operand_in_range`, value)));
}
