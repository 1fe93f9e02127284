import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { kemforge, scratchFolder } from '../../support/cli.ts';
import { HASH_PORTS, hex, notRunIn, readFiles } from './rig.ts';

const digest = (mode: string, message: string, outputLength = 32) =>
  createHash(mode, { outputLength }).update(Buffer.from(message, 'hex')).digest('hex');
const [A, B] = [digest('SHA3-256', '61'), digest('SHA3-256', '62')];
const TWO = `# SHA3-256\n[L = 256]\n\nLen = 8\nMsg = 61\nMD = ${A}\n\nLen = 8\nMsg = 62\nMD = ${B}\n`;

const read = (text: string | Uint8Array, name = 'a.rsp') => readFiles({ [name]: text }, HASH_PORTS);
const casesOf = ({ hash }) => hash.map(({ mode, message, digest }) => [mode, hex(message), hex(digest)]);
const acvp = (algorithm: string, ...testGroups: object[]) => ({ vsId: 1, algorithm, testGroups });

test.each(
  Object.entries({
    plain: TWO,
    'a byte-order mark and CRLF': `\uFEFF${TWO.replaceAll('\n', '\r\n')}`,
    'CR alone': TWO.replaceAll('\n', '\r'),
    'upper case': TWO.toUpperCase(),
    'lower case': TWO.toLowerCase(),
    colons: TWO.replaceAll(' = ', ':'),
    'no blank lines': TWO.replaceAll('\n\n', '\n'),
    'a blank line after each': TWO.replaceAll('\n', '\n \n'),
    'wrapped hex': TWO.replace(A, `\n  ${A.slice(0, 30)}\n  ${A.slice(30, 62)}\n${A.slice(62)}`),
    'a title and a remark': `My SHA3-256 vectors\n${TWO.replace('61', '0x61 # a')}`,
    'only [L = 256]': TWO.replace('# SHA3-256', ''),
    'a field for a title': `Algorithm = SHA3-256\n\n${TWO.slice(TWO.indexOf('Len'))}`,
    gzip: gzipSync(TWO),
    BoringSSL: `Input: 61\nSHA3-256: ${A}\n\nInput: 62\nSHA3-256: ${B}`,
    'named lists': JSON.stringify({
      'sha3-256': [
        { msg: '61', out: A },
        { Msg: '62', MD: B },
      ],
    }),
    'wrapped ACVP': JSON.stringify([
      { acvVersion: '1.0' },
      acvp('SHA3-256', { tgId: 1, testType: 'AFT', tests: [{ tcId: 1, msg: '61', len: 8, md: A }] }),
      acvp('SHA3-256', { tgId: 1, tests: [{ tcId: 1, msg: '62', len: 8, md: B }] }),
    ]),
  }),
)('the same two cases come from: %s', async (_, text) => {
  const vectors = await read(text);
  expect(casesOf(vectors)).toEqual([
    ['SHA3-256', '61', A],
    ['SHA3-256', '62', B],
  ]);
  expect(vectors.files).toMatchObject([{ records: 2, notRun: [] }]);
});

test('each section has its own function, and 00 is the empty message', async () => {
  const text =
    '#  "SHAKE128 ShortMsg"\n[Outputlen = 16]\nLen = 0\nMsg = 00\nOutput = 7F9C\n# SHAKE256\nMsg =\nOutput = 46b9';
  expect(casesOf(await read(text, 'SHA3_256.rsp'))).toEqual([
    ['SHAKE128', '', '7f9c'],
    ['SHAKE256', '', '46b9'],
  ]);
});

test.each([
  ['# SHA3-384\nMsg = 61\nMD = 00', 'the core has no "SHA3-384"', 1],
  ['# cSHAKE128\nMsg = 61\nOutput = 00', 'the core has no "cSHAKE128"', 1],
  [`Len = 5\nMsg = 13\nMD = ${A}`, 'the message is not whole bytes', 1],
  ['# SHAKE128\nOutputlen = 3\nMsg = 13\nOutput = 05', 'the output is not whole bytes', 1],
  [`Text = 63\nAnswer = ${A}`, 'the field "Answer" is not known', 1],
  [`# SHAKE128\nMsg = 61\nOutput = ${'00'.repeat(2 ** 19)}`, 'a command gives at most', 1],
  [`Msg = ${'00'.repeat(2 ** 19 + 1)}\nMD = ${A}`, 'the bench takes messages of up to', 1],
  [`[L = 256]\nSeed = ${A}\n\nCOUNT = 0\nMD = ${A}\n\nCOUNT = 1\nMD = ${B}`, 'Monte Carlo', 2],
  [`# "SHAKE128 Monte"\nMsg = 61\n\nCOUNT = 0\nOutputlen = 8\nOutput = 00`, 'Monte Carlo', 1],
])('what cannot run is counted (%#)', async (text, reason, cases) => {
  const { hash, files } = await read(`${TWO}\n${text}`);
  expect(hash).toHaveLength(2);
  expect(files[0].notRun).toMatchObject([{ reason: expect.stringContaining(reason), cases }]);
});

