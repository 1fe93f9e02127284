import { expect, test } from 'vitest';
import { generateWith } from '../../hw-gen/generate.ts';
import { type KemDescription, describeCore } from '../../hw-gen/mlkem/descriptions.ts';
import { expectToPass } from '../support/hardware.ts';

const withCopies =
  (copies: KemDescription['copies']): typeof describeCore =>
  (arithmetic, config) => {
    const description = describeCore(arithmetic, config);
    return { ...description, copies: { ...description.copies, ...copies } };
  };

test('mlkem-fast with a second sponge passes every case, and is quicker', async () => {
  const core = generateWith(withCopies({ sponge: 2 }), 'mlkem-fast');
  expect(core.verilog['kf_mlkem_fast_machine.v']).toContain('kf_mlkem_fast_sponge sponge1');
  const { cycles, simulators } = await expectToPass(core, 'verilator', { randomCases: 1 });
  expect(simulators[0]!.notRun).toEqual([]);
  expect(cycles['ML-KEM-1024'].keygen).toBeLessThan(3000);
});

test('any unit can be repeated', async () => {
  const copies = { writer: 2, reader: 2, sponge: 2, decoder: 2, multiplier: 2, adder: 2, engine: 2 };
  const core = generateWith(withCopies(copies), {
    generator: 'mlkem',
    slices: 4,
    butterflies: 1,
    sets: ['ML-KEM-512'],
  });
  expect((await expectToPass(core, 'verilator', { randomCases: 1 })).simulators[0]!.notRun).toEqual([]);
});
