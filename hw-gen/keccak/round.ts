/** Keccak-f[1600], from FIPS 202, section 3.2. Lane (x, y) has the number x + 5y. The steps work on any part of a lane. */
import { times } from '../../src/times.ts';
import type { Signal } from '../hdl/signal.ts';

export const LANES = 25;
export const LANE_BITS = 64;
export const ROUNDS = 24;

/** Algorithm 2: how far each lane rotates. */
export const ROTATIONS: readonly number[] = (() => {
  const rotations = times(LANES, () => 0);
  for (let [t, x, y] = [0, 1, 0]; t < LANES - 1; [t, x, y] = [t + 1, y, (2 * x + 3 * y) % 5]) {
    rotations[x + 5 * y] = (((t + 1) * (t + 2)) / 2) % LANE_BITS;
  }
  return rotations;
})();

/** The only bits of a lane that a round constant has. */
export const CONSTANT_BITS: readonly number[] = times(7, (j) => 2 ** j - 1);

/** Algorithms 5 and 6: each round's constant, with bit j standing for CONSTANT_BITS[j]. */
export const ROUND_CONSTANTS: readonly number[] = (() => {
  let lfsr = 1;
  const step = (): number => {
    const bit = lfsr & 1;
    lfsr = (lfsr << 1) ^ (lfsr & 0x80 ? 0x171 : 0);
    return bit;
  };
  return times(ROUNDS, () => CONSTANT_BITS.reduce((constant, _, j) => constant | (step() << j), 0));
})();

export const ROUND_CONSTANT_DOC =
  "Bit j of a round constant is rc(j + 7 * round) of FIPS 202's Algorithm 5, and goes to bit 2^j - 1 of lane 0.";

export function column<Lane>(lanes: readonly Lane[], x: number): Lane[] {
  return times(5, (y) => lanes[x + 5 * y]!);
}

export function parity(parts: readonly Signal[]): Signal {
  return parts.reduce((a, b) => a.xor(b));
}

/** π and then χ. */
export function permuteAndMix(lanes: readonly Signal[]): Signal[] {
  const moved = (x: number, y: number): Signal => lanes[((x + 3 * y) % 5) + 5 * (x % 5)]!;
  return times(LANES, (i) => {
    const [x, y] = [i % 5, Math.floor(i / 5)];
    return moved(x, y).xor(
      moved(x + 1, y)
        .invert()
        .and(moved(x + 2, y)),
    );
  });
}
