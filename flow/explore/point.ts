/** One point of a sweep: a folder, named by a hash of all that decides its result, with a request and then a result. */
import { appendFileSync, readFileSync } from 'node:fs';
import { readFile, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { doesNotFit } from '../../fpga/resources.ts';
import { type Target, findTarget } from '../../fpga/targets.ts';
import { type ConfigInput, configSchema } from '../../hw-gen/config.ts';
import type { Core } from '../../hw-gen/generate.ts';
import { SIMULATORS, type SimulatorName } from '../../sim/simulators.ts';
import { Failure, UsageError } from '../../src/errors.ts';
import { formatVersion, readJson, writeAtomically } from '../../src/files.ts';
import type { Progress } from '../../tools/jobs.ts';
import { ToolFailure } from '../../tools/run.ts';
import { describeVersion, requireTool } from '../../tools/toolchain.ts';
import { contentHash, packagePath, workspacePath } from '../../tools/workspace.ts';
import { type Design, coreFor } from '../design.ts';
import { type Measurement, measureCore } from '../measure.ts';
import { countForPart } from '../synth.ts';
import { verify } from '../verify.ts';
import { type Demands, type Limits, brokenLimits } from './pareto.ts';

const requestSchema = z.strictObject({
  version: formatVersion,
  config: configSchema,
  target: z.string(),
  bus: z.enum(['wishbone', 'axil']).optional(),
  seeds: z.int().positive(),
  simulators: z.array(z.enum(SIMULATORS)).nonempty(),
});
export type Request = z.output<typeof requestSchema>;

export type PointResult = { readonly version: 1 } & (
  | {
      readonly status: 'measured';
      readonly casesPassed: number;
      /** The core gives a result every cycle. */
      readonly pipelined: boolean;
      readonly measurement: Measurement;
    }
  | { readonly status: 'dropped'; readonly reason: string; readonly atBest: Demands }
  | { readonly status: 'failed'; readonly reason: string }
  | { readonly status: 'timed out'; readonly reason: string; readonly seconds: number }
);

export interface PointOptions {
  /** A core that synthesis shows to break one is dropped: neither verified nor routed. */
  readonly limits: Limits;
  readonly seconds: number;
  readonly progress: Progress;
}

export function pointPath(id: string, file: '' | 'point.json' | 'result.json' | 'progress.log'): string {
  return workspacePath('points', id, file);
}

export const designOf = (config: ConfigInput): Design => ({ name: config.generator, source: config, args: [] });

/** The code that generates, verifies and measures, whether it runs from source or from dist/. */
async function methodSources(): Promise<string[]> {
  const code = ['hw-gen', 'sim', 'fpga', 'flow', 'src/mlkem/model'].map((name) =>
    join(import.meta.dirname, '../..', name),
  );
  const paths = [];
  for (const folder of [...code, packagePath('sim/verilog')]) {
    const files = (await readdir(folder, { recursive: true })).filter((name) => /\w\.(ts|js|vh?|cpp)$/.test(name));
    paths.push(...files.toSorted().map((name) => join(folder, name)));
  }
  return paths.map((path) => readFileSync(path, 'utf8'));
}

/** A hash of the tools and the method that this machine would use for a target. */
export async function toolchainHash({ family }: Target, simulators: readonly SimulatorName[]): Promise<string> {
  const tools = await Promise.all((['yosys', `nextpnr-${family}`, ...simulators] as const).map(requireTool));
  return contentHash([tools.map(describeVersion), await methodSources()]);
}

/** It follows from the generator's code and not from the Verilog, so that planning a sweep generates nothing. */
export function pointId(request: Request, toolchain: string): string {
  return contentHash([requestSchema.parse(request), toolchain]);
}

export async function writeRequest(id: string, request: Request): Promise<void> {
  const [path, text] = [pointPath(id, 'point.json'), `${JSON.stringify(request, null, 2)}\n`];
  if ((await readFile(path, 'utf8').catch(() => '')) !== text) await writeAtomically(path, text);
}

export function dropResult(id: string): Promise<void> {
  return rm(pointPath(id, 'result.json'), { force: true });
}

export function writeResult(id: string, result: PointResult): Promise<void> {
  const stored = { ...result, checksum: contentHash(result) };
  return writeAtomically(pointPath(id, 'result.json'), `${JSON.stringify(stored, null, 2)}\n`);
}

/** A damaged result counts as none. */
export async function readResult(id: string): Promise<PointResult | undefined> {
  // Listing the folder, unlike asking for the file, makes NFS look again for what another machine wrote.
  const files = await readdir(pointPath(id, '')).catch((): string[] => []);
  if (!files.includes('result.json')) return undefined;
  const stored = readJson(pointPath(id, 'result.json'), z.record(z.string(), z.unknown()));
  const { checksum, ...result } = await stored.catch(() => ({ checksum: '' }));
  return checksum === contentHash(result) ? (result as PointResult) : undefined;
}

export async function lastStep(id: string): Promise<string | undefined> {
  const log = await readFile(pointPath(id, 'progress.log'), 'utf8').catch(() => '');
  return /^\S+ (.+)/.exec(log.trimEnd().split('\n').at(-1)!)?.[1];
}

/** How make, g++, Yosys and shells report that a program of theirs was killed, or ran out of memory or disk. */
const MACHINE_TROUBLE =
  /\bKilled\b|Terminated|return code 1(37|43)|bad_alloc|out of memory|No space left|quota exceeded/i;

/** Whether an error says something about the design, so that it would come again. */
function isVerdict(error: unknown): error is Failure {
  if (error instanceof ToolFailure)
    return error.ending === 'exited' && !MACHINE_TROUBLE.test(error.output.slice(-2000));
  return error instanceof Failure;
}

function coreOf(config: ConfigInput, target: Target): Core {
  try {
    return coreFor(designOf(config), target);
  } catch (cause) {
    throw new Failure(`it cannot be generated: ${(cause as Error).message}`, { cause });
  }
}

async function evaluate(request: Request, { limits, seconds, progress }: PointOptions): Promise<PointResult> {
  const { bus, seeds } = request;
  const target = findTarget(request.target);
  const simulators = await Promise.all(request.simulators.map(requireTool));
  try {
    const core = coreOf(request.config, target);
    const { routedAtLeast, shortfalls } = await countForPart(core, target, { bus, progress });
    if (shortfalls.length > 0) throw doesNotFit(core.top, target.name, shortfalls);
    const isCapped = target.cap?.blocks.some((block) => routedAtLeast[block] > 0);
    const atBest = { ...routedAtLeast, ...(isCapped && { fmaxMHz: target.cap!.mhz }) };
    const broken = brokenLimits(limits, atBest);
    if (broken.length > 0) return { version: 1, status: 'dropped', reason: broken.join(', '), atBest };

    progress(`Verifying ${core.top} in ${request.simulators.join(' and ')}`);
    const { passed, failures } = await verify(core, { simulators, seed: 1, progress });
    const [first] = failures;
    if (first) throw new Failure(`${core.top} is wrong: ${first.case} in ${first.simulator}: ${first.message}`);
    const measurement = await measureCore(core, { target, bus, seeds, timeoutSeconds: seconds, progress });
    const pipelined = core.interface.kind === 'function';
    return { version: 1, status: 'measured', casesPassed: passed, pipelined, measurement };
  } catch (error) {
    // Anything else leaves no result, and is tried again.
    if (!isVerdict(error)) throw error;
    return { version: 1, status: 'failed', reason: error.message };
  }
}

/**
 * Verifies and measures a point, and stores the result. After a failure or a timeout, tools may still be running:
 * the caller must then exit, which stops them.
 */
export async function runPoint(id: string, options: PointOptions): Promise<PointResult> {
  const { seconds, progress: echo } = options;
  if (!/^[0-9a-f]+$/.test(id)) throw new UsageError(`"${id}" is no point's id: "explore --dry-run" lists them`);
  const request = await readJson(pointPath(id, 'point.json'), requestSchema);
  if (pointId(request, await toolchainHash(findTarget(request.target), request.simulators)) !== id) {
    throw new UsageError(`point ${id} was planned with other tools or another kemforge than this machine has now`);
  }
  const earlier = await readResult(id);
  if (earlier?.status === 'measured') return earlier;

  const progress: Progress = (message) => {
    appendFileSync(pointPath(id, 'progress.log'), `${new Date().toISOString()} ${message}\n`);
    echo(message);
  };
  const timeout = new Promise<PointResult>((resolve) => {
    const result = { version: 1, status: 'timed out', reason: `not done after ${seconds} s`, seconds } as const;
    setTimeout(resolve, 1000 * seconds, result).unref();
  });
  const result = await Promise.race([timeout, evaluate(request, { ...options, progress })]);
  await writeResult(id, result);
  return result;
}
