import type { Command } from 'commander';
import { Failure } from '../../src/errors.ts';
import { cell, goalTable, handshakeTable, kemTable } from '../../src/evaluation/bench-tables.ts';
import type { Measurements } from '../../src/evaluation/bench.ts';
import type { ContenderName } from '../../src/evaluation/contenders.ts';
import type { Goal } from '../../src/evaluation/goals.ts';
import type { BackendName } from '../../src/mlkem/backends/index.ts';
import type { KemName } from '../../src/mlkem/params.ts';
import { integer, kemOption } from '../arguments.ts';
import { printResult, progress, table } from '../output.ts';

function speedText(result: Measurements & { goals: Goal[] }): string {
  const { machine, rounds, batch, x25519, absent, goals } = result;
  return [
    `${machine.cpu} (${machine.arch}), Node ${machine.node}, OpenSSL ${machine.openssl}`,
    `µs of CPU time per call: median ± half the interquartile range of ${rounds} rounds of ${batch} calls`,
    `One X25519 agreement: ${cell(x25519)}`,
    ...[kemTable(result), handshakeTable(result), goalTable(goals)].map(({ head, rows }) => table(head, rows)),
    ...Object.entries(absent).map(([backend, reason]) => `Without ${backend}: ${reason}`),
  ].join('\n');
}

async function speed(options: {
  kem?: KemName[];
  backend?: ContenderName[];
  rounds: number;
  json?: boolean;
}): Promise<void> {
  const { measure } = await import('../../src/evaluation/bench.ts');
  const { judge } = await import('../../src/evaluation/goals.ts');
  progress(`Timing ${options.rounds} rounds`);
  const measurements = await measure({ rounds: options.rounds, kems: options.kem, backends: options.backend });
  printResult({ ...measurements, goals: judge(measurements) }, options.json, speedText);
}

async function leakage(options: {
  kem: KemName;
  backend: BackendName;
  samples: number;
  json?: boolean;
}): Promise<void> {
  const { loadKem } = await import('../../src/mlkem/backends/index.ts');
  const { T_LIMIT, testLeakage } = await import('../../src/evaluation/leakage.ts');
  const { kem, backend, samples, json } = options;
  const subject = await loadKem(backend, kem);
  progress(`Timing ${samples} decapsulations in each of three tests`);
  const tests = testLeakage(subject, samples);
  printResult({ kem, backend, samples, tests }, json, () =>
    table(
      ['Fixed versus random', "Welch's t", 'Difference, ns', `|t| > ${T_LIMIT}`],
      tests.map(({ test, t, differenceNs, leaks }) => [
        test,
        t.toFixed(1),
        differenceNs.toFixed(1),
        leaks ? 'yes' : 'no',
      ]),
    ),
  );
  for (const { test, leaks } of tests) {
    if (test !== 'planted leak' && leaks) throw new Failure(`the time of Decaps depends on the ${test}`);
    if (test === 'planted leak' && !leaks)
      throw new Failure('the planted leak went unseen: use more --samples, or a quieter machine');
  }
}

export function register(program: Command): void {
  const bench = program.command('bench').description('measure ML-KEM and the handshake in software');
  bench
    .command('speed', { isDefault: true })
    .description('time every operation and back end, beside X25519 and whole handshakes')
    .addOption(kemOption('--kem <names...>', 'only these parameter sets'))
    .option('--backend <names...>', 'only these rows, such as simd, noble, openssl, liboqs or libsodium')
    .option('--rounds <n>', 'how many times to time each', integer(1, 10_000), 100)
    .option('--json', 'print one JSON object')
    .action(speed);
  bench
    .command('leakage')
    .description('test whether the time of Decaps depends on the ciphertext or the secret key')
    .addOption(kemOption('--kem <name>', 'the parameter set').default('ML-KEM-768'))
    .option('--backend <name>', 'simd, noble, openssl or liboqs', 'simd')
    .option('--samples <n>', 'calls in each test', integer(1000, 10_000_000), 200_000)
    .option('--json', 'print one JSON object')
    .action(leakage);
}
