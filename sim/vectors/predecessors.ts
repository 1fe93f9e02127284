/** Recognises answers that are exactly right for what came before FIPS 203, and so wrong for a correct core. */
import { sha3_256, shake256 } from '@noble/hashes/sha3.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { SEED_BYTES } from '../../hw-gen/mlkem/interface.ts';
import { hashG, pkeKeysFromSeeds } from '../../src/mlkem/model/pke.ts';
import { type KemName, PARAMETER_SETS } from '../../src/mlkem/params.ts';
import { ORACLES } from '../kem-program.ts';

export const DRAFT_KEYS = "the keys come from the FIPS 203 draft's G(d), where the standard has G(d ‖ k)";
export const KYBER_SECRET = 'the shared secret is that of round-3 Kyber, which ML-KEM does not give';

export const equal = (a: Uint8Array, b: Uint8Array): boolean => Buffer.compare(a, b) === 0;

/** The draft's keys for d ‖ z, if they are those that are given. */
export function draftKeys(
  set: KemName,
  seed: Uint8Array,
  given: { ek?: Uint8Array; dk?: Uint8Array },
): { publicKey: Uint8Array; secretKey: Uint8Array } | undefined {
  const [rho, sigma] = hashG(seed.subarray(0, SEED_BYTES));
  // The model is slow, and ρ settles nearly every case.
  if (!Buffer.from(given.ek ?? given.dk ?? []).includes(Buffer.from(rho))) return undefined;
  const { ek, dk } = pkeKeysFromSeeds(PARAMETER_SETS[set], rho, sigma);
  const secretKey = concatBytes(dk, ek, sha3_256(ek), seed.subarray(SEED_BYTES));
  return equal(given.ek ?? ek, ek) && equal(given.dk ?? secretKey, secretKey)
    ? { publicKey: ek, secretKey }
    : undefined;
}

/** Kyber hashes ML-KEM's K once more, with H(c). */
export function isKyberSecret(set: KemName, dk: Uint8Array, c: Uint8Array, secret: Uint8Array): boolean {
  const [ek, h] = [
    dk.subarray(384 * PARAMETER_SETS[set].k, -2 * SEED_BYTES),
    dk.subarray(-2 * SEED_BYTES, -SEED_BYTES),
  ];
  if (!equal(sha3_256(ek), h)) return false;
  return equal(shake256(concatBytes(ORACLES[set].decapsulate(c, dk), sha3_256(c)), { dkLen: SEED_BYTES }), secret);
}
