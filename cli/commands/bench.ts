import type { Command } from 'commander';
import { Failure } from '../../src/errors.ts';
import type { ContenderName, Measurements } from '../../src/evaluation/bench.ts';
import type { Goal } from '../../src/evaluation/goals.ts';
import type { Spread } from '../../src/evaluation/statistics.ts';
import type { BackendName } from '../../src/mlkem/backends/index.ts';
import type { KemName } from '../../src/mlkem/params.ts';
import { integer, kemOption } from '../arguments.ts';
import { printResult, progress, table } from '../output.ts';

const cell = ({ median, p25, p75 }: Spread): string => `${median.toFixed(1)} ± ${((p75 - p25) / 2).toFixed(1)}`;

function speedText({
  machine,
  rounds,
  batch,
  x25519,
  kems,
  handshakes,
  absent,
  goals,
}: Measurements & { goals: Goal[] }): string {
  return [
    `${machine.cpu} (${machine.arch}), Node ${machine.node}, OpenSSL ${machine.openssl}`,
    `µs of CPU time per call: median ± half the interquartile range of ${rounds} rounds of ${batch} calls`,
    `One X25519 agreement: ${cell(x25519)}`,
    table(
      ['KEM', 'Back end', 'KeyGen', 'Encaps', 'Decaps', 'Total'],
      kems.map((row) => [row.kem, row.backend, ...[row.keygen, row.encapsulate, row.decapsulate, row.total].map(cell)]),
    ),
    table(
      ['Handshake', 'Client starts', 'Relay answers', 'Client finishes', 'Total'],
      handshakes.map(({ kem, start, answer, finish, total }) => [
        kem === 'none' ? 'ntor v3' : `ntor v3 + ${kem}`,
        ...[start, answer, finish, total].map(cell),
      ]),
    ),
    table(
      ['Goal', 'Measured', 'Limit', ''],
      goals.map(({ what, value, relation, limit, met }) => [
        what,
        value.toFixed(2),
        `${relation} ${limit}`,
        met ? 'met' : 'MISSED',
      ]),
    ),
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
    .option('--backend <names...>', 'only these of simd, noble, openssl, openssl-keyobject and liboqs')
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
