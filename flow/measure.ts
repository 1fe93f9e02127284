/** Measures a core by the method of docs/measurement.md. */
import type { Circuit } from '../fpga/circuit.ts';
import type { PathPoint } from '../fpga/critical-path.ts';
import { refuseUntimedDsps } from '../fpga/lost-logic.ts';
import { type Routed, placeAndRoute } from '../fpga/place-and-route.ts';
import { type Synthesis, synthesise } from '../fpga/synthesis.ts';
import { type Target, findTarget } from '../fpga/targets.ts';
import type { Resources } from '../fpga/vendors.ts';
import type { Core } from '../hw-gen/generate.ts';
import { times } from '../src/times.ts';
import { type Cycles, TIMING_CASE } from '../sim/suite.ts';
import { Failure } from '../src/errors.ts';
import type { Progress } from '../tools/jobs.ts';
import { ToolFailure } from '../tools/run.ts';
import { SOC_TOOL_NAMES, requireSocTool } from '../tools/soc-tools.ts';
import { describeVersion, requireTool } from '../tools/toolchain.ts';
import { type Bus, circuitOf, topOf } from './design.ts';
import type { Peer } from './peers.ts';
import { runSoc } from './soc.ts';
import { type VerifyOptions, installedSimulators, netlistFiles, suiteOf, verify } from './verify.ts';

/** What a DSP or a block RAM counts for: about the LUT4s of a 12 × 12 multiplier. */
const HARD_BLOCK_AREA = 400;

export interface MeasureOptions {
  readonly target: Target;
  readonly seeds: number;
  /** For each run of nextpnr. */
  readonly timeoutSeconds: number;
  readonly progress: Progress;
}

export interface Measurement extends Resources {
  readonly target: string;
  /** The front end that the figures include. Cycles are still counted at the core's own ports. */
  readonly bus?: Bus;
  readonly area: number;
  /** The median of the seeds, held to the cap. */
  readonly fmaxMHz: number;
  /** The median of the seeds, as nextpnr gave it. */
  readonly nextpnrMHz: number;
  readonly capped: boolean;
  readonly seeds: readonly { readonly seed: number; readonly mhz: number }[];
  /** Of the median seed. */
  readonly criticalPath: readonly PathPoint[];
  /** Simulated. Absent for a user's core, and without a simulator. */
  readonly cycles?: Cycles;
  /** What the time and the area-time are for. */
  readonly work?: Work;
  readonly microseconds?: number;
  readonly areaTime?: number;
  readonly tools: Readonly<Record<string, string>>;
}

const rounded = (value: number, digits: number): number => Number(value.toFixed(digits));

export interface Work {
  readonly name: string;
  readonly cycles: number;
}

const WORK_NAMES = {
  product: 'a product of polynomials',
  latency: 'one pass of the pipeline',
  'SHAKE128 block': 'a block of SHAKE128',
};

function workOf(cycles: Cycles): Work {
  const [key, name] = Object.entries(WORK_NAMES).find(([each]) => each in cycles) ?? [];
  if (name) return { name, cycles: cycles[key!] as number };
  const set = 'ML-KEM-768' in cycles ? 'ML-KEM-768' : Object.keys(cycles)[0]!;
  const operations = cycles[set] as Record<string, number>;
  return {
    name: `${set} ${Object.keys(operations).join(' + ')}`,
    cycles: Object.values(operations).reduce((a, b) => a + b),
  };
}

export function summarise(
  target: Target,
  runs: readonly Omit<Routed, 'goalMHz' | 'folder'>[],
  cycles: Cycles | undefined,
): Omit<Measurement, 'tools'> {
  const sorted = runs.toSorted((a, b) => a.mhz - b.mhz);
  const [lower, upper] = [sorted[(runs.length - 1) >> 1]!, sorted[runs.length >> 1]!];
  const { resources, criticalPath } = lower;
  const median = (lower.mhz + upper.mhz) / 2;
  const limit = target.cap?.blocks.some((block) => resources[block] > 0) ? target.cap.mhz : Infinity;
  const mhz = Math.min(median, limit);
  const area = Math.max(resources.luts, resources.ffs) + HARD_BLOCK_AREA * (resources.dsps + resources.brams);
  const work = cycles && workOf(cycles);
  return {
    target: target.name,
    ...resources,
    area,
    fmaxMHz: rounded(mhz, 2),
    nextpnrMHz: rounded(median, 2),
    capped: median > limit,
    seeds: runs.map((run) => ({ seed: run.seed, mhz: rounded(run.mhz, 2) })),
    ...(work && {
      cycles,
      work,
      microseconds: rounded(work.cycles / mhz, 3),
      areaTime: Math.round((area * work.cycles) / mhz),
    }),
    criticalPath,
  };
}

