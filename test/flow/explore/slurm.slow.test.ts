/** `npm run verify:slurm`: sweeps on Debian's Slurm, in namespaces that have only loopback. */
import { once } from 'node:events';
import { readFileSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { isDebian, unpackDebian } from '../../../tools/debian.ts';
import { SWEEP, emptyFolder, kemforge, killAfter } from './rig.ts';
import { skipFor } from '../../support/skip.ts';

const CONF = 'SLURM_CONF=/run/slurm/slurm.conf';
let cluster;

/** Debian 12's packages still have files in /bin and /lib, which on a running system are links into /usr. */
async function mergeIntoUsr(root) {
  const apart = readdirSync(root, { withFileTypes: true }).filter(
    (entry) => entry.isDirectory() && ['bin', 'sbin', 'lib'].includes(entry.name),
  );
  for (const { name } of apart) await execa('cp', ['-an', name, 'usr'], { cwd: root });
}

beforeAll(async () => {
  if (!isDebian() || process.getuid() !== 0) return;
  const [, suite] = /^VERSION_CODENAME=(\w+)/m.exec(readFileSync('/etc/os-release', 'utf8'));
  const packages = ['slurmctld', 'slurmd', 'slurm-client', 'munge', 'iproute2'];
  const root = await unpackDebian({ name: `slurm-${suite}`, suite, packages, prepare: mergeIntoUsr });
  const script = join(import.meta.dirname, 'slurm-cluster.sh');
  const namespaces = ['--net', '--pid', '--mount-proc', '--fork', '--kill-child'];
  cluster = execa('unshare', [...namespaces, 'env', CONF, 'PATH=/usr/sbin:/usr/bin', 'sh', script], { cwd: root });
  await Promise.race([once(cluster.stdout, 'data'), cluster]);
}, 600_000);

afterAll(async () => {
  cluster?.stdin.end();
  await cluster;
});

beforeEach((context) => {
  if (cluster) return;
  const reason = "these tests start Debian's Slurm, so they need Debian and root";
  skipFor(context, reason);
});

function inCluster(folder) {
  const ns = `/proc/${cluster.pid}/ns`;
  const namespaces = [`--net=${ns}/net`, `--mount=${ns}/mnt`, `--pid=${ns}/pid_for_children`];
  return ['nsenter', ...namespaces, 'env', '--chdir', realpathSync(folder), CONF];
}

async function slurm(...command) {
  const [program, ...args] = inCluster('/');
  return (await execa(program, [...args, ...command])).stdout;
}

const sweep = (folder, ...args) => kemforge(folder, [...SWEEP, '--executor', 'slurm', ...args], inCluster(folder));

test('a sweep runs as one array, and when killed finds its jobs again instead of submitting more', async () => {
  const folder = emptyFolder();
  // Held jobs cannot finish before the second run looks for them.
  const first = await killAfter(sweep(folder, '--sbatch=--hold', '--jobs', '2'), 'scancel');
  const [, job] = /Submitted batch job (\d+), an array of 2/.exec(first.stderr);
  expect(await slurm('squeue', '--noheader', '--format=%i')).toBe(`${job}_[0-1%2]`);

  const filtered = [...inCluster(folder), 'SQUEUE_STATES=RUNNING', 'SQUEUE_ACCOUNT=other'];
  const resumed = kemforge(folder, [...SWEEP, '--executor', 'slurm', '--json'], filtered);
  let printed = '';
  resumed.stderr.on('data', (chunk) => (printed += chunk));
  await vi.waitFor(() => expect(printed).toContain('an earlier run of this sweep'), { timeout: 120_000 });
  await slurm('scontrol', 'release', job);
  const { exitCode, stdout, stderr } = await resumed;
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: expect.not.stringContaining('Submitted') });
  expect(
    (await slurm('squeue', '--noheader', '--states=all', '--array', '--format=%i %T')).split('\n').toSorted(),
  ).toEqual([`${job}_0 COMPLETED`, `${job}_1 COMPLETED`]);
  const findings = JSON.parse(stdout);
  expect(findings.targets[0].points.map(({ dsps }) => dsps)).toEqual([1, 1]);

  // The results are the same ones whichever executor asks.
  const local = await kemforge(folder, [...SWEEP, '--json']);
  expect(local.stderr).toContain('2 points, of which 0 are still to run');
  expect(JSON.parse(local.stdout)).toEqual(findings);
});

test('cancelled jobs leave their points unfinished, to be submitted by the next run', async () => {
  const folder = emptyFolder();
  const running = sweep(folder, '--sbatch=--hold');
  await vi.waitFor(async () => expect(await slurm('squeue', '--noheader')).not.toBe(''), {
    timeout: 120_000,
    interval: 500,
  });
  await slurm('scancel', '--user=root');
  const { exitCode, stdout } = await running;
  expect([exitCode, stdout.match(/: unfinished: /g).length]).toEqual([1, 2]);

  const next = await sweep(folder, '--timeout', '1');
  expect(next.stderr).toContain('an array of 2');
  expect(next.stdout.match(/timed out: not done after 1 s/g)).toHaveLength(2);
});

test("sbatch's refusal is passed on", async () => {
  const { exitCode, stderr } = await sweep(emptyFolder(), '--sbatch=--partition=none');
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('invalid partition specified: none')]);
});
