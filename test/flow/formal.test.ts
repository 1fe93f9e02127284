import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { type Proof, modelOf } from '../../flow/formal/model.ts';
import { proofsOf } from '../../flow/formal/proofs.ts';
import { proveAll } from '../../flow/formal/prove.ts';
import { redefine } from '../../hw-gen/hdl/variant.ts';
import { PRESETS, generate } from '../../hw-gen/index.ts';
import { kemforge, kemforgeJson } from '../support/cli.ts';
import { quiet } from '../support/hardware.ts';

test.each(Object.keys(PRESETS))("each of %s's proofs has a cover, and a fault that changes its Verilog", (design) => {
  for (const proof of proofsOf(generate(design))) {
    const models = [undefined, ...Object.values(proof.faults)].map((fault) => modelOf(proof, fault));
    expect(models[0]).toContain('wire cover_');
    expect(new Set(models).size).toBeGreaterThan(1);
  }
});

test('verify --formal proves AXI4-Lite, reaches the covers and refutes the variants', async () => {
  const { passed, failed, proofs } = await kemforgeJson(['verify', '--formal', '--case', 'axil']);
  expect({ passed, failed }).toEqual({ passed: 1, failed: 0 });
  expect(proofs[0].faults).toMatchObject([
    { name: 'drops a response', cycles: 4 },
    { name: 'lets writes starve a read', violated: ['nothing_hangs'] },
  ]);
});

test('a false assertion, a cover out of reach and a harmless variant each fail a proof', async () => {
  const proof = proofsOf(generate('ntt-1')).find(({ name }) => name === 'wishbone')!;
  const [top] = proof.parts[0]!;
  const variants: Proof[] = [
    { ...proof, relaxations: [proof.faults['acts twice']!], faults: {} },
    {
      ...proof,
      settings: 'wire cover_both = wb_ack_o && wb_err_o;',
      faults: { 'is right': redefine(top, 'asked', (old) => old) },
    },
  ];
  const { failed, proofs } = await proveAll(variants, quiet, 8);
  expect(failed).toBe(2);
  const [, waves] = /^one_access_for_each_request fails in cycle 3: see (.*)/.exec(proofs[0]!.problems[0]!)!;
  expect(readFileSync(waves!, 'utf8')).toContain('wb_stb_i');
  expect(proofs[1]!.problems).toEqual(['the cover both is not reached', 'a variant that is right is not refuted']);
});

test.each([
  [['--case', 'apb'], 'there is no proof "apb": choose one of stream, fifo'],
  [['--netlist', 'ecp5-25k'], 'cannot be used with'],
])('verify --formal %j is bad usage', async (args, message) => {
  const { exitCode, stderr } = await kemforge(['verify', '--formal', ...args]);
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(message) });
});
