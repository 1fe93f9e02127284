import { describe, expect, test } from 'vitest';
import { atLeast } from '../../hw-gen/hdl/logic.ts';
import { mux } from '../../hw-gen/hdl/signal.ts';
import { type Change, partOf, redefine } from '../../hw-gen/hdl/variant.ts';
import { type Core, generate } from '../../hw-gen/index.ts';
import { KEM_OPERATIONS } from '../../hw-gen/mlkem/interface.ts';
import type { Cycles } from '../../sim/suite.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { broken, expectToPass, simulate } from '../support/hardware.ts';

function expectDatasheetCycles({ files }: Core, cycles: Cycles) {
  for (const operation of KEM_OPERATIONS) {
    const row = new RegExp(`^\\| ${operation} \\| (.*) \\|$`, 'm').exec(files['README.md'])![1];
    const stated = row.replaceAll(',', '').split('|').map(Number);
    for (const [i, set] of KEM_NAMES.entries())
      expect(Math.abs(stated[i] / cycles[set][operation] - 1)).toBeLessThan(0.03);
  }
}

test('mlkem-fast passes every case in Verilator, in half the cycles of the best open core', async () => {
  const core = generate('mlkem-fast');
  const { cycles, eraseCycles, simulators } = await expectToPass(core, 'verilator');
  expectDatasheetCycles(core, cycles);
  expect(eraseCycles).toBeLessThanOrEqual(600);
  expect(simulators[0]!.notRun).toEqual([]);
  const { keygen, encaps, decaps } = cycles['ML-KEM-768'];
  expect(keygen + encaps + decaps).toBeLessThanOrEqual(8900);
});

test('mlkem-vault passes every case in Verilator, and is no slower with its keys held', async () => {
  const { cycles, heldCycles, eraseCycles, simulators } = await expectToPass(generate('mlkem-vault'), 'verilator');
  expect(simulators[0]!.notRun).toEqual([]);
  expect(eraseCycles).toBeGreaterThan(0);
  expect(eraseCycles).toBeLessThanOrEqual(600);
  for (const set of KEM_NAMES) {
    const total = (figures) => KEM_OPERATIONS.reduce((sum, operation) => sum + figures[set][operation], 0);
    expect(total(heldCycles)).toBeLessThanOrEqual(total(cycles));
  }
});

test('mlkem-fast gives no X, in Icarus', async () => {
  expect((await expectToPass(generate('mlkem-fast', { family: 'ecp5' }), 'icarus')).passed).toBe(2);
});

test('mlkem-small passes every case in Verilator', async () => {
  const core = generate('mlkem-small', { family: 'ice40' });
  const { cycles, eraseCycles } = await expectToPass(core, 'verilator', { randomCases: 1 });
  expect(eraseCycles).toBeLessThanOrEqual(4000);
  expectDatasheetCycles(core, cycles);
  const { keygen, encaps, decaps } = cycles['ML-KEM-768'];
  expect(keygen + encaps + decaps).toBeLessThanOrEqual(400_000);
});

describe('a fault in the Verilog is caught', () => {
  const only = (operation: 'encaps' | 'decaps') =>
    generate({ generator: 'mlkem', engines: 2, sets: ['ML-KEM-512'], operations: [operation] });

  const faulty = (operation: 'encaps' | 'decaps', part: string, changes: Record<string, Change>) => {
    const core = only(operation);
    return broken(
      core,
      ...Object.entries(changes).map(([net, change]) => redefine(partOf(core.module, part), net, change)),
    );
  };

  test('no modulus check', async () => {
    const core = faulty('encaps', '_decoder', { unreduced: (_, net) => net('unreduced') });
    const { failures } = await simulate(core, 'icarus', { only: 'ML-KEM-512-modulus' });
    expect(failures[0]?.message).toContain('the status is ok, expected modulus');
  });

  test('a comparison that leaves out the last word of each polynomial', async () => {
    const core = faulty('decaps', '_reader', { differs: (old, net) => mux(net('active'), old, 0) });
    const { failures } = await simulate(core, 'icarus', { only: 'ML-KEM-512-rejection' });
    expect(failures[0]?.message).toMatch(/^command 2 \(ML-KEM-512 decaps\): byte 0 is/);
  });

  test('a rejection that takes a cycle longer', async () => {
    const delayed = faulty('decaps', '_reader', {
      step: (old, net, m) => old.and(m.register('late', net('active')).or(net('different').not())),
      answered: (old, net) => old.and(net('late').or(net('different').not())),
    });
    const { failures } = await simulate(delayed, 'icarus', { only: 'ML-KEM-512-constant-time' });
    expect(failures[0]?.message).toContain('the time of decaps depends on more than the public seed');
  });

  test('a secret that zeroize misses', async () => {
    const core = faulty('encaps', '_writer', {
      writing: (old, net) =>
        old.and(
          net('clearing')
            .and(atLeast(net('block'), 12))
            .not(),
        ),
    });
    const { failures } = await simulate(core, 'icarus', { only: 'zeroize' });
    expect(failures[0]?.message).toMatch(/^after zeroize, the state core\.machine\.\w+\.bank\d\.words\[\d+\]/);
  });

  test('data on the output while it is not valid', async () => {
    const core = faulty('encaps', '', {
      out_data: (old, net) => mux(net('out_passes'), old, 1),
    });
    const { failures } = await simulate(core, 'icarus', { only: 'sample' });
    expect(failures[0]?.message).toContain('out_data is not zero');
  });
});
