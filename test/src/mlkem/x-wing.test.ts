import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ml_kem768_x25519 as theirs } from '@noble/post-quantum/hybrid.js';
import { expect, test } from 'vitest';
import { inScratchFolder, packagePath, writeFiles } from '../../../tools/workspace.ts';
import { shakeStream } from '../../support/kem-noble.ts';

test("the X-Wing of the docs gives the bytes of noble's", async () => {
  const [, example] = readFileSync('docs/mlkem.md', 'utf8').match(/## X-Wing.*?```js\n(.*?)```/s);
  const { xWing } = await inScratchFolder(async (folder) => {
    await writeFiles(folder, { 'x-wing.js': example.replace('kemforge-mlkem', packagePath('src/mlkem/index.ts')) });
    return import(join(folder, 'x-wing.js'));
  }, packagePath('build/scratch'));

  const draw = shakeStream('X-Wing', 5 * 96);
  for (let i = 0; i < 5; i++) {
    const [seed, randomness] = [draw(32), draw(64)];
    const { publicKey, secretKey } = theirs.keygen(seed);
    const sent = theirs.encapsulate(publicKey, randomness);
    expect(xWing.keygen(seed)).toEqual({ publicKey, secretKey });
    expect(xWing.encapsulate(publicKey, randomness)).toEqual(sent);
    expect(xWing.decapsulate(sent.cipherText, secretKey)).toEqual(sent.sharedSecret);
  }
});
