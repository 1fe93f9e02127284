/** How wide a core's streams are, and what they carry. */
import { N } from '../../src/mlkem/params.ts';
import { wordOf } from '../arith/coefficient.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { type StreamType, streamType } from '../hdl/stream.ts';

/** The store is counted in blocks: every byte string of ML-KEM is a whole number of them. */
export const BLOCK_BYTES = 32;
/** A word of the byte streams has this many bits for each coefficient in a beat. */
export const WORD_BITS_PER_LANE = 16;

export interface Shape {
  readonly wordBits: number;
  readonly blockWords: number;
  /** Coefficients in a beat, and beats in a polynomial. */
  readonly lanes: number;
  readonly beats: number;
}

export function shapeOf(wordBits: number): Shape {
  const lanes = wordBits / WORD_BITS_PER_LANE;
  return { wordBits, blockWords: (8 * BLOCK_BYTES) / wordBits, lanes, beats: N / lanes };
}

export function wordStream({ wordBits }: Shape, stalls = true): StreamType<'data'> {
  return streamType({ data: [bits(wordBits), 'bytes, the first one lowest'] }, { stalls });
}

export function packetStream({ wordBits }: Shape): StreamType<'data' | 'last'> {
  return streamType(
    { data: [bits(wordBits), 'bytes, the first one lowest'], last: [BIT, 'the last word of a byte string'] },
    { stalls: true },
  );
}

const COEFFICIENTS = 'coefficients, the first one lowest';

export function polynomialStream({ lanes }: Shape): StreamType<'data'> {
  return streamType({ data: [wordOf(lanes), COEFFICIENTS] }, { stalls: false });
}

/** Polynomials on their way into a memory that holds this many. */
export function slottedStream({ lanes }: Shape, slots: number): StreamType<'data' | 'slot'> {
  return streamType(
    { data: [wordOf(lanes), COEFFICIENTS], slot: [below(Math.max(2, slots)), 'where the polynomial goes'] },
    { stalls: false },
  );
}

/** A stream of nothing but its valid bit. */
export const PULSE: StreamType<never> = streamType({}, { stalls: false });
