import { execa } from 'execa';
import type { Module } from '../../hw-gen/hdl/module.ts';
import { bits } from '../../hw-gen/hdl/range.ts';
import { writeVerilog } from '../../hw-gen/hdl/verilog.ts';
import { scratchFolder } from './cli.ts';

export const SPEC = { name: 'top', doc: 'A test.', inputs: { a: [bits(4), 'in'] }, outputs: { y: 'out' } } as const;

/** Gives `a` one value in each cycle, under Icarus. The second cycle is a reset. It prints `y` after each. */
export async function play(module: Module, values: (number | "'bx")[]) {
  const steps = values.map((value, i) => `a = ${value}; rst = ${Number(i === 1)}; #1 clk = 1; #1 clk = 0;`);
  const bench = `module bench; reg clk = 0, rst; reg [3:0] a; top dut (.clk(clk), ${module.body.usesReset ? '.rst(rst), ' : ''}.a(a));
    initial begin ${steps.map((step) => `${step} $write("%0d ", dut.y);`).join('\n')} end endmodule`;
  const files = { ...writeVerilog(module, ''), 'bench.v': bench };
  const cwd = scratchFolder(files);
  await execa({ cwd })`iverilog -g2005 -o run ${Object.keys(files)}`;
  return execa({ cwd, reject: false })`vvp -n run`;
}
