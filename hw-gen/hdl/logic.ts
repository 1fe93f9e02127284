/** Small combinational idioms. */
import { times } from '../../src/times.ts';
import { type Range, bits, formatRange, signedBits } from './range.ts';
import { HdlError, type Operand, type Signal, concat, mux, signal } from './signal.ts';

export function all(...conditions: Signal[]): Signal {
  return conditions.reduce((a, b) => a.and(b), signal(1));
}

export function any(...conditions: Signal[]): Signal {
  return conditions.reduce((a, b) => a.or(b), signal(0));
}

/** The value of the first case whose condition holds. */
export function firstOf(cases: readonly (readonly [Signal, Operand])[], otherwise: Operand): Signal {
  return cases.reduceRight((rest, [condition, value]) => mux(condition, value, rest), signal(otherwise));
}

/** The value of the one case whose condition holds, or zero: gates with no order among them. */
export function oneOf(cases: readonly (readonly [Signal, Operand])[]): Signal {
  return any(...cases.map(([condition, value]) => mux(condition, value, 0)));
}

export function shiftLeft(value: Signal, by: number): Signal {
  return by === 0 ? value : concat(value, signal(0).low(by));
}

/** options[index], as a tree of muxes. */
export function select(index: Signal, options: readonly Operand[]): Signal {
  if (options.length === 1) return signal(options[0]!);
  const top = Math.ceil(Math.log2(options.length)) - 1;
  return mux(index.bit(top), select(index, options.slice(2 ** top)), select(index, options.slice(0, 2 ** top)));
}

/** value >= bound, in gates: for `>=`, synthesis would spend a carry chain. */
export function atLeast(value: Signal, bound: number): Signal {
  if (value.signed || !Number.isSafeInteger(bound) || bound < 0 || bound >= 2 ** value.width) {
    throw new HdlError(`atLeast cannot compare a signal in ${formatRange(value.range)} with ${bound}`);
  }
  const pattern = signal(bound);
  let result = signal(1);
  for (let i = 0; i < value.width; i++)
    result = pattern.bit(i).value ? value.bit(i).and(result) : value.bit(i).or(result);
  return result;
}

export function isWithin(value: Signal, { min, max }: Range): Signal {
  return signal(min).atMost(value).and(value.atMost(max));
}

/** For an assertion: whether the bits of a signal keep to its range, which those of idle data need not. */
export function isInRange(value: Signal): Signal {
  return isWithin(value.reinterpret((value.signed ? signedBits : bits)(value.width)), value.range);
}

export function implies(condition: Signal, consequence: Signal): Signal {
  return condition.not().or(consequence);
}

/** Replaces the bits of `value` from `shift` up by a function of them, so that no adder spans the bits below. */
export function onHighBits(value: Signal, shift: number, change: (high: Signal) => Signal): Signal {
  return concat(change(value.shiftRight(shift)), value.low(shift));
}

/** Joins fields of one width, the first one lowest. */
export function pack(fields: readonly Signal[], width: number): Signal {
  return concat(...fields.map((field) => field.low(width)).toReversed());
}

/** Rotates towards the high bits. */
export function rotateLeft(value: Signal, by: number): Signal {
  return by === 0 ? value : concat(value.low(value.width - by), value.slice(value.width - by, by));
}

/** The value plus one, wrapping at its width. */
export function next(count: Signal): Signal {
  return count.add(1).low(count.width);
}

/** The same in gates. A mapper likes to borrow a carry chain's sums for other logic that reads `count`, which slows that. */
export function nextInGates(count: Signal): Signal {
  const digits = times(count.width, (i) => count.bit(i));
  return pack(
    digits.map((digit, i) => digit.xor(all(...digits.slice(0, i)))),
    1,
  );
}

export function isAllOnes(value: Signal): Signal {
  return value.equals(2 ** value.width - 1);
}
