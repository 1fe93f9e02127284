/** Synthesis of a core inside the measuring wrapper, cached by content. */
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ensureFolder } from '../tools/cache.ts';
import type { Progress } from '../tools/jobs.ts';
import { type Tool, describeVersion, requireTool } from '../tools/toolchain.ts';
import { type Files, contentHash, workspacePath } from '../tools/workspace.ts';
import type { Circuit } from './circuit.ts';
import { refuseLostLogic } from './lost-logic.ts';
import { type Netlist, readNetlist } from './netlist.ts';
import type { Target } from './targets.ts';
import { WRAPPER, wrapperFiles } from './wrapper.ts';
import { runYosys } from './yosys.ts';

export interface Synthesis {
  readonly top: string;
  readonly target: Target;
  readonly yosys: Tool;
  /** Holds netlist.json, the script that made it, and the log. */
  readonly folder: string;
  readonly netlist: Netlist;
}

export interface SynthesisOptions {
  /** Whether synthesis may put multipliers in DSP blocks. */
  readonly dsp: boolean;
  /** Leaves the wrapper out, for a design whose ports are real pins. */
  readonly bare?: boolean;
  readonly progress: Progress;
}

function script(top: string, root: string, { family, hasDsp }: Target, files: Files, dsp: boolean): string[] {
  // With -dsp, Yosys would also take over the SB_MAC16s that a core instantiates, and turn their registers off.
  const instantiates = Object.values(files).some((text) => /^\s*(cell \\)?SB_MAC16\b/m.test(text));
  const option = family === 'ice40' ? (dsp && hasDsp && !instantiates ? ' -dsp' : '') : dsp ? '' : ' -nodsp';
  return [
    `synth_${family}${option} -top ${root}`,
    '# What the core kept apart is mapped by now. Only the core itself stays a module.',
    'setattr -mod -unset keep_hierarchy',
    `setattr -unset keep_hierarchy * ${root} %d`,
    'flatten',
    `hierarchy -top ${root}`,
    'write_json netlist.json',
    '# For simulation: the same core as Verilog, with memories zeroed as in a bitstream, and the models of its cells.',
    `select ${top}`,
    'setundef -zero -params',
    'splitnets',
    'opt_clean -purge',
    'write_verilog -noattr -selected netlist.v',
    'design -reset',
    `tee -q -o cells.log read_verilog -ppdump -defer -DNO_INCLUDES -DNO_ICE40_DEFAULT_ASSIGNMENTS +/${family}/cells_sim.v`,
  ];
}

export async function synthesise(
  circuit: Circuit,
  target: Target,
  { dsp, bare, progress }: SynthesisOptions,
): Promise<Synthesis> {
  const { top } = circuit;
  const yosys = await requireTool('yosys');
  const files = { ...circuit.files, ...(!bare && wrapperFiles(circuit, target.pins)) };
  const commands = script(top, bare ? top : WRAPPER, target, circuit.files, dsp);
  const key = contentHash([files, commands, describeVersion(yosys)]);
  const folder = await ensureFolder(workspacePath('synth', `${top}-${target.family}-${key}`), async (draft) => {
    progress(`Synthesising ${top} for ${target.name} with Yosys ${describeVersion(yosys)}`);
    await writeFile(join(draft, 'yosys.log'), await runYosys(yosys, draft, files, commands));
  });
  const netlist = await readNetlist(join(folder, 'netlist.json'));
  refuseLostLogic(top, netlist[top]!, await readFile(join(folder, 'yosys.log'), 'utf8'));
  return { top, target, yosys, folder, netlist };
}

/** The core as a netlist, and Yosys's own models of the cells in it, less those that are only empty shells. */
export async function simulationFiles({ folder, netlist, top }: Synthesis): Promise<Files> {
  const dump = await readFile(join(folder, 'cells.log'), 'utf8');
  const library = dump.replaceAll(/`[^\n]*|\bspecify\b.*?\bendspecify\b/gs, '');
  const modules = new Map([...library.matchAll(/^module (\w+).*?^endmodule/gms)].map(([text, name]) => [name!, text]));
  const used = new Set(Object.values(netlist[top]!.cells).map(({ type }) => type));
  // A set visits what is added while it is walked, so this finds the cells that the models use in turn.
  for (const type of used)
    for (const name of modules.keys())
      if (new RegExp(`^\\s*${name}\\b`, 'm').test(modules.get(type) ?? '')) used.add(name);
  const models = [...used].filter((type) => type !== 'DP16KD').map((type) => modules.get(type) ?? '');
  return { 'netlist.v': await readFile(join(folder, 'netlist.v'), 'utf8'), 'cells.v': `${models.join('\n\n')}\n` };
}
