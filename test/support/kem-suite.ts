import * as noble from '@noble/post-quantum/ml-kem.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { SyncKem } from '../../src/mlkem/kem.ts';
import { KEM_NAMES, type KemName } from '../../src/mlkem/params.ts';
import { hex, needsVectors, vectorJson, vectorText } from './vectors.ts';

const NOBLE = { 'ML-KEM-512': noble.ml_kem512, 'ML-KEM-768': noble.ml_kem768, 'ML-KEM-1024': noble.ml_kem1024 };

const ACVP_FILES = {
  'acvp/v1.1.0.36/ML-KEM-keyGen-FIPS203/internalProjection.json': 75,
  'acvp/v1.1.0.36/ML-KEM-encapDecap-FIPS203/internalProjection.json': 105,
  'acvp/v1.1.0.40/ML-KEM-keyGen-FIPS203/internalProjection.json': 75,
  'acvp/v1.1.0.40/ML-KEM-encapDecap-FIPS203/internalProjection.json': 165,
  'derived/ML-KEM-encapDecap-edge.json': 42,
};

const bytes = (length: number) => fc.uint8Array({ minLength: length, maxLength: length });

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
export function describeKem(kemOf: (name: KemName) => SyncKem) {
  test.each(KEM_NAMES)('%s agrees with noble, on valid and altered ciphertexts', (name) => {
    const [kem, peer] = [kemOf(name), NOBLE[name]];
    const property = fc.property(bytes(64), bytes(32), fc.nat(kem.lengths.cipherText - 1), (seed, m, position) => {
      const keys = kem.keygen(seed);
      expect(keys).toEqual(peer.keygen(seed));
      const { cipherText, sharedSecret } = kem.encapsulate(keys.publicKey, m);
      expect({ cipherText, sharedSecret }).toEqual(peer.encapsulate(keys.publicKey, m));
      expect(kem.decapsulate(cipherText, keys.secretKey)).toEqual(sharedSecret);
      cipherText[position] ^= 1;
      expect(kem.decapsulate(cipherText, keys.secretKey)).toEqual(peer.decapsulate(cipherText, keys.secretKey));
    });
    fc.assert(property, { seed: 203, numRuns: 20 });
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
      const lines = vectorText(`mlkem/cctv/unluckysample/${name}.txt`).trim().split('\n');
      const { d, z, ek, dk, m, K, c } = Object.fromEntries(lines.map((line) => line.split(' = ')));
      const kem = kemOf(name);
      expect(kem.keygen(hex(d + z))).toEqual({ publicKey: hex(ek), secretKey: hex(dk) });
      expect(kem.encapsulate(hex(ek), hex(m))).toEqual({ cipherText: hex(c), sharedSecret: hex(K) });
      expect(kem.decapsulate(hex(c), hex(dk))).toEqual(hex(K));
    });
  });
}
