/** Runs points as Slurm job arrays. Every node must see this folder, Node and the tools under the same paths. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../src/errors.ts';
import { writeAtomically } from '../../src/files.ts';
import { run } from '../../tools/run.ts';
import { workspacePath } from '../../tools/workspace.ts';
import type { Batch, Executor } from './executor.ts';

/** What Slurm's default MaxArraySize allows. */
const ARRAY_SIZE = 1000;
/** The controller is shared, so the pauses between questions grow to this. */
const LONGEST_PAUSE_MS = 30_000;

export interface SlurmOptions {
  /** At most this many points of an array run at once. Default: as many as Slurm allows. */
  readonly jobs?: number;
  /** Further options for sbatch. They may override the time limit and the log's name. */
  readonly sbatch: readonly string[];
}

function slurm(program: 'sbatch' | 'squeue', args: readonly string[]): Promise<string> {
  return run(program, args, { timeoutSeconds: 300 }).catch((error: Error) => {
    throw new UsageError(
      error instanceof UsageError ? `--executor slurm needs Slurm's ${program} on PATH` : error.message,
    );
  });
}

/** The command comes as the script's arguments, so no path passes through a shell. */
function arrayScript(ids: readonly string[]): string {
  const cases = ids.map((id, index) => `  ${index}) exec "$@" ${id} ;;\n`);
  return `#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n${cases.join('')}esac\n`;
}

async function isQueued({ name }: Batch): Promise<boolean> {
  // Warnings come with the output, so look for a job's id.
  return /^\d+$/m.test(await slurm('squeue', ['--me', '--all', '--noheader', '--format=%A', `--name=${name}`]));
}

async function waitForJobs(batch: Batch): Promise<void> {
  batch.progress(`The jobs go on if you leave. To stop them: scancel --name=${batch.name}`);
  for (let pause = 1000; await isQueued(batch); pause = Math.min(1.1 * pause, LONGEST_PAUSE_MS)) {
    await sleep(pause);
    await batch.unfinished();
  }
}

export function slurmExecutor({ jobs, sbatch }: SlurmOptions): Executor {
  return async (batch) => {
    const { name, command, deadlineSeconds, unfinished, progress } = batch;
    if (await isQueued(batch)) {
      progress('Waiting for the jobs that an earlier run of this sweep submitted');
      await waitForJobs(batch);
    }
    const folder = workspacePath('slurm', name);
    const waiting = await unfinished();
    if (waiting.length === 0) return;
    while (waiting.length > 0) {
      const ids = waiting.splice(0, ARRAY_SIZE);
      const script = join(folder, `from-${ids[0]}.sh`);
      await writeAtomically(script, arrayScript(ids));
      const answer = await slurm('sbatch', [
        `--time=${Math.ceil(deadlineSeconds / 60)}`,
        `--output=${join(folder.replaceAll('%', '%%'), '%A_%a.log')}`,
        '--export=ALL',
        ...sbatch,
        // The sweep finds its jobs and their results by these, so they come last.
        `--job-name=${name}`,
        `--chdir=${process.cwd()}`,
        `--array=0-${ids.length - 1}${jobs ? `%${jobs}` : ''}`,
        script,
        ...command,
      ]);
      progress(`${answer.trim()}, an array of ${ids.length}. Its logs are in ${folder}`);
    }
    await waitForJobs(batch);
  };
}
