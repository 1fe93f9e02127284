import { gzipSync } from 'node:zlib';
import { sha3_256, shake256 } from '@noble/hashes/sha3.js';
import { ml_kem512 } from '@noble/post-quantum/ml-kem.js';
import { describe, expect, test } from 'vitest';
import { SEED_EXPANSIONS } from '../../../sim/vectors/nist-drbg.ts';
import { DRAFT_KEYS, KYBER_SECRET } from '../../../sim/vectors/predecessors.ts';
import { readVectors } from '../../../sim/vectors/read.ts';
import { hashG, pkeKeysFromSeeds } from '../../../src/mlkem/model/pke.ts';
import { PARAMETER_SETS } from '../../../src/mlkem/params.ts';
import { needsVectors, vectorPath } from '../../support/vectors.ts';
import { KEM_PORTS, hex, notRunIn, readFiles } from './rig.ts';

const bytes = (text: string) => Buffer.from(text, 'hex');
const filled = (byte: string, length = 32) => byte.repeat(length);

function answers(seed: string, m: string, { publicKey, secretKey } = ml_kem512.keygen(bytes(seed))) {
  const { cipherText, sharedSecret } = ml_kem512.encapsulate(publicKey, bytes(m));
  const [ek, dk, c, K] = [publicKey, secretKey, cipherText, sharedSecret].map(hex);
  return { d: seed.slice(0, 64), z: seed.slice(64), m, ek, dk, c, K };
}
const ONE = answers(filled('11') + filled('22'), filled('33'));
const { d, z, m, ek, dk, c, K } = ONE;
const [KEYGEN, ENCAPS, DECAPS] = [
  ['keygen', d + z, ek + dk],
  ['encaps', ek + m, K + c],
  ['decaps', dk + c, K],
];
const UNREDUCED = `ffffff${ek.slice(6)}`;

const text = (...records: object[]) =>
  records
    .map((record) =>
      Object.entries(record)
        .flatMap(([name, value]) => (value === undefined ? [] : `${name} = ${value}\n`))
        .join(''),
    )
    .join('\n');
const groups = (group: object, ...tests: object[]) =>
  JSON.stringify(
    { vsId: 42, testGroups: [{ tgId: 1, ...group, tests: tests.map((one, i) => ({ tcId: i + 1, ...one })) }] },
    null,
    1,
  );
const SET = { parameterSet: 'ml-kem-512' };
const read = (contents: string | Uint8Array, ports = {}) =>
  readFiles({ 'a.txt': contents }, { ...KEM_PORTS, ...ports });
const casesOf = ({ kem }) =>
  kem.map(({ operation, input, output, status, anyBytes }) => [
    operation,
    hex(input),
    status ?? (anyBytes ? 'ok' : hex(output)),
  ]);

test.each([
  ['CCTV', text(ONE), [KEYGEN, ENCAPS, DECAPS]],
  ['many records', text(ONE, ONE).replaceAll('\n\n', '\n'), [KEYGEN, ENCAPS, DECAPS, KEYGEN, ENCAPS, DECAPS]],
  ['wrapped lines', text(ONE).replaceAll(/.{70}/g, '$&\r\n'), [KEYGEN, ENCAPS, DECAPS]],
  [
    'a second ciphertext',
    text({
      count: 0,
      z,
      d,
      msg: m,
      seed: filled('00', 48),
      pk: ek,
      sk: dk,
      ct_n: filled('00', 768),
      ss_n: m,
      ct: c,
      ss: K,
    }),
    [KEYGEN, ENCAPS, DECAPS, ['decaps', dk + filled('00', 768), m]],
  ],
  ['AWS-LC', text({ keypair_coins: d + z, encap_coins: m, pk: ek, sk: dk, ct: c, ss: K }), [KEYGEN, ENCAPS, DECAPS]],
  [
    'one operation a record',
    text({ ek, m, c, K }, { seed: d + z, public_key: ek }, { PK: ek, SK: dk, CT: c, SS: K }).replaceAll(' =', ':'),
    [ENCAPS, KEYGEN, DECAPS],
  ],
  ['a key for a section', `[dk = ${dk}]\n${text({ c, k: K }, { c, k: K })}`, [DECAPS, DECAPS]],
  ['a list in JSON', JSON.stringify([{ dk, c, K }]), [DECAPS]],
  ['ACVP with a seed for a key', groups({ ...SET, function: 'decapsulation' }, { d, z, c, k: K }), [DECAPS]],
  ['ACVP with spare fields', groups({ ...SET, function: 'encapsulation' }, { ek, dk, m, c, k: K }), [ENCAPS]],
  [
    'Wycheproof',
    groups(
      SET,
      { seed: d + z, ek, c, K, result: 'valid' },
      { seed: d, c, K: '', result: 'invalid' },
      { seed: d + z, ek, c: c + d, K: '', result: 'invalid' },
      { ek: UNREDUCED, m, c: '', K: '', result: 'invalid' },
      { dk, ek, c, result: 'valid' },
    ),
    [
      KEYGEN,
      DECAPS,
      ['keygen', d, 'short'],
      ['decaps', dk + c + d, 'long'],
      ['encaps', UNREDUCED + m, 'modulus'],
      ['decaps', dk + c, 'ok'],
    ],
  ],
  [
    'keys to refuse',
    gzipSync(`${UNREDUCED}\r\n${filled('00', 1632)}\r\n`),
    [
      ['encaps', UNREDUCED + filled('00'), 'modulus'],
      ['decaps', filled('00', 2400), 'hash'],
    ],
  ],
])('%s', async (_, contents, cases) => {
  const vectors = await read(contents);
  expect(casesOf(vectors)).toEqual(cases);
  expect(notRunIn(vectors)).toEqual({});
});

