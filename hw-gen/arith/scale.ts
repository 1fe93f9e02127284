/** Multiplication by a constant fraction in a few adders, and with it Compress and Decompress without a division. */
import { Q } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import { shiftLeft } from '../hdl/logic.ts';
import type { Pipeline } from '../hdl/pipeline.ts';
import { range } from '../hdl/range.ts';
import { HdlError, type Signal, signal } from '../hdl/signal.ts';
import { COEFFICIENT_BITS } from './coefficient.ts';

interface Digit {
  readonly position: number;
  readonly sign: number;
}

/** factor / 2^shift */
interface Fraction {
  readonly factor: number;
  readonly shift: number;
}

/** The form with the fewest digits of 1 and -1, lowest first. */
function signedDigits(value: number): Digit[] {
  const digits: Digit[] = [];
  for (let position = 0, rest = value; rest > 0; position++, rest /= 2) {
    if (rest % 2 === 0) continue;
    const sign = 2 - (rest % 4);
    digits.push({ position, sign });
    rest -= sign;
  }
  return digits;
}

/** floor(x · factor / 2^shift), exactly. From the lowest digit up, bits below the next one can never carry, and are dropped. */
function scale(pipe: Pipeline, name: string, x: Signal, { factor, shift }: Fraction, meaning: string): Signal {
  const [first, ...others] = signedDigits(factor) as [Digit, ...Digit[]];
  const terms = [first, ...others].map(({ sign, position }) => `${sign > 0 ? '+' : '-'} 2^${position}`).toReversed();
  pipe.m.comment(
    `${name}: multiply by ${factor} / 2^${shift}, which is ${meaning}. ${factor} = ${terms.join(' ').slice(2)}.`,
  );
  let [sum, position] = [first.sign > 0 ? x : signal(0).subtract(x), first.position];
  others.forEach((digit, i) => {
    const kept = Math.min(digit.position, shift);
    const [low, term] = [sum.shiftRight(kept - position), shiftLeft(x, digit.position - kept)];
    const value = digit.sign > 0 ? low.add(term) : low.subtract(term);
    const isCut = (others.length - i) % 2 === 1;
    sum = isCut ? pipe.register(`${name}${i}`, value) : pipe.cut(`${name}${i}`, value);
    position = kept;
  });
  const exact = (value: bigint): bigint => (value * BigInt(factor)) >> BigInt(shift);
  return sum
    .shiftRight(shift - position)
    .assume(range(exact(x.range.min), exact(x.range.max)), pipe.inRange(`${name}_operand_in_range`, x));
}

/** Of the fractions that give floor(x · 2^12 / q) for every coefficient, the one with the fewest digits. */
function reciprocal(): Fraction {
  const isExact = ({ factor, shift }: Fraction): boolean =>
    times(Q, (x) => x).every((x) => Math.floor((x * factor) / 2 ** shift) === Math.floor((x << COEFFICIENT_BITS) / Q));
  const shift = 2 * COEFFICIENT_BITS + 2;
  const best = times(64, (excess) => ({ factor: Math.ceil(2 ** (shift + COEFFICIENT_BITS) / Q) + excess, shift }))
    .filter(({ factor }) => signedDigits(factor)[0]!.sign > 0)
    .toSorted((a, b) => signedDigits(a.factor).length - signedDigits(b.factor).length)
    .find(isExact);
  if (!best) throw new HdlError('no fraction is close enough to 1/q');
  return best;
}

/** x / q to 12 binary places, rounded down. Add half of the last place that is wanted, and the top d bits are Compress_d(x). */
export function fractionOfQ(pipe: Pipeline, name: string, x: Signal): Signal {
  return scale(
    pipe,
    name,
    x,
    reciprocal(),
    `close enough to 2^${COEFFICIENT_BITS} / ${Q} to round down alike for every coefficient`,
  );
}

/** Decompress_d(y), given y in the top d of `fraction`'s bits. */
export function timesQ(pipe: Pipeline, name: string, fraction: Signal): Signal {
  return scale(pipe, name, fraction, { factor: Q, shift: fraction.width - 1 }, `twice Q / 2^${fraction.width}`)
    .add(1)
    .shiftRight(1);
}
