import { expect, test } from 'vitest';
import { proofsOf } from '../../flow/formal/proofs.ts';
import { proveAll } from '../../flow/formal/prove.ts';
import { generate } from '../../hw-gen/index.ts';
import { kemforgeJson } from '../support/cli.ts';
import { quiet } from '../support/hardware.ts';

test("all of mlkem-fast's proofs hold", async () => {
  expect(await kemforgeJson(['verify', 'mlkem-fast', '--formal'])).toMatchObject({ passed: 10, failed: 0 });
});

test("the proofs of mlkem-vault's DMA and abort hold", async () => {
  const names = ['transfer', 'registers', 'dma', 'axil-master', 'wishbone-master'];
  const chosen = proofsOf(generate('mlkem-vault', { family: 'ecp5' })).filter(({ name }) => names.includes(name));
  const { proofs } = await proveAll(chosen, quiet);
  expect(proofs.map(({ name, problems }) => [name, problems])).toEqual(names.map((name) => [name, []]));
});

test('the ports of the other kinds of core keep their protocols', async () => {
  const designs = ['butterfly', 'ntt-4', 'keccak-small', 'keccak-fast', 'mlkem-small'];
  const { proofs } = await proveAll(
    designs.map((design) => proofsOf(generate(design))[0]!),
    quiet,
  );
  expect(proofs.map(({ problems }) => problems)).toEqual(designs.map(() => []));
});
