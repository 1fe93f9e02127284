import type { Bytes } from './bytes.ts';
import type { KemLengths, KemName } from './params.ts';

export interface KeyPair {
  readonly publicKey: Uint8Array;
  readonly secretKey: Uint8Array;
}

/** A private key in its seed form (d ‖ z), its expanded form, or both. */
export interface PrivateForms {
  readonly seed?: Uint8Array | undefined;
  readonly secretKey?: Uint8Array | undefined;
}

export interface Encapsulation {
  readonly cipherText: Uint8Array;
  readonly sharedSecret: Uint8Array;
}

/** A key for one decapsulation, whose dk stays in its back end. */
export interface SingleUseKey {
  readonly publicKey: Uint8Array;
  /** Destroys the key too. */
  readonly decapsulate: (cipherText: Uint8Array) => Uint8Array | Promise<Uint8Array>;
  /** For a key that will not be used after all. */
  readonly destroy: () => void;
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
  /** Only on hardware with key slots. A handshake prefers it to `keygen`. */
  keygenSingleUse?(seed?: Uint8Array): Promise<SingleUseKey>;
}

/** A back end that answers at once. */
export interface SyncKem extends Kem {
  keygen(seed?: Uint8Array): KeyPair;
  encapsulate(publicKey: Uint8Array, msg?: Uint8Array): Encapsulation;
  decapsulate(cipherText: Uint8Array, secretKey: Uint8Array): Uint8Array;
}

/** A public key that has been checked, hashed and expanded once, for many operations. It holds nothing secret. */
export interface PreparedKey {
  readonly publicKey: Bytes;
  readonly encapsulate: (msg?: Uint8Array) => { cipherText: Bytes; sharedSecret: Bytes };
  /** Throws unless `secretKey` holds this public key and its hash. */
  readonly decapsulate: (cipherText: Uint8Array, secretKey: Uint8Array) => Bytes;
  /** Erases what was kept. The operations throw from then on. */
  readonly clean: () => void;
}

/** The default back end: a `SyncKem` with the types and the extras of `@noble/post-quantum`. */
export interface SimdKem extends SyncKem {
  readonly info: { readonly type: 'ml-kem' };
  readonly lengths: KemLengths & { readonly msgRand: number };
  readonly keygen: (seed?: Uint8Array) => { publicKey: Bytes; secretKey: Bytes };
  readonly encapsulate: (publicKey: Uint8Array, msg?: Uint8Array) => { cipherText: Bytes; sharedSecret: Bytes };
  readonly decapsulate: (cipherText: Uint8Array, secretKey: Uint8Array) => Bytes;
  readonly getPublicKey: (secretKey: Uint8Array) => Bytes;
  readonly prepare: (publicKey: Uint8Array) => PreparedKey;
  /** `keygen` and `prepare` in one, for little more than the cost of `keygen`, which expands the key anyway. */
  readonly keygenPrepared: (seed?: Uint8Array) => { publicKey: Bytes; secretKey: Bytes; prepared: PreparedKey };
}
