import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { coreFor, findDesign } from '../../flow/design.ts';
import { measureCore } from '../../flow/measure.ts';
import { countForPart, countGates } from '../../flow/synth.ts';
import { resourcesOf, shortfalls } from '../../fpga/resources.ts';
import { readLibrary } from '../../fpga/standard-cells.ts';
import { findTarget } from '../../fpga/targets.ts';
import { VENDORS } from '../../fpga/vendors.ts';
import { generate } from '../../hw-gen/index.ts';
import { kemforge, kemforgeJson, scratchFolder } from '../support/cli.ts';
import { quiet } from '../support/hardware.ts';

test.each(['ecp5-25k', 'ice40-hx8k'])("on %s, synthesis gives pnr's counts, and a floor for its LUTs", async (name) => {
  const target = findTarget(name);
  const core = coreFor(await findDesign('barrett'), target);
  const { routedAtLeast, fits } = await countForPart(core, target, { progress: quiet });
  const messages = [];
  const routed = await measureCore(core, { target, seeds: 1, timeoutSeconds: 200, progress: (m) => messages.push(m) });
  expect(fits).toBe(true);
  expect(routed).toMatchObject({ ...routedAtLeast, luts: expect.toSatisfy((luts) => luts >= routedAtLeast.luts) });
  expect(routedAtLeast.luts).toBeGreaterThan(0.6 * routed.luts);
  expect(messages.join()).not.toContain('Synthesising');
});

test('what a part lacks is named, with SPRAM apart from block RAM', () => {
  const up5k = findTarget('ice40-up5k');
  expect(shortfalls(up5k.capacity, up5k)).toEqual([]);
  expect(shortfalls({ luts: 5281, ffs: 9, dsps: 9, brams: 31, sprams: 0 }, up5k)).toEqual([
    '5281 logic cells (it has 5280)',
    '9 DSP blocks (it has 8)',
    '31 block RAMs (it has 30)',
  ]);
});

test('cells count for what they take up, and an unknown one is refused', () => {
  const count = (...types: string[]) => resourcesOf({ cells: types.map((type) => ({ type })) } as never, VENDORS.xc7);
  expect(count('LUT3', 'RAM32M', 'CARRY4', 'FDRE', 'RAMB18E1')).toMatchObject({ luts: 5, ffs: 1, brams: 0.5 });
  expect(() => count('URAM288')).toThrow('URAM288');
});

test.each([
  [['barrett', '--bus', 'axil'], 'kf_barrett has no bus front end'],
  [['--target', 'xc8'], 'for synth only, xc7 or gowin'],
  [['--target', 'xc7', '--family', 'ecp5'], 'the ecp5 family cannot be built for xc7'],
  [['--liberty', 'package.json'], 'package.json is not a Liberty file'],
])('synth %j is bad usage', async (args, message) => {
  const { exitCode, stdout, stderr } = await kemforge(['synth', ...args]);
  expect({ exitCode, stdout, stderr }).toEqual({ exitCode: 2, stdout: '', stderr: expect.stringContaining(message) });
});

describe('a Liberty file', () => {
  const gate = (name: string, area: number, inputs: string, formula: string) => `cell (${name}) { area : ${area};
    ${Array.from(inputs, (pin) => `pin (${pin}) { direction : input; }`).join(' \\\n')}
    pin (Y) { direction : output; function : "${formula}"; } }`;
  const GATES = [
    gate('buffer', 2, 'A', 'A'),
    gate('inverter', 1, 'A', '!A'),
    gate('strong', 4, 'AB', '!(A&B)'),
    gate('weak', 2, 'AB', '!(A&B)'),
    gate('neither', 2, 'AB', '!(A|B)'),
  ];
  const flipFlop = (
    area: number,
  ) => `cell (register) { area : ${area}; ff (S, SN) { clocked_on : "C"; next_state : "D"; }
    pin (C) { direction : input; } pin (D) { direction : input; } pin (Q) { direction : output; function : "S"; } }`;
  const library = (...cells: string[]) => `library (small) {\n${cells.join('\n')}\n}\n`;

  test('gives the area in its smallest NAND2s, however it was saved and split', async () => {
    const cwd = scratchFolder({ 'plain.lib': library(...GATES, flipFlop(8)), 'my flops.lib': library(flipFlop(18)) });
    writeFileSync(join(cwd, 'my gates.lib.gz'), gzipSync(`\uFEFF${library(...GATES).replaceAll('\n', '\r\n')}`));
    const env = { KEMFORGE_BUILD: join(cwd, 'build') };
    const plain = await kemforgeJson(['synth', 'barrett', '--liberty', 'plain.lib'], { cwd, env });
    expect(plain).toMatchObject({ design: 'barrett', nand2: { cell: 'weak', area: 2 }, memoryBits: 0 });
    expect(plain.gateEquivalents).toBe(Math.round(plain.area / 2));
    expect(plain.ffs).toBeGreaterThan(100);
    const split = ['--liberty', 'my gates.lib.gz', '--liberty', 'my flops.lib'];
    expect((await kemforgeJson(['synth', 'barrett', ...split], { cwd })).area).toBe(plain.area + 10 * plain.ffs);
  });

  test.each([
    ['no flip-flop', library(...GATES), /cannot map to cells\.lib.*(FF|flip)/s],
    ['no area for a cell', library(...GATES, flipFlop(0)), /gives no area for register/],
    ['its end cut off', library(...GATES, flipFlop(8)).slice(0, -60), /cells\.lib/],
  ])('with %s is refused', async (_, text, message) => {
    const cells = await readLibrary([join(scratchFolder({ 'cells.lib': text }), 'cells.lib')]);
    await expect(countGates(generate('barrett'), cells, { progress: quiet })).rejects.toThrow(message);
  });
});
