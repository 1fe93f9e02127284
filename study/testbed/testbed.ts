/** Real relay processes on lossy links, inside namespaces that vanish with their first process. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../../src/errors.ts';
import { isDebian, unpackDebian } from '../../tools/debian.ts';
import { type Progress, eachMinuteOf } from '../../tools/jobs.ts';
import { run } from '../../tools/run.ts';
import { inScratchFolder } from '../../tools/workspace.ts';
import { describeMachine } from '../machine.ts';
import { expectedMinutes, type Recording, type Run, type Trial, trials } from './plan.ts';
import { scriptArguments } from './script.ts';

const PACKAGES = ['iproute2', 'nftables', 'ethtool', 'vde-switch', 'vde-wirefilter', 'libc-bin'];
/** No privilege is needed, no route leads out, and the kernel ends every process inside when the first one ends. */
const NAMESPACES = ['--map-root-user', '--net', '--mount', '--pid', '--mount-proc', '--fork', '--kill-child'];

export async function runTestbed(plan: readonly Trial[], progress: Progress): Promise<Run> {
  if (!isDebian()) throw new UsageError('it needs Debian, from which it takes its network tools');
  progress("Testbed: unpacking Debian's network tools, unless they are here");
  const root = await unpackDebian({ name: 'testbed', suite: 'trixie', packages: PACKAGES });
  const minutes = Math.ceil(expectedMinutes(plan));
  const report = (past: number): void => progress(`Testbed: ${plan.length} trials, ${past} of about ${minutes} min`);
  report(0);
  return inScratchFolder(async (folder) => {
    const inside = [process.execPath, ...scriptArguments('study/testbed/inside'), root, folder, JSON.stringify(plan)];
    await eachMinuteOf(run('unshare', [...NAMESPACES, ...inside], { timeoutSeconds: 60 * (3 + 3 * minutes) }), report);
    return JSON.parse(await readFile(join(folder, 'run.json'), 'utf8'));
  });
}

/** Runs every trial. `costs` should have been measured just before. */
export async function recordTestbed(builds: number, costs: Recording['costs'], progress: Progress): Promise<Recording> {
  const machine = describeMachine();
  const run = await runTestbed(trials(builds), progress);
  return { version: 1, machine, costs: { none: costs.none, 'ML-KEM-768': costs['ML-KEM-768'] }, ...run };
}
