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

  const names = [
    'Congested, no loss',
    'Congested, 5% loss',
    'Short, 5% loss in bursts',
    '8 at once, CUBIC',
    'Slow first link',
  ];
  const plan = trials(100).filter(({ scenario, kem }) => kem !== 'none' && names.includes(scenario.name));
  const { observations, scheduling } = await runTestbed(plan, () => {});
  expect(observations.map(({ scenario }) => scenario.name)).toEqual(names);
  expect(scheduling.cpuSeconds).toBeGreaterThan(0);
  for (const { scenario, milliseconds, packets } of observations) {
    expect(milliseconds).toHaveLength(100);
    expect(Math.min(...milliseconds)).toBeGreaterThan(3 * (scenario.links?.[0] ?? scenario).rttMs + 3 * scenario.rttMs);
    // Twelve messages, each longer than a segment.
    expect(packets.tcp).toBeGreaterThan(100 * 12);
    expect(packets.competing > 1000).toBe(scenario.load > 0);
    expect(packets.oversized).toBe(0);
    expect(Math.abs(packets.dropped / packets.tcp - scenario.loss)).toBeLessThanOrEqual(
      scenario.loss * (scenario.lossBurstMs ? 0.8 : 0.5),
    );
  }

  expect(networkInterfaces()).toEqual(before);
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const commands = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '')));
  expect(commands.filter((command) => command.includes(workspacePath('tools', 'testbed')))).toEqual([]);
});
