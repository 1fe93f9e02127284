import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import type { SyncKem } from '../../src/mlkem/kem.ts';
import { KEM_NAMES, type KemName, N, PARAMETER_SETS, Q } from '../../src/mlkem/params.ts';
import { compareWithNoble, shakeStream } from './kem-noble.ts';
import { hex, needsVectors, vectorJson, vectorText } from './vectors.ts';

const ACVP_FILES = {
  'acvp/v1.1.0.36/ML-KEM-keyGen-FIPS203/internalProjection.json': 75,
  'acvp/v1.1.0.36/ML-KEM-encapDecap-FIPS203/internalProjection.json': 105,
  'acvp/v1.1.0.40/ML-KEM-keyGen-FIPS203/internalProjection.json': 75,
  'acvp/v1.1.0.40/ML-KEM-encapDecap-FIPS203/internalProjection.json': 165,
  'derived/ML-KEM-encapDecap-edge.json': 42,
};

/** Reads lines of `name = value`. */
function namedValues(path: string) {
  const lines = vectorText(path).trim().split('\n');
  return Object.fromEntries(lines.map((line) => line.split(' = ')));
}

function accepts(operation: () => unknown) {
  try {
    operation();
    return true;
  } catch {
    return false;
  }
}

/** What the back end gives for one ACVP case, and what it should give. */
function acvpOutcome(kem: SyncKem, { function: kind, d, z, ek, dk, m, c, k, testPassed }) {
  switch (kind) {
    case 'encapsulation':
      return [kem.encapsulate(hex(ek), hex(m)), { cipherText: hex(c), sharedSecret: hex(k) }];
    case 'decapsulation':
      return [kem.decapsulate(hex(c), hex(dk)), hex(k)];
    case 'encapsulationKeyCheck':
      return [accepts(() => kem.encapsulate(hex(ek))), testPassed];
    case 'decapsulationKeyCheck':
      return [accepts(() => kem.decapsulate(new Uint8Array(kem.lengths.cipherText), hex(dk))), testPassed];
    default:
      return [kem.keygen(hex(d + z)), { publicKey: hex(ek), secretKey: hex(dk) }];
  }
}

/** The checks that every deterministic back end must pass. */
export function describeKem(kemOf: (name: KemName) => SyncKem, randomCases = 20) {
  test.each(KEM_NAMES)('%s agrees with noble, on valid and altered ciphertexts', (name) => {
    expect(compareWithNoble(kemOf(name), randomCases, 'suite')).toBe(randomCases);
  });

  describe('public vectors', () => {
    needsVectors();

    test.each(Object.entries(ACVP_FILES))('%s', (file, count) => {
      const cases = vectorJson(`mlkem/${file}`).testGroups.flatMap((group) =>
        group.tests.map((one) => ({ ...group, ...one })),
      );
      expect(cases).toHaveLength(count);
      for (const one of cases) {
        const [actual, expected] = acvpOutcome(kemOf(one.parameterSet), one);
        expect({ id: one.tcId, result: actual }).toEqual({ id: one.tcId, result: expected });
      }
    });

    test.each(KEM_NAMES)('%s with long rejection sampling', (name) => {
      const { d, z, ek, dk, m, K, c } = namedValues(`mlkem/cctv/unluckysample/${name}.txt`);
      const kem = kemOf(name);
      expect(kem.keygen(hex(d + z))).toEqual({ publicKey: hex(ek), secretKey: hex(dk) });
      expect(kem.encapsulate(hex(ek), hex(m))).toEqual({ cipherText: hex(c), sharedSecret: hex(K) });
      expect(kem.decapsulate(hex(c), hex(dk))).toEqual(hex(K));
    });

    // These traces come from a draft whose key generation differs, so they serve from the keys onwards.
    test.each(KEM_NAMES)('%s on the keys of the step-by-step trace', (name) => {
      const { ek, dk, m, K, c } = namedValues(`mlkem/cctv/intermediate/${name}.txt`);
      expect(kemOf(name).encapsulate(hex(ek), hex(m))).toEqual({ cipherText: hex(c), sharedSecret: hex(K) });
      expect(kemOf(name).decapsulate(hex(c), hex(dk))).toEqual(hex(K));
    });
  });
}

function accumulatedHash(kem: SyncKem, iterations: number, withDk: boolean) {
  const draw = shakeStream('', iterations * (96 + kem.lengths.cipherText));
  const hash = createHash('shake128', { outputLength: 32 });
  for (let i = 0; i < iterations; i++) {
    const { publicKey, secretKey } = kem.keygen(draw(64));
    const { cipherText, sharedSecret } = kem.encapsulate(publicKey, draw(32));
    const rejection = kem.decapsulate(draw(cipherText.length), secretKey);
    hash.update(publicKey);
    if (withDk) hash.update(secretKey);
    hash.update(cipherText).update(sharedSecret).update(rejection);
  }
  return hash.digest('hex');
}

/** Further checks, for a back end that can run tens of thousands of operations. */
export function describeFastKem(kemOf: (name: KemName) => SyncKem) {
  test.each(KEM_NAMES)('%s gives J(z ‖ c) for a flipped bit in any byte of the ciphertext', (name) => {
    const kem = kemOf(name);
    const { publicKey, secretKey } = kem.keygen(new Uint8Array(64).map((_, i) => i));
    const { cipherText } = kem.encapsulate(publicKey, new Uint8Array(32));
    for (let i = 0; i < cipherText.length; i++) {
      const altered = cipherText.with(i, cipherText[i] ^ (1 << (i % 8)));
      const rejection = createHash('shake256', { outputLength: 32 }).update(secretKey.subarray(-32)).update(altered);
      expect(Buffer.from(kem.decapsulate(altered, secretKey)).toString('hex'), `byte ${i}`).toBe(
        rejection.digest('hex'),
      );
    }
  });

  test.each(KEM_NAMES)('%s refuses q, and takes q − 1, at any place in a public key', (name) => {
    const kem = kemOf(name);
    const keyWith = (index: number, value: number) => {
      const key = Buffer.alloc(kem.lengths.publicKey);
      key.writeUInt16LE(value << (4 * (index % 2)), Math.floor(1.5 * index));
      return key;
    };
    for (let i = 0; i < N * PARAMETER_SETS[name].k; i++) {
      const verdicts = [Q - 1, Q].map((value) => accepts(() => kem.encapsulate(keyWith(i, value))));
      expect(verdicts, `coefficient ${i}`).toEqual([true, false]);
    }
  });

  describe('accumulated hashes', () => {
    needsVectors();

    test.each([
      ['withDk', 3],
      ['withoutDk', 2],
    ])('%s', (form, count) => {
      const cases = vectorJson('mlkem/cctv/accumulated.json')[form];
      expect(cases).toHaveLength(count);
      for (const { parameterSet, iterations, hash } of cases) {
        expect(accumulatedHash(kemOf(parameterSet), iterations, form === 'withDk')).toBe(hash);
      }
    });
  });
}
