/** Synthesis for FPGAs, cached by content. */
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { TECHNOLOGIES } from '../hw-gen/tech/technologies.ts';
import { ensureFolder } from '../tools/cache.ts';
import type { Progress } from '../tools/jobs.ts';
import { type Tool, describeVersion, requireTool } from '../tools/toolchain.ts';
import { type Files, contentHash, workspacePath } from '../tools/workspace.ts';
import type { Circuit } from './circuit.ts';
import { refuseLostLogic } from './lost-logic.ts';
import { type Netlist, readNetlist } from './netlist.ts';
import type { SynthesisTarget, Target } from './targets.ts';
import { VENDORS } from './vendors.ts';
import { WRAPPER, wrapperFiles } from './wrapper.ts';
import { runYosys } from './yosys.ts';

export interface Mapping {
  readonly top: string;
  readonly yosys: Tool;
  /** Holds netlist.json, the Verilog and the script that made it, and the log. */
  readonly folder: string;
  readonly netlist: Netlist;
}

export interface Synthesis extends Mapping {
  readonly target: Target;
}

export interface SynthesisOptions {
  /** Whether synthesis may put multipliers in DSP blocks. */
  readonly dsp: boolean;
  /** Leaves the wrapper out, for a design whose ports are real pins. */
  readonly bare?: boolean;
  readonly progress: Progress;
}

interface MappingJob {
  readonly top: string;
  /** What to call the part or the library. */
  readonly to: string;
  readonly files: Files;
  /** It must write netlist.json. */
  readonly script: readonly string[];
}

/** For when the modules that a core keeps apart have been mapped. */
export const FLATTEN_KEPT_MODULES: readonly string[] = [
  'setattr -mod -unset keep_hierarchy',
  'setattr -unset keep_hierarchy',
  'flatten',
];

/** Runs a script once for each content, and refuses a netlist that lost logic. */
export async function map({ top, to, files, script }: MappingJob, progress: Progress): Promise<Mapping> {
  const yosys = await requireTool('yosys');
  const key = contentHash([files, script, describeVersion(yosys)]);
  const folder = await ensureFolder(workspacePath('synth', `${top}-${key}`), async (draft) => {
    progress(`Synthesising ${top} for ${to} with Yosys ${describeVersion(yosys)}`);
    await writeFile(join(draft, 'yosys.log'), await runYosys(yosys, draft, files, script));
    // A cell library is large, and may not be the user's to copy.
    for (const name of Object.keys(files).filter((each) => each.endsWith('.lib'))) await rm(join(draft, name));
  });
  const netlist = await readNetlist(join(folder, 'netlist.json'));
  refuseLostLogic(top, netlist[top]!, await readFile(join(folder, 'yosys.log'), 'utf8'));
  return { top, yosys, folder, netlist };
}

/** With -dsp, Yosys would also take over the SB_MAC16s that a core instantiates, and turn their registers off. */
function instantiatesMac16({ files }: Circuit): boolean {
  const instance = new RegExp(String.raw`^[ \t]*(cell \\)?${TECHNOLOGIES.ice40.dsp!.cell}\b`, 'm');
  return Object.values(files).some((text) => instance.test(text));
}

export async function synthesise(
  circuit: Circuit,
  target: Target,
  { dsp, bare, progress }: SynthesisOptions,
): Promise<Synthesis> {
  const { top } = circuit;
  const { name, vendor, hasDsp, pins } = target;
  const root = bare ? top : WRAPPER;
  const script = [
    `${vendor.synth(dsp && hasDsp && !instantiatesMac16(circuit))} -top ${root}`,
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
    `tee -q -o cells.log read_verilog -ppdump -defer -DNO_INCLUDES -DNO_ICE40_DEFAULT_ASSIGNMENTS ${vendor.libraries[0]}`,
  ];
  const files = { ...circuit.files, ...(!bare && wrapperFiles(circuit, pins)) };
  return { ...(await map({ top, to: name, files, script }, progress)), target };
}

export function synthesiseUnplaced(
  { top, files }: Circuit,
  target: SynthesisTarget,
  { dsp, progress }: SynthesisOptions,
): Promise<Mapping> {
  const script = [
    `${VENDORS[target].synth(dsp)} -top ${top}`,
    ...FLATTEN_KEPT_MODULES,
    `hierarchy -purge_lib -top ${top}`,
    'write_json netlist.json',
  ];
  return map({ top, to: target, files, script }, progress);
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
