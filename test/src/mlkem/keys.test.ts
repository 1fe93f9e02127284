import crypto from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { KEMS, KEM_NAMES, fromPkcs8, fromSpki, ml_kem512, toPem, toPkcs8, toSpki } from '../../../src/mlkem/index.ts';
import { Tag, element, join } from '../../../src/mlkem/keys/der.ts';
import { writePkcs8, writeSpki } from '../../../src/mlkem/keys/structures.ts';
import { hex } from '../../support/vectors.ts';

const seed = Uint8Array.from({ length: 64 }, (_, i) => i);
const flipped = (bytes, i, mask = 1) => bytes.with(i, bytes.at(i) ^ mask);
const formsOf = (secretKey) => [{ seed }, { secretKey }, { seed, secretKey }];

describe.each(KEM_NAMES)('%s', (name) => {
  const kem = KEMS[name];
  const { publicKey, secretKey } = kem.keygen(seed);

  test('every form comes back, from DER and from PEM', () => {
    for (const form of formsOf(secretKey)) {
      const der = toPkcs8(kem, form);
      for (const stored of [der, der.buffer, Buffer.from(der), toPem(der), Buffer.from(toPem(der))]) {
        expect(fromPkcs8(stored)).toEqual({ kem, seed: form.seed, publicKey, secretKey });
      }
    }
    const der = toSpki(kem, publicKey);
    expect([fromSpki(der), fromSpki(toPem(der))]).toEqual(Array(2).fill({ kem, publicKey }));
  });

  // CI runs this file on Node 24 too.
  describe.runIf(parseInt(process.versions.node) >= 24)('with OpenSSL, which needs Node 24.7', () => {
    test.each(['der', 'pem'])('it reads ours as %s, and we read what it writes back', (format) => {
      const stored = (der) => (format === 'pem' ? toPem(der) : der);
      const theirPublic = crypto.createPublicKey({ key: stored(toSpki(kem, publicKey)), format, type: 'spki' });
      expect(Buffer.from(theirPublic.export({ format, type: 'spki' }))).toEqual(
        Buffer.from(stored(toSpki(kem, publicKey))),
      );
      const { ciphertext, sharedKey } = crypto.encapsulate(theirPublic);
      for (const form of formsOf(secretKey)) {
        const theirs = crypto.createPrivateKey({ key: stored(toPkcs8(kem, form)), format, type: 'pkcs8' });
        expect(crypto.decapsulate(theirs, ciphertext)).toEqual(sharedKey);
        expect(fromPkcs8(theirs.export({ format, type: 'pkcs8' }))).toEqual({
          kem,
          seed: form.seed,
          publicKey,
          secretKey,
        });
      }
    });

    test('we read a key that it made, in each form', async () => {
      const pair = crypto.generateKeyPairSync(name.toLowerCase());
      const { cipherText, sharedSecret } = kem.encapsulate(
        fromSpki(pair.publicKey.export({ format: 'pem', type: 'spki' })).publicKey,
      );
      const key = fromPkcs8(pair.privateKey.export({ format: 'der', type: 'pkcs8' }));
      // It writes the expanded form for a key that came without a seed, and Web Crypto writes the seed form.
      const expanded = crypto.createPrivateKey(toPem(toPkcs8(kem, { secretKey: key.secretKey })));
      const forWeb = pair.privateKey.toCryptoKey(name, true, ['decapsulateBits']);
      const written = [
        await crypto.subtle.exportKey('pkcs8', forWeb),
        expanded.export({ format: 'der', type: 'pkcs8' }),
        pair.privateKey.export({ format: 'der', type: 'pkcs8' }),
      ];
      const ours = [{ seed: key.seed }, { secretKey: key.secretKey }, key].map((form) => toPkcs8(kem, form));
      expect(written.map((der) => new Uint8Array(der))).toEqual(ours);
      for (const der of written) expect(kem.decapsulate(cipherText, fromPkcs8(der).secretKey)).toEqual(sharedSecret);
    });
  });
});

