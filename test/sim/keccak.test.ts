import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { generate } from '../../hw-gen/index.ts';
import { readVectors } from '../../sim/vectors/read.ts';
import { scratchFolder } from '../support/cli.ts';
import { broken, expectToPass, simulate } from '../support/hardware.ts';
import { needsVectors, vectorPath } from '../support/vectors.ts';

const read = (name: string, text: string) => readVectors([join(scratchFolder({ [name]: text }), name)], 'hash');

test.each([2, 4, 64] as const)('%i slices pass at every length around each rate, in Verilator', async (slices) => {
  const { simulators } = await expectToPass(generate({ generator: 'keccak', slices }), 'verilator');
  expect(simulators[0]!.notRun).toEqual([]);
});

test.each(['keccak-small', 'keccak-fast'])('%s gives no X, in Icarus', async (design) => {
  expect((await expectToPass(generate(design), 'icarus', { only: 'reset' })).passed).toBe(1);
});

test('a block that lacks its closing bit is caught', async () => {
  const core = broken(generate('keccak-fast'), '', 'closes & at_end', "1'b0");
  const { failures } = await simulate(core, 'icarus', { only: 'timing' });
  expect(failures[0]?.message).toMatch(/SHA3-256 of 168 bytes\): byte \d+ is \d+, expected \d+/);
});

describe('public vectors', () => {
  needsVectors();
  test.each(['keccak-small', 'keccak-fast'])('%s passes CAVP and the Keccak team’s answers', async (design) => {
    const names = ['SHA3_256', 'SHA3_512', 'SHAKE128', 'SHAKE256'].map((name) => `${name}ShortMsg.rsp`);
    const vectors = await readVectors(
      [...names, 'keccak-kats.json'].map((name) => vectorPath(`mlkem/sha3/${name}`)),
      'hash',
    );
    expect(vectors.hash).toHaveLength(136 + 72 + 336 + 272 + 64);
    await expectToPass(generate(design), 'verilator', { vectors });
  });
});

describe('CAVP files', () => {
  test('take their function from a comment, and 00 for the empty message', async () => {
    const { hash } = await read(
      'a.rsp',
      '\uFEFF#  "SHAKE128 ShortMsg"\r\n[Outputlen = 16]\r\n\r\nLen = 0\r\nMsg = 00\r\nOutput = 7F9C\r\n',
    );
    expect(hash).toEqual([
      { name: 'a/line-6', mode: 'SHAKE128', message: new Uint8Array(), digest: Buffer.from('7f9c', 'hex') },
    ]);
  });

  test.each([
    ['a.rsp', 'Len = 8\nMsg = 00\nMD = 00', 'does not say'],
    ['SHAKE128.rsp', 'Len = 5\nMsg = 13\nOutput = 00', 'line 3: Len is 5 bits'],
    ['SHAKE128.rsp', 'Len = 8\nMsg = 1g\nOutput = 00', 'Msg: must be pairs of hex digits'],
    ['SHAKE128.rsp', 'Len = 8\nMsg = 13', 'ends in the middle'],
    ['SHA3_256.rsp', 'Len = 8\nMsg = 13\nMD = 00', 'no output of 1 bytes'],
    ['SHA3_256.rsp', '', 'holds no case'],
  ])('%s is refused (%#)', async (name, text, message) => {
    await expect(read(name, text)).rejects.toThrow(message);
  });
});
