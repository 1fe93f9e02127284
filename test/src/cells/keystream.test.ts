import { createCipheriv, createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { Keystream } from '../../../src/cells/keystream.ts';

const key = Buffer.alloc(16, 'key');

it('is one AES-128-CTR stream, before and after it starts to work ahead, and leaves its input alone', () => {
  const plain = createHash('shake128', { outputLength: 509 * 100 }).digest();
  const before = Buffer.from(plain);
  const streams = [new Keystream(key), new Keystream(key)];
  const bodies = Array.from({ length: 100 }, (_, i) => streams[0].crypt(plain.subarray(509 * i, 509 * (i + 1))));
  expect(Buffer.concat(bodies).equals(createCipheriv('aes-128-ctr', key, Buffer.alloc(16)).update(plain))).toBe(true);
  expect(Buffer.concat(bodies.map((body) => streams[1].crypt(body))).equals(before)).toBe(true);
  expect(plain.equals(before)).toBe(true);
});

it('refuses a body of another length, which would put it out of step', () => {
  expect(() => new Keystream(key).crypt(Buffer.alloc(508))).toThrow('509 bytes, not 508');
});
