/** Whether other work on the machine held up the testbed, from the kernel's own account of each process. */
import { readdir, readFile } from 'node:fs/promises';
import { loadavg } from 'node:os';
import type { Scheduling } from './plan.ts';

const SAMPLE_MS = 5000;

/** Over the main threads of all processes that /proc shows. One that ends counts as far as its last sample. */
export function watchScheduling(): () => Promise<Scheduling> {
  const accounts = new Map<string, { first: number[]; last: number[] }>();
  const loads: number[] = [];
  const sample = async (): Promise<void> => {
    loads.push(loadavg()[0]!);
    for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
      const text = await readFile(`/proc/${pid}/schedstat`, 'latin1').catch(() => undefined);
      const last = text?.split(' ').map(Number);
      if (last) accounts.set(pid, { first: accounts.get(pid)?.first ?? last, last });
    }
  };
  const [started, timer] = [sample(), setInterval(() => void sample(), SAMPLE_MS)];

  return async () => {
    clearInterval(timer);
    await started.then(sample);
    const [runningNs, waitingNs, wakeUps] = [0, 1, 2].map((column) =>
      [...accounts.values()].reduce((sum, { first, last }) => sum + last[column]! - first[column]!, 0),
    ) as [number, number, number];
    return {
      loadAverage: loads.reduce((a, b) => a + b) / loads.length,
      cpuSeconds: runningNs / 1e9,
      meanWaitUs: waitingNs / 1000 / Math.max(wakeUps, 1),
    };
  };
}
