import { describe, expect, test } from 'vitest';
import { generate } from '../../hw-gen/index.ts';
import { broken, expectToPass, simulate } from '../support/hardware.ts';

test('mlkem-fast passes every case in Verilator, in half the cycles of the best open core', async () => {
  const { cycles, simulators } = await expectToPass(generate('mlkem-fast'), 'verilator');
  expect(simulators[0]!.notRun).toEqual([]);
  const { keygen, encaps, decaps } = cycles['ML-KEM-768'];
  expect(keygen + encaps + decaps).toBeLessThanOrEqual(8900);
});

test('mlkem-fast gives no X, in Icarus', async () => {
  expect((await expectToPass(generate('mlkem-fast', { family: 'ecp5' }), 'icarus')).passed).toBe(2);
});

test('mlkem-small passes every case in Verilator', async () => {
  const { cycles } = await expectToPass(generate('mlkem-small', { family: 'ice40' }), 'verilator', { randomCases: 1 });
  const { keygen, encaps, decaps } = cycles['ML-KEM-768'];
  expect(keygen + encaps + decaps).toBeLessThanOrEqual(400_000);
});

describe('a fault in the Verilog is caught', () => {
  const only = (operation: 'encaps' | 'decaps') =>
    generate({ generator: 'mlkem', engines: 2, sets: ['ML-KEM-512'], operations: [operation] });

  test('no modulus check', async () => {
    const core = broken(only('encaps'), '_decoder', 'saw_unreduced | unreduced', "1'b0");
    const { failures } = await simulate(core, 'icarus', { only: 'ML-KEM-512-modulus' });
    expect(failures[0]?.message).toContain('the status is ok, expected modulus');
  });

  test('a comparison that leaves out the last word of each polynomial', async () => {
    const core = broken(only('decaps'), '_reader', '<= paired ?', '<= paired & active ?');
    const { failures } = await simulate(core, 'icarus', { only: 'ML-KEM-512-rejection' });
    expect(failures[0]?.message).toMatch(/^command 2 \(ML-KEM-512 decaps\): byte 0 is/);
  });

  test('a rejection that takes a cycle longer', async () => {
    const slower = 'reg late; always @(posedge clk) late <= active;\n  wire step = (late | ~different) & active';
    const core = broken(only('decaps'), '_reader', 'wire step = active', slower);
    const delayed = broken(core, '_reader', 'answered <= active', 'answered <= (late | ~different) & active');
    const { failures } = await simulate(delayed, 'icarus', { only: 'ML-KEM-512-constant-time' });
    expect(failures[0]?.message).toContain('the time of decaps depends on more than the public seed');
  });

  test('a secret that zeroize misses', async () => {
    const core = broken(
      only('encaps'),
      '_writer',
      'write <= step',
      'write <= step & (source_is_input | source_is_sponge | source_is_encoder | block < 12)',
    );
    const { failures } = await simulate(core, 'icarus', { only: 'zeroize' });
    expect(failures[0]?.message).toMatch(/^after zeroize, the state core\.store\d\[\d+\]/);
  });

  test('data on the output while it is not valid', async () => {
    const core = broken(
      only('encaps'),
      '',
      /out_data <= reader_to_output \?/,
      'out_data <= reader_to_output | reader_to_decoder ?',
    );
    const { failures } = await simulate(core, 'icarus', { only: 'sample' });
    expect(failures[0]?.message).toContain('out_data is not zero');
  });
});
