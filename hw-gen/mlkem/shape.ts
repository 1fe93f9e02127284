/** How wide and how parallel a core is. Everything else follows from this. */
import { N, type KemName, PARAMETER_SETS } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import type { Sponge } from '../keccak/sponge.ts';
import type { Timing } from '../ntt/timing.ts';

/** The store is counted in blocks: every byte string of ML-KEM is a whole number of them. */
export const BLOCK_BYTES = 32;
export const STORE_BLOCKS = 256;
/** How far above a string its twin lies, which it can be compared with or replaced by. */
export const TWIN_OFFSET = 96;
/** A word of the byte streams has this many bits for each coefficient in a beat. */
export const WORD_UNITS = 16;

export interface Shape {
  readonly wordBits: number;
  readonly blockWords: number;
  /** Coefficients in a beat, and beats in a polynomial. */
  readonly lanes: number;
  readonly beats: number;
  readonly engines: readonly string[];
  /** Whether the store has one port, or a write port and two read ports. */
  readonly singlePort: boolean;
  /** Polynomials in each memory. More of them let sampling run further ahead. */
  readonly slots: Readonly<Record<'matrix' | 'vector' | 'adder', number>>;
  readonly sponge: Sponge['cycles'];
  readonly engine: Timing;
}

export function lanesOf(sponge: Sponge): number {
  return sponge.wordBits / WORD_UNITS;
}

export function shapeOf(sponge: Sponge, engine: Timing, engines: number, sets: readonly KemName[]): Shape {
  const { wordBits } = sponge;
  const lanes = lanesOf(sponge);
  const vector = 2 ** Math.ceil(Math.log2(Math.max(...sets.map((name) => PARAMETER_SETS[name].k))));
  return {
    wordBits,
    blockWords: (8 * BLOCK_BYTES) / wordBits,
    lanes,
    beats: N / lanes,
    engines: times(engines, (i) => `engine${i}`),
    singlePort: lanes === 1,
    slots: lanes === 1 ? { matrix: 1, vector, adder: 1 } : { matrix: 16, vector, adder: 8 },
    sponge: sponge.cycles,
    engine,
  };
}

/** The units, in the order of their codes and of their bits in a wait mask. */
export function unitsOf({ singlePort, engines }: Shape): string[] {
  return [
    'writer',
    'reader',
    ...(singlePort ? [] : ['feeder']),
    'sponge',
    'decoder',
    'multiplier',
    'adder',
    ...engines,
  ];
}
