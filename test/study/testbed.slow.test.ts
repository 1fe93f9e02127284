import { readdir, readFile } from 'node:fs/promises';
import { networkInterfaces } from 'node:os';
import { expect, it, onTestFinished } from 'vitest';
import { trials } from '../../study/testbed/plan.ts';
import { runTestbed } from '../../study/testbed/testbed.ts';
import { isDebian } from '../../tools/debian.ts';
import { workspacePath } from '../../tools/workspace.ts';

/** The distance to the model depends on how quiet the machine is, so this checks what the links do. */
it('the testbed delays and drops real packets, and leaves nothing behind', async (context) => {
  if (!isDebian() && !process.env.KEMFORGE_NO_SKIP) context.skip('the testbed takes its tools from Debian');
  const { execArgv } = process;
  process.execArgv = ['--import', 'tsx'];
  onTestFinished(() => void (process.execArgv = execArgv));
  const before = networkInterfaces();

  const plan = trials(100).filter(
    ({ scenario, kem }) => kem !== 'none' && ['0% loss', '5% loss'].includes(scenario.name),
  );
  const observations = await runTestbed(plan, () => {});
  expect(observations.map(({ scenario }) => scenario.loss)).toEqual([0, 0.05]);
  for (const { scenario, milliseconds, packets } of observations) {
    expect(milliseconds).toHaveLength(100);
    expect(Math.min(...milliseconds)).toBeGreaterThan(6 * scenario.rttMs);
    // Twelve messages of two segments each.
    expect(packets.tcp).toBeGreaterThan(100 * 24);
    expect(packets.competing).toBeGreaterThan(1000);
    expect(packets.oversized).toBe(0);
    expect(Math.abs(packets.dropped / packets.tcp - scenario.loss)).toBeLessThanOrEqual(scenario.loss / 2);
  }

  expect(networkInterfaces()).toEqual(before);
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const commands = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '')));
  expect(commands.filter((command) => command.includes(workspacePath('tools', 'testbed')))).toEqual([]);
});
