/** One run of nextpnr, cached by content. */
import { readFile, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Failure } from '../src/errors.ts';
import { ensureFolder } from '../tools/cache.ts';
import { type Progress, eachMinuteOf, onFreeCore } from '../tools/jobs.ts';
import { ToolFailure } from '../tools/run.ts';
import { type Tool, describeVersion, runTool } from '../tools/toolchain.ts';
import { type Files, contentHash, workspacePath, writeFiles } from '../tools/workspace.ts';
import { type PathPoint, type Segment, criticalPath } from './critical-path.ts';
import { floorplan } from './floorplan.ts';
import { isFlipFlop, withSites } from './netlist.ts';
import { doesNotFit } from './resources.ts';
import type { Synthesis } from './synthesis.ts';
import type { Resources } from './vendors.ts';
import { WRAPPER } from './wrapper.ts';

export interface Routed {
  readonly seed: number;
  readonly resources: Resources;
  /** As nextpnr timed the routed design. */
  readonly mhz: number;
  readonly criticalPath: readonly PathPoint[];
  /** The clock that nextpnr aimed for. */
  readonly goalMHz: number;
  /** Holds the report, and the files that `extra` asked for. */
  readonly folder: string;
}

interface Report {
  readonly utilization: Record<string, { readonly used: number } | undefined>;
  readonly fmax: Record<string, { readonly achieved: number; readonly constraint: number }>;
  readonly critical_paths: readonly { readonly from: string; readonly to: string; readonly path: Segment[] }[];
}

/** Out of reach on purpose, so that nextpnr never stops trying. */
const GOAL_MHZ = 300;

const RESOURCE_NAMES: Record<string, string> = {
  ICESTORM_LC: 'logic cells',
  ICESTORM_RAM: 'block RAMs',
  ICESTORM_SPRAM: 'SPRAMs',
  ICESTORM_DSP: 'DSP blocks',
  TRELLIS_COMB: 'LUT4s',
  TRELLIS_FF: 'flip-flops',
  DP16KD: 'block RAMs',
  MULT18X18D: 'DSP blocks',
};

function explainOverflow({ top, target }: Synthesis, error: unknown): never {
  const usage = error instanceof ToolFailure ? [...error.output.matchAll(/(\w+):\s+(\d+)\/\s*(\d+)\s+\d+%/g)] : [];
  const excess = usage
    .filter(([, type, used, available]) => type! in RESOURCE_NAMES && Number(used) > Number(available))
    .map(([, type, used, available]) => `${used} ${RESOURCE_NAMES[type!]} (it has ${available})`);
  if (excess.length === 0) throw error;
  throw doesNotFit(top, target.name, excess);
}

function usedResources({ netlist, top }: Synthesis, { utilization }: Report): Resources {
  const used = (...types: string[]): number => types.reduce((sum, type) => sum + (utilization[type]?.used ?? 0), 0);
  return {
    luts: used('TRELLIS_COMB', 'ICESTORM_LC'),
    ffs: [top, WRAPPER].flatMap((name) => Object.values(netlist[name]?.cells ?? {})).filter(isFlipFlop).length,
    dsps: used('MULT18X18D', 'ICESTORM_DSP'),
    brams: used('DP16KD', 'ICESTORM_RAM', 'ICESTORM_SPRAM'),
    sprams: used('ICESTORM_SPRAM'),
  };
}

/** The one clock, and the path that bounds it. A path between two clocks is in neither's figure, so it is refused. */
function limitingPath(top: string, report: Report): { clock: Report['fmax'][string]; path: Segment[] } {
  const clocked = report.critical_paths.filter(({ from, to }) => !`${from}${to}`.includes('<async>'));
  const edges = clocked.flatMap(({ from, to }) => [from, to]);
  const names = new Set([...Object.keys(report.fmax), ...edges.map((edge) => edge.replace(/^\w+edge /, ''))]);
  const [clock] = Object.values(report.fmax);
  if (!clock || names.size > 1)
    throw new Failure(`${top} has ${names.size} clocks after routing (${[...names].join(', ')}), and must have one`);
  // From one edge to the other there is half a period.
  const period = ({ from, to, path }: (typeof clocked)[number]): number =>
    path.reduce((sum, { delay }) => sum + delay, 0) * (from === to ? 1 : 2);
  return { clock, path: clocked.toSorted((a, b) => period(b) - period(a))[0]!.path };
}

const floorplans = new WeakMap<Synthesis, Record<string, string>>();

/** It is the same for every seed. */
function sitesOf(synthesis: Synthesis): Record<string, string> {
  const { top, target, netlist } = synthesis;
  if (!floorplans.has(synthesis))
    floorplans.set(synthesis, target.logicRows ? floorplan(netlist[top]!, target.logicRows) : {});
  return floorplans.get(synthesis)!;
}

export interface RouteOptions {
  readonly nextpnr: Tool;
  readonly timeoutSeconds: number;
  readonly progress: Progress;
  /** Further arguments, and the files that they read. */
  readonly extra?: { readonly args: readonly string[]; readonly files: Files };
}

export async function placeAndRoute(
  synthesis: Synthesis,
  seed: number,
  { nextpnr, timeoutSeconds, progress, extra }: RouteOptions,
): Promise<Routed> {
  const { top, target, netlist } = synthesis;
  const sites = sitesOf(synthesis);
  const args = [
    ...target.nextpnrArgs,
    '--json',
    'netlist.json',
    '--report',
    'report.json',
    '--seed',
    `${seed}`,
    '--freq',
    `${GOAL_MHZ}`,
    '--timing-allow-fail',
    ...(extra?.args ?? []),
  ];
  const name = `${top}-${target.name}-seed${seed}-${contentHash([basename(synthesis.folder), args, sites, describeVersion(nextpnr), ...Object.values(extra?.files ?? {})])}`;
  const folder = await ensureFolder(workspacePath('pnr', name), (draft) =>
    onFreeCore(async () => {
      progress(`Placing and routing ${top} on ${target.name}, seed ${seed}`);
      await writeFile(join(draft, 'netlist.json'), withSites(netlist, top, sites));
      await writeFiles(draft, extra?.files ?? {});
      const log = workspacePath('logs', `${name}.log`);
      await eachMinuteOf(runTool(nextpnr, args, { cwd: draft, timeoutSeconds, log }), (minutes) =>
        progress(`Seed ${seed} is still running after ${minutes} min`),
      ).catch((error: unknown) => explainOverflow(synthesis, error));
      await rm(join(draft, 'netlist.json'));
    }),
  );

  const report = JSON.parse(await readFile(join(folder, 'report.json'), 'utf8')) as Report;
  const { clock, path } = limitingPath(top, report);
  return {
    seed,
    resources: usedResources(synthesis, report),
    mhz: clock.achieved,
    criticalPath: criticalPath(synthesis.netlist, top, path),
    goalMHz: clock.constraint,
    folder,
  };
}
