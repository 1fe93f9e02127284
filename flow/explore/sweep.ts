/** Plans the points of a sweep, and runs those that have no result yet. */
import pLimit from 'p-limit';
import type { Target } from '../../fpga/targets.ts';
import type { ConfigInput } from '../../hw-gen/config.ts';
import type { SimulatorName } from '../../sim/simulators.ts';
import { UsageError } from '../../src/errors.ts';
import type { Progress } from '../../tools/jobs.ts';
import { contentHash } from '../../tools/workspace.ts';
import { type Bus, configFor } from '../design.ts';
import type { Batch, Executor } from './executor.ts';
import { type Limits, isWithin } from './pareto.ts';
import {
  type PointResult,
  type Request,
  designOf,
  dropResult,
  pointId,
  readResult,
  toolchainHash,
  writeRequest,
} from './point.ts';
import { type Space, type Value, valueText } from './space.ts';

const MAX_POINTS = 10_000;
/** On top of a point's own time limit: for starting, and for stopping its tools. */
const GRACE_SECONDS = 120;

export interface Point {
  /** The swept parameters' values, as "reduction=table pipeline=deep". */
  readonly label: string;
  readonly target: string;
  readonly config: ConfigInput;
  /** Absent if the configuration does not suit the target. */
  readonly job?: { readonly id: string; readonly request: Request };
  result?: PointResult;
}

export interface PlanOptions {
  readonly targets: readonly Target[];
  readonly bus?: Bus;
  readonly limits: Limits;
  readonly seeds: number;
  readonly simulators: readonly SimulatorName[];
  /** For each point. */
  readonly timeoutSeconds: number;
  /** Also run the points that failed or timed out before. */
  readonly retry: boolean;
}

function stillHolds(result: PointResult, { limits, retry, timeoutSeconds }: PlanOptions): boolean {
  if (result.status === 'measured') return true;
  if (result.status === 'dropped') return !isWithin(limits, result.atBest);
  return !retry && (result.status === 'failed' || result.seconds >= timeoutSeconds);
}

function planPoint(label: string, config: ConfigInput, target: Target, toolchain: string, options: PlanOptions): Point {
  const point = { label, target: target.name, config };
  try {
    const { bus, seeds, simulators } = options;
    const complete = configFor(designOf(config), target);
    const request: Request = {
      version: 1,
      config: complete,
      target: target.name,
      bus,
      seeds,
      simulators: [...simulators],
    };
    return { ...point, config: complete, job: { id: pointId(request, toolchain), request } };
  } catch (error) {
    return { ...point, result: { version: 1, status: 'failed', reason: (error as Error).message } };
  }
}

/** Each point comes with its stored result, or else with its request written, ready to run. */
export async function plan({ axes, configs }: Space, options: PlanOptions): Promise<Point[]> {
  const count = configs.length * options.targets.length;
  if (count > MAX_POINTS) {
    throw new UsageError(`this sweep has ${count} points, and the limit is ${MAX_POINTS}: narrow it with --vary`);
  }
  const points = [];
  const seen = new Set<string>();
  for (const target of options.targets) {
    const toolchain = await toolchainHash(target, options.simulators);
    for (const config of configs) {
      const label = Object.keys(axes).map((name) => `${name}=${valueText(Reflect.get(config, name) as Value)}`);
      const point = planPoint(label.join(' ') || config.generator, config, target, toolchain, options);
      if (point.job) {
        // A parameter may make no difference on a target.
        if (seen.has(point.job.id)) continue;
        seen.add(point.job.id);
        const stored = await readResult(point.job.id);
        if (stored && stillHolds(stored, options)) point.result = stored;
        else if (stored) await dropResult(point.job.id);
        if (!point.result) await writeRequest(point.job.id, point.job.request);
      }
      points.push(point);
    }
  }
  return points;
}

export interface RunOptions extends Pick<Batch, 'command'>, Pick<PlanOptions, 'timeoutSeconds'> {
  readonly executor: Executor;
  readonly progress: Progress;
}

const titleOf = ({ label, target }: Point): string => `${label} on ${target}`;

function outcomeText(result: PointResult): string {
  if (result.status === 'dropped') return `dropped after synthesis, with ${result.reason}`;
  if (result.status !== 'measured') return result.status;
  const { luts, fmaxMHz } = result.measurement;
  return `measured, ${luts} LUTs at ${fmaxMHz} MHz`;
}

/** Fills in the results. A point whose process died is left without one, so the next run tries it again. */
export async function runPoints(points: readonly Point[], options: RunOptions): Promise<void> {
  const { executor, command, timeoutSeconds, progress } = options;
  const waiting = new Set(points.filter(({ result }) => !result));
  progress(`${points.length} points, of which ${waiting.size} are still to run`);
  if (waiting.size === 0) return;

  async function collect(): Promise<string[]> {
    for (const point of waiting) {
      point.result = await readResult(point.job!.id);
      if (!point.result) continue;
      waiting.delete(point);
      const count = `${points.length - waiting.size}/${points.length}`;
      progress(`[${count}] ${titleOf(point)}: ${outcomeText(point.result)}`);
    }
    return [...waiting].map(({ job }) => job!.id);
  }
  const inTurn = pLimit(1);
  const unfinished = (): Promise<string[]> => inTurn(collect);
  const titles = new Map(points.map((point) => [point.job?.id, titleOf(point)]));
  const describe = (id: string): string => titles.get(id)!;

  const name = `kemforge-${contentHash([process.cwd(), points.map(({ job }) => job?.id)])}`;
  await executor({ name, command, deadlineSeconds: timeoutSeconds + GRACE_SECONDS, unfinished, describe, progress });
  await unfinished();
}
