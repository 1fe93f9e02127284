import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test, vi } from 'vitest';
import { summarise } from '../../flow/measure.ts';
import { findTarget } from '../../fpga/targets.ts';
import { kemforge, kemforgeJson, scratchFolder } from '../support/cli.ts';

const pipelinedMultiplier = (attribute: string) => `module m(input clk, input [7:0] a, b, output reg [15:0] o);
  reg [7:0] ra, rb; ${attribute} reg [15:0] p;
  always @(posedge clk) begin ra <= a; rb <= b; p <= ra * rb; o <= p; end
endmodule`;

describe('the method', () => {
  const routed = (dsps: number, ...clocks: number[]) =>
    clocks.map((mhz, i) => ({
      seed: i + 1,
      mhz,
      criticalPath: [],
      resources: { luts: 100, ffs: 300, dsps, brams: 0, sprams: 0 },
    }));

  test('takes the median seed, and the larger of LUTs and flip-flops', () => {
    const result = summarise(findTarget('ecp5-25k'), routed(0, 400, 200, 250), { product: 1000 });
    expect(result).toMatchObject({ fmaxMHz: 250, capped: false, area: 300, microseconds: 4, areaTime: 1200 });
  });

  test('caps the clock of a design with a hard block', () => {
    const result = summarise(findTarget('ice40-up5k'), routed(2, 80), { product: 1000 });
    expect(result).toMatchObject({ fmaxMHz: 50, nextpnrMHz: 80, capped: true, area: 1100, microseconds: 20 });
  });
});

test.each([
  ['ecp5-25k', {}],
  ['ice40-up5k', { KEMFORGE_EMBEDDED: '1' }],
])('barrett is routed on %s, and its netlist is simulated', async (target, env) => {
  const result = await kemforgeJson(['pnr', 'barrett', '--target', target, '--seeds', '1'], { env });
  expect(result).toMatchObject({
    design: 'barrett',
    target,
    dsps: 1,
    brams: 0,
    cycles: { latency: expect.any(Number) },
  });
  expect(result.luts).toBeGreaterThan(50);
  expect(result.criticalPath.map(({ signal }) => signal).join()).toMatch(/reducer|multiplier/);
  expect(result.tools.nextpnr.includes('YoWASP')).toBe(target === 'ice40-up5k');
  const missed = await kemforge(['pnr', 'barrett', '--target', target, '--seeds', '1', '--mhz', '500'], { env });
  expect(missed).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('misses the 500 MHz') });
  expect(missed.stderr).not.toMatch(/Synthesising|Placing/);
});

