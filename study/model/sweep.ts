/** Runs points on every core. The time of each build goes to a file at once, so memory does not grow with them. */
import { createReadStream, createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { execaNode } from 'execa';
import { Failure } from '../../src/errors.ts';
import type { Point } from '../../src/evaluation/model/assumptions.ts';
import type { CostTable } from '../../src/evaluation/model/forecast.ts';
import { type Settings, settingsOf } from '../../src/evaluation/model/scenario.ts';
import type { Swept } from '../../src/evaluation/model/sweep.ts';
import { fileError } from '../../src/files.ts';
import { CORES, type Progress } from '../../tools/jobs.ts';
import { BUILDS_HEADER, type Job, type Outcome } from './point.ts';

const WORKER = join(import.meta.dirname, `worker${extname(import.meta.filename)}`);
const PROGRESS_MS = 5000;

export interface PointResult {
  /** Counted from 1, as in the CSV files. */
  readonly point: number;
  readonly scenario: Settings;
  readonly swept: Swept;
  readonly handshakes: readonly Outcome[];
}

/** Takes jobs from `queue`, which it shares with other workers, until none is left. */
async function work(queue: Job[], onDone: (job: Job, outcomes: Outcome[]) => void): Promise<void> {
  const worker = execaNode(WORKER, { ipc: true, reject: false, buffer: { ipc: false } });
  try {
    for (let job; (job = queue.shift());) {
      const [answer] = await Promise.all([worker.getOneMessage(), worker.sendMessage({ ...job })]).catch(async () => {
        throw new Failure(`a process of the model ended early: ${(await worker).message}`);
      });
      if (!Array.isArray(answer)) fileError('write', job.file)(answer as NodeJS.ErrnoException);
      onDone(job, answer as Outcome[]);
    }
  } finally {
    queue.length = 0;
    worker.kill();
    await worker;
  }
}

async function* rowsOf(jobs: readonly Job[]): AsyncGenerator<string | Buffer> {
  yield BUILDS_HEADER;
  for (const { file } of jobs) {
    yield* createReadStream(file);
    await rm(file);
  }
}

/** Writes the time of every build to `buildsFile`, and uses other names beside it meanwhile. */
export async function runSweep(
  points: readonly Point[],
  costs: CostTable,
  buildsFile: string,
  progress: Progress,
): Promise<PointResult[]> {
  const jobs = points.map(({ scenario }, i) => ({ point: i + 1, scenario, costs, file: `${buildsFile}.${i + 1}` }));
  const [queue, outcomes] = [[...jobs], new Map<Job, Outcome[]>()];
  const report = (): void => progress(`Simulated ${outcomes.size} of ${jobs.length} points`);
  const timer = setInterval(report, PROGRESS_MS);
  const workers = jobs.slice(0, CORES).map(() => work(queue, (job, result) => outcomes.set(job, result)));
  await Promise.all(workers).finally(() => clearInterval(timer));
  await pipeline(rowsOf(jobs), createWriteStream(buildsFile)).catch(fileError('write', buildsFile));

  return jobs.map((job, index) => ({
    point: job.point,
    scenario: settingsOf(job.scenario),
    swept: points[index]!.swept,
    handshakes: outcomes.get(job)!,
  }));
}
