/** Byte strings in the store. */
import { times } from '../../../src/times.ts';
import { HdlError } from '../../hdl/signal.ts';
import { BLOCK_BYTES, TWIN_OFFSET } from '../shape.ts';

/** In blocks. */
export interface Region {
  readonly start: number;
  readonly blocks: number;
}

/** Consecutive parts with these lengths in bytes. */
export function split({ start, blocks }: Region, ...lengths: number[]): Region[] {
  let at = start;
  const parts = lengths.map((bytes) => ({
    start: (at += bytes / BLOCK_BYTES) - bytes / BLOCK_BYTES,
    blocks: bytes / BLOCK_BYTES,
  }));
  if (at !== start + blocks) throw new HdlError(`${lengths.join(' + ')} bytes are not ${blocks} blocks`);
  return parts;
}

export function twin({ start, blocks }: Region): Region {
  return { start: start + TWIN_OFFSET, blocks };
}

/** Parts of at most `size` blocks. */
export function chunks({ start, blocks }: Region, size: number): Region[] {
  return times(Math.ceil(blocks / size), (i) => ({
    start: start + i * size,
    blocks: Math.min(size, blocks - i * size),
  }));
}

export function blocksOf({ start, blocks }: Region): number[] {
  return times(blocks, (i) => start + i);
}
