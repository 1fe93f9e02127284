import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { KEMS, KEM_NAMES } from '../../../src/mlkem/index.ts';
import { labelledKem } from '../../../src/mlkem/simd/labelled.ts';
import { NOBLE, shakeStream } from '../../support/kem-noble.ts';
import { describeKem } from '../../support/kem-suite.ts';

describe('through prepared keys', () => {
  describeKem((name) => {
    const kem = KEMS[name];
    return {
      ...kem,
      keygen(seed) {
        const { publicKey, secretKey } = kem.keygenPrepared(seed);
        return { publicKey, secretKey };
      },
      encapsulate: (publicKey, msg) => kem.prepare(publicKey).encapsulate(msg),
      decapsulate: (cipherText, secretKey) =>
        kem.prepare(kem.getPublicKey(secretKey)).decapsulate(cipherText, secretKey),
    };
  });
});

describe.each(KEM_NAMES)('%s', (name) => {
  const [kem, noble] = [KEMS[name], NOBLE[name]];

  // One key in ten has an entry that needs a fourth block, so that befalls each of the three Keccak states.
  test('keys that are prepared by KeyGen agree with noble, in any order of use', () => {
    const draw = shakeStream(name, 200 * 96);
    for (const { publicKey, secretKey, prepared } of Array.from({ length: 200 }, () => kem.keygenPrepared(draw(64)))) {
      const m = draw(32);
      const sent = prepared.encapsulate(m);
      expect(Buffer.compare(sent.cipherText, noble.encapsulate(publicKey, m).cipherText)).toBe(0);
      expect(prepared.decapsulate(sent.cipherText, secretKey)).toEqual(sent.sharedSecret);
    }
  });

  test("a prepared key has noble's members, and a copy of the key", () => {
    const { publicKey, secretKey } = kem.keygen();
    const prepared = kem.prepare(publicKey);
    expect(Object.keys(prepared)).toEqual(Object.keys(noble.prepare(publicKey)));
    publicKey.fill(0);
    expect(prepared.publicKey).toEqual(kem.getPublicKey(secretKey));
    prepared.publicKey.fill(0);
    const { encapsulate, decapsulate, clean } = prepared;
    const { cipherText, sharedSecret } = encapsulate();
    expect([decapsulate(cipherText, secretKey), noble.decapsulate(cipherText, secretKey)]).toEqual([
      sharedSecret,
      sharedSecret,
    ]);
    clean();
    clean();
    expect(() => encapsulate()).toThrow('used after clean()');
    expect(() => decapsulate(cipherText, secretKey)).toThrow('used after clean()');
  });

  test('a prepared key refuses a secret key in which any byte of ek or H(ek) differs', () => {
    const { publicKey, secretKey, prepared } = kem.keygenPrepared();
    const { cipherText } = prepared.encapsulate();
    for (let i = secretKey.length - 64 - publicKey.length; i < secretKey.length - 32; i++) {
      expect(() => prepared.decapsulate(cipherText, secretKey.with(i, secretKey[i] ^ 1))).toThrow('does not belong');
    }
  });

  test.each([52, 60])('the labelled operations agree with noble and SHA3-256, with labels of %i bytes', (length) => {
    const draw = shakeStream(name, 2 * length + 50 * 96);
    const labels = { publicKey: draw(length), cipherText: draw(length) };
    const hash = (label, bytes) => new Uint8Array(createHash('sha3-256').update(label).update(bytes).digest());
    const labelled = labelledKem(name, labels);
    for (let i = 0; i < 50; i++) {
      const [seed, m] = [draw(64), draw(32)];
      const { publicKey, secretKey } = noble.keygen(seed);
      const { cipherText, sharedSecret } = noble.encapsulate(publicKey, m);
      const expected = { sharedSecret, cipherTextHash: hash(labels.cipherText, cipherText) };
      const key = labelled.keygen(seed);
      expect([key.publicKeyHash, labelled.hashKey(key.publicKey)]).toEqual(
        Array(2).fill(hash(labels.publicKey, publicKey)),
      );
      const written = new Uint8Array(cipherText.length);
      expect([labelled.encapsulate(publicKey, written, m), written]).toEqual([expected, cipherText]);
      expect(key.decapsulate(cipherText)).toEqual(expected);
      cipherText[i] ^= 1;
      expect(key.decapsulate(cipherText).sharedSecret).toEqual(noble.decapsulate(cipherText, secretKey));
      key.destroy();
      expect(new Uint8Array(key.publicKey.buffer).some(Boolean)).toBe(false);
    }
  });

  test('a label that does not fit the blocks is refused', () => {
    const labels = { publicKey: new Uint8Array(200), cipherText: new Uint8Array(60) };
    expect(() => labelledKem(name, labels)).toThrow('the publicKey and its label must end in block');
  });
});
