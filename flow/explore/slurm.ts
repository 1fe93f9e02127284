/** Runs points as Slurm job arrays. Every node must see this folder, Node and the tools under the same paths. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../src/errors.ts';
import { writeAtomically } from '../../src/files.ts';
import { ToolFailure, run } from '../../tools/run.ts';
import { workspacePath } from '../../tools/workspace.ts';
import type { Batch, Executor } from './executor.ts';

/** What Slurm's default MaxArraySize allows. */
const ARRAY_SIZE = 1000;
/** The controller is shared, so the pauses between questions grow to this. */
const LONGEST_PAUSE_MS = 30_000;
/** How many times in a row squeue may fail: about two minutes' worth before any job is known, and then an hour's. */
const MAX_FAILURES = { starting: 8, waiting: 120 };
/** From squeue(1). A job in any other state, such as SUSPENDED or REQUEUE_HOLD, may still run. */
const ENDED = 'BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED REVOKED TIMEOUT';
/** In a list of clusters: the one that Slurm takes when none is named. */
const LOCAL = '.';

export interface SlurmOptions {
  /** At most this many points of an array run at once. Default: as many as Slurm allows. */
  readonly jobs?: number;
  /** Further options for sbatch. They may override the time limit and the log's name. */
  readonly sbatch: readonly string[];
}

function slurm(program: 'sbatch' | 'squeue', args: readonly string[]): Promise<string> {
  // These variables filter what squeue shows.
  const filters = Object.keys(process.env).filter((name) => /^(SQUEUE_|SLURM_CLUSTERS$)/.test(name));
  const env = Object.fromEntries(program === 'squeue' ? filters.map((name) => [name, undefined]) : []);
  return run(program, args, { env, timeoutSeconds: 300 }).catch((error: Error) => {
    throw error instanceof UsageError ? new UsageError(`--executor slurm needs Slurm's ${program} on PATH`) : error;
  });
}

/** The command comes as the script's arguments, so no path passes through a shell. */
function arrayScript(ids: readonly string[]): string {
  const cases = ids.map((id, index) => `  ${index}) exec "$@" ${id} ;;\n`);
  return `#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n${cases.join('')}esac\n`;
}

/** Where sbatch will submit, by its options or else its environment. */
function requestedClusters(sbatch: readonly string[]): string {
  const options = [...sbatch.join('\n').matchAll(/^(?:--clusters?[=\n]|-M\s*)(.+)$/gm)];
  return options.at(-1)?.[1] || process.env['SBATCH_CLUSTERS'] || process.env['SLURM_CLUSTERS'] || LOCAL;
}

const clusterOption = (cluster: string): string[] => (cluster === LOCAL ? [] : [`--clusters=${cluster}`]);

/** The state of each task of the sweep that has not ended. */
async function activeTasks(name: string, clusters: ReadonlySet<string>): Promise<string[]> {
  const query = ['--me', '--all', '--array', '--states=all', '--noheader', '--format=%A %T', `--name=${name}`];
  const answers = await Promise.all([...clusters].map((each) => slurm('squeue', [...query, ...clusterOption(each)])));
  // Warnings and clusters' names come with the output, so look for jobs' ids.
  const states = Array.from(answers.join('\n').matchAll(/^\d+(?: (\w+))?$/gm), ([, state = 'QUEUED']) => state);
  return states.filter((state) => !ENDED.split(' ').includes(state));
}

/** A controller that restarts, or is busy, makes squeue fail for a while. That never counts as an empty queue. */
async function askUntilAnswered(batch: Batch, clusters: ReadonlySet<string>, maxFailures: number): Promise<string[]> {
  for (let failures = 0; ; failures++) {
    try {
      return await activeTasks(batch.name, clusters);
    } catch (error) {
      if (!(error instanceof ToolFailure)) throw error;
      if ((await batch.unfinished()).length === 0) return [];
      if (failures === maxFailures)
        throw new UsageError(`${error.message}\nAny jobs go on, and the same command finds them again`);
      if (failures === 0) batch.progress(`${error.message}\nTrying again`);
      await sleep(Math.min(1000 * 2 ** failures, LONGEST_PAUSE_MS));
    }
  }
}

async function waitForJobs(batch: Batch, clusters: ReadonlySet<string>): Promise<void> {
  const commands = [...clusters].map((each) => ['scancel', ...clusterOption(each), `--name=${batch.name}`].join(' '));
  batch.progress(`The jobs go on if you leave. To stop them: ${commands.join('; ')}`);
  let shown = '';
  for (let pause = 1000; ; pause = Math.min(1.1 * pause, LONGEST_PAUSE_MS)) {
    const states = await askUntilAnswered(batch, clusters, MAX_FAILURES.waiting);
    if (states.length === 0) return;
    const running = states.filter((state) => state === 'RUNNING').length;
    const summary = `In Slurm: ${running} running, ${states.length - running} waiting`;
    if (summary !== shown) batch.progress((shown = summary));
    await sleep(pause);
    await batch.unfinished();
  }
}

export function slurmExecutor({ jobs, sbatch }: SlurmOptions): Executor {
  return async (batch) => {
    const { name, command, deadlineSeconds, unfinished, progress } = batch;
    const folder = workspacePath('slurm', name);
    // An earlier run of this sweep may have submitted to other clusters.
    const record = join(folder, 'clusters');
    const used = new Set((await readFile(record, 'utf8').catch(() => '')).match(/^[\w.-]+$/gm));
    const candidates = new Set([...used, requestedClusters(sbatch)]);
    if ((await askUntilAnswered(batch, candidates, MAX_FAILURES.starting)).length > 0) {
      progress('Waiting for the jobs that an earlier run of this sweep submitted');
      await waitForJobs(batch, candidates);
    }
    const waiting = await unfinished();
    if (waiting.length === 0) return;
    used.clear();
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
      ]).catch((error: Error) => {
        throw new UsageError(error.message);
      });
      // The second form is that of --parsable.
      const chosen = /(?:\d on cluster |^\d+;)(\S+)$/m.exec(answer)?.[1];
      for (const cluster of (chosen ?? requestedClusters(sbatch)).split(',')) used.add(cluster);
      await writeAtomically(record, `${[...used].join('\n')}\n`);
      progress(`${answer.trim()}, an array of ${ids.length}. Its logs are in ${folder}`);
    }
    await waitForJobs(batch, used);
  };
}
