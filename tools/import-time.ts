/** Measures the time from importing the built `kemforge/mlkem` to its first key pair, in fresh processes. */
import { join } from 'node:path';
import { spread } from '../src/evaluation/statistics.ts';
import { run } from './run.ts';

const PROCESSES = 31;
const SCRIPT = `
  const [start, usage] = [performance.now(), process.cpuUsage()];
  (await import('kemforge/mlkem')).ml_kem768.keygen();
  const [wall, { user, system }] = [performance.now() - start, process.cpuUsage(usage)];
  console.log(JSON.stringify({ wall, cpu: (user + system) / 1000 }));`;

const options = { cwd: join(import.meta.dirname, '..'), timeoutSeconds: 60 };
const samples: Record<'wall' | 'cpu', number>[] = [];
while (samples.length < PROCESSES) {
  samples.push(JSON.parse(await run(process.execPath, ['--input-type=module', '--eval', SCRIPT], options)));
}
console.log(
  `Import to first key on Node ${process.versions.node}, in ${PROCESSES} processes. The goal is at most 30 ms.`,
);
for (const [clock, label] of [
  ['wall', 'Elapsed'],
  ['cpu', 'CPU time'],
] as const) {
  const { median, p25, p75 } = spread(samples.map((sample) => sample[clock]));
  console.log(`${label}: median ${median.toFixed(1)} ms, quartiles ${p25.toFixed(1)} and ${p75.toFixed(1)}`);
}
