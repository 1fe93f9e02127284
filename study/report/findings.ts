/** Everything that the report says, as data. */
import { type FpgaResult, readFpgaResults } from '../../fpga/results.ts';
import { Failure, UsageError } from '../../src/errors.ts';
import { type Arm64Result, arm64ResultSchema } from '../../src/evaluation/arm64.ts';
import { type Breakdown, measureBreakdown } from '../../src/evaluation/breakdown.ts';
import { type Fragmentation, fragmentation, judgeClaims, type Verdict } from '../../src/evaluation/claims.ts';
import { type Footprint, measureMemory } from '../../src/evaluation/memory.ts';
import { type Forecast, forecast } from '../../src/evaluation/model/forecast.ts';
import { DEFAULT_ASSUMPTIONS, readAssumptions } from '../../src/evaluation/model/assumptions.ts';
import { type Scenario, type Settings, settingsOf } from '../../src/evaluation/model/scenario.ts';
import { pointName } from '../../src/evaluation/model/sweep.ts';
import * as platform from '../../src/evaluation/platforms.ts';
import { readJson } from '../../src/files.ts';
import { commandLine } from '../../tools/invocation.ts';
import type { Progress } from '../../tools/jobs.ts';
import { packagePath } from '../../tools/workspace.ts';
import { describeMachine } from '../machine.ts';
import { type Comparison, compare } from '../testbed/comparison.ts';
import { type Recording, recordingSchema } from '../testbed/plan.ts';
import { recordTestbed } from '../testbed/testbed.ts';
import { kemCores } from './fpga.ts';
import { measureNative } from './native.ts';

const MAX_POINTS = 50;

export interface ReportOptions {
  /** Files. Default: the built-in scenarios, and the published routed figures. */
  readonly scenarios?: string;
  readonly fpga?: string;
  /** Builds in the testbed's longest trials. Default: it does not run. */
  readonly testbed?: number;
  readonly rounds: number;
  readonly inFlight: readonly number[];
}

export interface Findings {
  readonly version: 1;
  readonly date: string;
  readonly machine: string;
  readonly verdicts: readonly Verdict[];
  readonly platforms: readonly platform.Platform[];
  readonly breakdown: Breakdown;
  /** The tools, or why they are missing. */
  readonly native: { readonly tools: string } | { readonly absent: string };
  readonly memory: readonly Footprint[];
  readonly assumptions: {
    readonly version: 1;
    readonly fpgaLinkMbps: number;
    readonly scenarios: readonly Settings[];
    readonly file?: string;
  };
  readonly forecasts: readonly Forecast[];
  readonly fragmentation: readonly Fragmentation[];
  /** With `notRun`, the recording is the published one. */
  readonly testbed: Comparison & { readonly notRun?: string; readonly recording: Recording };
  /** Without `file`, the results are the published ones. */
  readonly fpga: { readonly file?: string; readonly results: readonly FpgaResult[] };
  readonly arm64: Arm64Result;
}

async function testbedFindings(
  builds: number | undefined,
  { costs }: Breakdown,
  progress: Progress,
): Promise<Findings['testbed']> {
  let notRun = 'it runs only with --testbed';
  try {
    if (builds) {
      const recording = await recordTestbed(builds, costs, progress);
      return { ...compare(recording), recording };
    }
  } catch (error) {
    if (!(error instanceof UsageError || error instanceof Failure)) throw error;
    notRun = error.message.replaceAll(/\s+/g, ' ');
  }
  const recording = await readJson(packagePath('docs/testbed-results.json'), recordingSchema);
  return { ...compare(recording), notRun, recording };
}

/** A swept scenario becomes one for each of its points. */
async function readScenarios(file: string | undefined): Promise<{ scenarios: Scenario[]; fpgaLinkMbps: number }> {
  const { points, handshakes, fpgaLinkMbps } = file ? await readAssumptions(file) : DEFAULT_ASSUMPTIONS;
  const hint = `use "${commandLine(['model'])}"`;
  if (handshakes) throw new UsageError(`${file}: handshakes: the report has ML-KEM only. For others, ${hint}`);
  if (points.length > MAX_POINTS) {
    throw new UsageError(`${file}: scenarios: the report takes ${MAX_POINTS} points. For ${points.length}, ${hint}`);
  }
  const scenarios = points.map(({ scenario, swept }) => ({ ...scenario, name: pointName(scenario.name, swept) }));
  return { scenarios, fpgaLinkMbps };
}

export async function gather(options: ReportOptions, progress: Progress): Promise<Findings> {
  // The user's files come first, so that a mistake in one costs no wait.
  const { scenarios, fpgaLinkMbps } = await readScenarios(options.scenarios);
  const results = await readFpgaResults(options.fpga);
  const arm64 = await readJson(packagePath('docs/arm64.json'), arm64ResultSchema);

  progress(`[1/5] Timing circuits and their components, ${options.rounds} rounds`);
  const breakdown = await measureBreakdown(options.rounds);
  const machine = describeMachine();
  progress('[2/5] Timing native liboqs and OpenSSL, if they are on PATH');
  const native = await measureNative();
  const counts = [...new Set(options.inFlight)].toSorted((a, b) => a - b);
  progress(`[3/5] Measuring memory with ${counts.join(' and ')} handshakes in flight`);
  const memory = await measureMemory(counts);
  const forecasts = scenarios.flatMap((scenario) => {
    progress(`[4/5] Simulating ${JSON.stringify(scenario.name)}`);
    return forecast(scenario, breakdown.costs);
  });
  progress(`[5/5] Comparing the model with ${options.testbed ? 'the testbed' : "the testbed's published run"}`);
  const testbed = await testbedFindings(options.testbed, breakdown, progress);

  const software = platform.softwarePlatforms(breakdown);
  const platforms = [
    ...software,
    ...(typeof native === 'string' ? [] : [platform.nativePlatform(native)]),
    ...kemCores(results).map((core) => platform.fpgaPlatform(core, fpgaLinkMbps, software[0]!)),
  ];
  const added = fragmentation(scenarios, forecasts, software[0]!);
  return {
    version: 1,
    date: new Date().toISOString().slice(0, 10),
    machine,
    verdicts: judgeClaims(platforms, breakdown.costs, added),
    platforms,
    breakdown,
    native: typeof native === 'string' ? { absent: native } : { tools: native.tools },
    memory,
    assumptions: { version: 1, fpgaLinkMbps, scenarios: scenarios.map(settingsOf), file: options.scenarios },
    forecasts,
    fragmentation: added,
    testbed,
    fpga: { file: options.fpga, results },
    arm64,
  };
}
