/** The generic family on parts that kemforge does not place and route. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runYosys } from '../../fpga/yosys.ts';
import type { Module } from '../../hw-gen/hdl/module.ts';
import { generate } from '../../hw-gen/index.ts';
import { requireTool } from '../../tools/toolchain.ts';
import { scratchFolder } from '../support/cli.ts';

const VENDORS = {
  xilinx: { synth: 'synth_xilinx -flatten', dsp: /^DSP48/, ram: /^RAMB(18|36)/ },
  gowin: { synth: 'synth_gowin', dsp: /^MULT18X18/, ram: /^S?DPX?9?B?$/ },
};

function multipliersIn({ body }: Module): number {
  const own = body.statements.filter((each) => 'value' in each && each.value.operation.kind === 'multiply');
  return body.children.reduce((sum, child) => sum + multipliersIn(child), own.length);
}

test.for(['xilinx', 'gowin'] as const)("synth_%s infers mlkem-small's RAMs and DSPs", async (vendor, { annotate }) => {
  const { synth, dsp, ram } = VENDORS[vendor];
  const { buses, files, module } = generate('mlkem-small');
  const sources = Object.entries(files).filter(([path]) => /^(bus\/)?\w+\.v$/.test(path));
  const [folder, top] = [scratchFolder(), `-top ${buses!.axil.name}`];
  await runYosys(await requireTool('yosys'), folder, Object.fromEntries(sources), [
    `tee -q -o help.txt help synth_${vendor}`,
    `${synth} ${top} -run :map_ffram`,
    // What is still a memory here would become flip-flops.
    'select -assert-none t:$mem_v2 r:WR_PORTS>0 %i',
    `${synth} ${top} -run map_ffram:`,
    'tee -q -o cells.json stat -json',
  ]);
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  const cells = Object.entries<number>(JSON.parse(read('cells.json')).design.num_cells_by_type);
  const count = (pattern: RegExp) => cells.reduce((sum, [type, n]) => sum + (pattern.test(type) ? n : 0), 0);
  expect(count(/^\$(?!scopeinfo)/)).toBe(0);
  expect(count(ram)).toBeGreaterThan(0);
  const infersDsps = read('help.txt').includes('-nodsp');
  if (!infersDsps) await annotate(`this Yosys has no DSP mapping in synth_${vendor}: put 0.69 on PATH to check it`);
  expect(count(dsp)).toBe(infersDsps ? multipliersIn(module) : 0);
});
