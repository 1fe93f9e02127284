import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generate } from '../../hw-gen/index.ts';
import { readVectors } from '../../sim/vectors/read.ts';
import { scratchFolder } from '../support/cli.ts';
import { simulate } from '../support/hardware.ts';

const monomial = (degree: number, value = 1) => Array.from({ length: 256 }, (_, i) => (i === degree ? value : 0));
const read = (name: string, text: string) => readVectors([join(scratchFolder({ [name]: text }), name)], 'engine');
const json = (...cases: object[]) => JSON.stringify({ cases }, null, 1);

async function failuresOf(text: string) {
  const vectors = await read('mine.JSON', text);
  return (await simulate(generate('ntt-4'), 'icarus', { vectors, only: vectors.engine![0]!.name })).failures;
}

test('x^255 · x = -1, from a file with a byte-order mark, CRLF and upper-case hex', async () => {
  const a = `${'00'.repeat(382)}1000`.toUpperCase();
  const text = json({ op: 'product', a, b: monomial(1), expected: monomial(0, 3328) });
  expect(await failuresOf(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual([]);
});

test('a wrong expected value fails the case by name', async () => {
  const [failure] = await failuresOf(
    json({ name: 'sum', op: 'add', a: monomial(7), b: monomial(7), expected: monomial(7, 3) }),
  );
  expect(failure).toMatchObject({ case: 'mine/sum', message: expect.stringContaining('7 is 2, expected 3') });
});

test.each([
  ['a.json', '{"cases": [', 'is not valid JSON'],
  ['a.json', json(), 'holds no case'],
  ['a.json', json({ op: 'ntt', a: [1, 2] }), 'cases[0].a: must be 256 whole numbers'],
  ['a.json', json({ op: 'ntt', a: monomial(9, 3329) }), 'cases[0].a[9]: must be a whole number from 0 to 3328'],
  ['a.json', json({ op: 'add', a: monomial(0) }), 'cases[0].b: add needs this operand'],
  ['a.txt', 'hello', 'has no line'],
  ['a.txt', 'ek = 00\n\nek = 01', 'line 3: a second "ek"'],
])('a malformed %s is refused (%#)', async (name, text, message) => {
  await expect(read(name, text)).rejects.toThrow(message);
});
