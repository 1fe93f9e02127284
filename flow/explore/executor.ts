/** Where points run. An executor only starts commands: each point keeps its own time limit and stores its own result. */
import pLimit from 'p-limit';
import { CORES, type Progress, eachMinuteOf } from '../../tools/jobs.ts';
import { ToolFailure, run } from '../../tools/run.ts';
import { lastStep } from './point.ts';

export interface Batch {
  /** Names the sweep. It is the same when the sweep is resumed. */
  readonly name: string;
  /** With a point's id after it, this runs that point. */
  readonly command: readonly [string, ...string[]];
  /** After this long a point has failed to stop by itself. */
  readonly deadlineSeconds: number;
  /** Looks for new results, and gives the points that still have none. */
  readonly unfinished: () => Promise<string[]>;
  /** Names a point for people. */
  readonly describe: (id: string) => string;
  readonly progress: Progress;
}

/** Gives each unfinished point one try. */
export type Executor = (batch: Batch) => Promise<void>;

/** A point routes its seeds side by side. */
export const defaultJobs = (seeds: number): number => Math.ceil(CORES / seeds);

export function localExecutor(jobs: number): Executor {
  return async ({ command: [program, ...args], deadlineSeconds, unfinished, describe, progress }) => {
    await pLimit(jobs).map(await unfinished(), async (id) => {
      progress(`  ${describe(id)}: started`);
      // Sharing the terminal, a point gets a signal that it can catch when the sweep ends, and so stops its tools.
      const running = run(program, [...args, id], { timeoutSeconds: deadlineSeconds, interactive: true });
      const report = (minutes: number): void =>
        void lastStep(id).then((step) => progress(`  ${describe(id)}, after ${minutes} min: ${step ?? 'starting'}`));
      await eachMinuteOf(running, report).catch((error: unknown) => {
        if (!(error instanceof ToolFailure)) throw error;
      });
      await unfinished();
    });
  };
}
