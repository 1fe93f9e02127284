/** Whole sweeps through the command line, with the real tools. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SWEEP, emptyFolder, kemforge, killAfter } from './rig.ts';

test('a sweep resumes after being killed, and answers limits with a file that gen and pnr take', async () => {
  const folder = emptyFolder();
  const killed = await killAfter(kemforge(folder, [...SWEEP, '--jobs', '1']), '[1/2]');
  expect(killed.signal).toBe('SIGKILL');
  const [done, waiting] = JSON.parse((await kemforge(folder, [...SWEEP, '--dry-run', '--json'])).stdout).points;
  expect([done.status, waiting.status]).toEqual(['measured', 'to run']);
  const writtenAt = () => statSync(join(folder, 'build/points', done.id, 'result.json')).mtimeMs;
  const before = writtenAt();

  const resumed = await kemforge(folder, [...SWEEP, '--goal', 'area', '--max-dsps', '1', '--json']);
  expect([resumed.exitCode, writtenAt()]).toEqual([0, before]);
  const { targets, plot } = JSON.parse(resumed.stdout);
  const [{ points, answer }] = targets;
  expect([points.length, answer.id]).toEqual([2, points[0].id]);
  expect(readFileSync(join(folder, plot), 'utf8')).toContain('ice40-up5k');

  expect((await kemforge(folder, ['gen', '--config', answer.file, '--out', 'rtl'])).exitCode).toBe(0);
  const routed = await kemforge(folder, ['pnr', '--config', answer.file, '--seeds', '1', '--json']);
  expect(JSON.parse(routed.stdout)).toMatchObject({ luts: points[0].luts, fmaxMHz: points[0].fmaxMHz });

  const tooTight = await kemforge(folder, [...SWEEP, '--max-dsps', '0']);
  expect([tooTight.exitCode, tooTight.stderr]).toEqual([1, expect.stringContaining('no point is within the limits')]);
  expect(existsSync(join(folder, answer.file))).toBe(false);
});

test('synthesis drops the points that break a limit, and looser limits route them', async () => {
  const folder = emptyFolder();
  const args = ['explore', 'barrett', '--vary', 'multiplier', '--seeds', '1', '--sim', 'icarus', '--json'];
  const sweep = async (...limits) => JSON.parse((await kemforge(folder, [...args, ...limits])).stdout).targets[0];
  const { points, dropped } = await sweep('--max-dsps', '0');
  expect([points, dropped]).toMatchObject([[{ label: 'multiplier=lut' }], [{ reason: 'at least 1 DSP blocks' }]]);
  expect(await sweep('--max-dsps', '1')).toMatchObject({ points: { length: 2 }, dropped: [] });
});

test('points that time out or cannot be built do not end the sweep', async () => {
  const args = ['explore', 'butterfly', '--vary', 'multiplier', '--target', 'ice40-up5k', 'ice40-hx8k'];
  const { exitCode, stdout } = await kemforge(emptyFolder(), [...args, '--timeout', '1', '--json']);
  const outcomes = JSON.parse(stdout).targets.flatMap(({ failures }) => failures.map(({ status }) => status));
  expect([exitCode, outcomes]).toEqual([1, ['timed out', 'timed out', 'failed', 'timed out']]);
});
