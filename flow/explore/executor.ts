/** Where points run. An executor only starts commands: each point keeps its own time limit and stores its own result. */
import pLimit from 'p-limit';
import { CORES, type Progress } from '../../tools/jobs.ts';
import { ToolFailure, run } from '../../tools/run.ts';

export interface Batch {
  /** Names the sweep. It is the same when the sweep is resumed. */
  readonly name: string;
  /** With a point's id after it, this runs that point. */
  readonly command: readonly [string, ...string[]];
  /** After this long a point has failed to stop by itself. */
  readonly deadlineSeconds: number;
  /** Looks for new results, and gives the points that still have none. */
  readonly unfinished: () => Promise<string[]>;
  readonly progress: Progress;
}

/** Gives each unfinished point one try. */
export type Executor = (batch: Batch) => Promise<void>;

/** A point routes its seeds side by side. */
export const defaultJobs = (seeds: number): number => Math.ceil(CORES / seeds);

export function localExecutor(jobs: number): Executor {
  return async ({ command: [program, ...args], deadlineSeconds, unfinished }) => {
    await pLimit(jobs).map(await unfinished(), async (id) => {
      // Sharing the terminal, a point gets a signal that it can catch when the sweep ends, and so stops its tools.
      await run(program, [...args, id], { timeoutSeconds: deadlineSeconds, interactive: true }).catch((error) => {
        if (!(error instanceof ToolFailure)) throw error;
      });
      await unfinished();
    });
  };
}
