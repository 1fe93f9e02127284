/** K-PKE: FIPS 203, section 5. */
import { sha3_512 } from '@noble/hashes/sha3.js';
import { concatBytes } from '@noble/hashes/utils.js';
import type { ParameterSet } from '../params.ts';
import { byteDecode, byteEncode } from './encoding.ts';
import { compress, decompress } from './field.ts';
import { type Poly, add, dot, inverseNtt, ntt, subtract } from './poly.ts';
import { sampleNoise, sampleNtt } from './sampling.ts';

function vector(k: number, element: (i: number) => Poly): Poly[] {
  return Array.from({ length: k }, (_, i) => element(i));
}

function compressAndEncode(d: number, polys: readonly Poly[]): Uint8Array {
  return byteEncode(
    d,
    polys.map((f) => f.map((x) => compress(d, x))),
  );
}

function decodeAndDecompress(d: number, bytes: Uint8Array): Poly[] {
  return byteDecode(d, bytes).map((f) => f.map((y) => decompress(d, y)));
}

/** The function G of section 4.1. */
export function hashG(...parts: Uint8Array[]): [Uint8Array, Uint8Array] {
  const digest = sha3_512(concatBytes(...parts));
  return [digest.slice(0, 32), digest.slice(32)];
}

/** Algorithm 13. */
export function pkeKeyGen(set: ParameterSet, d: Uint8Array): Record<'ek' | 'dk', Uint8Array> {
  return pkeKeysFromSeeds(set, ...hashG(d, Uint8Array.of(set.k)));
}

/** Algorithm 13, after its first line. */
export function pkeKeysFromSeeds(
  { k, eta1 }: ParameterSet,
  rho: Uint8Array,
  sigma: Uint8Array,
): Record<'ek' | 'dk', Uint8Array> {
  const sHat = vector(k, (i) => ntt(sampleNoise(eta1, sigma, i)));
  const tHat = vector(k, (i) => {
    const row = vector(k, (j) => sampleNtt(rho, i, j));
    return add(dot(row, sHat), ntt(sampleNoise(eta1, sigma, k + i)));
  });
  return { ek: concatBytes(byteEncode(12, tHat), rho), dk: byteEncode(12, sHat) };
}

/** Algorithm 14. */
export function pkeEncrypt(set: ParameterSet, ek: Uint8Array, m: Uint8Array, r: Uint8Array): Uint8Array {
  const { k, eta1, eta2, du, dv } = set;
  const tHat = byteDecode(12, ek.subarray(0, 384 * k));
  const rho = ek.subarray(384 * k);
  const yHat = vector(k, (i) => ntt(sampleNoise(eta1, r, i)));
  const u = vector(k, (i) => {
    const column = vector(k, (j) => sampleNtt(rho, j, i));
    return add(inverseNtt(dot(column, yHat)), sampleNoise(eta2, r, k + i));
  });
  const v = [inverseNtt(dot(tHat, yHat)), sampleNoise(eta2, r, 2 * k), ...decodeAndDecompress(1, m)].reduce(add);
  return concatBytes(compressAndEncode(du, u), compressAndEncode(dv, [v]));
}

/** Algorithm 15. */
export function pkeDecrypt({ k, du, dv }: ParameterSet, dk: Uint8Array, c: Uint8Array): Uint8Array {
  const u = decodeAndDecompress(du, c.subarray(0, 32 * du * k));
  const [v] = decodeAndDecompress(dv, c.subarray(32 * du * k));
  return compressAndEncode(1, [subtract(v!, inverseNtt(dot(byteDecode(12, dk), u.map(ntt))))]);
}
