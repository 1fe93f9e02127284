/** Compiles a bench for Icarus or Verilator, once for each content, and runs scripts on it. */
import { copyFile, readFile, rename, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureFolder } from '../tools/cache.ts';
import { CORES, type Progress, onFreeCore } from '../tools/jobs.ts';
import { ToolFailure, run } from '../tools/run.ts';
import { type Tool, runTool } from '../tools/toolchain.ts';
import {
  type Files,
  contentHash,
  inScratchFolder,
  packagePath,
  workspacePath,
  writeFiles,
} from '../tools/workspace.ts';

export const SIMULATORS = ['icarus', 'verilator'] as const;
export type SimulatorName = (typeof SIMULATORS)[number];

export interface SimulationSources {
  /** A file of sim/verilog. */
  readonly bench: string;
  /** A file of sim/verilog that drives the bench under Verilator. Default: main.cpp, which is only a clock. */
  readonly main?: string;
  /** The core, and the headers that fit the bench to it. */
  readonly files: Files;
  readonly netlist: boolean;
  readonly waves: boolean;
}

/** Plays a script and returns the bench's log. With `wavesPath`, it also leaves a VCD file there. */
export type Simulation = (script: string, seed: number, wavesPath?: string) => Promise<string>;

/** The benches time out by themselves; this is for a simulator that spins within one cycle. */
const TIMEOUT_SECONDS = 1800;
const PROGRAM = 'simulation';

function compilerArguments(
  simulator: Tool,
  { netlist, waves, main = 'main.cpp' }: SimulationSources,
  sources: readonly string[],
): string[] {
  const defines = netlist ? ['-DNETLIST'] : [];
  if (simulator.name === 'icarus') return ['-g2005', '-s', 'clock', '-o', PROGRAM, ...defines, 'clock.v', ...sources];
  return [
    ...`--cc --exe --build -j ${CORES} --top-module bench --Mdir objects -o ${PROGRAM} --no-timing`.split(' '),
    ...'--x-assign unique --x-initial unique -Wno-fatal -Wno-lint -Wno-style'.split(' '),
    // Compiling takes longer than running, above all for a netlist.
    '-MAKEFLAGS',
    `OPT_FAST=-O${netlist ? 0 : 1} OPT_GLOBAL=-O${netlist ? 0 : 1}`,
    ...(waves ? ['--trace'] : []),
    ...defines,
    main,
    ...sources,
  ];
}

/** Returns the path of the compiled program. */
export async function build(simulator: Tool, sources: SimulationSources, progress: Progress): Promise<string> {
  const isIcarus = simulator.name === 'icarus';
  const shipped = [
    sources.bench,
    'common.vh',
    'streams.vh',
    'key_ports.vh',
    isIcarus ? 'clock.v' : (sources.main ?? 'main.cpp'),
  ];
  const texts = await Promise.all(shipped.map((name) => readFile(packagePath('sim/verilog', name), 'utf8')));
  const files = { ...Object.fromEntries(shipped.map((name, i) => [name, texts[i]!])), ...sources.files };
  const args = compilerArguments(simulator, sources, [
    sources.bench,
    ...Object.keys(sources.files).filter((name) => name.endsWith('.v')),
  ]);
  const name = `${simulator.name}-${contentHash([files, args, simulator.version])}`;

  const folder = await ensureFolder(workspacePath('sim', name), async (draft) => {
    progress(`Compiling ${sources.netlist ? 'the netlist' : 'the RTL'} for ${simulator.name} ${simulator.version}`);
    // Verilator's makefiles refuse a folder with a space in its path, which the workspace may have.
    await inScratchFolder(async (cwd) => {
      await writeFiles(cwd, files);
      await onFreeCore(() =>
        runTool(simulator, args, { cwd, timeoutSeconds: TIMEOUT_SECONDS, log: workspacePath('logs', `${name}.log`) }),
      );
      await copyFile(join(cwd, isIcarus ? '' : 'objects', PROGRAM), join(draft, PROGRAM));
    }, tmpdir());
  });

  return join(folder, PROGRAM);
}

/** Verilator has no X, so it starts every register from a random value instead. */
export function randomStart(seed: number): string[] {
  return ['+verilator+rand+reset+2', `+verilator+seed+${(seed % 0x7ffffffe) + 1}`];
}

/** One of the core's own assertions ends a run as a fault of the bench does: it fails the case that was running. */
function assertionFault(error: unknown): string {
  const assertion = error instanceof ToolFailure && /^Assertion failed in .*/m.exec(error.output);
  if (!assertion) throw error;
  return `fault ${assertion[0]}\n`;
}

export async function compile(simulator: Tool, sources: SimulationSources, progress: Progress): Promise<Simulation> {
  const program = await build(simulator, sources, progress);
  return (script, seed, wavesPath) =>
    inScratchFolder(async (cwd) => {
      await writeFile(join(cwd, 'script.txt'), script);
      const [command, ...options] =
        simulator.name === 'icarus' ? ['vvp', '-n', program] : [program, ...randomStart(seed)];
      const fault = await run(command!, [...options, ...(wavesPath ? ['+waves'] : [])], {
        name: simulator.name,
        cwd,
        timeoutSeconds: TIMEOUT_SECONDS,
      }).then(() => '', assertionFault);
      if (wavesPath) await rename(join(cwd, 'waves.vcd'), wavesPath);
      return (await readFile(join(cwd, 'log.txt'), 'latin1')) + fault;
    });
}
