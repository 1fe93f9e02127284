/** Runs cases on a compiled bench, many to a process and one process to a core. */
import { CORES, onFreeCore } from '../tools/jobs.ts';
import { times } from '../src/times.ts';
import { seededRandom } from './random.ts';
import type { Simulation } from './simulators.ts';
import type { Case, Verdict } from './suite.ts';

export interface Outcome extends Verdict {
  readonly name: string;
}

export interface RunOptions {
  readonly seed: number;
  /** Where a case's waves go. Each case then has a process of its own. */
  readonly wavesPath?: (name: string) => string;
  readonly onOutcome: (outcome: Outcome) => void;
}

const MAX_BATCH = 100;
/** Enough that the cores finish together. */
const BATCHES_PER_CORE = 4;

async function runBatch(simulation: Simulation, cases: readonly Case[], options: RunOptions): Promise<Outcome[]> {
  const trials = cases.map(({ name, build }) => build(seededRandom(options.seed, name)));
  const script = `${trials.map((trial) => `1\n${trial.script}\n`).join('')}0\n`;
  const logs = (await simulation(script, options.seed, options.wavesPath?.(cases[0]!.name))).split('case\n').slice(1);
  if (logs.length === 0) throw new Error('the bench ended before its first case');

  const outcomes = logs.map((log, i): Outcome => {
    const fault = log.indexOf('fault ');
    return {
      name: cases[i]!.name,
      ...(fault < 0 ? trials[i]!.judge(log) : { failure: log.slice(fault + 'fault '.length).trim() }),
    };
  });
  outcomes.forEach(options.onOutcome);
  // A fault ends the simulation, so the cases after it need a new one.
  const rest = cases.slice(logs.length);
  return rest.length === 0 ? outcomes : [...outcomes, ...(await runBatch(simulation, rest, options))];
}

export async function runCases(
  simulation: Simulation,
  cases: readonly Case[],
  options: RunOptions,
): Promise<Outcome[]> {
  const size = options.wavesPath ? 1 : Math.min(MAX_BATCH, Math.ceil(cases.length / (CORES * BATCHES_PER_CORE)));
  const batches = times(Math.ceil(cases.length / size), (i) => cases.slice(i * size, (i + 1) * size));
  return (await Promise.all(batches.map((batch) => onFreeCore(() => runBatch(simulation, batch, options))))).flat();
}
