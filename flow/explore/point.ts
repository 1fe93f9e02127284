/** One point of a sweep: a folder, named by a hash of all that decides its result, with a request and then a result. */
import { appendFileSync } from 'node:fs';
import { readFile, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type Target, findTarget } from '../../fpga/targets.ts';
import { type ConfigInput, configSchema } from '../../hw-gen/config.ts';
import type { Core } from '../../hw-gen/generate.ts';
import { SIMULATORS, type SimulatorName } from '../../sim/simulators.ts';
import { Failure, UsageError } from '../../src/errors.ts';
import { formatVersion, readJson, writeAtomically } from '../../src/files.ts';
import type { Progress } from '../../tools/jobs.ts';
import { describeVersion, requireTool } from '../../tools/toolchain.ts';
import { contentHash, packagePath, workspacePath } from '../../tools/workspace.ts';
import { coreFor } from '../design.ts';
import { type Measurement, measureCore } from '../measure.ts';
import { verify } from '../verify.ts';

const requestSchema = z.strictObject({
  version: formatVersion,
  config: configSchema,
  target: z.string(),
  seeds: z.int().positive(),
  simulators: z.array(z.enum(SIMULATORS)).nonempty(),
});
export type Request = z.output<typeof requestSchema>;

const resultSchema = z.discriminatedUnion('status', [
  z.object({
    version: formatVersion,
    status: z.literal('measured'),
    casesPassed: z.int(),
    measurement: z.custom<Measurement>(),
  }),
  z.object({ version: formatVersion, status: z.literal('failed'), reason: z.string() }),
  z.object({ version: formatVersion, status: z.literal('timed out'), reason: z.string(), seconds: z.number() }),
]);
export type PointResult = z.output<typeof resultSchema>;

export function pointPath(id: string, file: '' | 'point.json' | 'result.json' | 'progress.log'): string {
  return workspacePath('points', id, file);
}

export function coreOf(config: ConfigInput, target: Target): Core {
  return coreFor({ name: config.generator, source: config, args: [] }, target);
}

/** The code that verifies and measures, whether it runs from source or from dist/. */
async function methodSources(): Promise<string[]> {
  const root = join(import.meta.dirname, '../..');
  const folders = [join(root, 'fpga'), join(root, 'sim'), packagePath('sim/verilog'), join(root, 'flow')];
  const paths = [];
  for (const folder of folders) {
    const files = (await readdir(folder)).filter((name) => /^\w.*\.(ts|js|vh?|cpp)$/.test(name));
    paths.push(...files.toSorted().map((name) => join(folder, name)));
  }
  return Promise.all(paths.map((path) => readFile(path, 'utf8')));
}

/** A hash of the tools and the method that this machine would use for a target. */
export async function toolchainHash({ family }: Target, simulators: readonly SimulatorName[]): Promise<string> {
  const tools = await Promise.all((['yosys', `nextpnr-${family}`, ...simulators] as const).map(requireTool));
  return contentHash([tools.map(describeVersion), await methodSources()]);
}

export function pointId(request: Request, { verilog }: Core, toolchain: string): string {
  // A file's header says how the core was asked for, which changes nothing in it.
  const code = Object.values(verilog).map((text) => text.replaceAll(/^\/\/.*\n/gm, ''));
  return contentHash([requestSchema.parse(request), code, toolchain]);
}

export async function writeRequest(id: string, request: Request): Promise<void> {
  await writeAtomically(pointPath(id, 'point.json'), `${JSON.stringify(request, null, 2)}\n`);
}

export function dropResult(id: string): Promise<void> {
  return rm(pointPath(id, 'result.json'), { force: true });
}

export async function readResult(id: string): Promise<PointResult | undefined> {
  // Listing the folder, unlike asking for the file, makes NFS look again for what another machine wrote.
  const files = await readdir(pointPath(id, '')).catch((): string[] => []);
  return files.includes('result.json') ? readJson(pointPath(id, 'result.json'), resultSchema) : undefined;
}

async function evaluate(core: Core, request: Request, seconds: number, progress: Progress): Promise<PointResult> {
  const { seeds, target } = request;
  const simulators = await Promise.all(request.simulators.map(requireTool));
  try {
    progress(`Verifying ${core.top} in ${request.simulators.join(' and ')}`);
    const { passed, failures } = await verify(core, { simulators, seed: 1, progress });
    const [first] = failures;
    if (first) throw new Failure(`${core.top} is wrong: ${first.case} in ${first.simulator}: ${first.message}`);
    const measurement = await measureCore(core, {
      target: findTarget(target),
      seeds,
      timeoutSeconds: seconds,
      progress,
    });
    return { version: 1, status: 'measured', casesPassed: passed, measurement };
  } catch (error) {
    // Anything else, such as a full disk, says nothing about the design. It leaves no result, and is tried again.
    if (!(error instanceof Failure)) throw error;
    return { version: 1, status: 'failed', reason: error.message };
  }
}

/**
 * Verifies and measures a point, and stores the result. After a failure or a timeout, tools may still be running:
 * the caller must then exit, which stops them.
 */
export async function runPoint(id: string, seconds: number, echo: Progress): Promise<PointResult> {
  if (!/^[0-9a-f]+$/.test(id)) throw new UsageError(`"${id}" is no point's id: "explore --dry-run" lists them`);
  const request = await readJson(pointPath(id, 'point.json'), requestSchema);
  const target = findTarget(request.target);
  const core = coreOf(request.config, target);
  if (pointId(request, core, await toolchainHash(target, request.simulators)) !== id) {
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
  const result = await Promise.race([timeout, evaluate(core, request, seconds, progress)]);
  await writeAtomically(pointPath(id, 'result.json'), `${JSON.stringify(result, null, 2)}\n`);
  return result;
}
