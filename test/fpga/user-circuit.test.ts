import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findTarget } from '../../fpga/targets.ts';
import { readUserCircuit } from '../../fpga/user-circuit.ts';
import { requireTool, runTool } from '../../tools/toolchain.ts';
import { workspacePath } from '../../tools/workspace.ts';
import { scratchFolder } from '../support/cli.ts';

const BUILD = workspacePath();

beforeEach(() => {
  vi.stubEnv('KEMFORGE_BUILD', BUILD);
  return () => vi.unstubAllEnvs();
});

function enter(files: Record<string, string>) {
  const [before, folder] = [process.cwd(), scratchFolder(files)];
  process.chdir(folder);
  onTestFinished(() => process.chdir(before));
  return folder;
}

const read = (...paths: string[]) => readUserCircuit(paths, 'm', findTarget('ice40-hx8k'));
const textOf = async (...paths: string[]) => Object.values((await read(...paths)).files).join();

function readBody(body: string) {
  enter({ 'm.v': `module m(input clk, other, input [1:0] s, input [3:0] d, output reg [3:0] q);\n${body}\nendmodule` });
  return read('m.v');
}

describe('clocks', () => {
  const second = (clock: string) => `reg [3:0] x; always @(posedge ${clock}) x <= d; always @(posedge clk) q <= x;`;
  test.each([
    ['a gated clock', `wire gated = clk & s[0]; ${second('gated')}`, /2 clocks.*gated or derived \(gated\)/],
    ['a divided clock', `reg half; always @(posedge clk) half <= !half; ${second('half')}`, /derived \(half\)/],
    ['a lone gated clock', 'wire slow = clk | other; always @(negedge slow) q <= d;', /a clock that is gated.*slow/],
    ['a second port', second('other'), /several clocks \((other, clk|clk, other)\)/],
    [
      "a memory's own clock",
      'wire late = clk ^ other; reg [3:0] w [0:3]; always @(posedge late) w[s] <= d; always @(posedge clk) q <= w[~s];',
      /derived \(late\)/,
    ],
    [
      "a cell's own clock",
      'wire fast, x; SB_HFOSC o(.CLKHF(fast)); SB_DFF f(.C(fast), .D(other), .Q(x)); always @(posedge clk) q <= x;',
      /derived \(fast\)/,
    ],
    ['a clock as data', 'wire [3:0] mixed = clk ? d : 0; always @(posedge clk) q <= mixed;', /clk as data, in q/],
    ['a latch', 'reg [3:0] h; always @* if (s == 1) h = d; always @(posedge clk) q <= h;', /in m, h is a latch/],
  ])('%s is refused by name', (_, body, message) => expect(readBody(body)).rejects.toThrow(message));

  test('a gate that is always open, and logic that drives nothing, are no fault', async () => {
    const body = `wire on = 1; wire open = clk & on; reg dead; always @(posedge other) dead <= s[0]; ${second('open')}`;
    expect((await readBody(body)).clock).toBe('clk');
  });
});

describe.each([
  ['the usual Yosys', ''],
  ['the embedded Yosys', '1'],
])('with %s', (_, embedded) => {
  beforeEach(() => void vi.stubEnv('KEMFORGE_EMBEDDED', embedded));

  test('an edit to any file that was read changes what is synthesised', async () => {
    const folder = enter({
      'rtl/step.vh': '`define STEP 7',
      'step.vh': '\uFEFF// One.\r`define STEP 1\r',
      'data/rom1.hex': '// Four words.\r11\r22\r33\r44',
      'elsewhere/mask.vh': "`define MASK 8'h0f",
    });
    const top = `\`define HEADER "../step.vh"
      \`include \`HEADER
      \`include "${join(folder, 'elsewhere/mask.vh')}"
      module m #(parameter FOLDER = "data") (input [1:0] a, output [7:0] o);
      reg [7:0] words [0:3]; initial $readmemh({FOLDER, "/rom", "1.hex"}, words);
      assign o = words[a] + \`STEP & \`MASK; endmodule`;
    writeFileSync('rtl/m.v', top);
    const before = await textOf('rtl/m.v');
    expect(before).toMatch(/connect \\B 1\n/);
    expect(before).toContain(`DATA ${0x44332211}`);
    expect(before).toContain("8'00001111");

    writeFileSync('step.vh', '`define STEP 2');
    writeFileSync('data/rom1.hex', '11 22 33 45');
    writeFileSync('elsewhere/mask.vh', "`define MASK 8'h1f");
    const after = await textOf('rtl/m.v');
    expect(after).toMatch(/connect \\B 2\n/);
    expect(after).toContain(`DATA ${0x45332211}`);
    expect(after).toContain("8'00011111");
  });

  test('a package is read, or the Yosys that can read it is named', async () => {
    enter({
      'm.sv': `module m import widths::*; (input logic clk, input word_t a, output word_t q);
        word_t words [4]; initial $readmemh("rom.hex", words);
        \`include "sum.svh"
        endmodule`,
      'sum.svh': 'always_ff @(posedge clk) q <= a + words[a[1:0]];',
      'rom.hex': '1 2 3 4',
      'widths.sv': 'package widths; typedef logic [11:0] word_t; endpackage',
    });
    const commands = await runTool(await requireTool('yosys'), ['-H'], { timeoutSeconds: 60 });
    const outcome = await read('m.sv', 'widths.sv').then(({ ports }) => `${ports[0]!.width} bits`, String);
    expect(outcome).toContain(commands.includes('read_slang') ? '12 bits' : 'needs a Yosys with read_slang');
  });
});

test('a header may be given although it makes sense only where it is included', async () => {
  enter({ 'm.v': 'module m(input a, output o);\n`include "body.vh"\nendmodule', 'body.vh': 'assign o = !a;' });
  expect(await textOf('body.vh', 'm.v')).toContain('$logic_not');
  writeFileSync('broken.vh', 'assign');
  await expect(read('broken.vh', 'm.v')).rejects.toThrow(/\sbroken\.vh/);
});

test('a file that is nowhere is named', () =>
  expect(readBody('`include "absent.vh"')).rejects.toThrow('"absent.vh" is neither beside'));
