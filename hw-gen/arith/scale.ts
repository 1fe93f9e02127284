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
function scale(pipe: Pipeline, name: string, x: Signal, factor: number, shift: number): Signal {
  const [first, ...others] = signedDigits(factor) as [Digit, ...Digit[]];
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
  return sum.shiftRight(shift - position).reinterpret(range(exact(x.range.min), exact(x.range.max)));
}

/** Of the fractions that give floor(x · 2^12 / q) for every coefficient, the one with the fewest digits. */
function reciprocal(): { factor: number; shift: number } {
  const isExact = ({ factor, shift }: { factor: number; shift: number }): boolean =>
    times(Q, (x) => x).every((x) => Math.floor((x * factor) / 2 ** shift) === Math.floor((x << COEFFICIENT_BITS) / Q));
  const shift = 2 * COEFFICIENT_BITS + 2;
  const best = times(64, (more) => ({ factor: Math.ceil(2 ** (shift + COEFFICIENT_BITS) / Q) + more, shift }))
    .filter(({ factor }) => signedDigits(factor)[0]!.sign > 0)
    .toSorted((a, b) => signedDigits(a.factor).length - signedDigits(b.factor).length)
    .find(isExact);
  if (!best) throw new HdlError('no fraction is close enough to 1/q');
  return best;
}

/** x / q to 12 binary places, rounded down. Add half of the last place that is wanted, and the top d bits are Compress_d(x). */
export function fractionOfQ(pipe: Pipeline, name: string, x: Signal): Signal {
  const { factor, shift } = reciprocal();
  return scale(pipe, name, x, factor, shift);
}

/** Decompress_d(y), given y in the top d of `fraction`'s bits. */
export function timesQ(pipe: Pipeline, name: string, fraction: Signal): Signal {
  return scale(pipe, name, fraction, Q, fraction.width - 1)
    .add(1)
    .shiftRight(1);
}
