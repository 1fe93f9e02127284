/** Sampling: FIPS 203, section 4.2.2. */
import { shake128, shake256 } from '@noble/hashes/sha3.js';
import { N, Q } from '../params.ts';
import { unpackBits } from './encoding.ts';
import { mod } from './field.ts';
import type { Poly } from './poly.ts';

/** Algorithm 7, for row i and column j of Â. */
export function sampleNtt(rho: Uint8Array, i: number, j: number): Poly {
  const xof = shake128.create().update(Uint8Array.of(...rho, j, i));
  const accepted: number[] = [];
  while (accepted.length < N) accepted.push(...unpackBits(12, xof.xof(3), 2).filter((value) => value < Q));
  return accepted.slice(0, N);
}

/** Algorithm 8, on PRF_η(seed, nonce). */
export function sampleNoise(eta: number, seed: Uint8Array, nonce: number): Poly {
  const bits = unpackBits(1, shake256(Uint8Array.of(...seed, nonce), { dkLen: 64 * eta }), 2 * eta * N);
  const ones = (group: number): number => bits.slice(group * eta, (group + 1) * eta).reduce((x, y) => x + y);
  return Array.from({ length: N }, (_, i) => mod(ones(2 * i) - ones(2 * i + 1)));
}
