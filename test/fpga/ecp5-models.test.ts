import { expect, test } from 'vitest';
import { netlistFiles } from '../../flow/verify.ts';
import { synthesise } from '../../fpga/synthesis.ts';
import { findTarget } from '../../fpga/targets.ts';
import { run } from '../../tools/run.ts';
import { scratchFolder } from '../support/cli.ts';
import { quiet } from '../support/hardware.ts';

const memories = (name: string) => `module ${name}(input clk, enable, write, input [11:0] at, input [17:0] data,
    output reg [8:0] constant, output reg [17:0] stored);
  reg [8:0] rom [0:2303];
  reg [17:0] ram [0:1023];
  integer i;
  initial for (i = 0; i < 2304; i = i + 1) rom[i] = i * i / 7;
  always @(posedge clk) if (enable) constant <= rom[at];
  always @(posedge clk) if (write) ram[at[9:0]] <= data; else stored <= ram[at[9:0]];
endmodule`;

const BENCH = `module bench;
  reg clk = 0, enable = 1, write; reg [11:0] at; reg [17:0] data; wire [26:0] got, want; integer i, wrong = 0;
  m netlist(.clk(clk), .enable(enable), .write(write), .at(at), .data(data), .constant(got[8:0]), .stored(got[26:9]));
  rtl rtl(clk, enable, write, at, data, want[8:0], want[26:9]);
  initial begin
    for (i = 0; i < 3000; i = i + 1) begin
      {enable, write, data} = {$random};
      at = {$random} % 2304;
      if (i < 1025) {enable, write, at} = {1'b1, i < 1024, i[11:0]};
      #1 clk = 1; #1 clk = 0;
      if (i >= 1024 && (got !== want || ^want === 1'bx)) wrong = wrong + 1;
    end
    $display("%0d wrong", wrong);
  end
endmodule`;

test("the model of ECP5's block RAM serves a deep ROM and a single-port RAM, which Yosys reads on port A", async () => {
  const circuit = { top: 'm', files: { 'm.v': memories('m') }, ports: [], clock: 'clk' };
  const synthesis = await synthesise(circuit, findTarget('ecp5-25k'), { dsp: false, bare: true, progress: quiet });
  const blocks = Object.values(synthesis.netlist['m']!.cells).filter(({ type }) => type === 'DP16KD');
  expect(blocks.filter(({ connections }) => connections['CLKB']![0] === '0').length).toBeGreaterThan(1);
  const files = { ...(await netlistFiles(synthesis)), 'rtl.v': memories('rtl'), 'bench.v': BENCH };
  const options = { cwd: scratchFolder(files), timeoutSeconds: 200 };
  await run('iverilog', ['-s', 'bench', '-o', 'bench', ...Object.keys(files)], options);
  expect(await run('vvp', ['-n', 'bench'], options)).toBe('0 wrong');
});
