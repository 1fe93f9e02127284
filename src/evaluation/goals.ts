/** The speed that the project promises, judged on the medians of one run. */
import type { Measurements } from './bench.ts';
import type { ContenderName } from './contenders.ts';
import { KEM_STEPS, type KemStep } from './kem-experiment.ts';

export interface Goal {
  readonly what: string;
  readonly value: number;
  readonly relation: '≥' | '≤' | '<';
  readonly limit: number;
  readonly met: boolean;
}

export function goal(what: string, value: number, relation: Goal['relation'], limit: number): Goal {
  const met = { '≥': value >= limit, '≤': value <= limit, '<': value < limit }[relation];
  return { what, value, relation, limit, met };
}

/** A goal is left out if the run lacks what it needs. */
export function judge({ kems, handshakes, x25519 }: Measurements): Goal[] {
  const time = (backend: ContenderName, step: KemStep | 'total' = 'total'): number =>
    kems.find((row) => row.kem === 'ML-KEM-768' && row.backend === backend)?.[step].median ?? NaN;
  const handshake = (kem: string): number => handshakes.find((row) => row.kem === kem)?.total.median ?? NaN;
  const added = handshake('ML-KEM-768') - handshake('none');
  const operations = kems
    .filter((row) => row.backend === 'simd')
    .flatMap((row) => KEM_STEPS.map((step) => row[step].median));
  const against = (theirs: ContenderName, ours: ContenderName, limit: number): Goal =>
    goal(
      `ML-KEM-768${ours === 'simd' ? '' : `, ${ours}`} against ${theirs}, times as fast`,
      time(theirs) / time(ours),
      '≥',
      limit,
    );

  return [
    against('openssl-held', 'simd-held', 2.6),
    against('libsodium', 'simd-seeded', 4.5),
    against('openssl-keyobject', 'simd', 2),
    against('openssl', 'simd', 2),
    against('noble', 'simd', 4.5),
    goal(
      'ML-KEM-768 Decaps with a prepared key, as a share of one without',
      time('simd-held', 'decapsulate') / time('simd', 'decapsulate'),
      '≤',
      0.6,
    ),
    goal('Slowest operation, in X25519 agreements', Math.max(...operations) / x25519.median, '<', 1),
    goal('ML-KEM-768 handshake over ntor v3, in X25519 agreements', added / x25519.median, '≤', 2.5),
    goal('ML-KEM-768 handshake over ntor v3, in percent', (100 * added) / handshake('none'), '≤', 22),
  ].filter(({ value }) => Number.isFinite(value));
}
