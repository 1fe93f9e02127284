/**
 * One butterfly for both directions, as a straight line with no feedback:
 *
 *     adders -> multiplier -> reduction -> adders
 *
 * The inverse uses the first adders and the forward direction the last, so the mode may change every cycle.
 */
import { Q } from '../../src/mlkem/params.ts';
import { all, firstOf } from '../hdl/logic.ts';
import type { Pipeline } from '../hdl/pipeline.ts';
import { range } from '../hdl/range.ts';
import { type Signal, mux } from '../hdl/signal.ts';
import { MINUS_MODULUS, MODULUS, addQIfNegative, halve, subtractQUnlessNegative } from './coefficient.ts';
import { type Arithmetic, multiplyModQ } from './modular-multiplier.ts';

/** With every mode bit clear, x = a + w·b and y = a - w·b. */
export interface ButterflyInputs {
  readonly a: Signal;
  readonly b: Signal;
  readonly w: Signal;
  /** Puts (a + b) / 2 in the place of a, and b - a in the place of b. */
  readonly mix: Signal;
  /** Keeps the two paths apart: x = a and y = -w·b. */
  readonly split: Signal;
  /** Puts -b in the place of b. Not with `mix`. */
  readonly negate: Signal;
  /** x = a·b + the a·b of the cycle before. */
  readonly dot: Signal;
}

const WITHIN_Q = range(-Q, Q - 1);

/**
 * What the product is added to and taken from, if it still lacks its last correction. A negative product is q too low,
 * so its sign picks between a and a - q. That saves the cycle of the correction, for two more multiplexers.
 */
function correctedBases(high: Signal, low: Signal, product: Signal, split: Signal): [Signal, Signal] {
  const negative = product.isNegative();
  return [mux(negative, high, low), mux(split, mux(negative, MINUS_MODULUS, 0), mux(negative, low, high))];
}

export function butterfly(pipe: Pipeline, arithmetic: Arithmetic, inputs: ButterflyInputs): Record<'x' | 'y', Signal> {
  const { a, b, w, mix, split, negate, dot } = inputs;
  const { m } = pipe;

  m.comment('Without mix, a is added to itself, so that the halving below serves both directions.');
  const sum = pipe.register('sum', a.add(mux(mix, b, a)));
  const difference = pipe.register(
    'difference',
    mux(negate, 0, b).subtract(
      firstOf(
        [
          [negate, b],
          [mix, a],
        ],
        0,
      ),
    ),
  );
  const factor = pipe.register('factor', mux(dot, a, w));
  m.comment('Halve modulo Q. An odd sum gains Q, or loses Q if it is at least that.');
  const half = halve(pipe, 'half', sum);

  m.comment('The product.');
  const corrected = arithmetic.depth !== 'medium';
  const product = multiplyModQ(pipe, arithmetic, difference, factor, corrected);

  m.comment(`The last adders. x starts ${Q} too low, so that for x and y alike the sign says whether to add ${Q}.`);
  const before = pipe.stageOf(product) - 1;
  const kept = pipe.at(half, before);
  // Read one stage early, the product is that of the cycle before.
  const base = m.wire('base', mux(pipe.at(dot, before), product, kept));
  const early = (name: string, value: Signal): Signal => pipe.place(m.register(name, value), before + 1);
  const [addend, minuend] = corrected
    ? [early('x_base', base.subtract(MODULUS)), pipe.register('y_base', mux(split, 0, kept))]
    : correctedBases(early('high', addQIfNegative(base)), early('low', subtractQUnlessNegative(base)), product, split);
  const trusted = all(
    pipe.inRange('base_in_range', pipe.place(base, before)),
    pipe.inRange('product_in_range', product),
  );
  const x = pipe.register('x_signed', addend.add(mux(split, 0, product)).assume(WITHIN_Q, trusted));
  const y = pipe.register('y_signed', minuend.subtract(product).assume(WITHIN_Q, trusted));
  return { x: pipe.register('x', addQIfNegative(x)), y: pipe.register('y', addQIfNegative(y)) };
}
