/** The cases for a block that computes a function in a fixed pipeline. */
import { COEFFICIENT_BITS } from '../hw-gen/arith/coefficient.ts';
import type { FunctionInterface } from '../hw-gen/block.ts';
import { times } from '../src/times.ts';
import type { Random } from './random.ts';
import { type Case, type Suite, TIMING_CASE, type Trial, type Verdict, benchHeaders } from './suite.ts';

/** Valid cycles in which the last operand counts up, idle cycles, or cycles of reset. */
type Burst =
  | { readonly operands: readonly number[]; readonly count: number }
  | { readonly idle: number }
  | { readonly reset: number };

/** Each operand and result has this many bits of the bench's packed buses, the last one lowest. */
const FIELD_BITS = COEFFICIENT_BITS;
const FIELD_DIGITS = FIELD_BITS / 4;
const RANDOM_CYCLES = 1000;

function scriptLine(burst: Burst): string {
  if ('idle' in burst) return `3 ${burst.idle}`;
  if ('reset' in burst) return `4 ${burst.reset}`;
  return `2 ${burst.count} ${burst.operands.map((value) => value.toString(16).padStart(FIELD_DIGITS, '0')).join('')}`;
}

function cyclesOf(burst: Burst): number {
  return 'idle' in burst ? burst.idle : 'reset' in burst ? burst.reset : burst.count;
}

function judge(
  { latency, operands: ports, results, model }: FunctionInterface,
  bursts: readonly Burst[],
  log: string,
): Verdict {
  const lineLength = results.length * FIELD_DIGITS + 1;
  const starts = [0];
  for (const burst of bursts) starts.push(starts.at(-1)! + cyclesOf(burst));
  const resets = starts.filter((_, i) => 'reset' in (bursts[i] ?? {}));
  let index = 0;
  for (const [i, burst] of bursts.entries()) {
    if (!('operands' in burst)) continue;
    // What is still in the pipeline at a reset is dropped.
    const lastSurvivor = (resets.find((cycle) => cycle > starts[i]!) ?? Infinity) - latency;
    const operands = [...burst.operands];
    for (let n = 0; n < burst.count && starts[i]! + n <= lastSurvivor; n++, index++, operands[operands.length - 1]!++) {
      const expected = model(operands);
      for (let k = 0; k < expected.length; k++) {
        const at = index * lineLength + k * FIELD_DIGITS;
        const actual = Number.parseInt(log.slice(at, at + FIELD_DIGITS), 16);
        if (actual === expected[k]) continue;
        const given = ports.map(({ name }, j) => `${name} = ${operands[j]}`).join(', ');
        return { failure: `result ${index} (${given}): ${results[k]} is ${actual}, expected ${expected[k]}` };
      }
    }
  }
  return log.length === index * lineLength
    ? { cycles: { latency } }
    : { failure: `more than the ${index} expected results came` };
}

export function functionSuite(top: string, ports: FunctionInterface, randomCases: number): Suite {
  const { latency, operands, results } = ports;
  const define = (name: string, build: (random: Random) => Burst[]): Case => ({
    name,
    build: (random): Trial => {
      const bursts = [{ reset: 1 }, ...build(random), { idle: latency + 1 }];
      return { script: bursts.map(scriptLine).join('\n'), judge: (log) => judge(ports, bursts, log) };
    },
  });
  const draw = (random: Random): Burst => ({ operands: operands.map(({ values }) => random(values)), count: 1 });
  const withPauses = (random: Random): Burst[] =>
    times(RANDOM_CYCLES, () => (random(4) === 0 ? { idle: 1 + random(3) } : draw(random)));
  const corners = operands.reduce<number[][]>(
    (prefixes, { values }) => {
      const extremes = new Set([0, 1, (values - 1) >> 1, (values + 1) >> 1, values - 2, values - 1]);
      return prefixes.flatMap((prefix) => [...extremes].map((value) => [...prefix, value]));
    },
    [[]],
  );
  // The last two operands are the multiplier's.
  const [rows, columns] = operands.slice(-2).map(({ values }) => values) as [number, number];
  const allProducts = (random: Random): Burst[] =>
    times(rows, (row) => ({
      operands: [...operands.slice(0, -2).map(({ values }) => random(values)), row, 0],
      count: columns,
    }));

  const fields = (bus: string, ports: readonly { name: string; width: number }[]): [string, string][] =>
    ports.map(({ name, width }, i) => [name, `${bus}[${(ports.length - 1 - i) * FIELD_BITS} +: ${width}]`]);
  const connections = Object.fromEntries([
    ...['clk', 'rst', 'in_valid', 'out_valid'].map((name): [string, string] => [name, name]),
    ...fields(
      'operands',
      operands.map(({ name, values }) => ({ name, width: Math.ceil(Math.log2(values)) })),
    ),
    ...fields(
      'results',
      results.map((name) => ({ name, width: FIELD_BITS })),
    ),
  ]);
  const settings = {
    LATENCY: latency,
    OPERAND_BITS: operands.length * FIELD_BITS,
    RESULT_BITS: results.length * FIELD_BITS,
  };
  return {
    bench: 'function_bench.v',
    headers: benchHeaders(top, settings, connections),
    cases: [
      { ...define('all-products', allProducts), long: true },
      define(TIMING_CASE, (random) => times(RANDOM_CYCLES, () => draw(random))),
      define('edges', () => corners.map((values) => ({ operands: values, count: 1 }))),
      define('reset', (random) =>
        times(latency + 2, (depth) => [...times(depth + 1, () => draw(random)), { reset: 1 }]).flat(),
      ),
      ...times(randomCases, (i) => define(`random-${i + 1}`, withPauses)),
    ],
  };
}
