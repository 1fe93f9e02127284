/** Sampling: FIPS 203, section 4.2.2. */
import { N, Q } from '../../params.ts';
import { unpack } from './encoding.ts';
import { WORD_STRIDE } from './keccak.ts';
import { LANES, eachVector } from './lanes.ts';
import { SHAKE128 } from './sponge.ts';
import {
  type Kernel,
  type Vector,
  assign,
  bitmask,
  constant,
  int,
  kernel,
  load,
  range,
  repeat,
  shuffle,
  store,
  table,
  vector,
} from './wasm.ts';

/** Room for a polynomial that lacks one coefficient, a whole block of candidates, and the last store's spare lanes. */
export const UNIFORM_BYTES = 2 * (N + (SHAKE128.rate * 8) / 12 + LANES);

/** For each set of accepted lanes, the swizzle that moves them to the front. */
function compactions(): number[] {
  return range(2 ** LANES).flatMap((accepted) => {
    const lanes = range(LANES).filter((lane) => (accepted >> lane) & 1);
    return range(16).map((byte) => 2 * (lanes[byte >> 1] ?? 0) + (byte & 1));
  });
}

/**
 * Algorithm 7 on one block, read straight from a Keccak state. Appends to `out`, and returns its new end.
 * This is the only code whose addresses depend on data, and the data come from ρ, which is public.
 */
export const sampleUniform = kernel('sampleUniform', (out, state) => {
  repeat(SHAKE128.rate / 24, [[state, 3 * WORD_STRIDE]], () => {
    const words = range(3).map((i) => load(state, WORD_STRIDE * i));
    for (const i of range(2)) {
      const candidates = unpack(12, shuffle(words[i]!, words[i + 1]!, [0, 2]), 4 * i);
      const accepted = bitmask(vector('i16x8.sub', candidates, constant(2, Q)));
      store(out, 0, vector('i8x16.swizzle', candidates, load(int('i32.shl', accepted, 4), table(1, compactions()))));
      assign(out, int('i32.add', out, int('i32.shl', int('i32.popcnt', accepted), 1)));
    }
  });
  return out;
});

/** Algorithm 8 for η = 2, where a byte holds two coefficients, so that sixteen bytes are counted at once. */
const sampleNibbles = kernel('sampleNoise2', (out, bytes) =>
  repeat(
    N / 32,
    [
      [out, 64],
      [bytes, 16],
    ],
    () => {
      const field = (x: Vector, shift: number, mask: number): Vector =>
        vector('v128.and', shift === 0 ? x : vector('i16x8.shr_u', x, shift), constant(1, mask));
      const bits = load(bytes);
      const sums = vector('i8x16.add', field(bits, 0, 0x55), field(bits, 1, 0x55));
      // Each nibble gets 2 too much, so that none borrows from its neighbour.
      const biased = vector(
        'i8x16.sub',
        vector('i8x16.add', field(sums, 0, 0x33), constant(1, 0x22)),
        field(sums, 2, 0x33),
      );
      const [even, odd] = [0, 4].map((shift) => vector('i8x16.sub', field(biased, shift, 0x0f), constant(1, 2)));
      for (const i of range(2)) {
        const zipped = shuffle(
          even!,
          odd!,
          range(16).map((lane) => 8 * i + (lane >> 1) + 16 * (lane & 1)),
        );
        store(out, 32 * i, vector('i16x8.extend_low_i8x16_s', zipped));
        store(out, 32 * i + 16, vector('i16x8.extend_high_i8x16_s', zipped));
      }
    },
  ),
);

/** Algorithm 8. A lane's 2η bits are two groups, and one addition serves both. */
export function sampleNoise(eta: number): Kernel {
  if (eta === 2) return sampleNibbles;
  return kernel(`sampleNoise${eta}`, (out, bytes) =>
    eachVector([out], [[bytes, 2 * eta]], () => {
      const bits = unpack(2 * eta, load(bytes));
      const sums = range(eta)
        .map((i) => vector('v128.and', i === 0 ? bits : vector('i16x8.shr_u', bits, i), constant(2, 1 + 2 ** eta)))
        .reduce((x, y) => vector('i16x8.add', x, y));
      const positive = vector('v128.and', sums, constant(2, 2 ** eta - 1));
      store(out, 0, vector('i16x8.sub', positive, vector('i16x8.shr_u', sums, eta)));
    }),
  );
}
