/**
 * Arithmetic modulo q on eight signed 16-bit lanes. Each value carries a bound on its magnitude, so an overflow is an
 * error when the code is generated, and a reduction goes only where one is needed.
 */
import { mod } from '../../model/field.ts';
import { N, Q } from '../../params.ts';
import { type Int, type Vector, constant, load, repeat, store, table, vector } from './wasm.ts';

export const LANES = 8;
export const POLY_VECTORS = N / LANES;
export const POLY_BYTES = 2 * N;

/** The bounds of polynomials in memory. Sampled, decoded and multiplied ones are SMALL; transformed ones are LAZY. */
export const ANY = 2 ** 15 - 1;
export const SMALL = 2 ** 12 - 1;
export const LAZY = ANY - 2 * SMALL;

export interface Lanes {
  readonly value: Vector;
  readonly bound: number;
}

export function within(limit: number, { value, bound }: Lanes): Vector {
  if (bound > limit) throw new RangeError(`a lane can reach ${bound}, and the limit is ${limit}`);
  return value;
}

export const loadLanes = (from: Int, index: number, bound: number): Lanes => ({ value: load(from, 16 * index), bound });
export const storeLanes = (to: Int, index: number, limit: number, x: Lanes): void =>
  store(to, 16 * index, within(limit, x));

/** Runs `body` on each vector of some polynomials in turn. `others` move by strides of their own. */
export function eachVector(polys: readonly Int[], others: [Int, number][], body: () => void): void {
  repeat(POLY_VECTORS, [...polys.map((poly) => [poly, 16] as const), ...others], body);
}

function combine(instruction: 'i16x8.add' | 'i16x8.sub', a: Lanes, b: Lanes): Lanes {
  const result = { value: vector(instruction, a.value, b.value), bound: a.bound + b.bound };
  within(ANY, result);
  return result;
}

export const add = (a: Lanes, b: Lanes): Lanes => combine('i16x8.add', a, b);
export const subtract = (a: Lanes, b: Lanes): Lanes => combine('i16x8.sub', a, b);

/** Constant factors: each z, centred, and z/q in units of 2^-15. */
export interface Factors {
  readonly centred: number[];
  readonly ratios: number[];
}

export function factors(values: readonly number[]): Factors {
  const centred = values.map((z) => mod(z + (Q >> 1)) - (Q >> 1));
  return { centred, ratios: centred.map((z) => Math.round((z * 2 ** 15) / Q)) };
}

/**
 * Barrett multiplication: x·z − q·round(x·ratio / 2^15), given x·z modulo 2^16.
 * Rounding leaves at most q/2, and the error in the ratio adds |x|·|z − q·ratio/2^15|, which is at most q/2 again.
 */
export function barrett(x: Lanes, product: Vector, ratio: Vector, { centred, ratios }: Factors): Lanes {
  const error = Math.max(...centred.map((z, i) => Math.abs(z - (Q * ratios[i]!) / 2 ** 15)));
  const quotient = vector('i16x8.q15mulr_sat_s', x.value, ratio);
  return {
    value: vector('i16x8.sub', product, vector('i16x8.mul', quotient, constant(2, Q))),
    bound: Math.floor(Q / 2 + x.bound * error),
  };
}

/** Multiplies each lane by its own constant. */
export function multiply(x: Lanes, values: readonly number[]): Lanes {
  const z = factors(values);
  return barrett(x, vector('i16x8.mul', x.value, load(table(2, z.centred))), load(table(2, z.ratios)), z);
}

export function reduce(x: Lanes): Lanes {
  const one = factors([1]);
  return barrett(x, x.value, constant(2, ...one.ratios), one);
}

/** The representative in [0, q). Read as unsigned, a negative lane is larger than its sum with q. */
export function canonical(x: Lanes): Vector {
  const reduced = within(Q - 1, reduce(x));
  return vector('i16x8.min_u', reduced, vector('i16x8.add', reduced, constant(2, Q)));
}
