/** PicoRV32, a RAM and a core on one of its buses, under Verilator. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hexToBytes } from '@noble/hashes/utils.js';
import type { Core } from '../../hw-gen/generate.ts';
import { portsOf } from '../../hw-gen/hdl/module.ts';
import { Failure } from '../../src/errors.ts';
import { readText } from '../../src/files.ts';
import { type Progress, onFreeCore } from '../../tools/jobs.ts';
import { run } from '../../tools/run.ts';
import { requireSocTool } from '../../tools/soc-tools.ts';
import { requireTool } from '../../tools/toolchain.ts';
import { type Files, inScratchFolder, writeFiles } from '../../tools/workspace.ts';
import { build, randomStart } from '../simulators.ts';
import { type Firmware, type Program, compileFirmware, shippedFiles } from './firmware.ts';

export type Bus = 'wishbone' | 'axil';

export interface Stimulus {
  /** What the firmware's `host_receive` gives. */
  readonly input?: Uint8Array;
  /** What the `random` port is offered. After it, the port stalls. */
  readonly random?: Uint8Array;
  /** When to call the run a hang. */
  readonly maxCycles?: number;
}

export interface Transcript {
  /** What each `host_send` gave. */
  readonly sent: readonly Uint8Array[];
  /** The cycles from reset to exit, by function, the most first. */
  readonly profile: Readonly<Record<string, number>>;
}

export interface System {
  readonly tools: Readonly<Record<string, string>>;
  /** Throws a Failure unless the program's `main` returns 0. */
  run(program: Program, stimulus?: Stimulus): Promise<Transcript>;
}

/** Several times what the slowest core needs for ML-KEM-1024, with a driver that is not optimised. */
const MAX_CYCLES = 10_000_000;

const hexLines = (bytes: Uint8Array): string => Array.from(bytes, (byte) => `${byte.toString(16)}\n`).join('');

function resultName({ top, files }: Core, code: number): string {
  const macros = files[`driver/${top}.h`]!.matchAll(/^#define (?:(\w+_RESULT_\w+) (\d+)|(\w+) \((-\d+)\))/gm);
  const found = [...macros].find(([, , result, , error]) => Number(result ?? error) === code);
  return found ? (found[1] ?? found[3]!) : String(code);
}

function readLog(log: string, core: Core, { functionAt }: Firmware, maxCycles: number): Transcript {
  const [, reason, text] = /^(exit|trap|unmapped|refused|hung) (\d+)$/m.exec(log)!;
  const value = Number(text);
  const address = `0x${value.toString(16)}`;
  if (reason === 'trap') throw new Failure(`the CPU trapped in ${functionAt(value)}`);
  if (reason === 'hung')
    throw new Failure(`the firmware hung: after ${maxCycles} cycles it is in ${functionAt(value)}`);
  if (reason === 'unmapped') throw new Failure(`the CPU made an access to ${address}, where there is nothing`);
  if (reason === 'refused') throw new Failure(`the core refused the CPU's access to ${address}`);
  if (value !== 0) throw new Failure(`the firmware ended with ${resultName(core, value | 0)}`);

  const profile = new Map<string, number>();
  for (const [, at, cycles] of log.matchAll(/^spent (\d+) (\d+)$/gm)) {
    const name = functionAt(Number(at));
    profile.set(name, (profile.get(name) ?? 0) + Number(cycles));
  }
  return {
    sent: [...log.matchAll(/^sent (\w*)$/gm)].map(([, hex]) => hexToBytes(hex!)),
    profile: Object.fromEntries([...profile].toSorted((a, b) => b[1] - a[1])),
  };
}

/** `core` must have front ends. `netlist` stands in for its Verilog and the front end's. */
export async function buildSystem(core: Core, bus: Bus, progress: Progress, netlist?: Files): Promise<System> {
  const verilator = await requireTool('verilator');
  const [cpu, compiler] = [await requireSocTool('picorv32'), await requireSocTool('riscv-gcc')];
  const top = core.buses![bus];
  const defines = {
    CORE: top.name,
    WORD_BITS: core.interface.kind === 'kem' ? 8 * core.interface.wordBytes : 8,
    HAS_DMA: Number(portsOf(top).some(({ name }) => /^(wbm|m_axil)_/.test(name))),
  };
  const files = {
    ...(await shippedFiles('sim/verilog', ['soc/system.vh', 'soc/ram.v', 'soc/axil_port.v'])),
    'config.vh': Object.entries(defines)
      .map(([name, value]) => `\`define ${name} ${value}\n`)
      .join(''),
    'picorv32.v': await readText(cpu.path),
    ...(netlist ?? {
      ...core.verilog,
      ...Object.fromEntries(Object.entries(core.files).filter(([path]) => /^bus\/.*\.v$/.test(path))),
    }),
  };
  const sources = { bench: `soc/${bus}_bench.v`, files, netlist: !!netlist, waves: false };
  const simulation = await build(verilator, sources, progress);

  return {
    tools: { verilator: verilator.version, [compiler.name]: compiler.version, [cpu.name]: cpu.version },
    async run(program, { input = new Uint8Array(), random = new Uint8Array(), maxCycles = MAX_CYCLES } = {}) {
      const firmware = await compileFirmware(core, program, compiler);
      return inScratchFolder(async (cwd) => {
        await writeFiles(cwd, {
          'firmware.hex': firmware.image,
          'input.hex': hexLines(input),
          'random.hex': hexLines(random),
        });
        const args = [...randomStart(1), `+max_cycles=${maxCycles}`, `+random_count=${random.length}`];
        await onFreeCore(() => run(simulation, args, { name: 'verilator', cwd, timeoutSeconds: 1800 }));
        return readLog(await readFile(join(cwd, 'log.txt'), 'latin1'), core, firmware, maxCycles);
      });
    },
  };
}
