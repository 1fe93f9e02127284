import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { defineModule } from '../../hw-gen/hdl/module.ts';
import { bits, range, signedBits } from '../../hw-gen/hdl/range.ts';
import { generate } from '../../hw-gen/index.ts';
import { ram, rom, singlePortRam } from '../../hw-gen/tech/memory.ts';
import { multiplier } from '../../hw-gen/tech/multiplier.ts';
import { platformOf } from '../../hw-gen/tech/platform.ts';
import { type Family, TECHNOLOGIES } from '../../hw-gen/tech/technologies.ts';
import { scratchFolder } from '../support/cli.ts';
import { SPEC, play } from '../support/hdl.ts';

const platform = (family: Family) =>
  platformOf({ technology: TECHNOLOGIES[family], multiplier: 'dsp', prefix: 'top', depth: 'deep', delaysInRam: false });

describe("a vendor's DSP", () => {
  test.each([
    ['ice40', signedBits(16), bits(14)],
    ['ecp5', signedBits(18), bits(18)],
    ['ecp5', bits(18), bits(18)],
  ] as const)('in %s takes operands up to its size, and no larger', (family, a, b) => {
    const [wideA, wideB] = [a, b].map(({ min, max }) => range(min, max + 1n));
    expect(multiplier(platform(family), a, b).latency).toBe(2);
    expect(() => multiplier(platform(family), wideA!, b)).toThrow(/^top_multiplier: operand a of \w+ holds \[/);
    expect(() => multiplier(platform(family), a, wideB!)).toThrow(/^top_multiplier: operand b of \w+ holds \[/);
  });

  test('takes no negative b', () => {
    expect(() => multiplier(platform('ecp5'), bits(4), signedBits(4))).toThrow('must not be negative');
  });
});

describe('memories', () => {
  // Bit 3 of `a` writes all of it at the address in bit 0. Bit 1 is the address to read.
  test.each([
    ['block', 'x 8 x 12 '],
    ['distributed', 'x 8 8 12 '],
  ] as const)('a word of %s RAM that is read while it is written', async (style, words) => {
    const module = defineModule(SPEC, (m, { a }) => {
      const write = { enable: a.bit(3), address: a.bit(0), data: a };
      return { y: ram(m, { prefix: 'top' }, 'ram', { depth: 2, style, write, readAddress: a.bit(1) }) };
    });
    expect((await play(module, [8, 9, 12, 0])).stdout).toBe(words);
  });

  test.each([false, true])('a single port gives X in a cycle that writes (large: %s)', async (largeRam) => {
    const module = defineModule(SPEC, (m, { a }) => {
      const ports = { depth: 2, address: a.bit(0), writeEnable: a.bit(3), data: a };
      return { y: singlePortRam(m, { prefix: 'top', largeRam }, 'ram', ports) };
    });
    expect((await play(module, [8, 0, 11, 1])).stdout).toBe('x 8 x 11 ');
  });

  const table = (width?: number) =>
    defineModule(SPEC, (m, { a }) => {
      const words = [5n, 6n, 7n].map((value) => ({ value, doc: `word ${value}` }));
      return { y: rom(m, { prefix: 'top' }, 'odd', { doc: 'A.', words, width, address: a.low(2), enable: a.bit(2) }) };
    });

  test('a ROM holds its word while it is not enabled, and is zero past its end', async () => {
    expect((await play(table(), [4, 6, 1, 7])).stdout).toBe('5 7 7 0 ');
  });

  test('a ROM refuses a word that is too wide', () => {
    expect(() => table(2)).toThrow('"word 5" in top_odd_rom holds [0, 3], but is given [5, 5]');
  });
});

describe.each(['`timescale 1ns / 1ps', ''])("under a user's top that begins with %j", (timescale) => {
  const { verilog } = generate('barrett');
  const ours = Object.keys(verilog);
  const user = `${timescale}
module user (input wire clk, rst, in_valid, input wire [11:0] a, b, output wire out_valid, output wire [11:0] p);
  kf_barrett core (.clk(clk), .rst(rst), .in_valid(in_valid), .a(a), .b(b), .out_valid(out_valid), .p(p));
endmodule
`;
  test.each([0, 1, ours.length])('both simulators are silent, with that file in place %i', async (place) => {
    const run = execa({ cwd: scratchFolder({ ...verilog, 'user.v': user }), all: true });
    const files = ours.toSpliced(place, 0, 'user.v');
    expect((await run`verilator --lint-only -Wall --top-module user ${files}`).all).not.toMatch(/%Warning|%Error/);
    expect((await run`iverilog -o run ${files}`).all).toBe('');
  });
});