test.each([
  [text({ ...ONE, K: undefined }, ONE), 'line 1: this case has no answer: K is missing'],
  [text(ONE, { ek, m }), 'line 9: this case has no answer: c is missing'],
  [text({ d, z, ...SET }), 'line 1: this case has no answer: ek is missing'],
  [text({ ek, dk }), 'line 1: this case has no answer'],
  [text({ ...ONE, ct_n: c }), 'ss_n is missing'],
  [text({ ...ONE, K: '' }), 'line 7: K has 0 bytes, where ML-KEM-512 has 32'],
  [text({ ...ONE, ss: m }), 'line 8: this case has no ek, dk or c'],
  [text({ ek: UNREDUCED, dk, c, K }), 'line 1: ek is not the key that dk holds'],
  [text({ ek, result: 'acceptable' }), 'line 2: result must be one of'],
  [`${UNREDUCED}\n${UNREDUCED.slice(8)}`, 'line 2: this line has no name'],
  [groups({ parameterSet: 'Kyber512' }, { d, z }), 'line 6: parameterSet must be one of'],
  [groups({ ...SET, testType: 'AFT' }, { d, z }), 'give its expectedResults.json too'],
  [groups({}, { ek, dk }), 'give its prompt.json too'],
  ['{"testGroups": [{"Tests": []}]}', 'testGroups[0].tests: must be a list'],
])('a damaged file is refused (%#)', async (contents, message) => {
  await expect(read(contents)).rejects.toThrow(message);
});

test('what the core lacks is counted, and a file with nothing else is refused', async () => {
  const vectors = await read(
    text(ONE, { ek: filled('ff', 1184), result: 'fail' }, { ek: `${ek}00`, ...SET, result: 'fail' }),
    {
      sets: ['ML-KEM-512'],
      operations: ['encaps'],
    },
  );
  expect(casesOf(vectors)).toEqual([ENCAPS]);
  expect(Object.keys(notRunIn(vectors))).toEqual([
    'the core has no keygen',
    'the core has no decaps',
    'the core has no ML-KEM-768',
    'the input is not whole words of 8 bytes',
  ]);
  const files = { 'good.txt': text({ dk, c, K }), 'other.txt': text({ ek, m, c, K }) };
  await expect(readFiles(files, { ...KEM_PORTS, operations: ['decaps'] })).rejects.toThrow(
    'other.txt has no case for this core',
  );
});

describe('a prompt and its answers', () => {
  const prompt = groups(SET, { d, z }, { d, z });
  const results = groups({}, { ek, dk }, { ek, dk });

  test('are paired within their folder, in any order', async () => {
    const files = {
      'b/e.json': groups({}, { ek, dk }),
      'a/p.json': prompt,
      'b/p.json': groups(SET, { d, z }),
      'a/e.json': results,
    };
    const vectors = await readFiles({ ...files, 'a/all.json': groups(SET, { d, z, ek, dk }) }, KEM_PORTS);
    expect(casesOf(vectors)).toEqual([KEYGEN, KEYGEN, KEYGEN, KEYGEN]);
    expect(vectors.files.map(({ cases }) => cases)).toEqual([
      ['p/1-keygen', 'p/2-keygen'],
      ['p/1-keygen#2'],
      ['all/1-keygen'],
    ]);
  });

  test.each([
    [groups({}, { ek, dk }), 'p.json, line 13: this case has no answer'],
    [results.replace('"tcId": 2', '"tcId": 3'), 'has no test with this tcId'],
    [results.replace('"tcId": 2', '"tcId": 1'), 'each test needs a tcId of its own'],
    [results.replace('42', '43'), 'has answers and no questions'],
  ])('must match (%#)', async (other, message) => {
    await expect(readFiles({ 'p.json': prompt, 'e.json': other }, KEM_PORTS)).rejects.toThrow(message);
  });
});

