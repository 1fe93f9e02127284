import type { KemLengths, KemName } from './params.ts';

export interface KeyPair {
  readonly publicKey: Uint8Array;
  readonly secretKey: Uint8Array;
}

export interface Encapsulation {
  readonly cipherText: Uint8Array;
  readonly sharedSecret: Uint8Array;
}

/**
 * One ML-KEM parameter set on one back end, with the method names of `@noble/post-quantum`.
 * A back end may answer with promises, as hardware must. It throws on input that fails FIPS 203, section 7.
 */
export interface Kem {
  readonly name: KemName;
  readonly lengths: KemLengths;
  /** `seed` is d ‖ z, and is drawn at random when left out. */
  keygen(seed?: Uint8Array): KeyPair | Promise<KeyPair>;
  /** `msg` is m, and is drawn at random when left out. */
  encapsulate(publicKey: Uint8Array, msg?: Uint8Array): Encapsulation | Promise<Encapsulation>;
  decapsulate(cipherText: Uint8Array, secretKey: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

/** A back end that answers at once. */
export interface SyncKem extends Kem {
  keygen(seed?: Uint8Array): KeyPair;
  encapsulate(publicKey: Uint8Array, msg?: Uint8Array): Encapsulation;
  decapsulate(cipherText: Uint8Array, secretKey: Uint8Array): Uint8Array;
}
