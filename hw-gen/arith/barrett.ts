/** Barrett reduction in shifts and adds: estimate the quotient by q, and subtract that many q. */
import { Q } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import { onHighBits, shiftLeft } from '../hdl/logic.ts';
import type { Pipeline } from '../hdl/pipeline.ts';
import { type Range, formatRange, range, signedBits, widthOf } from '../hdl/range.ts';
import { HdlError, type Signal, concat, signal, table } from '../hdl/signal.ts';

/** Multiplies by 1 + sign / 2^shift, rounding the shifted term down: one adder. */
interface Factor {
  readonly sign: 1 | -1;
  readonly shift: number;
}

export interface BarrettPlan {
  /** Two factors whose product is close to 2^SCALE / q. */
  readonly factors: readonly [Factor, Factor];
  /** How many bits of the estimate lie below its point. */
  readonly fractionBits: number;
  /** The exact range of what is left after the rounded estimate of the quotient is taken away. */
  readonly remainder: Range;
}

const SCALE = Math.ceil(Math.log2(Q));
const MAX_FRACTION_BITS = 4;
/** q = Q_HIGH · 2^Q_ZEROS + 1 */
const Q_ZEROS = Math.log2((Q - 1) & -(Q - 1));
const Q_HIGH = (Q - 1) >> Q_ZEROS;

/** Every input with the same high bits gets the same estimate, so trying each pattern of those covers all inputs. */
function remainderRange(input: Range, factors: readonly Factor[], fractionBits: number): Range {
  const dropped = SCALE - fractionBits;
  let [min, max] = [Infinity, -Infinity];
  for (let high = Number(input.min) >> dropped; high <= Number(input.max) >> dropped; high++) {
    const estimate = factors.reduce((x, { sign, shift }) => x + sign * (x >> shift), high);
    const quotient = ((estimate >> (fractionBits - 1)) + 1) >> 1;
    const least = high * 2 ** dropped - quotient * Q;
    min = Math.min(min, least);
    max = Math.max(max, least + 2 ** dropped - 1);
  }
  return range(min, max);
}

/** Finds the narrowest two-adder estimate that leaves every input within one q of zero. */
export function planBarrett(input: Range): BarrettPlan {
  const factors = times(SCALE, (i) => i + 1).flatMap((shift): Factor[] => [
    { sign: 1, shift },
    { sign: -1, shift },
  ]);
  const largest = Math.max(-Number(input.min), Number(input.max));
  const plausible = factors
    .flatMap((first) => factors.map((second) => [first, second] as const))
    .filter((pair) => {
      const reciprocal = pair.reduce((x, { sign, shift }) => x * (1 + sign / 2 ** shift), 2 ** -SCALE);
      return Math.abs(reciprocal - 1 / Q) * largest < 1;
    });
  for (let fractionBits = 1; fractionBits <= MAX_FRACTION_BITS; fractionBits++) {
    for (const pair of plausible) {
      const remainder = remainderRange(input, pair, fractionBits);
      if (remainder.min >= -Q && remainder.max < Q) return { factors: pair, fractionBits, remainder };
    }
  }
  throw new HdlError(`no two-adder Barrett estimate is close enough for inputs in ${formatRange(input)}`);
}

/** `halves` is the estimate with one bit below its point. This is Q_HIGH times the rounded quotient, in `width` bits. */
function highMultiple(halves: Signal, width: number): Signal {
  return table(
    halves.low(width + 1),
    times(2 << width, (i) => (Q_HIGH * ((i + 1) >> 1)) % 2 ** width),
  );
}

/** Twice `low`, less `halves`: the borrow out of bit 0 does the rounding. Then the multiple, from the high bits. */
function subtractInTurn(pipe: Pipeline, low: Signal, halves: Signal, multiple: Signal): Signal {
  const partial = pipe.cut(
    'partial',
    shiftLeft(low, 1)
      .subtract(halves)
      .low(low.width + 1),
    'deep',
  );
  return onHighBits(partial.shiftRight(1), Q_ZEROS, (high) => high.subtract(pipe.cut('multiple', multiple, 'deep')));
}

/** The same in one carry chain, not two in a row: in the high bits, full subtractors first make two operands of three. */
function subtractAtOnce(pipe: Pipeline, low: Signal, halves: Signal, multiple: Signal): Signal {
  const width = low.width - Q_ZEROS;
  const [a, b] = [low.slice(Q_ZEROS, width), halves.slice(Q_ZEROS + 1, width)];
  const digits = pipe.wire('digits', a.xor(b).xor(multiple));
  const borrows = pipe.wire(
    'borrows',
    a
      .invert()
      .and(b.or(multiple))
      .or(b.and(multiple))
      .low(width - 1),
  );
  const minuend = concat(digits, low.low(Q_ZEROS), signal(0));
  const subtrahend = concat(borrows, signal(0), halves.low(Q_ZEROS + 1));
  return pipe.wire('doubled', minuend.subtract(subtrahend).low(low.width + 1)).shiftRight(1);
}

export function barrettReduce(pipe: Pipeline, value: Signal): Signal {
  const { factors, fractionBits, remainder } = planBarrett(value.range);
  const width = widthOf(remainder);
  const scale = (x: Signal, { sign, shift }: Factor): Signal =>
    sign > 0 ? x.add(x.shiftRight(shift)) : x.subtract(x.shiftRight(shift));

  const formula = factors.map(({ sign, shift }) => `(1 ${sign > 0 ? '+' : '-'} 1/${2 ** shift})`).join(' * ');
  pipe.m.comment(
    `1/${Q} is about ${formula} / ${2 ** SCALE}. The estimate of the quotient has ${fractionBits} bits below its point.`,
  );
  const scaled = pipe.cut('scaled', scale(value.shiftRight(SCALE - fractionBits), factors[0]));
  const nextEstimate = pipe.wire('next_estimate', scale(scaled, factors[1]));
  const estimate = pipe.register('estimate', nextEstimate);

  pipe.m.comment(
    `Subtract the rounded quotient times ${Q} = ${Q_HIGH} * ${2 ** Q_ZEROS} + 1. The remainder fits ${width} bits, so no higher bit is computed. With halves = estimate >> ${fractionBits - 1}, the quotient is (halves + 1) >> 1, and multiple is ${Q_HIGH} * quotient mod ${2 ** (width - Q_ZEROS)}.`,
  );
  const halvesOf = (quotient: Signal): Signal => quotient.shiftRight(fractionBits - 1);
  const multipleOf = (quotient: Signal): Signal => highMultiple(halvesOf(quotient), width - Q_ZEROS);
  const low = pipe.wire('low', value.low(width));
  // A medium pipeline has one fast cycle for the subtraction, so it looks the multiple up in the cycle before.
  const difference =
    pipe.depth === 'medium'
      ? subtractAtOnce(pipe, low, halvesOf(estimate), pipe.register('multiple', multipleOf(nextEstimate)))
      : subtractInTurn(pipe, low, halvesOf(estimate), multipleOf(estimate));
  const inRange = pipe.inRange('value_in_range', value);
  return pipe.register('remainder', difference.reinterpret(signedBits(width)).assume(remainder, inRange));
}
