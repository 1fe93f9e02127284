/** Transforms, products and sums of polynomials (FIPS 203, section 4.3), all in the standard's coefficient order. */
import { GAMMAS, ZETAS, inverse } from '../../model/field.ts';
import { N, Q } from '../../params.ts';
import {
  ANY,
  LANES,
  LAZY,
  type Lanes,
  POLY_BYTES,
  POLY_VECTORS,
  SMALL,
  add,
  barrett,
  eachVector,
  factors,
  loadLanes,
  multiply,
  reduce,
  storeLanes,
  subtract,
} from './lanes.ts';
import { type Int, type Kernel, constant, kernel, load, range, shuffle, table, variable, vector } from './wasm.ts';

type Pair = [Lanes, Lanes];
/** A layer's butterflies on two vectors. `blocks` says in which block of 2·len coefficients each lane lies. */
type Butterfly = (pair: Pair, len: number, blocks: number[]) => Pair;

/** Regroups two vectors in units of two coefficients. */
function regroup([a, b]: Pair, orders: number[][]): Pair {
  return orders.map((order) => ({
    value: shuffle(a.value, b.value, order),
    bound: Math.max(a.bound, b.bound),
  })) as Pair;
}

const ZIP = range(2).map((i) => [0, 4, 1, 5].map((unit) => unit + 2 * i));
const UNZIP = range(2).map((i) => [0, 2, 4, 6].map((unit) => unit + i));

/**
 * The two layers whose partners share a vector. Zipping neighbours puts partners 4 apart side by side, zipping again
 * does so for 2 apart, and a third zip restores the order. Unzipping goes the same way backwards.
 */
function innerLayers(pair: Pair, first: number, butterfly: Butterfly, forward: boolean): Pair {
  const orders = forward ? ZIP : UNZIP;
  for (const len of forward ? [4, 2] : [2, 4]) {
    const starts = len === 4 ? [0, 8, 2, 10] : [0, 4, 8, 12];
    const blocks = range(LANES).map((lane) => Math.floor((first + starts[lane >> 1]!) / (2 * len)));
    pair = butterfly(regroup(pair, orders), len, blocks);
  }
  return regroup(pair, orders);
}

/** Each pass keeps a group of vectors in registers through several layers. A `len` of 4 stands for 4 and 2. */
const PASSES = [
  { lens: [128, 64, 32], groups: range(4).map((g) => range(8).map((i) => g + 4 * i)) },
  { lens: [16, 8, 4], groups: range(8).map((g) => range(4).map((i) => 4 * g + i)) },
];

/** Transforms in place, from SMALL to LAZY. */
function transform(poly: Int, butterfly: Butterfly, forward: boolean): void {
  const ordered = <T>(items: T[]): T[] => (forward ? items : items.toReversed());
  const bounds = range(POLY_VECTORS).map(() => SMALL);
  for (const { lens, groups } of ordered(PASSES)) {
    for (const group of groups) {
      const f: Lanes[] = [];
      for (const i of group) f[i] = loadLanes(poly, i, bounds[i]!);
      for (const len of ordered(lens)) {
        const step = Math.ceil(len / LANES);
        for (const i of group.filter((index) => (index & step) === 0)) {
          const pair: Pair = [f[i]!, f[i + step]!];
          const blocks = range(LANES).map(() => Math.floor((LANES * i) / (2 * len)));
          [f[i], f[i + step]] =
            len < LANES ? innerLayers(pair, LANES * i, butterfly, forward) : butterfly(pair, len, blocks);
        }
      }
      for (const i of group) {
        const result = f[i]!.bound > LAZY ? reduce(f[i]!) : f[i]!;
        storeLanes(poly, i, LAZY, result);
        bounds[i] = result.bound;
      }
    }
  }
}

const cooleyTukey: Butterfly = ([a, b], len, blocks) => {
  const zetas = blocks.map((block) => ZETAS[N / 2 / len + block]!);
  const t = multiply(b, zetas);
  return [add(a, t), subtract(a, t)];
};

const gentlemanSande: Butterfly = (pair, len, blocks) => {
  const overflows = pair[0].bound + pair[1].bound > ANY;
  const [a, b] = pair.map((x) => (overflows && x.bound > ANY / 2 ? reduce(x) : x)) as Pair;
  const zetas = blocks.map((block) => ZETAS[N / len - 1 - block]!);
  return [add(a, b), multiply(subtract(b, a), zetas)];
};

/** Algorithm 9. */
export const ntt = kernel('ntt', (poly) => transform(poly, cooleyTukey, true));

/** Algorithm 10 without its last step: `twist` divides by 128 beforehand, for nothing. */
export const inverseNtt = kernel('inverseNtt', (poly) => transform(poly, gentlemanSande, false));

export const TWISTED_BYTES = 2 * POLY_BYTES;
const MONTGOMERY = 2 ** 16;
const MINUS_Q_INVERSE = range(MONTGOMERY).find((x) => (x * Q + 1) % MONTGOMERY === 0)!;

/**
 * Algorithm 12 is two inner products: c₀ = (a₀, a₁)·(b₀, γb₁) and c₁ = (a₀, a₁)·(b₁, b₀). This writes both right-hand
 * sides for a polynomial b, divided by `divisor`, and times the 2^16 that `dot` takes away.
 */
export function twist(divisor: number): Kernel {
  return kernel(`twist${divisor}`, (out, poly) => {
    const scale = MONTGOMERY * inverse(divisor);
    const twisted = factors(GAMMAS.flatMap((gamma) => [scale, scale * gamma]));
    const entry = variable(table(2, [...twisted.centred, ...twisted.ratios]));
    eachVector([out, poly, entry], [], () => {
      const b = loadLanes(poly, 0, ANY);
      const product = vector('i16x8.mul', b.value, load(entry));
      storeLanes(out, 0, Q, barrett(b, product, load(entry, POLY_BYTES), twisted));
      const swapped = vector('v128.or', vector('i32x4.shl', b.value, 16), vector('i32x4.shr_u', b.value, 16));
      const scales = range(LANES).map(() => scale);
      storeLanes(out, POLY_VECTORS, Q, multiply({ value: swapped, bound: b.bound }, scales));
    });
  });
}

/** The SMALL inner product of k SMALL polynomials and k twisted ones: summed in 32 bits, and reduced once. */
export function dot(k: number): Kernel {
  return kernel(`dot${k}`, (out, ...operands) =>
    eachVector([out, ...operands], [], () => {
      const a = operands.slice(0, k).map((poly) => load(poly));
      const [even, odd] = [0, POLY_BYTES].map((offset) => {
        const terms = a.map((x, i) => vector('i32x4.dot_i16x8_s', x, load(operands[k + i]!, offset)));
        const sum = terms.reduce((x, y) => vector('i32x4.add', x, y));
        // Montgomery reduction: add the multiple of q that clears the lower 16 bits.
        const multiple = vector('i16x8.mul', sum, constant(2, MINUS_Q_INVERSE, 0));
        return vector('i32x4.add', sum, vector('i32x4.dot_i16x8_s', multiple, constant(2, Q, 0)));
      });
      const value = vector('v128.or', vector('i32x4.shr_u', even!, 16), odd!);
      storeLanes(out, 0, SMALL, { value, bound: (2 * k * SMALL * Q) / MONTGOMERY + Q / 2 });
    }),
  );
}
