import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { osu018Library } from '../../bench/osu018.ts';
import { kemforge, kemforgeJson } from '../support/cli.ts';
import { needsVectors, vectorPath } from '../support/vectors.ts';

test.each(['xc7', 'gowin'])('%s holds the RAMs of ntt-1 in block RAM, and a front end adds to it', async (target) => {
  const bare = await kemforgeJson(['synth', 'ntt-1', '--target', target]);
  const onBus = await kemforgeJson(['synth', 'ntt-1', '--target', target, '--bus', 'axil']);
  expect(bare).toMatchObject({ design: 'ntt-1', target, dsps: expect.any(Number) });
  expect(bare.brams).toBeGreaterThan(0);
  expect(onBus.luts).toBeGreaterThan(bare.luts);
  expect(onBus.ffs).toBeGreaterThan(bare.ffs);
});

test('a design that does not fit gets its counts, and exit status 1', async () => {
  const { exitCode, stdout, stderr } = await kemforge(['synth', 'ntt-16', '--target', 'ice40-up5k', '--json']);
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ dsps: 16, fits: false });
  expect(stderr).toMatch(/ntt-16 does not fit ice40-up5k: .*16 DSP blocks \(it has 8\)/);
});

test.each([
  ['wishbone', 'ecp5-25k'],
  ['axil', 'ice40-up5k'],
])('ntt-1 is routed behind %s on %s, and the driver runs on its netlist', async (bus, target) => {
  const args = ['ntt-1', '--bus', bus, '--target', target];
  const { routedAtLeast } = await kemforgeJson(['synth', ...args]);
  const routed = await kemforgeJson(['pnr', ...args, '--seeds', '1']);
  expect(routed).toMatchObject({ bus, ...routedAtLeast, luts: expect.toSatisfy((luts) => luts >= routedAtLeast.luts) });
  expect(routed.cycles.product).toBeGreaterThan(0);
});

describe('in standard cells', () => {
  test.each(['mlkem-small', 'mlkem-fast'])('%s maps with only its RAMs left as macros', async (design) => {
    const result = await kemforgeJson(['synth', design, '--liberty', await osu018Library()]);
    expect(result.nand2).toEqual({ cell: 'NAND2X1', area: 24 });
    expect(result.gateEquivalents).toBeGreaterThan(4 * result.ffs);
    // ML-KEM-1024 has four polynomials of 256 coefficients of 12 bits in a vector.
    expect(result.memoryBits).toBeGreaterThan(4 * 256 * 12);
    expect(result.macros.filter(({ module }) => !/ram_\d+x\d+$/.test(module))).toEqual([]);
    expect(readFileSync(result.netlist, 'utf8')).not.toMatch(/\b(always|initial)\b/);
  });

  describe('with the public vectors', () => {
    needsVectors();
    test("mlkem-small's gates give the right answers", async () => {
      const vectors = vectorPath('mlkem/cctv/intermediate/ML-KEM-512.txt');
      const args = ['--liberty', await osu018Library(), '--vectors', vectors, '--seed', '1'];
      const result = await kemforgeJson(['verify', 'mlkem-small', ...args]);
      expect(result).toMatchObject({ level: 'osu018_stdcells.lib netlist', failed: 0 });
      expect(result.vectors[0].passed).toBeGreaterThan(1);
    });
  });
});
