/** Everything that the report says, as data. */
import { cpus, loadavg, release, type } from 'node:os';
import { type FpgaResult, readFpgaResults } from '../../fpga/results.ts';
import { Failure, UsageError } from '../../src/errors.ts';
import { type Arm64Result, arm64ResultSchema } from '../../src/evaluation/arm64.ts';
import { type Breakdown, measureBreakdown } from '../../src/evaluation/breakdown.ts';
import { type Fragmentation, fragmentation, judgeClaims, type Verdict } from '../../src/evaluation/claims.ts';
import { type Footprint, measureMemory } from '../../src/evaluation/memory.ts';
import { type Forecast, forecast } from '../../src/evaluation/model/forecast.ts';
import { type Assumptions, DEFAULT_ASSUMPTIONS, readAssumptions } from '../../src/evaluation/model/scenario.ts';
import * as platform from '../../src/evaluation/platforms.ts';
import { readJson } from '../../src/files.ts';
import type { Progress } from '../../tools/jobs.ts';
import { packagePath } from '../../tools/workspace.ts';
import { type Comparison, compare } from '../testbed/comparison.ts';
import { type Recording, recordingSchema, trials } from '../testbed/plan.ts';
import { runTestbed } from '../testbed/testbed.ts';
import { kemCores } from './fpga.ts';
import { measureNative } from './native.ts';

export interface ReportOptions {
  /** Files. Default: the built-in scenarios, and the published routed figures. */
  readonly scenarios?: string;
  readonly fpga?: string;
  /** Builds in each of the testbed's trials. Default: it does not run. */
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
  readonly assumptions: Assumptions & { readonly file?: string };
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
      const observations = await runTestbed(trials(builds), progress);
      const recording = {
        version: 1,
        machine: describeMachine(),
        costs: { none: costs.none, 'ML-KEM-768': costs['ML-KEM-768'] },
        observations,
      } as const;
      return { ...compare(recording), recording };
    }
  } catch (error) {
    if (!(error instanceof UsageError || error instanceof Failure)) throw error;
    notRun = error.message.replaceAll(/\s+/g, ' ');
  }
  const recording = await readJson(packagePath('docs/testbed-results.json'), recordingSchema);
  return { ...compare(recording), notRun, recording };
}

function describeMachine(): string {
  const { node, openssl } = process.versions;
  const processor = `${cpus().length} cores of ${cpus()[0]?.model ?? 'an unknown processor'} (${process.arch})`;
  return `${processor}, ${type()} ${release()}, Node ${node} with OpenSSL ${openssl}, load average ${loadavg()[0]!.toFixed(1)}`;
}

export async function gather(options: ReportOptions, progress: Progress): Promise<Findings> {
  // The user's files come first, so that a mistake in one costs no wait.
  const assumptions = options.scenarios ? await readAssumptions(options.scenarios) : DEFAULT_ASSUMPTIONS;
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
  const forecasts = assumptions.scenarios.flatMap((scenario) => {
    progress(`[4/5] Simulating ${JSON.stringify(scenario.name)}`);
    return forecast(scenario, breakdown.costs);
  });
  progress(`[5/5] Comparing the model with ${options.testbed ? 'the testbed' : "the testbed's published run"}`);
  const testbed = await testbedFindings(options.testbed, breakdown, progress);

  const software = platform.softwarePlatforms(breakdown);
  const platforms = [
    ...software,
    ...(typeof native === 'string' ? [] : [platform.nativePlatform(native)]),
    ...kemCores(results).map((core) => platform.fpgaPlatform(core, assumptions.fpgaLinkMbps, software[0]!)),
  ];
  const added = fragmentation(assumptions.scenarios, forecasts, software[0]!);
  return {
    version: 1,
    date: new Date().toISOString().slice(0, 10),
    machine,
    verdicts: judgeClaims(platforms, breakdown.costs, added),
    platforms,
    breakdown,
    native: typeof native === 'string' ? { absent: native } : { tools: native.tools },
    memory,
    assumptions: { ...assumptions, file: options.scenarios },
    forecasts,
    fragmentation: added,
    testbed,
    fpga: { file: options.fpga, results },
    arm64,
  };
}
