/**
 * Lanes that share a RAM are read at one address. That address gives them the part of their rotations that they have
 * in common, and each lane's rest is a delay in flip-flops. So lanes with similar rotations belong together.
 */
import { times } from '../../src/times.ts';
import { LANES, LANE_BITS, ROTATIONS } from './round.ts';

export interface Bank {
  /** The rotation that the address gives, in steps of one part. */
  readonly steps: number;
  readonly lanes: readonly { readonly lane: number; readonly delay: number }[];
}

/** The widest word of an iCE40 RAM. */
const BANK_BITS = 16;

function bankOf(lanes: readonly number[], slices: number): Bank {
  const steps = Math.floor(ROTATIONS[lanes[0]!]! / slices);
  return {
    steps,
    lanes: lanes.map((lane) => ({ lane, delay: (ROTATIONS[lane]! - steps * slices + LANE_BITS) % LANE_BITS })),
  };
}

function flipFlops(banks: readonly Bank[]): number {
  return banks.flatMap(({ lanes }) => lanes).reduce((sum, { delay }) => sum + delay, 0);
}

/** Of the ways to cut the circle of rotations into the fewest banks, the one with the least delay. */
export function planBanks(slices: number): Bank[] {
  const capacity = BANK_BITS / slices;
  const cuts = (lanes: readonly number[], banks: number): Bank[][] => {
    if (lanes.length > banks * capacity) return [];
    if (lanes.length === 0) return [[]];
    return times(Math.min(capacity, lanes.length), (i) => i + 1).flatMap((size) =>
      cuts(lanes.slice(size), banks - 1).map((rest) => [bankOf(lanes.slice(0, size), slices), ...rest]),
    );
  };
  const circle = times(LANES, (lane) => lane).toSorted((a, b) => ROTATIONS[a]! - ROTATIONS[b]!);
  return times(capacity, (start) => [...circle.slice(start), ...circle.slice(0, start)])
    .flatMap((lanes) => cuts(lanes, Math.ceil(LANES / capacity)))
    .reduce((best, banks) => (flipFlops(banks) < flipFlops(best) ? banks : best));
}
