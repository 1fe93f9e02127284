import { expect, test } from 'vitest';
import { suiteOf } from '../../../flow/verify.ts';
import { generate } from '../../../hw-gen/index.ts';
import { COMMAND_NAMES } from '../../../hw-gen/ntt/commands.ts';
import { seededRandom } from '../../../sim/random.ts';
import { simulate } from '../../support/hardware.ts';
import { readFiles } from './rig.ts';

const monomial = (degree: number, value = 1) => Array.from({ length: 256 }, (_, i) => (i === degree ? value : 0));
const core = generate('ntt-4');
const read = (name: string, text: string, { interface: ports } = core) => readFiles({ [name]: text }, ports);
const json = (...cases: object[]) => JSON.stringify({ cases }, null, 1);

async function failuresOf(text: string) {
  const vectors = await read('mine.JSON', text);
  return (await simulate(core, 'icarus', { vectors, only: vectors.engine![0]!.name })).failures;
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
  ['a.txt', 'hello', 'holds no case'],
  ['a.txt', '\ns = 00', 'line 2: s must be some polynomials'],
  ['a.txt', 'e = 00', 'this trace has no line "s = ..."'],
  ['a.json', '{"cases": [],\n"cases": []}', 'given twice, again on line 2'],
])('a malformed %s is refused (%#)', async (name, text, message) => {
  await expect(read(name, text)).rejects.toThrow(message);
});

test("a product uses the engine's own command, where it has one", async () => {
  const wide = generate('ntt-16');
  const vectors = await read(
    'a.json',
    json({ op: 'product', a: monomial(3), b: monomial(4), expected: monomial(7) }),
    wide,
  );
  const { script } = suiteOf(wide, { vectors }).cases.at(-1)!.build(seededRandom(1, ''));
  const commands = [...script.matchAll(/^2 (\d+)$/gm)].map(([, word]) => COMMAND_NAMES[Number(word) & 15]);
  expect(commands).toEqual(['load', 'load', 'product', 'unload']);
  expect(await simulate(wide, 'icarus', { vectors, only: 'a/1-product' })).toMatchObject({ passed: 1, failed: 0 });
});

test('a case that needs more polynomials than the engine holds is counted', async () => {
  const [a, small] = [monomial(1), generate({ generator: 'ntt', polynomials: 2 })];
  const { files } = await read('a.json', json({ op: 'ntt', a }, { op: 'mac', a, b: a, dst: a }), small);
  expect(files).toMatchObject([
    { cases: ['a/1-ntt'], notRun: [{ cases: 1, reason: expect.stringContaining('3 or more') }] },
  ]);
});
