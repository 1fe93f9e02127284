/** What a core takes up, from synthesis alone. */
import { join } from 'node:path';
import { isFlipFlop } from '../fpga/netlist.ts';
import { resourcesOf, shortfalls } from '../fpga/resources.ts';
import { type CellCounts, type CellMapping, type Library, countCells, mapToCells } from '../fpga/standard-cells.ts';
import { type Mapping, synthesise, synthesiseUnplaced } from '../fpga/synthesis.ts';
import type { SynthesisTarget, Target } from '../fpga/targets.ts';
import { type Resources, VENDORS } from '../fpga/vendors.ts';
import { WRAPPER } from '../fpga/wrapper.ts';
import type { Core } from '../hw-gen/generate.ts';
import type { Module } from '../hw-gen/hdl/module.ts';
import type { Progress } from '../tools/jobs.ts';
import { describeVersion } from '../tools/toolchain.ts';
import { type Bus, circuitOf, topOf } from './design.ts';

export interface SynthOptions {
  /** Includes this front end. */
  readonly bus?: Bus;
  readonly progress: Progress;
}

interface Synthesised {
  readonly bus?: Bus;
  readonly tools: Readonly<Record<string, string>>;
}

/** Of the core alone, without the wrapper that `pnr` measures it in. */
export interface FpgaCounts extends Resources, Synthesised {
  readonly target: string;
}

export interface PartCounts extends FpgaCounts {
  readonly capacity: Resources;
  /** What `pnr` will report. All are exact but `luts`, which packing only raises. */
  readonly routedAtLeast: Resources;
  /** False is final. A design that is close to a limit may still fail to place or route. */
  readonly fits: boolean;
  readonly shortfalls: readonly string[];
}

export interface Macro {
  readonly module: string;
  readonly words: number;
  readonly width: number;
  readonly instances: number;
}

export interface GateCounts extends CellCounts, Synthesised {
  readonly library: string;
  readonly memoryBits: number;
  readonly macros: readonly Macro[];
  /** The path of the gate-level Verilog. */
  readonly netlist: string;
}

const toolsOf = ({ yosys }: Mapping): Synthesised['tools'] => ({ yosys: describeVersion(yosys) });

/** Counts the very netlist that `measureCore` routes, so that one of the two finds it in the cache. */
export async function countForPart(core: Core, target: Target, { bus, progress }: SynthOptions): Promise<PartCounts> {
  const synthesis = await synthesise(circuitOf(topOf(core, bus)), target, { dsp: core.dsp, progress });
  const { netlist, top } = synthesis;
  const used = resourcesOf(netlist[top]!, target.vendor);
  const lacking = shortfalls(used, target);
  const wrapperFfs = Object.values(netlist[WRAPPER]!.cells).filter(isFlipFlop).length;
  return {
    target: target.name,
    bus,
    ...used,
    capacity: target.capacity,
    routedAtLeast: { ...used, ffs: used.ffs + wrapperFfs },
    fits: lacking.length === 0,
    shortfalls: lacking,
    tools: toolsOf(synthesis),
  };
}

/** `core` must be of the generic family. */
export async function countForFamily(
  core: Core,
  target: SynthesisTarget,
  { bus, progress }: SynthOptions,
): Promise<FpgaCounts> {
  const mapping = await synthesiseUnplaced(circuitOf(topOf(core, bus)), target, { dsp: core.dsp, progress });
  return { target, bus, ...resourcesOf(mapping.netlist[mapping.top]!, VENDORS[target]), tools: toolsOf(mapping) };
}

/** The modules that hold a RAM, by name. */
function ramsIn({ name, body }: Module, found = new Map<string, Pick<Macro, 'words' | 'width'>>()): typeof found {
  for (const statement of body.statements)
    if (statement.kind === 'memory') found.set(name, { words: statement.depth, width: statement.net.width });
  for (const child of body.children) ramsIn(child, found);
  return found;
}

/** `core` must be of the generic family. Its RAMs are left as macros, and its ROMs become gates. */
export function mapCore(core: Core, library: Library, { bus, progress }: SynthOptions): Promise<CellMapping> {
  const top = topOf(core, bus);
  return mapToCells(circuitOf(top), [...ramsIn(top.module).keys()], library, progress);
}

export async function countGates(core: Core, library: Library, options: SynthOptions): Promise<GateCounts> {
  const { bus } = options;
  const mapping = await mapCore(core, library, options);
  const cells = Object.values(mapping.netlist[mapping.top]!.cells);
  const macros = [...ramsIn(topOf(core, bus).module)]
    .map(([module, shape]) => ({ module, ...shape, instances: cells.filter(({ type }) => type === module).length }))
    .filter(({ instances }) => instances > 0);
  return {
    library: library.name,
    bus,
    ...(await countCells(mapping)),
    memoryBits: macros.reduce((sum, { words, width, instances }) => sum + words * width * instances, 0),
    macros,
    netlist: join(mapping.folder, 'netlist.v'),
    tools: toolsOf(mapping),
  };
}
