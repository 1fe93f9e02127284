import { describe, expect, test } from 'vitest';
import { mux } from '../../hw-gen/hdl/signal.ts';
import { type Change, partOf, redefine, stuck, withoutReset } from '../../hw-gen/hdl/variant.ts';
import { type ConfigInput, generate } from '../../hw-gen/index.ts';
import { readVectors } from '../../sim/vectors/read.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { broken, expectToPass, simulate } from '../support/hardware.ts';
import { needsVectors, vectorPath } from '../support/vectors.ts';

test('ntt-4 passes in Icarus', async () => {
  const { passed } = await expectToPass(generate('ntt-4'), 'icarus');
  expect(passed).toBeGreaterThan(20);
});

test('ntt-16, with its distributed RAM and its late correction, passes in Verilator', async () => {
  const { passed } = await expectToPass(generate('ntt-16', { family: 'ecp5' }), 'verilator', { randomCases: 50 });
  expect(passed).toBeGreaterThan(70);
});

test.each([1, 2, 4])('with %i butterflies a transform is within 1.15 times 896/P cycles', async (butterflies) => {
  const { cycles } = await expectToPass(generate(`ntt-${butterflies}`), 'icarus', { only: 'timing' });
  expect(Math.max(cycles.ntt, cycles.intt)).toBeLessThanOrEqual((1.15 * 896) / butterflies);
});

test.each<ConfigInput>([
  { generator: 'ntt', butterflies: 1, polynomials: 2, streamWidth: 2, reduction: 'table' },
  { generator: 'ntt', butterflies: 2, polynomials: 16, multiplier: 'lut', pipeline: 'shallow' },
  { generator: 'ntt', butterflies: 8, streamWidth: 16, pipeline: 'shallow', reduction: 'table' },
  { generator: 'ntt', butterflies: 16, streamWidth: 4, pipeline: 'medium', reduction: 'table' },
])('%j runs every command', async (config) => {
  const { cycles } = await expectToPass(generate(config, { family: 'ice40' }), 'icarus', { only: 'timing' });
  expect(cycles.product).toBeGreaterThan(cycles.ntt);
});

describe('public vectors', () => {
  needsVectors();
  test('every polynomial step of the CCTV traces, in Verilator', async () => {
    const vectors = await readVectors(
      KEM_NAMES.map((name) => vectorPath(`mlkem/cctv/intermediate/${name}.txt`)),
      generate('ntt-4').interface,
    );
    const { passed } = await expectToPass(generate('ntt-4'), 'verilator', { vectors });
    expect(passed).toBeGreaterThan(vectors.engine.length);
    expect(vectors.engine.length).toBeGreaterThan(50);
  });
});

describe('a fault in the Verilog is caught', () => {
  const core = generate('ntt-4');
  const WRONG_VALUE = /coefficient \d+ is \d+, expected \d+/;
  const changed = (part: string, net: string, change: Change) => redefine(partOf(core.module, part), net, change);
  const from =
    (name: string): Change =>
    (_, net) =>
      net(name);
  test.each([
    ['a twiddle', changed('_twiddles', 'across', (w) => mux(w.equals(1729), 1728, w)), 'timing', WRONG_VALUE],
    [
      'a correction step',
      changed('_butterfly', 'y', (y, net) => y.subtract(net('y_signed').isNegative())),
      'timing',
      WRONG_VALUE,
    ],
    ['a latency', changed('_butterfly', 'split_d8', from('split_d6')), 'timing', WRONG_VALUE],
    [
      'an early done',
      changed('', 'done', (_, net) => net('control_finish_d14').or(net('transferred'))),
      'timing',
      /the datasheet says/,
    ],
    ['a missing reset', withoutReset(partOf(core.module, '_loader'), 'in_ready'), 'timing', /is X/],
    ['a hang', stuck(core.module, 'unloader_finishing', 0), 'timing', /timeout/],
    ['a stall that is ignored', stuck(partOf(core.module, '_unloader'), 'skid_free', 1), 'stalls', /changed a beat/],
  ])('%s', async (_, edit, only, message) => {
    const { failures } = await simulate(broken(core, edit), 'icarus', { only });
    expect(failures[0]?.message).toMatch(message);
  });
});