/** By the same arithmetic as our own. */
export function summarisePeer({
  target,
  luts,
  ffs = 0,
  dsps,
  brams,
  fmaxMHz,
  cycles,
}: Peer): Omit<Measurement, 'tools'> {
  const routed = { seed: 1, resources: { luts, ffs, dsps, brams, sprams: 0 }, mhz: fmaxMHz, criticalPath: [] };
  return summarise(findTarget(target), [routed], cycles);
}

interface Simulated {
  readonly cycles?: Cycles;
  readonly tools?: Record<string, string>;
}

async function measure(
  circuit: Circuit,
  dsp: boolean,
  options: MeasureOptions,
  simulate: (synthesis: Synthesis) => Promise<Simulated>,
): Promise<Measurement> {
  const { target, seeds, timeoutSeconds, progress } = options;
  const nextpnr = await requireTool(`nextpnr-${target.family}`);
  const synthesis = await synthesise(circuit, target, { dsp, progress });
  refuseUntimedDsps(circuit.top, synthesis.netlist[circuit.top]!);
  const routing = times(seeds, async (i) => {
    const routed = await placeAndRoute(synthesis, i + 1, { nextpnr, timeoutSeconds, progress });
    progress(`Seed ${routed.seed} routed at ${routed.mhz.toFixed(1)} MHz`);
    return routed;
  });
  const [runs, simulated] = await Promise.all([Promise.all(routing), simulate(synthesis)]);
  const tools = { yosys: describeVersion(synthesis.yosys), nextpnr: describeVersion(nextpnr), ...simulated.tools };
  return { ...summarise(target, runs, simulated.cycles), tools };
}

export function measureCircuit(circuit: Circuit, dsp: boolean, options: MeasureOptions): Promise<Measurement> {
  return measure(circuit, dsp, options, () => Promise.resolve({}));
}

async function cyclesOf(core: Core, options: Omit<VerifyOptions, 'seed'>): Promise<Cycles> {
  const { cycles, failures } = await verify(core, { ...options, seed: 1 });
  if (!failures[0]) return cycles;
  throw wrong(options.synthesis ? 'netlist' : 'RTL', core.top, failures[0]);
}

function wrong(level: string, top: string, { message }: { readonly message: string }): Failure {
  return new Failure(`the ${level} of ${top} is wrong, so there is nothing honest to report: ${message}`);
}

async function simulateCore(core: Core, synthesis: Synthesis, progress: Progress): Promise<Simulated> {
  const { sample } = suiteOf(core);
  // For one short case, Icarus is done before Verilator has compiled.
  const simulator = sample ? await requireTool('verilator') : (await installedSimulators())[0];
  if (!simulator) {
    progress('No simulator is installed, so cycles are not counted and the netlist is checked only for its structure');
    return {};
  }
  const options = { simulators: [simulator], progress };
  if (sample) await cyclesOf(core, { ...options, only: sample, synthesis });
  return {
    cycles: await cyclesOf(core, { ...options, only: TIMING_CASE, synthesis: sample ? undefined : synthesis }),
    tools: { [simulator.name]: simulator.version },
  };
}

/** The netlist has only the bus's ports, so it is the C driver that runs it, on a simulated CPU. */
async function simulateOnBus(core: Core, bus: Bus, synthesis: Synthesis, progress: Progress): Promise<Simulated> {
  const verilator = await requireTool('verilator');
  await runSoc(core, { bus }, progress, await netlistFiles(synthesis)).catch((error: unknown) => {
    throw error instanceof Failure && !(error instanceof ToolFailure) ? wrong('netlist', synthesis.top, error) : error;
  });
  return {
    cycles: await cyclesOf(core, { simulators: [verilator], only: TIMING_CASE, progress }),
    tools: { verilator: verilator.version },
  };
}

/** Also counts the cycles, and runs every operation on the netlist that is placed, which shows that it lost no logic. */
export async function measureCore(core: Core, options: MeasureOptions & { readonly bus?: Bus }): Promise<Measurement> {
  const { bus, progress } = options;
  const circuit = circuitOf(topOf(core, bus));
  if (!bus) return measure(circuit, core.dsp, options, (synthesis) => simulateCore(core, synthesis, progress));
  for (const name of SOC_TOOL_NAMES) await requireSocTool(name);
  return {
    bus,
    ...(await measure(circuit, core.dsp, options, (synthesis) => simulateOnBus(core, bus, synthesis, progress))),
  };
}
