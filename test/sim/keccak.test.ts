import { describe, expect, test } from 'vitest';
import { redefine } from '../../hw-gen/hdl/variant.ts';
import { generate } from '../../hw-gen/index.ts';
import { readVectors } from '../../sim/vectors/read.ts';
import { broken, expectToPass, simulate } from '../support/hardware.ts';
import { needsVectors, vectorPath } from '../support/vectors.ts';

test.each([2, 4, 64] as const)('%i slices pass at every length around each rate, in Verilator', async (slices) => {
  const { simulators } = await expectToPass(generate({ generator: 'keccak', slices }), 'verilator');
  expect(simulators[0]!.notRun).toEqual([]);
});

test.each(['keccak-small', 'keccak-fast'])('%s gives no X, in Icarus', async (design) => {
  expect((await expectToPass(generate(design), 'icarus', { only: 'reset' })).passed).toBe(1);
});

test('a block that lacks its closing bit is caught', async () => {
  const sound = generate('keccak-fast');
  const core = broken(
    sound,
    redefine(sound.module, 'data', (old) => old.low(63)),
  );
  const { failures } = await simulate(core, 'icarus', { only: 'timing' });
  expect(failures[0]?.message).toMatch(/SHA3-256 of 168 bytes\): byte \d+ is \d+, expected \d+/);
});

describe('public vectors', () => {
  needsVectors();
  test.each(['keccak-small', 'keccak-fast'])('%s passes CAVP and the Keccak team’s answers', async (design) => {
    const names = ['SHA3_256', 'SHA3_512', 'SHAKE128', 'SHAKE256'].map((name) => `${name}ShortMsg.rsp`);
    const core = generate(design);
    const vectors = await readVectors(
      [...names, 'keccak-kats.json'].map((name) => vectorPath(`mlkem/sha3/${name}`)),
      core.interface,
    );
    expect(vectors.hash).toHaveLength(136 + 72 + 336 + 272 + 64);
    await expectToPass(core, 'verilator', { vectors });
  });
});
