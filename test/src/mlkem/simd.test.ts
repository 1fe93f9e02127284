import { runInNewContext } from 'node:vm';
import * as noble from '@noble/post-quantum/ml-kem.js';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { KEMS, KEM_NAMES, ml_kem768 } from '../../../src/mlkem/index.ts';
import { instance } from '../../../src/mlkem/simd/instance.ts';
import { labelledKem } from '../../../src/mlkem/simd/labelled.ts';
import { WORK_BYTES } from '../../../src/mlkem/simd/layout.ts';
import { describeFastKem, describeKem } from '../../support/kem-suite.ts';

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

describe('the SIMD back end', () => {
  describeKem((name) => KEMS[name], 300);
  describeFastKem((name) => KEMS[name]);
});

test.each(KEM_NAMES)('%s leaves its memory as it found it, also when it refuses', (name) => {
  const kem = KEMS[name];
  const clean = instance().memory.slice().fill(0, 0, WORK_BYTES);
  const thenClean = (result) => {
    expect(Buffer.compare(instance().memory, clean)).toBe(0);
    return result;
  };
  const { publicKey, secretKey } = thenClean(kem.keygen());
  const { cipherText } = thenClean(kem.encapsulate(publicKey));
  thenClean(kem.decapsulate(cipherText, secretKey));
  const prepared = thenClean(kem.prepare(publicKey));
  thenClean(prepared.decapsulate(thenClean(prepared.encapsulate()).cipherText, secretKey));
  const other = thenClean(kem.keygenPrepared());
  thenClean(expect(() => prepared.decapsulate(cipherText, other.secretKey)).toThrow('does not belong'));
  const labelled = labelledKem(name, { publicKey: new Uint8Array(60).fill(1), cipherText: new Uint8Array(60).fill(2) });
  thenClean(thenClean(labelled.keygen()).decapsulate(cipherText));
  thenClean(labelled.encapsulate(publicKey, cipherText.slice()));
  thenClean(labelled.hashKey(publicKey));
  thenClean(expect(() => kem.prepare(publicKey.slice().fill(255))).toThrow('not below q'));
  thenClean(expect(() => kem.encapsulate(publicKey.slice().fill(255))).toThrow('not below q'));
  thenClean(expect(() => kem.encapsulate(publicKey, new Uint8Array(31))).toThrow('msg has 31 bytes, not 32'));
  thenClean(expect(() => kem.decapsulate(cipherText, secretKey.toReversed())).toThrow('does not match the hash'));
});

describe('as a stand-in for noble', () => {
  const { publicKey, secretKey } = noble.ml_kem768.keygen(new Uint8Array(64).fill(1));
  const { cipherText, sharedSecret } = noble.ml_kem768.encapsulate(publicKey, new Uint8Array(32));

  test('it has the same info, lengths and getPublicKey, and its methods need no `this`', () => {
    const { info, lengths, getPublicKey, decapsulate } = ml_kem768;
    expect([info, lengths]).toEqual([noble.ml_kem768.info, noble.ml_kem768.lengths]);
    expect(getPublicKey(secretKey)).toEqual(publicKey);
    expect(decapsulate(cipherText, secretKey)).toEqual(sharedSecret);
  });

  test('it takes Buffers, views and arrays of another realm, and leaves them unchanged', () => {
    const view = Buffer.concat([Uint8Array.of(9), cipherText]).subarray(1);
    const foreign = runInNewContext('Uint8Array').from(secretKey);
    expect(ml_kem768.decapsulate(view, foreign)).toEqual(sharedSecret);
    expect([Buffer.compare(view, cipherText), Buffer.compare(foreign, secretKey)]).toEqual([0, 0]);
  });

  test('each result has a buffer of its own', () => {
    const results = { ...ml_kem768.keygen(), ...ml_kem768.encapsulate(publicKey) };
    for (const bytes of [...Object.values(results), ml_kem768.getPublicKey(Buffer.from(secretKey))]) {
      expect(bytes.buffer.byteLength).toBe(bytes.length);
    }
  });

  test.each([null, 'a'.repeat(64), Array(64).fill(0), new Uint16Array(64), new ArrayBuffer(64)].map((x) => [x]))(
    'it refuses a seed that is no Uint8Array (%#)',
    (seed) => {
      expect(() => ml_kem768.keygen(seed)).toThrow(new TypeError('ML-KEM-768: seed must be a Uint8Array'));
    },
  );

  test('it names an argument of the wrong length', () => {
    expect(() => ml_kem768.decapsulate(secretKey, cipherText)).toThrow('cipherText has 2400 bytes, not 1088');
    expect(() => ml_kem768.decapsulate(cipherText, publicKey)).toThrow('secretKey has 1184 bytes, not 2400');
  });
});

test('each call uses exactly the random bytes that it draws, even with the clock frozen', () => {
  vi.spyOn(Date, 'now').mockReturnValue(1000);
  let draws = 0;
  const system = vi.spyOn(crypto, 'getRandomValues').mockImplementation((bytes) => bytes.fill(++draws));
  for (const first of [1, 3]) {
    const keys = ml_kem768.keygen();
    expect(keys).toEqual(ml_kem768.keygen(new Uint8Array(64).fill(first)));
    const m = new Uint8Array(32).fill(first + 1);
    expect(ml_kem768.encapsulate(keys.publicKey)).toEqual(ml_kem768.encapsulate(keys.publicKey, m));
  }
  expect(system.mock.calls.map(([bytes]) => bytes.length)).toEqual([64, 32, 64, 32]);
});

test('without WebAssembly, the import works and the first call says what is missing', async () => {
  vi.resetModules();
  const fresh = await import('../../../src/mlkem/index.ts');
  vi.stubGlobal('WebAssembly', undefined);
  expect(() => fresh.ml_kem512.keygen()).toThrow('ML-KEM needs WebAssembly with SIMD');
});
