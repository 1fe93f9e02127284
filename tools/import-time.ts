/** Measures the time from importing the built `kemforge/mlkem` to its first key pair, in fresh processes. */
import { join } from 'node:path';
import { spread } from '../src/evaluation/statistics.ts';
import { run } from './run.ts';

const PROCESSES = 31;
const SCRIPT = `
  const start = performance.now();
  (await import('kemforge/mlkem')).ml_kem768.keygen();
  const milliseconds = performance.now() - start;
  console.log(milliseconds);`;

const options = { cwd: join(import.meta.dirname, '..'), timeoutSeconds: 60 };
const samples: number[] = [];
while (samples.length < PROCESSES) {
  samples.push(parseFloat(await run(process.execPath, ['--input-type=module', '--eval', SCRIPT], options)));
}
const { median, p25, p75 } = spread(samples);
console.log(
  `Import to first key, Node ${process.versions.node}: ${median.toFixed(1)} ms`,
  `(median of ${PROCESSES} processes; quartiles ${p25.toFixed(1)} and ${p75.toFixed(1)}; the goal is at most 30)`,
);