describe("a user's own core", () => {
  const measure = (text: string, ...args: string[]) =>
    kemforge(['pnr', '--verilog', 'my core; stat.v', '--top', 'm', '--seeds', '1', ...args], {
      cwd: scratchFolder({ 'my core; stat.v': text }),
      env: { KEMFORGE_EMBEDDED: '1' },
    });

  test('is measured', async () => {
    const { stdout } = await measure(`\uFEFF${pipelinedMultiplier('').replaceAll('\n', '\r\n')}`, '--no-dsp', '--json');
    expect(JSON.parse(stdout)).toMatchObject({ design: 'm', dsps: 0, ffs: 80 });
  });

  test('takes along what it includes and loads, from beside it or from the current folder', async () => {
    const cwd = scratchFolder({
      'defs.vh': '`define WIDTH 8',
      'inc/step.vh': '`ifndef STEP\n`define STEP 3\n`include "inc/back.vh"\n`endif\n',
      'inc/back.vh': '`include "inc/step.vh"\n',
      'data/rom.hex': Array.from({ length: 16 }, (_, i) => (13 * i + 32).toString(16)).join('\r\n'),
      'my rtl/add.v': 'module add(input [3:0] a, output [3:0] o); assign o = a + `STEP; endmodule',
      'my rtl/lib/rom.v': `module rom #(parameter FILE = "") (input [3:0] a, output [7:0] o);
        reg [7:0] words [0:15]; initial $readmemh(FILE, words); assign o = words[a]; endmodule`,
      'my rtl/TOP.V': `// \`include "defs.vh"
        \`include "inc/step.vh"
        \`include "add.v"
        module m(input [3:0] a, output [\`WIDTH-1:0] o);
        wire [3:0] sum; add add(a, sum); rom #("data/rom.hex") rom(sum, o); endmodule`,
    });
    const files = ['defs.vh', 'my rtl/TOP.V', 'my rtl/lib/rom.v'];
    const result = await kemforgeJson(['pnr', '--verilog', ...files, '--top', 'm', '--seeds', '1'], { cwd });
    expect(result).toMatchObject({ design: 'm', ffs: 12 });
  });

  test('may have escaped port names and bare CR line ends', async () => {
    const text = String.raw`// A comment.
      module m(input \clk$1 , input [3:0] \a.b , input \reg , \1st , output reg [3:0] \q[0] );
      always @(posedge \clk$1 ) if (\reg & \1st ) \q[0] <= \q[0] + \a.b ; endmodule`;
    const { stdout } = await measure(text.replaceAll('\n', '\r'), '--json');
    expect(JSON.parse(stdout)).toMatchObject({ design: 'm', ffs: 14 });
  });

  test('has half a period from a falling edge to a rising one', async () => {
    const text = `module m(input clk, input [3:0] a, b, output reg [7:0] q); reg [3:0] x, y;
      always @(negedge clk) {x, y} <= {a, b}; always @(posedge clk) q <= x * y; endmodule`;
    const { fmaxMHz, criticalPath } = JSON.parse((await measure(text, '--no-dsp', '--json')).stdout);
    expect((fmaxMHz * criticalPath.at(-1).ns) / 1000).toBeCloseTo(0.5, 1);
  });

  test('is refused when a DSP block runs on the falling edge', async () => {
    const { exitCode, stderr } = await measure(`module m(input clk, input [15:0] a, b, output [31:0] o);
      SB_MAC16 #(.NEG_TRIGGER(1), .A_REG(1), .B_REG(1), .TOPOUTPUT_SELECT(1), .BOTOUTPUT_SELECT(1))
      dsp(.CLK(clk), .CE(1'b1), .A(a), .B(b), .O(o)); endmodule`);
    expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringContaining("the clock's falling edge") });
  });

  test('is refused when Yosys deletes its multiplier', async () => {
    const { exitCode, stdout, stderr } = await measure(pipelinedMultiplier(''));
    expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: '' });
    expect(stderr).toContain('synthesis lost logic in m');
  });

  test('is refused when it is too large', async () => {
    const memory = `module m(input clk, w, input [14:0] a, input [7:0] d, output reg [7:0] q);
      (* no_rw_check *) reg [7:0] words [0:32767];
      always @(posedge clk) begin if (w) words[a] <= d; q <= words[~a]; end endmodule`;
    const { exitCode, stderr } = await measure(memory);
    expect(exitCode).toBe(1);
    expect(stderr).toContain('does not fit ice40-up5k: it needs 64 block RAMs (it has 30)');
  });

  test('is refused when it is not Verilog', async () => {
    expect(await measure('module m(')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('cannot read m') });
  });
});

test('Ctrl-C stops the tools and leaves nothing half-written', async () => {
  const build = scratchFolder();
  const running = kemforge(['pnr'], { env: { KEMFORGE_BUILD: build } });
  const inBuild = async () =>
    (await execa({ reject: false })`find /proc -maxdepth 2 -name cwd -lname ${`${build}/*`}`).stdout;
  await vi.waitUntil(inBuild, { timeout: 60_000, interval: 100 });
  running.kill('SIGINT');
  expect((await running).signal).toBe('SIGINT');
  await vi.waitUntil(async () => !(await inBuild()), { timeout: 10_000 });
  expect(existsSync(join(build, 'pnr'))).toBe(false);
  expect(readdirSync(join(build, 'synth'))).toEqual([]);
});
