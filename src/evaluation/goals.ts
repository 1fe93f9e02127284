/** The speed that the project promises, judged on the medians of one run. */
import type { ContenderName, Measurements } from './bench.ts';
import { KEM_STEPS } from './experiments.ts';

export interface Goal {
  readonly what: string;
  readonly value: number;
  readonly relation: '≥' | '≤' | '<';
  readonly limit: number;
  readonly met: boolean;
}

/** A goal is left out if the run lacks what it needs. */
export function judge({ kems, handshakes, x25519 }: Measurements): Goal[] {
  const total = (backend: ContenderName): number =>
    kems.find((row) => row.kem === 'ML-KEM-768' && row.backend === backend)?.total.median ?? NaN;
  const handshake = (kem: string): number => handshakes.find((row) => row.kem === kem)?.total.median ?? NaN;
  const operations = kems
    .filter((row) => row.backend === 'simd')
    .flatMap((row) => KEM_STEPS.map((step) => row[step].median));

  const goals: [string, number, Goal['relation'], number][] = [
    ['ML-KEM-768 against openssl-keyobject, times as fast', total('openssl-keyobject') / total('simd'), '≥', 2],
    ['ML-KEM-768 against openssl, times as fast', total('openssl') / total('simd'), '≥', 2],
    ['ML-KEM-768 against noble, times as fast', total('noble') / total('simd'), '≥', 4.5],
    ['Slowest operation, in X25519 agreements', Math.max(...operations) / x25519.median, '<', 1],
    [
      'ML-KEM-768 handshake over ntor v3, in X25519 agreements',
      (handshake('ML-KEM-768') - handshake('none')) / x25519.median,
      '≤',
      2.5,
    ],
  ];
  return goals
    .filter(([, value]) => Number.isFinite(value))
    .map(([what, value, relation, limit]) => {
      const met = { '≥': value >= limit, '≤': value <= limit, '<': value < limit }[relation];
      return { what, value, relation, limit, met };
    });
}
