/** The model's results as a table. */
import { figure } from '../../src/evaluation/claims.ts';
import { pointName } from '../../src/evaluation/model/sweep.ts';
import { withError } from '../text.ts';
import type { PointResult } from './sweep.ts';

export const SUMMARY_HEAD: string[] = [
  'Point',
  'Handshake',
  'Mean, ms',
  'Added to ntor v3',
  'Computation',
  'Bandwidth',
  'Loss',
  'Largest',
];

export function summaryRows(points: readonly PointResult[]): string[][] {
  return points.flatMap(({ scenario, swept, handshakes }) =>
    handshakes
      .filter(({ kem }) => kem !== 'none')
      .map(({ kem, builds, causes }, index) => {
        const labels = [index === 0 ? pointName(scenario.name, swept) : '', kem];
        if (!builds || !causes) return [...labels, 'overloaded', '', '', '', '', ''];
        const parts = [causes.computationMs, causes.bandwidthMs, causes.lossMs].map((ms) => ms.toFixed(2));
        const added = withError({ ms: builds.addedMs, errorMs: builds.addedErrorMs });
        return [...labels, figure(builds.meanMs), added, ...parts, causes.dominant];
      }),
  );
}
