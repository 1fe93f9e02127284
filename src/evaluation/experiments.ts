/** What the benchmark times. Every call gets a key of its own, and every round checks that both sides agree. */
import { createPublicKey, diffieHellman, generateKeyPairSync, randomBytes } from 'node:crypto';
import { Failure, UsageError } from '../errors.ts';
import { answerHandshake, startHandshake, x25519KeyPair } from '../handshake/index.ts';
import { nodeKem } from '../mlkem/backends/openssl.ts';
import type { Encapsulation, Kem, KemName } from '../mlkem/index.ts';
import { Experiment } from './interleave.ts';

export const KEM_STEPS = ['keygen', 'encapsulate', 'decapsulate'] as const;
export type KemStep = (typeof KEM_STEPS)[number];

/** The client starts, the relay answers, and the client finishes. */
export const HANDSHAKE_STEPS = ['start', 'answer', 'finish'] as const;
export type HandshakeStep = (typeof HANDSHAKE_STEPS)[number];

/** A KEM that may keep its secret key in a form of its own. */
export interface Contender<Secret> {
  keygen(): { readonly publicKey: Uint8Array; readonly secretKey: Secret };
  encapsulate(publicKey: Uint8Array): Encapsulation;
  decapsulate(cipherText: Uint8Array, secretKey: Secret): Uint8Array;
}

function requireAgreement(ours: readonly Uint8Array[], theirs: readonly Uint8Array[]): void {
  if (ours.some((secret, i) => Buffer.compare(secret, theirs[i]!)))
    throw new Failure('the two sides got different secrets');
}

export function kemExperiment<Secret>(kem: Contender<Secret>): Experiment<KemStep> {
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

/** OpenSSL at its best: the secret key never becomes bytes, and the public key passes without DER. */
export function opensslKeyObjects(name: KemName): Contender<object> {
  const node = nodeKem();
  const asymmetricKeyType = name.toLowerCase();
  const raw = { format: 'raw-public', asymmetricKeyType };
  const contender: Contender<object> = {
    keygen() {
      const { publicKey, privateKey } = node.generateKeyPairSync(asymmetricKeyType);
      return { publicKey: publicKey.export(raw as never) as unknown as Uint8Array, secretKey: privateKey };
    },
    encapsulate(key) {
      const { ciphertext, sharedKey } = node.encapsulate(createPublicKey({ key, ...raw } as never));
      return { cipherText: ciphertext, sharedSecret: sharedKey };
    },
    decapsulate: (cipherText, secretKey) => node.decapsulate(secretKey, cipherText),
  };
  try {
    contender.keygen();
  } catch (cause) {
    throw new UsageError(`Node ${process.versions.node} has no raw form of ML-KEM public keys`, { cause });
  }
  return contender;
}

/** The agreement alone, on keys that are already in OpenSSL: the hardest form of the yardstick to beat. */
export function x25519Experiment(): Experiment<'agree'> {
  return new Experiment(async (time, batch) => {
    const fresh = batch.map(() => ({
      privateKey: generateKeyPairSync('x25519').privateKey,
      publicKey: generateKeyPairSync('x25519').publicKey,
    }));
    await time('agree', fresh, (keys) => diffieHellman(keys));
  });
}

/** `null` is plain ntor v3. */
export function handshakeExperiment(kem: Kem | null): Experiment<HandshakeStep> {
  const relay = { identity: randomBytes(32), onionKey: x25519KeyPair() };
  const descriptor = { identity: relay.identity, onionKey: relay.onionKey.publicKey };
  return new Experiment(async (time, batch) => {
    const clients = await time('start', batch, () => startHandshake(descriptor, { kem }));
    const answers = await time('answer', clients, ({ request }) => answerHandshake(relay, request, { kem }));
    const results = await time('finish', answers, ({ reply }, i) => clients[i]!.finish(reply));
    requireAgreement(
      results.map(({ keys }) => keys),
      answers.map(({ keys }) => keys),
    );
  });
}
