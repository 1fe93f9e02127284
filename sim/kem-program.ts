/** Packets for a complete core, with the answers that @noble/post-quantum gives. */
import { sha3_256 } from '@noble/hashes/sha3.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { ml_kem1024, ml_kem512, ml_kem768 } from '@noble/post-quantum/ml-kem.js';
import { type KemOperation, SEED_BYTES, type Status } from '../hw-gen/mlkem/interface.ts';
import { type Packets, roundTrip } from '../hw-gen/mlkem/packets.ts';
import { type KemName, PARAMETER_SETS } from '../src/mlkem/params.ts';
import { type Random, randomBytes } from './random.ts';

export const ORACLES = { 'ML-KEM-512': ml_kem512, 'ML-KEM-768': ml_kem768, 'ML-KEM-1024': ml_kem1024 };

/** An operation, and what must come of it. */
export interface KemCase {
  readonly set: KemName;
  readonly operation: KemOperation;
  readonly input: Uint8Array;
  readonly output?: Uint8Array;
  readonly status?: Status;
  /** Whether only the output's length is known. */
  readonly anyBytes?: boolean;
  /** For a Decaps, the d ‖ z that gives its dk. */
  readonly keySeed?: Uint8Array;
}

export interface KemVector extends KemCase {
  readonly name: string;
}

export function randomRoundTrip(
  set: KemName,
  random: Random,
  d = randomBytes(random, SEED_BYTES),
): Record<KemOperation, Packets> {
  return roundTrip(ORACLES[set], concatBytes(d, randomBytes(random, SEED_BYTES)), randomBytes(random, SEED_BYTES));
}

/** The answer to any dk ‖ c whose hash is right. */
export function decapsulation(set: KemName, input: Uint8Array): Packets {
  const { secretKey } = PARAMETER_SETS[set].lengths;
  return { input, output: ORACLES[set].decapsulate(input.subarray(secretKey), input.subarray(0, secretKey)) };
}

/** The same bytes with one bit flipped. */
export function flipped(bytes: Uint8Array, index: number, bit: number): Uint8Array {
  return bytes.with(index, bytes[index]! ^ (1 << bit));
}

/** The round trip of a key that has this ρ and nothing else in common with any other. Its ŝ does not match its t̂. */
export function withPublicSeed(set: KemName, random: Random, rho: Uint8Array): Record<'encaps' | 'decaps', Packets> {
  const { secretKey, publicKey } = ORACLES[set].keygen(randomBytes(random, 2 * SEED_BYTES));
  publicKey.set(rho, publicKey.length - SEED_BYTES);
  secretKey.set(concatBytes(rho, sha3_256(publicKey)), secretKey.length - 3 * SEED_BYTES);
  const m = randomBytes(random, SEED_BYTES);
  const { sharedSecret, cipherText } = ORACLES[set].encapsulate(publicKey, m);
  return {
    encaps: { input: concatBytes(publicKey, m), output: concatBytes(sharedSecret, cipherText) },
    decaps: decapsulation(set, concatBytes(secretKey, cipherText)),
  };
}