describe('answers from before FIPS 203', () => {
  const keys = pkeKeysFromSeeds(PARAMETER_SETS['ML-KEM-512'], ...hashG(bytes(d)));
  const secretKey = Buffer.concat([keys.dk, keys.ek, sha3_256(keys.ek), bytes(z)]);
  const draft = answers(d + z, m, { publicKey: keys.ek, secretKey });

  test("the draft's KeyGen is named, and the rest runs", async () => {
    const vectors = await read(text(draft));
    expect(vectors.kem.map(({ operation }) => operation)).toEqual(['encaps', 'decaps']);
    expect(notRunIn(vectors)).toEqual({ [DRAFT_KEYS]: 1 });
  });

  test.each([{ d: m }, { z: m }, { ek: `000000${draft.ek.slice(6)}` }, { dk: `000001${draft.dk.slice(6)}` }])(
    'anything else is run, and so fails (%#)',
    async (change) => {
      const vectors = await read(text({ ...draft, ...change }));
      expect(vectors.kem.map(({ operation }) => operation)).toEqual(['keygen', 'encaps', 'decaps']);
    },
  );

  test("Kyber's shared secret is named", async () => {
    const ss = hex(shake256(Buffer.concat([bytes(K), sha3_256(bytes(c))])));
    await expect(read(text({ dk, c, ss }))).rejects.toThrow(KYBER_SECRET);
  });
});

describe("NIST's generator", () => {
  const entropy = Uint8Array.from({ length: 48 }, (_, i) => i);
  const kat = (expand, seed: Uint8Array) => {
    const drawn = expand(seed);
    const { ek: pk, dk: sk, c: ct, K: ss } = answers(hex(drawn.seed), hex(drawn.m));
    return { seed: hex(seed), pk, sk, ct, ss };
  };

  test('gives the seed with which every PQCkemKAT file starts', () => {
    expect(hex(SEED_EXPANSIONS[0](entropy).seed)).toMatch(
      /^061550234d158c5ec95595fe04ef7a25767f2e24cc2bc479d09d86dc9abcfde7056a8c/,
    );
  });

  test.each(SEED_EXPANSIONS)('gives d, z and m, and a wrong seed among right ones is run (%#)', async (expand) => {
    const record = kat(expand, entropy);
    const cases = casesOf(await read(text(record, { ...record, seed: filled('00', 48) })));
    expect(cases).toHaveLength(6);
    expect(cases[0]).toEqual(['keygen', hex(expand(entropy).seed), record.pk + record.sk]);
    expect(cases[1]).toEqual(['encaps', record.pk + hex(expand(entropy).m), record.ss + record.ct]);
  });

  test('is not assumed of a file whose keys it does not give', async () => {
    const vectors = await read(text({ seed: hex(entropy), pk: ek, sk: dk, ct: c, ss: K }));
    expect(casesOf(vectors)).toEqual([DECAPS]);
    expect(Object.keys(notRunIn(vectors))).toEqual([expect.stringContaining("NIST's generator")]);
  });
});

describe('files as they are published', () => {
  needsVectors();
  const pair = (mode: string) =>
    ['prompt', 'expectedResults'].map((name) => `acvp-v1.1.0.43/ML-KEM-${mode}/${name}.json`);
  test.each([
    [pair('keyGen-FIPS203'), 75, {}],
    [pair('encapDecap-FIPS203-tr1'), 165, { 'the key to check is not given': 30 }],
    [['cctv/intermediate/ML-KEM-768.txt'], 2, { [DRAFT_KEYS]: 1 }],
    [['cctv/unluckysample/ML-KEM-768.txt'], 2, { [DRAFT_KEYS]: 1 }],
    [['cctv/strcmp/ML-KEM-768.txt'], 1, {}],
    [['cctv/modulus/ML-KEM-512.txt.gz'], 775, {}],
  ])('%s', async (names, count, notRun) => {
    const vectors = await readVectors(
      names.map((name) => vectorPath(`mlkem/as-published/${name}`)),
      KEM_PORTS,
    );
    expect([vectors.kem.length, notRunIn(vectors)]).toEqual([count, notRun]);
  });
});
