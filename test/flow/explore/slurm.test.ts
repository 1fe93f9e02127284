/** The Slurm executor against stand-ins for sbatch and squeue. slurm.slow.test.ts has the real ones. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { slurmExecutor } from '../../../flow/explore/slurm.ts';
import { emptyFolder } from './rig.ts';

vi.mock('node:timers/promises', () => ({ setTimeout: async () => {} }));

let bin;
beforeEach(() => {
  bin = emptyFolder();
  for (const name of ['PATH', 'KEMFORGE_BUILD']) vi.stubEnv(name, bin);
});
afterEach(() => vi.unstubAllEnvs());

/** Each call is logged, and `$n` counts them from 1. */
function install(name, script) {
  const log = `"$KEMFORGE_BUILD/${name}.log"`;
  const text = `#!/bin/sh\necho "$*" >>${log}\nn=0; while read -r _; do n=$((n+1)); done <${log}\n${script}\n`;
  writeFileSync(join(bin, name), text, { mode: 0o755 });
}

const calls = (name) =>
  existsSync(join(bin, `${name}.log`))
    ? readFileSync(join(bin, `${name}.log`), 'utf8')
        .trim()
        .split('\n')
    : [];

async function execute(sbatch = [], ids = ['a']) {
  const printed = [];
  const batch = { name: 'n', command: ['/bin/echo'], deadlineSeconds: 60, progress: (line) => printed.push(line) };
  await slurmExecutor({ sbatch })({ ...batch, unfinished: async () => [...ids] });
  return printed;
}

test('more points than an array holds go into several, each once', async () => {
  await expect(execute()).rejects.toThrow("--executor slurm needs Slurm's squeue on PATH");
  const all = Array.from({ length: 1002 }, (_, i) => i.toString(16));
  // This sbatch runs only the second task of each array.
  install(
    'sbatch',
    `while [ "\${1#--}" != "$1" ]; do last=$1; shift; done; echo $last $(SLURM_ARRAY_TASK_ID=1 /bin/sh "$@")`,
  );
  install('squeue', '');
  const printed = await execute([], all);
  expect(printed.slice(0, 2).map((line) => line.split(',')[0])).toEqual([
    '--array=0-999 1',
    `--array=0-1 ${all[1001]}`,
  ]);
});

test('a failed squeue is asked again, and only a state that is final ends the wait', async () => {
  install('sbatch', 'echo Submitted batch job 7');
  install('squeue', 'case $n in 1|3|4) exit 1;; 5) echo 7 RUNNING;; 6) echo 7 SUSPENDED;; 7) echo 7 COMPLETED;; esac');
  const printed = await execute();
  expect([calls('sbatch').length, calls('squeue').length]).toEqual([1, 7]);
  expect(printed.slice(-2)).toEqual(['In Slurm: 1 running, 0 waiting', 'In Slurm: 0 running, 1 waiting']);
});

test('nothing is submitted while squeue cannot say what is queued', async () => {
  install('sbatch', '');
  install('squeue', 'echo squeue: error: Unable to contact slurm controller; exit 1');
  await expect(execute()).rejects.toThrow('Unable to contact');
  expect(calls('sbatch')).toEqual([]);
});

test("the user's filters for squeue do not hide the jobs", async () => {
  vi.stubEnv('SQUEUE_PARTITION', 'other');
  install('sbatch', '');
  install('squeue', '[ -n "$SQUEUE_PARTITION" ] || [ $n -gt 1 ] || echo 7 PENDING');
  expect((await execute())[0]).toContain('an earlier run');
});

test.each([
  [['--clusters=far']],
  [['-Mfar']],
  [['-M', 'far']],
  [['--cluster', 'far']],
  [[], 'SBATCH_CLUSTERS'],
  [[], 'SLURM_CLUSTERS'],
])('jobs are looked for on the cluster of %j %s', async (sbatch, variable) => {
  if (variable) vi.stubEnv(variable, 'far');
  install('sbatch', '');
  install('squeue', '');
  await execute(sbatch);
  expect(calls('squeue').map((line) => line.split(' ').at(-1))).toEqual(['--clusters=far', '--clusters=far']);
});

test('a run that names no cluster finds the jobs that the last one sent elsewhere', async () => {
  install('sbatch', 'echo Submitted batch job 7 on cluster b');
  install('squeue', '');
  await execute(['--clusters=a,b']);
  install('squeue', 'case "$*" in *--clusters=b) [ $n -gt 4 ] || printf "CLUSTER: b\\n7 PENDING\\n";; esac');
  expect((await execute()).slice(0, 2)).toEqual([
    expect.stringContaining('an earlier run'),
    expect.stringContaining('scancel --clusters=b --name=n'),
  ]);
});
