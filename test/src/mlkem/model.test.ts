import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compress, decompress, mod } from '../../../src/mlkem/model/field.ts';
import { modelKem } from '../../../src/mlkem/model/kem.ts';
import { inverseNtt, multiplyNtts, ntt } from '../../../src/mlkem/model/poly.ts';
import { N, Q } from '../../../src/mlkem/params.ts';
import { describeKem } from '../../support/kem-suite.ts';

describe('the model', () => {
  describeKem(modelKem);
});

test('a product through the NTT is the schoolbook product modulo X^256 + 1', () => {
  const poly = fc.array(fc.nat(Q - 1), { minLength: N, maxLength: N });
  const property = fc.property(poly, poly, (f, g) => {
    const schoolbook = f.map((_, n) =>
      mod(f.reduce((sum, x, i) => sum + (i <= n ? x * g[n - i] : -x * g[n - i + N]), 0)),
    );
    expect(inverseNtt(multiplyNtts(ntt(f), ntt(g)))).toEqual(schoolbook);
  });
  fc.assert(property, { seed: 1, numRuns: 10 });
});

test.each([1, 4, 5, 10, 11])('Compress and Decompress of %i bits round as exact fractions do, on every input', (d) => {
  const nearest = (numerator, denominator) =>
    Number((2n * BigInt(numerator) + BigInt(denominator)) / (2n * BigInt(denominator)));
  for (let x = 0; x < Q; x++) expect(compress(d, x)).toBe(nearest(x << d, Q) % (1 << d));
  for (let y = 0; y < 1 << d; y++) expect(decompress(d, y)).toBe(nearest(y * Q, 1 << d));
});

test('the input checks name what is wrong', () => {
  const kem = modelKem('ML-KEM-512');
  const { publicKey, secretKey } = kem.keygen();
  const { cipherText } = kem.encapsulate(publicKey);
  expect(() => kem.encapsulate(publicKey.subarray(1))).toThrow('publicKey has 799 bytes, not 800');
  expect(() => kem.encapsulate(Uint8Array.of(Q & 255, Q >> 8, ...publicKey.subarray(2)))).toThrow('not below q');
  secretKey[800] ^= 1;
  expect(() => kem.decapsulate(cipherText, secretKey)).toThrow('does not match the hash');
});
