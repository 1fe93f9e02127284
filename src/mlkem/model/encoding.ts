/** Between bytes and polynomials: FIPS 203, section 4.2.1. */
import { N, Q } from '../params.ts';
import type { Poly } from './poly.ts';

/** Reads `count` little-endian integers of d bits each (Algorithm 4, regrouped). */
export function unpackBits(d: number, bytes: Uint8Array, count: number): number[] {
  return Array.from({ length: count }, (_, i) => {
    let value = 0;
    for (let j = 0; j < d; j++) {
      const bit = i * d + j;
      value |= ((bytes[bit >> 3]! >> (bit & 7)) & 1) << j;
    }
    return value;
  });
}

/** Algorithm 5, on each polynomial of a vector in turn. */
export function byteEncode(d: number, polys: readonly Poly[]): Uint8Array {
  const bytes = new Uint8Array(32 * d * polys.length);
  polys.flat().forEach((value, i) => {
    for (let j = 0; j < d; j++) {
      const bit = i * d + j;
      bytes[bit >> 3]! |= ((value >> j) & 1) << (bit & 7);
    }
  });
  return bytes;
}

/** Algorithm 6, on each 32·d bytes in turn. */
export function byteDecode(d: number, bytes: Uint8Array): Poly[] {
  return Array.from({ length: bytes.length / (32 * d) }, (_, i) =>
    unpackBits(d, bytes.subarray(32 * d * i), N).map((value) => value % Q),
  );
}
