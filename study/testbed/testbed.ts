/** Real relay processes on lossy links, inside namespaces that vanish with their first process. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../../src/errors.ts';
import { isDebian, unpackDebian } from '../../tools/debian.ts';
import { type Progress, eachMinuteOf } from '../../tools/jobs.ts';
import { run } from '../../tools/run.ts';
import { inScratchFolder } from '../../tools/workspace.ts';
import type { Observation, Trial } from './plan.ts';
import { scriptArguments } from './script.ts';

const PACKAGES = ['iproute2', 'nftables', 'ethtool', 'vde-switch', 'vde-wirefilter', 'libc-bin'];
/** No privilege is needed, no route leads out, and the kernel ends every process inside when the first one ends. */
const NAMESPACES = ['--map-root-user', '--net', '--mount', '--pid', '--mount-proc', '--fork', '--kill-child'];
const SECONDS_PER_BUILD = 0.6;

export async function runTestbed(plan: readonly Trial[], progress: Progress): Promise<Observation[]> {
  if (!isDebian()) throw new UsageError('it needs Debian, from which it takes its network tools');
  progress("Testbed: unpacking Debian's network tools, unless they are here");
  const root = await unpackDebian({ name: 'testbed', suite: 'trixie', packages: PACKAGES });
  const builds = Math.max(...plan.map(({ scenario }) => scenario.builds));
  const minutes = Math.ceil((builds * SECONDS_PER_BUILD) / 60);
  const report = (past: number): void =>
    progress(`Testbed: ${builds} builds in each trial, ${past} of about ${minutes} min`);
  report(0);
  return inScratchFolder(async (folder) => {
    const inside = [process.execPath, ...scriptArguments('study/testbed/inside'), root, folder, JSON.stringify(plan)];
    await eachMinuteOf(run('unshare', [...NAMESPACES, ...inside], { timeoutSeconds: 60 * (3 + 3 * minutes) }), report);
    return JSON.parse(await readFile(join(folder, 'observations.json'), 'utf8'));
  });
}
