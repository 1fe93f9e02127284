import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runYosys } from '../../fpga/yosys.ts';
import { defineModule } from '../../hw-gen/hdl/module.ts';
import { BIT, bits } from '../../hw-gen/hdl/range.ts';
import { writeVerilog } from '../../hw-gen/hdl/verilog.ts';
import { ram, rom } from '../../hw-gen/tech/memory.ts';
import { times } from '../../src/times.ts';
import { requireTool } from '../../tools/toolchain.ts';
import { scratchFolder } from '../support/cli.ts';

const spec = {
  name: 'top',
  doc: 'A ROM that fills a RAM.',
  inputs: { a: [bits(8), 'an address'], b: [bits(8), 'another'], enable: [BIT, 'step'] },
  outputs: { y: 'a word' },
} as const;

const module = defineModule(spec, (m, { a, b, enable }) => {
  const words = times(200, (i) => ({ value: BigInt((i * i * 40_503 + i) % 65_521), doc: `word ${i}` }));
  const data = rom(m, { prefix: 'top' }, 'noise', { doc: 'Noise.', words, address: a, enable });
  return { y: ram(m, { prefix: 'top' }, 'ram', { depth: 256, write: { enable, address: a, data }, readAddress: b }) };
});

test.each([
  ['synth_ice40', /^SB_RAM40_4K$/],
  ['synth_ecp5', /^DP16KD$/],
  ['synth_xilinx -flatten -noiopad -noclkbuf', /^RAMB18/],
  ['synth_gowin', /^(S?DPX?9?B?|SPX?9?|pROM.*)$/],
])('%s puts a ROM and a RAM in a block each, with no flip-flop beside them', async (synth, block) => {
  const folder = scratchFolder();
  const script = [`${synth} -top top`, 'tee -q -o cells.json stat -json'];
  await runYosys(await requireTool('yosys'), folder, writeVerilog(module, ''), script);
  const { design } = JSON.parse(readFileSync(join(folder, 'cells.json'), 'utf8'));
  const cells = Object.entries<number>(design.num_cells_by_type);
  const count = (pattern: RegExp) => cells.reduce((sum, [type, n]) => sum + (pattern.test(type) ? n : 0), 0);
  expect({ blocks: count(block), flipFlops: count(/FF|^FD/) }).toEqual({ blocks: 2, flipFlops: 0 });
});
