/** Timing X25519 and whole handshakes. Every call gets a key of its own. */
import { diffieHellman, generateKeyPairSync, randomBytes } from 'node:crypto';
import { answerHandshake, startHandshake, x25519KeyPair } from '../handshake/index.ts';
import type { Kem } from '../mlkem/index.ts';
import { Experiment } from './interleave.ts';
import { requireAgreement } from './kem-experiment.ts';

/** The client starts, the relay answers, and the client finishes. */
export const HANDSHAKE_STEPS = ['start', 'answer', 'finish'] as const;
export type HandshakeStep = (typeof HANDSHAKE_STEPS)[number];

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
