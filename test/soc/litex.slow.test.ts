import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, test } from 'vitest';
import { type Core, generate } from '../../hw-gen/index.ts';
import { ORACLES } from '../../sim/kem-program.ts';
import { build } from '../../sim/simulators.ts';
import { compileFirmware } from '../../sim/soc/firmware.ts';
import { requireSocTool } from '../../tools/soc-tools.ts';
import { requireTool } from '../../tools/toolchain.ts';
import { packagePath } from '../../tools/workspace.ts';
import { scratchFolder } from '../support/cli.ts';
import { quiet } from '../support/hardware.ts';
import { skipFor } from '../support/skip.ts';
import { cryptoKemProgram, needsSocTools } from './rig.ts';

const python = process.env.KEMFORGE_LITEX_PYTHON ?? 'python3';
const noble = ORACLES['ML-KEM-768'];

needsSocTools();
beforeEach(async (context) => {
  const { failed } = await execa(python, ['-c', 'import litex'], { reject: false });
  if (failed) skipFor(context, 'set KEMFORGE_LITEX_PYTHON to a Python that has LiteX');
});

/** LiteX's memories hold words, and the firmware's image holds bytes. */
function wordsOf(image: string) {
  const bytes = Buffer.alloc(0x10000);
  for (const [, at, hex] of image.matchAll(/@(\w+)([^@]*)/g))
    bytes.write(hex.replaceAll(/\s/g, ''), parseInt(at, 16), 'hex');
  return Array.from(new Uint32Array(bytes.buffer), (word) => word.toString(16)).join('\n');
}

/** Builds the SoC with LiteX, and the firmware with the addresses that LiteX chose. Returns what the SoC printed. */
async function simulate(core: Core, busStandard: string) {
  const cwd = scratchFolder(core.files);
  const read = (path: string) => readFileSync(path, 'utf8');
  const cpuFolder = dirname((await requireSocTool('picorv32')).path);
  await execa(python, [packagePath('test/soc/litex_soc.py'), core.top, cpuFolder, busStandard], { cwd });

  const constant = (header: string, name: string) =>
    new RegExp(`#define ${core.top.toUpperCase()}_${name} (\\w+)`).exec(read(join(cwd, header)))![1];
  const [CORE, CORE_IRQ] = [constant('mem.h', 'BASE'), constant('soc.h', 'INTERRUPT')];
  const program = await cryptoKemProgram(core, 'litex.c', CORE, {
    CORE,
    CORE_IRQ,
    HAS_SLOTS: core.interface.keySlots > 0,
  });
  const { image } = await compileFirmware(core, program, await requireSocTool('riscv-gcc'));
  writeFileSync(join(cwd, 'litex_rom.init'), wordsOf(image));

  const paths = [join(cwd, 'litex.v'), ...read(join(cwd, 'sources.txt')).split('\n')];
  const files = Object.fromEntries(paths.map((path, i) => [`source${i}.v`, read(path)]));
  const sources = { bench: 'soc/litex_bench.v', files, netlist: false, waves: false };
  return (await execa(await build(await requireTool('verilator'), sources, quiet), { cwd })).stdout;
}

/** The bytes of the words that were printed with this label, the lowest first. */
function printed(output: string, label: string) {
  const words = Array.from(output.matchAll(new RegExp(`^${label} (\\w+)`, 'gm')), ([, hex]) => Buffer.from(hex, 'hex'));
  return Array.from(Buffer.concat(words.map((word) => word.toReversed())));
}

function secretFor(seed: Uint8Array, m: Uint8Array) {
  return [...noble.encapsulate(noble.keygen(seed).publicKey, m).sharedSecret];
}
const counting = (length: number) => Uint8Array.from({ length }, (_, i) => i);

test.each(['wishbone', 'axi-lite'])('a LiteX SoC on %s runs crypto_kem, and takes the interrupt', async (standard) => {
  const output = await simulate(generate('mlkem-small'), standard);
  expect(output).toMatch(/^exit +0$/m);
  const secret = secretFor(counting(64), counting(32));
  expect(printed(output, 'word')).toEqual([...secret, ...secret]);
});

test('in a LiteX SoC, the DMA, the random port and the sideload port work', async () => {
  const output = await simulate(generate('mlkem-vault'), 'wishbone');
  expect(output).toMatch(/^exit +0$/m);
  const drawn = Uint8Array.from({ length: 96 }, (_, i) => 1 + (i >> 3));
  const [secret, held] = [secretFor(counting(64), counting(32)), secretFor(drawn.slice(0, 64), drawn.slice(64))];
  expect(printed(output, 'word')).toEqual([...secret, ...secret, ...held]);
  expect(printed(output, 'sideload')).toEqual(held);
  expect(output.match(/^dma$/gm).length).toBeGreaterThan((2 * (2400 + 1184 + 1088)) / 4);
});
