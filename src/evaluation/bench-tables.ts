/** A run of the benchmark as tables, for the terminal and for the docs. */
import type { Measurements } from './bench.ts';
import type { Goal } from './goals.ts';
import type { Times } from './interleave.ts';
import type { KemStep } from './kem-experiment.ts';
import type { Spread } from './statistics.ts';

export interface Table {
  readonly head: string[];
  readonly rows: string[][];
}

export const cell = ({ median, p25, p75 }: Spread): string => `${median.toFixed(1)} ± ${((p75 - p25) / 2).toFixed(1)}`;

const timesRow = ({ keygen, encapsulate, decapsulate, total }: Times<KemStep>): string[] =>
  [keygen, encapsulate, decapsulate, total].map(cell);

export function kemTable({ kems }: Measurements): Table {
  return {
    head: ['KEM', 'Back end', 'KeyGen', 'Encaps', 'Decaps', 'Total'],
    rows: kems.map((row) => [row.kem, row.backend, ...timesRow(row)]),
  };
}

export function handshakeTable({ handshakes }: Measurements): Table {
  return {
    head: ['Handshake', 'Client starts', 'Relay answers', 'Client finishes', 'Total'],
    rows: handshakes.map(({ kem, start, answer, finish, total }) => [
      kem === 'none' ? 'ntor v3' : `ntor v3 + ${kem}`,
      ...[start, answer, finish, total].map(cell),
    ]),
  };
}

export function goalTable(goals: readonly Goal[]): Table {
  return {
    head: ['Goal', 'Measured', 'Limit', ''],
    rows: goals.map(({ what, value, relation, limit, met }) => [
      what,
      value.toPrecision(3),
      `${relation} ${limit}`,
      met ? 'met' : 'MISSED',
    ]),
  };
}