describe('a damaged key', () => {
  const [kem, name] = [ml_kem512, 'ML-KEM-512'];
  const { publicKey, secretKey } = kem.keygen(seed);
  const [spki, combined] = [toSpki(kem, publicKey), toPkcs8(kem, { seed, secretKey })];
  const CLEAR = /^(cannot read the (SPKI|PKCS#8) key|ML-KEM-\d+): /;

  test('in the combined form is refused, whichever byte changed', () => {
    for (const i of combined.keys()) expect(() => fromPkcs8(flipped(combined, i, 2)), `byte ${i}`).toThrow(CLEAR);
    expect(() => fromPkcs8(flipped(combined, -1))).toThrow('the seed and the expanded secretKey disagree');
    expect(() => toPkcs8(kem, { seed: flipped(seed, 0), secretKey })).toThrow('disagree');
  });

  test('in the expanded form is refused, whichever byte changed before z', () => {
    const der = toPkcs8(kem, { secretKey });
    for (let i = 0; i < der.length - 32; i++) expect(() => fromPkcs8(flipped(der, i, 2)), `byte ${i}`).toThrow(CLEAR);
    expect(() => toPkcs8(kem, { secretKey: flipped(secretKey, 0) })).toThrow('does not decapsulate');
    expect(() => toPkcs8(kem, { secretKey: flipped(secretKey, -33) })).toThrow('does not match the hash');
  });

  test('with q added to a secret coefficient is refused, though it would work', () => {
    const key = Buffer.from(secretKey);
    let at = 0;
    while ((key.readUInt16LE(at) & 0xfff) + 3329 > 0xfff) at += 3;
    key.writeUInt16LE(key.readUInt16LE(at) + 3329, at);
    expect(() => fromPkcs8(writePkcs8(name, { secretKey: key }))).toThrow(
      'secretKey has a coefficient that is not below q',
    );
  });

  test('that is cut short or runs on is refused', () => {
    for (const [read, der] of [
      [fromSpki, spki],
      [fromPkcs8, combined],
    ]) {
      for (const length of der.keys()) expect(() => read(der.subarray(0, length))).toThrow(CLEAR);
      expect(() => read(Uint8Array.of(...der, 0))).toThrow('stray bytes follow');
    }
  });

  const other = crypto.generateKeyPairSync('ed25519');
  const encrypted = (format) =>
    other.privateKey.export({ format, type: 'pkcs8', cipher: 'aes-128-cbc', passphrase: 'p' });
  test.each([
    [() => fromSpki(writeSpki(name, publicKey.slice().fill(255))), 'not below q'],
    [() => toSpki(kem, publicKey.slice().fill(255)), 'not below q'],
    [() => fromSpki(writeSpki('ML-KEM-768', publicKey)), 'publicKey has 800 bytes, not 1184'],
    [() => fromPkcs8(writePkcs8(name, { seed: seed.subarray(32) })), 'seed has 32 bytes, not 64'],
    [() => fromSpki(combined), 'it is a private key'],
    [() => fromPkcs8(spki), 'it is a public key'],
    [() => fromPkcs8(toPem(spki)), 'its PEM block is "PUBLIC KEY", not "PRIVATE KEY"'],
    [() => fromPkcs8(encrypted('der')), 'is encrypted'],
    [() => fromPkcs8(encrypted('pem')), '"ENCRYPTED PRIVATE KEY"'],
    [() => fromPkcs8(other.privateKey.export({ format: 'der', type: 'pkcs8' })), 'its algorithm is not ML-KEM'],
    [() => fromSpki(toPem(spki).repeat(2)), 'it has 2 "PUBLIC KEY" blocks'],
    [() => fromSpki(toPem(spki).replace('\nM', '\n!')), 'not base64'],
    [() => fromSpki(Buffer.from(toPem(spki), 'utf16le')), 'neither DER nor a whole PEM block in UTF-8'],
    [() => fromSpki('-----BEGIN A-----'.repeat(60_000)), 'neither DER nor'],
    [() => fromSpki(' '.repeat(2 ** 20 + 1)), 'limit of 1 MiB'],
    [() => fromSpki(undefined), 'must be a Uint8Array'],
    [() => toPkcs8(kem, {}), 'needs a seed, a secretKey or both'],
    [() => toPkcs8(kem, seed), 'needs a seed, a secretKey or both'],
    [() => toSpki(publicKey), 'the first argument must be'],
  ])('gets its cause named (%#)', (call, cause) => expect(call).toThrow(cause));

  test('of version 2 is read with its attributes, unless its public key is another', () => {
    const withPublic = (key) =>
      join(
        element(
          Tag.SEQUENCE,
          hex('020101'),
          toPkcs8(kem, { seed }).subarray(5),
          hex('a000'),
          element(0x81, hex('00'), key),
        ),
      );
    expect(fromPkcs8(withPublic(publicKey)).secretKey).toEqual(secretKey);
    expect(() => fromPkcs8(withPublic(flipped(publicKey, 0)))).toThrow('the public key beside it disagree');
  });
});

test('the seed form has the fixed prefix that other software looks for', () => {
  expect(toPkcs8(ml_kem512, { seed })).toEqual(
    Uint8Array.of(...hex('3054020100300b060960864801650304040104428040'), ...seed),
  );
});

test('PEM is read as people save it', () => {
  const pem = toPem(toPkcs8(ml_kem512, { seed }));
  const beside = `Bag Attributes\n-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n${pem}\n`;
  for (const text of [
    pem.replaceAll('\n', '\r\n'),
    `\ufeff${pem}`,
    pem.replaceAll('\n', '\n\n  '),
    pem.replaceAll('\n', ''),
    beside,
  ]) {
    expect([fromPkcs8(text).seed, fromPkcs8(Buffer.from(text)).seed]).toEqual([seed, seed]);
  }
});
