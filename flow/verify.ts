/** Verifies a core, as RTL or as a synthesised netlist, against the reference model. */
import { type CellMapping, gateLevelFiles } from '../fpga/standard-cells.ts';
import { type Synthesis, simulationFiles } from '../fpga/synthesis.ts';
import type { Core } from '../hw-gen/generate.ts';
import { stateOf } from '../hw-gen/hdl/state.ts';
import { ECP5_MODELS } from '../sim/ecp5-models.ts';
import { engineSuite } from '../sim/engine-suite.ts';
import { functionSuite } from '../sim/function-suite.ts';
import { hashSuite } from '../sim/hash-suite.ts';
import { kemSuite } from '../sim/kem-suite.ts';
import { type Outcome, runCases } from '../sim/runner.ts';
import { SIMULATORS, type SimulatorName, compile } from '../sim/simulators.ts';
import type { Case, Cycles, Suite } from '../sim/suite.ts';
import type { Vectors } from '../sim/vectors/read.ts';
import { type VectorReport, vectorReports } from '../sim/vectors/report.ts';
import { UsageError } from '../src/errors.ts';
import { makeFolder } from '../src/files.ts';
import type { Progress } from '../tools/jobs.ts';
import { type Tool, requireTool, searchFor } from '../tools/toolchain.ts';
import { type Files, workspacePath } from '../tools/workspace.ts';

export const DEFAULT_RANDOM_CASES = 4;

export interface VerifyOptions {
  readonly simulators: readonly Tool[];
  readonly seed: number;
  /** Simulate this netlist of the core instead of its RTL. */
  readonly synthesis?: Synthesis | CellMapping;
  readonly randomCases?: number;
  readonly vectors?: Vectors;
  /** Run only the case with this name. */
  readonly only?: string;
  readonly waves?: boolean;
  readonly progress: Progress;
}

export interface CaseFailure {
  readonly case: string;
  readonly simulator: string;
  readonly message: string;
}

export interface Verification {
  readonly seed: number;
  /** Cases, counted once for each simulator. */
  readonly passed: number;
  readonly failed: number;
  readonly cycles: Cycles;
  /** For a core with key slots. */
  readonly heldCycles?: Cycles;
  /** For a complete core: the longest that a command had to wait after the `done` before it. */
  readonly eraseCycles?: number;
  readonly failures: readonly CaseFailure[];
  readonly simulators: readonly { name: string; version: string; passed: number; failed: number; notRun: string[] }[];
  /** For each vector file. */
  readonly vectors: readonly VectorReport[];
  /** The folder with a VCD file for each case. */
  readonly waves?: string;
}

/** The simulators that are installed, in the order of SIMULATORS. */
export async function installedSimulators(): Promise<Tool[]> {
  return (await Promise.all(SIMULATORS.map(searchFor))).flatMap(({ tool }) => tool ?? []);
}

/** The one that was asked for. Otherwise all that are installed, or for a netlist the fastest. */
export async function chooseSimulators(asked: SimulatorName | undefined, netlist: boolean): Promise<Tool[]> {
  const installed = asked ? [] : await installedSimulators();
  if (installed.length === 0) return [await requireTool(asked ?? 'icarus')];
  return netlist ? installed.slice(-1) : installed;
}

export function suiteOf(
  { top, interface: ports, module }: Core,
  { randomCases = DEFAULT_RANDOM_CASES, vectors }: Pick<VerifyOptions, 'randomCases' | 'vectors'> = {},
): Suite {
  switch (ports.kind) {
    case 'function':
      return functionSuite(top, ports, randomCases);
    case 'engine':
      return engineSuite(top, ports, randomCases, vectors?.engine ?? []);
    case 'hash':
      return hashSuite(top, ports, randomCases, vectors?.hash ?? []);
    case 'kem':
      return kemSuite(top, ports, stateOf(module, 'core'), randomCases, vectors?.kem ?? []);
  }
}

/** A netlist, with the models of its cells. */
export async function netlistFiles(synthesis: Synthesis | CellMapping): Promise<Files> {
  if ('library' in synthesis) return gateLevelFiles(synthesis);
  return {
    ...(await simulationFiles(synthesis)),
    ...(synthesis.target.family === 'ecp5' && { 'ecp5_models.v': ECP5_MODELS }),
  };
}

/** Reports at most every few seconds. */
function counter(label: string, total: number, progress: Progress): () => void {
  let [done, reportedAt] = [0, Date.now()];
  return () => {
    done++;
    if (Date.now() - reportedAt < 5000) return;
    reportedAt = Date.now();
    progress(`${label}: ${done} of ${total} cases`);
  };
}

export async function verify(core: Core, options: VerifyOptions): Promise<Verification> {
  const { seed, synthesis, only, progress } = options;
  const suite = suiteOf(core, options);
  const chosen = suite.cases.filter(({ name, needsRtl }) => name === (only ?? name) && !(needsRtl && synthesis));
  if (chosen.length === 0) {
    throw new UsageError(
      `there is no case "${only}". The first are: ${suite.cases
        .slice(0, 30)
        .map(({ name }) => name)
        .join(', ')}`,
    );
  }
  const waves = options.waves ? workspacePath('waves', core.top) : undefined;
  if (waves) makeFolder(waves);
  const sources = {
    bench: suite.bench,
    files: { ...(synthesis ? await netlistFiles(synthesis) : core.verilog), ...suite.headers },
    netlist: !!synthesis,
    waves: !!waves,
  };

  const runOn = async (simulator: Tool): Promise<{ simulator: Tool; outcomes: Outcome[]; notRun: string[] }> => {
    // Waves of millions of cycles would fill a disk, and a complete core's netlist is slow even in Verilator.
    const isFast = simulator.name === 'verilator' && !waves && !(synthesis && suite.sample);
    const takesBulk = simulator === options.simulators.at(-1);
    const isAffordable = ({ long, bulk }: Case): boolean =>
      only !== undefined || ((isFast || !long) && (takesBulk || !bulk));
    const cases = chosen.filter(isAffordable);
    const outcomes = await runCases(await compile(simulator, sources, progress), cases, {
      seed,
      wavesPath:
        waves === undefined ? undefined : (name) => `${waves}/${name.replaceAll(/[^\w-]/g, '_')}-${simulator.name}.vcd`,
      onOutcome: counter(simulator.name, cases.length, progress),
    });
    return {
      simulator,
      outcomes,
      notRun: chosen.filter((one) => !isAffordable(one)).map(({ name }) => name),
    };
  };
  const runs = await Promise.all(options.simulators.map(runOn));

  const failures = runs.flatMap(({ simulator, outcomes }) =>
    outcomes.flatMap(({ name, failure }) =>
      failure ? [{ case: name, simulator: simulator.name, message: failure }] : [],
    ),
  );
  const all = runs.flatMap(({ outcomes }) => outcomes);
  const waits = all.flatMap(({ eraseCycles }) => eraseCycles ?? []);
  return {
    seed,
    passed: all.length - failures.length,
    failed: failures.length,
    cycles: all.find(({ cycles }) => cycles)?.cycles ?? {},
    heldCycles: all.find(({ heldCycles }) => heldCycles)?.heldCycles,
    eraseCycles: waits.length > 0 ? waits.reduce((a, b) => Math.max(a, b)) : undefined,
    failures,
    simulators: runs.map(({ simulator: { name, version }, outcomes, notRun }) => {
      const failed = outcomes.filter(({ failure }) => failure).length;
      return { name, version, passed: outcomes.length - failed, failed, notRun };
    }),
    vectors: vectorReports(options.vectors?.files ?? [], all),
    waves,
  };
}
