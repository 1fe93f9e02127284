/** Between bytes and polynomials (FIPS 203, section 4.2.1). Eight coefficients of d bits fill exactly d bytes. */
import { Q } from '../../params.ts';
import { LANES, LAZY, SMALL, add, canonical, eachVector, loadLanes, subtract } from './lanes.ts';
import {
  type Int,
  type Kernel,
  type Vector,
  constant,
  half,
  kernel,
  load,
  range,
  store,
  storeWord,
  vector,
  word,
} from './wasm.ts';

/** An index for which `swizzle` gives zero. */
const NO_BYTE = 0x80;

/** Spreads eight d-bit fields, which begin at byte `first`, over the lanes. */
export function unpack(d: number, bytes: Vector, first = 0): Vector {
  const fields = range(LANES).map((i) => {
    const end = 8 * first + d * (i + 1);
    const top = Math.ceil(end / 8) - 1;
    return { top, gap: 8 * (top + 1) - end };
  });
  /** Gathers two bytes for each lane, and closes the gap above its field. */
  const gather = (pick: (top: number) => number[]): Vector => {
    const indices = fields.flatMap(({ top }) => pick(top)).map((index) => (index < 0 ? NO_BYTE : index));
    const gathered = vector('i8x16.swizzle', bytes, constant(1, ...indices));
    return vector('i16x8.mul', gathered, constant(2, ...fields.map(({ gap }) => 2 ** gap)));
  };
  let aligned = gather((top) => [top - 1, top]);
  if (fields.some(({ gap }) => gap + d > 16)) {
    const third = gather((top) => [top - 2, NO_BYTE]);
    aligned = vector('v128.or', aligned, vector('i16x8.shr_u', third, 8));
  }
  return vector('i16x8.shr_u', aligned, 16 - d);
}

/** Writes eight d-bit lanes as d bytes, and touches no byte beyond them. */
function pack(d: number, out: Int, lanes: Vector): void {
  const pairs = vector('i32x4.dot_i16x8_s', lanes, constant(2, 1, 2 ** d));
  const upperPairs = vector('i64x2.shl', vector('i64x2.shr_u', pairs, 32), 2 * d);
  const fours = vector('v128.or', vector('v128.and', pairs, constant(4, -1, 0)), upperPairs);
  const [low, high] = [half(fours, 0), half(fours, 1)];
  const head = word('i64.or', low, word('i64.shl', high, BigInt(4 * d)));
  let offset = 0;
  for (const size of [8, 4, 2, 1].filter((bit) => d & bit)) {
    const [source, skip] = offset < 8 ? [head, 8 * offset] : [high, 8 * offset - 4 * d];
    storeWord(out, offset, word('i64.shr_u', source, BigInt(skip)), size);
    offset += size;
  }
}

/**
 * Equation 4.7, without division, for any representative x: adding q to x adds 2^d to the quotient, which the mask
 * removes. The estimate is off by at most one, so its remainder fits 16 bits, and tells which way.
 */
function compress(d: number, x: Vector): Vector {
  const estimate = vector('i16x8.q15mulr_sat_s', x, constant(2, Math.round(2 ** (15 + d) / Q)));
  const remainder = vector('i16x8.sub', vector('i16x8.shl', x, d), vector('i16x8.mul', estimate, constant(2, Q)));
  const tooLow = vector('i16x8.gt_s', remainder, constant(2, Q >> 1));
  const tooHigh = vector('i16x8.gt_s', constant(2, -(Q >> 1)), remainder);
  const quotient = vector('i16x8.add', vector('i16x8.sub', estimate, tooLow), tooHigh);
  return vector('v128.and', quotient, constant(2, 2 ** d - 1));
}

/** Equation 4.8. */
function decompress(d: number, y: Vector): Vector {
  return vector('i16x8.q15mulr_sat_s', vector('i16x8.shl', y, 15 - d), constant(2, Q));
}

/**
 * Algorithm 5, after Compress if d < 12, on a LAZY polynomial and a SMALL one for each of `signs`.
 * So "+" encodes a + b, and "-" encodes a − b.
 */
export function encode(d: number, signs: '' | '+' | '++' | '-' = ''): Kernel {
  return kernel(`encode${d}${signs}`, (out, poly, ...terms) =>
    eachVector([poly, ...terms], [[out, d]], () => {
      const x = terms.reduce(
        (sum, term, i) => (signs[i] === '+' ? add : subtract)(sum, loadLanes(term, 0, SMALL)),
        loadLanes(poly, 0, LAZY),
      );
      pack(d, out, d === 12 ? canonical(x) : compress(d, x.value));
    }),
  );
}

/** Algorithm 6, then Decompress if d < 12. The result is SMALL. It reads, and ignores, up to 15 bytes past the end. */
export function decode(d: number): Kernel {
  return kernel(`decode${d}`, (out, bytes) =>
    eachVector([out], [[bytes, d]], () => {
      const y = unpack(d, load(bytes));
      store(out, 0, d === 12 ? y : decompress(d, y));
    }),
  );
}
