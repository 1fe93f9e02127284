/** Timing a KEM's three operations. Nothing here needs Node, so that a browser can run it too. */
import type Sodium from 'libsodium-wrappers';
import { Failure } from '../errors.ts';
import { sameBytes } from '../mlkem/bytes.ts';
import type { Encapsulation, PreparedKey, SimdKem, SyncKem } from '../mlkem/kem.ts';
import { Experiment } from './interleave.ts';

export const KEM_STEPS = ['keygen', 'encapsulate', 'decapsulate'] as const;
export type KemStep = (typeof KEM_STEPS)[number];

/** A KEM that may keep its keys in forms of its own. */
export interface Contender<Public = unknown, Secret = unknown> {
  keygen(): { readonly publicKey: Public; readonly secretKey: Secret };
  encapsulate(publicKey: Public): Encapsulation;
  decapsulate(cipherText: Uint8Array, secretKey: Secret): Uint8Array;
}

export function requireAgreement(ours: readonly Uint8Array[], theirs: readonly Uint8Array[]): void {
  if (!ours.every((secret, i) => sameBytes(secret, theirs[i]!)))
    throw new Failure('the two sides got different secrets');
}

/** Every call gets a key of its own, and every round checks that both sides agree. */
export function kemExperiment(kem: Contender): Experiment<KemStep> {
  return new Experiment(async (time, batch) => {
    const keys = await time('keygen', batch, () => kem.keygen());
    const sent = await time('encapsulate', keys, ({ publicKey }) => kem.encapsulate(publicKey));
    const received = await time('decapsulate', sent, ({ cipherText }, i) =>
      kem.decapsulate(cipherText, keys[i]!.secretKey),
    );
    requireAgreement(
      received,
      sent.map(({ sharedSecret }) => sharedSecret),
    );
  });
}

interface PreparedPair {
  readonly prepared: PreparedKey;
  readonly secretKey: Uint8Array;
}

function onPreparedKeys(keygen: () => PreparedPair): Contender<PreparedKey, PreparedPair> {
  return {
    keygen() {
      const pair = keygen();
      return { publicKey: pair.prepared, secretKey: pair };
    },
    encapsulate: (prepared) => prepared.encapsulate(),
    decapsulate: (cipherText, { prepared, secretKey }) => prepared.decapsulate(cipherText, secretKey),
  };
}

export const held = (kem: SimdKem): Contender => onPreparedKeys(() => kem.keygenPrepared());

/** As a program that was written for noble does it. Preparing counts as part of KeyGen. */
export function preparedAfterwards(kem: SimdKem): Contender {
  return onPreparedKeys(() => {
    const { publicKey, secretKey } = kem.keygen();
    return { prepared: kem.prepare(publicKey), secretKey };
  });
}

/** Gives a different seed each time, at next to no cost. */
function seeds(length: number): () => Uint8Array {
  const seed = crypto.getRandomValues(new Uint8Array(length));
  const counter = new Uint32Array(seed.buffer);
  return () => (counter[0]!++, seed);
}

/** Bytes in and out, with d ‖ z and m from the caller. */
export function seeded(kem: Pick<SyncKem, KemStep>): Contender<Uint8Array, Uint8Array> {
  const [seed, msg] = [seeds(64), seeds(32)];
  return {
    keygen: () => kem.keygen(seed()),
    encapsulate: (publicKey) => kem.encapsulate(publicKey, msg()),
    decapsulate: (cipherText, secretKey) => kem.decapsulate(cipherText, secretKey),
  };
}

/** ML-KEM-768, with the caller's seeds. */
export async function libsodium(sodium: typeof Sodium): Promise<Contender> {
  await sodium.ready;
  return seeded({
    keygen(seed) {
      const { publicKey, privateKey } = sodium.crypto_kem_mlkem768_seed_keypair(seed!);
      return { publicKey, secretKey: privateKey };
    },
    encapsulate(publicKey, msg) {
      const { ciphertext, sharedSecret } = sodium.crypto_kem_mlkem768_enc_deterministic(publicKey, msg!);
      return { cipherText: ciphertext, sharedSecret };
    },
    decapsulate: (cipherText, secretKey) => sodium.crypto_kem_mlkem768_dec(cipherText, secretKey),
  });
}
