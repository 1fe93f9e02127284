/** Times several experiments in turns, so that whatever else the machine does slows them all alike. */
import { type Spread, spread } from './statistics.ts';

/** Calls in a row under one reading of the clock. */
export const BATCH = 20;
/** Rounds that are run first and not counted, so that the compilers have finished. */
const WARM_UP_ROUNDS = 25;

/**
 * The process's CPU time, with its garbage collector's. On a busy machine the wall clock would flatter the fastest
 * contender: the longer a batch takes, the more often another process runs in the middle of it.
 */
function cpuMicroseconds(): number {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** Times `call` on each input, and returns what it gave. */
export type Timer<Step extends string> = <In, Out>(
  step: Step,
  inputs: readonly In[],
  call: (input: In, index: number) => Out | Promise<Out>,
) => Promise<Out[]>;

/** One round: it makes fresh inputs, and times each of its steps once. */
export type Round<Step extends string> = (time: Timer<Step>, batch: readonly undefined[]) => Promise<void>;

/** Microseconds of CPU time per call, over the rounds. */
export type Times<Step extends string> = Record<Step | 'total', Spread>;

export class Experiment<Step extends string> {
  readonly #round: Round<Step>;
  readonly #samples = new Map<Step | 'total', number[]>();

  constructor(round: Round<Step>) {
    this.#round = round;
  }

  async run(counted: boolean): Promise<void> {
    let total = 0;
    const record = (step: Step | 'total', microseconds: number): void => {
      if (!this.#samples.has(step)) this.#samples.set(step, []);
      if (counted) this.#samples.get(step)!.push(microseconds);
    };
    const time: Timer<Step> = async (step, inputs, call) => {
      const outputs = [];
      const start = cpuMicroseconds();
      for (let i = 0; i < inputs.length; i++) {
        const output = call(inputs[i]!, i);
        outputs.push(output instanceof Promise ? await output : output);
      }
      const microseconds = (cpuMicroseconds() - start) / inputs.length;
      record(step, microseconds);
      total += microseconds;
      return outputs;
    };
    await this.#round(time, Array.from<undefined>({ length: BATCH }));
    record('total', total);
  }

  /** The time of a step in one of the counted rounds or, by default, its median. */
  at(step: Step | 'total', round?: number): number {
    const samples = this.#samples.get(step)!;
    return round === undefined ? spread(samples).median : samples[round]!;
  }

  times(): Times<Step> {
    return Object.fromEntries([...this.#samples].map(([step, samples]) => [step, spread(samples)])) as Times<Step>;
  }
}

export async function interleave(
  experiments: readonly Pick<Experiment<string>, 'run'>[],
  rounds: number,
  warmUpRounds = WARM_UP_ROUNDS,
): Promise<void> {
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const experiment of experiments) await experiment.run(round >= 0);
  }
}
