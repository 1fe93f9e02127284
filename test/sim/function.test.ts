import { expect, test } from 'vitest';
import { partOf, redefine } from '../../hw-gen/hdl/variant.ts';
import { generate } from '../../hw-gen/index.ts';
import { broken, expectToPass, simulate } from '../support/hardware.ts';

test('barrett gives all 3329² products, in Verilator', async () => {
  const { simulators } = await expectToPass(generate('barrett'), 'verilator');
  expect(simulators[0]!.notRun).toEqual([]);
});

const variants = (['barrett', 'butterfly'] as const).flatMap((generator) => [
  { generator },
  { generator, pipeline: 'medium' } as const,
  { generator, reduction: 'table', multiplier: 'lut', pipeline: 'shallow' } as const,
]);

test.each(variants)('%j passes in Icarus', async (config) => {
  const { cycles } = await expectToPass(generate(config), 'icarus', { randomCases: 1 });
  expect(cycles.latency).toBeGreaterThan(0);
});

const barrett = generate('barrett');

test('a mismatch gives the index, the operands and both values', async () => {
  const { failures } = await simulate(
    broken(
      barrett,
      redefine(barrett.module, 'p', (p) => p.add(1)),
    ),
    'icarus',
  );
  expect(failures[0]?.message).toMatch(/^result \d+ \(a = \d+, b = \d+\): p is \d+, expected \d+$/);
});

test('a valid bit that comes early is caught', async () => {
  const early = broken(
    barrett,
    redefine(barrett.module, 'out_valid', (_, net) => net('in_valid_d6')),
  );
  const { failures } = await simulate(early, 'icarus', { only: 'timing' });
  expect(failures[0]?.message).toContain('latency');
});

test.each(['icarus', 'verilator'] as const)(
  'in %s, an assumption that fails is named with its instance',
  async (name) => {
    const core = broken(
      barrett,
      redefine(partOf(barrett.module, '_reducer'), 'estimate', (old) => old.add(4)),
    );
    const { failures } = await simulate(core, name, { only: 'timing' });
    expect(failures[0]?.message).toMatch(/^Assertion failed in \S*core\.reducer: a value for remainder is outside \[/);
  },
);