test("ACVP's groups run or are counted, with the answers joined by tcId", async () => {
  const group = (testType: string, tcId: number, fields: object) => ({
    tgId: tcId,
    testType,
    tests: [{ tcId, ...fields }],
  });
  const prompt = acvp(
    'SHAKE-128',
    group('VOT', 1, { msg: '61', len: 8, outLen: 24 }),
    group('AFT', 2, { msg: 'C0', len: 2, outLen: 8 }),
    group('MCT', 3, { msg: '61', len: 8 }),
    group('LDT', 4, { largeMsg: { content: '61' } }),
  );
  const tests = [
    { tcId: 3, resultsArray: [] },
    { tcId: 2, md: '00' },
    { tcId: 1, md: '85C8DE', outLen: 24 },
    { tcId: 4, md: A },
  ];
  const files = { 'e.json': JSON.stringify(acvp('SHAKE-128', { tgId: 1, tests })), 'p.json': JSON.stringify(prompt) };
  const vectors = await readFiles(files, HASH_PORTS);
  expect(casesOf(vectors)).toEqual([['SHAKE128', '61', digest('SHAKE128', '61', 3)]]);
  expect(Object.values(notRunIn(vectors))).toEqual([1, 1, 1]);
});

test.each([
  [TWO.replace(`MD = ${A}`, ''), 'line 4: this case has no answer'],
  [TWO.replace(`MD = ${B}`, ''), 'line 8: this case has no answer'],
  [TWO.replace('MD =', `MD = ${B}\nMD =`), 'line 7: MD has no message before it'],
  [TWO.replace('MD =', 'MD'), 'line 6: this is neither "name = value" nor hex'],
  [TWO.replace(A, `${A.slice(0, 32)}\n\n${A.slice(32)}`), 'line 8: this line has no name'],
  [TWO.replace(A, A.slice(2)), 'line 6: MD has 248 bits, not 256'],
  [TWO.replace('61', '6g'), 'line 5: Msg must be pairs of hex digits'],
  [TWO.replace('Len = 8', 'Len = 0'), 'line 5: Msg has 8 bits, and its length says 0'],
  ['# SHAKE128\n[Outputlen = 16]\nMsg = 61\nOutput = 85', 'line 4: Output has 8 bits, not 16'],
  ['# SHAKE128\nMsg = 61\nOutput =', 'line 3: Output is empty'],
  ['Msg = 00\nMD = 00', "line 1: name this case's function"],
  ['# SHA3-384\nMsg = 00\nMD = 00', 'has no case for this core\n  1 not run: the core has no "SHA3-384" (line 2)'],
  ['{"SHAKE128": [],\n"SHAKE128": []}', 'given twice, again on line 2'],
  ['{"SHAKE128": [{"msg": "", "out": "7f",\n"OUT": "00"}]}', 'line 2: OUT repeats out'],
  [gzipSync(TWO).subarray(0, 40), 'cannot unpack'],
  ['#\n'.repeat(1e6 + 1), 'line 1000001: the limit is'],
  ['', 'holds no case'],
])('a damaged file is refused (%#)', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test('a list of tests under a name that is not known is counted', async () => {
  const group = { tests: [{ msg: '61', md: A }], Tests: [{ msg: '62', md: A }] };
  expect(notRunIn(await read(JSON.stringify(acvp('SHA3-256', group))))).toEqual({
    'the field "Tests" is not known': 1,
  });
});

test('gzip that unpacks past the limit is refused', async () => {
  const member = gzipSync(Buffer.alloc(2 ** 24, '\n'));
  await expect(read(Buffer.concat(Array(17).fill(member)))).rejects.toThrow('more than the limit of 256 MiB');
});

// With time that grew as the square of the size, each of these would take hours.
test.each(['\n', ' ', ' \r\n', '#\n', '=', '[x]\n', '# sha'])('megabytes of %j are read through', async (filler) => {
  expect((await read(`${filler.repeat(1e6 / filler.length)}\n${TWO}`)).hash).toHaveLength(2);
});

test('verify counts the cases of each file, and fails on a wrong one', async () => {
  const cwd = scratchFolder({ 'a.rsp': `${TWO.replace(`MD = ${A}`, `Md = ${B}`)}\nLen = 1\nMsg = 00\nMD = ${A}` });
  const args = ['verify', 'keccak-fast', '--sim', 'icarus', '--vectors', 'a.rsp', '--case', 'a/line-6'];
  const text = await kemforge(args, { cwd });
  expect(text.exitCode).toBe(1);
  expect(text.stdout).toContain('a.rsp: 3 records, 3 cases: 0 passed, 1 failed, 2 not run');
  expect(JSON.parse((await kemforge([...args, '--json'], { cwd })).stdout).vectors).toEqual([
    {
      file: 'a.rsp',
      records: 3,
      cases: 3,
      passed: 0,
      failed: 1,
      notRun: [
        { reason: 'the message is not whole bytes', cases: 1, firstLine: 12 },
        { reason: '--case names another', cases: 1 },
      ],
    },
  ]);
});
