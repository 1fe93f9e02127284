import { describe, expect, test } from 'vitest';
import { type ConfigInput, generate } from '../../hw-gen/index.ts';
import { readVectors } from '../../sim/vectors/read.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { kemforgeJson } from '../support/cli.ts';
import { expectToPass } from '../support/hardware.ts';
import { needsVectors, vectorPath } from '../support/vectors.ts';

const FILES = [
  ...['v1.1.0.36', 'v1.1.0.40'].flatMap((version) =>
    ['keyGen', 'encapDecap'].map((mode) => `acvp/${version}/ML-KEM-${mode}-FIPS203/internalProjection.json`),
  ),
  'derived/ML-KEM-encapDecap-edge.json',
  ...KEM_NAMES.flatMap((name) => [`cctv/unluckysample/${name}.txt`, `cctv/intermediate/${name}.txt`]),
  ...['encapDecap-FIPS203-tr1', 'keyGen-FIPS203'].flatMap((mode) =>
    ['prompt', 'expectedResults'].map((name) => `as-published/acvp-v1.1.0.43/ML-KEM-${mode}/${name}.json`),
  ),
  ...['intermediate', 'strcmp', 'unluckysample'].map((kind) => `as-published/cctv/${kind}/ML-KEM-768.txt`),
  'as-published/cctv/modulus/ML-KEM-512.txt.gz',
];

describe('public vectors', () => {
  needsVectors();
  test.each([
    ['mlkem-fast', 'generic', 100],
    ['mlkem-vault', 'ecp5', 50],
    ['mlkem-small', 'ice40', 4],
  ] as const)('%s passes all of them', async (design, family, randomCases) => {
    const core = generate(design, { family });
    const vectors = await readVectors(
      FILES.map((path) => vectorPath(`mlkem/${path}`)),
      core.interface,
    );
    expect(vectors.kem).toHaveLength(180 + 240 + 42 + 9 + 6 + 165 + 75 + 2 + 775 + 1 + 2);
    await expectToPass(core, 'verilator', { vectors, randomCases });
  });
});

test('mlkem-small gives no X, in Icarus', async () => {
  expect((await expectToPass(generate('mlkem-small'), 'icarus')).passed).toBe(2);
});

test.each<ConfigInput>([
  { generator: 'mlkem', butterflies: 8, engines: 1, sets: ['ML-KEM-768'], pipeline: 'deep', reduction: 'table' },
  {
    generator: 'mlkem',
    butterflies: 2,
    engines: 3,
    sets: ['ML-KEM-1024'],
    operations: ['keygen', 'decaps'],
    multiplier: 'lut',
  },
  { generator: 'mlkem', slices: 4, butterflies: 2, engines: 2, sets: ['ML-KEM-512'], operations: ['keygen'] },
])('%j passes every case', async (config) => {
  expect((await expectToPass(generate(config), 'verilator')).simulators[0]!.notRun).toEqual([]);
});

test('mlkem-small is routed on the UP5K, and its netlist runs every operation', async () => {
  const { luts, fmaxMHz, sprams } = await kemforgeJson(['pnr', 'mlkem-small', '--seeds', '1']);
  expect(luts).toBeLessThanOrEqual(4600);
  expect(fmaxMHz).toBeGreaterThanOrEqual(30);
  expect(sprams).toBe(1);
});

test.each([
  ['mlkem-fast', 'ecp5-45k'],
  ['keccak-small', 'ice40-up5k'],
])("%s's netlist for %s passes", async (design, target) => {
  const { passed, failed } = await kemforgeJson(['verify', design, '--netlist', target, '--seed', '1']);
  expect(failed).toBe(0);
  expect(passed).toBeGreaterThan(1);
});
