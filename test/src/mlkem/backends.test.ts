import crypto from 'node:crypto';
import { describe, expect, test, vi } from 'vitest';
import { loadKem } from '../../../src/mlkem/backends/index.ts';
import { KEMS, KEM_NAMES } from '../../../src/mlkem/index.ts';

// Run under Node 24 as well, this file covers both cases.
const hasOpenssl = 'encapsulate' in crypto;
const same = (a, b) => expect(Buffer.from(a).toString('hex')).toBe(Buffer.from(b).toString('hex'));

describe.each(['noble', 'liboqs', ...(hasOpenssl ? ['openssl'] : [])])('%s', (backend) => {
  test.each(KEM_NAMES)('%s works with the default back end in both roles', async (name) => {
    const [ours, theirs] = [KEMS[name], await loadKem(backend, name)];
    for (const [client, server] of [
      [ours, theirs],
      [theirs, ours],
    ]) {
      const { publicKey, secretKey } = client.keygen();
      expect(secretKey).toHaveLength(client.lengths.secretKey);
      const { cipherText, sharedSecret } = server.encapsulate(Buffer.from(publicKey));
      same(client.decapsulate(Buffer.from(cipherText), secretKey), sharedSecret);
    }
    const [{ publicKey, secretKey }, invalid] = [ours.keygen(), new Uint8Array(ours.lengths.cipherText)];
    same(theirs.decapsulate(invalid, secretKey), ours.decapsulate(invalid, secretKey));
    expect(() => theirs.encapsulate(publicKey.fill(255))).toThrow(Error);
  });
});

test('liboqs refuses the randomness that it cannot use', async () => {
  const kem = await loadKem('liboqs', 'ML-KEM-512');
  expect(() => kem.keygen(new Uint8Array(64))).toThrow('the liboqs back end cannot take a seed');
  expect(() => kem.encapsulate(kem.keygen().publicKey, new Uint8Array(32))).toThrow('cannot take a msg');
});

test('openssl derives the same key from a seed, or says which Node it needs', async () => {
  const seed = new Uint8Array(64).fill(3);
  const outcome = await loadKem('openssl', 'ML-KEM-768').then((kem) => kem.keygen(seed).publicKey, String);
  const absent = `UsageError: the openssl back end needs Node 24.7 or later, and this is ${process.versions.node}`;
  expect(outcome).toEqual(hasOpenssl ? KEMS['ML-KEM-768'].keygen(seed).publicKey : absent);
});

test('a missing package or an unknown name gets a clear error', async () => {
  vi.doMock('@oqs/liboqs-js/kem', () => Promise.reject(new Error('not found')));
  await expect(loadKem('liboqs', 'ML-KEM-768')).rejects.toThrow('npm install @oqs/liboqs-js');
  await expect(loadKem('toString', 'ML-KEM-768')).rejects.toThrow('"toString" is no back end: choose from simd, noble');
  await expect(loadKem('simd', 'Kyber')).rejects.toThrow('"Kyber" is no parameter set');
});
