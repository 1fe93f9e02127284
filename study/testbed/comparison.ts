/** The model beside what the testbed recorded. */
import { simulate } from '../../src/evaluation/model/circuit.ts';
import { crossings } from '../../src/evaluation/model/costs.ts';
import { type Percentiles, percentiles } from '../../src/evaluation/model/forecast.ts';
import { ksDistance, quantile } from '../../src/evaluation/statistics.ts';
import type { Observation, Recording } from './plan.ts';

export const KS_LIMIT = 0.15;
const MODEL_BUILDS = 10_000;
const CURVE_POINTS = 200;

export interface Distribution extends Percentiles {
  /** The time within which each fraction of the builds ended. */
  readonly curve: readonly { readonly fraction: number; readonly ms: number }[];
}

export interface Match extends Omit<Observation, 'milliseconds'> {
  /** The calibration, which is no test of the model. */
  readonly fitted: boolean;
  readonly distance: number;
  readonly testbed: Distribution;
  readonly model: Distribution;
}

export interface Comparison {
  /** The one fitted number. */
  readonly overheadMs: number;
  readonly matches: readonly Match[];
}

function distribution(milliseconds: readonly number[]): Distribution {
  const sorted = Float64Array.from(milliseconds).sort();
  const fractions = Array.from({ length: CURVE_POINTS }, (_, i) => i / CURVE_POINTS);
  return {
    ...percentiles(milliseconds),
    curve: fractions.map((fraction) => ({ fraction, ms: quantile(sorted, fraction) })),
  };
}

export function compare({ costs, observations }: Recording): Comparison {
  const predict = ({ scenario, kem }: Observation, overheadMs: number): number[] =>
    simulate({ ...scenario, overheadMs, builds: MODEL_BUILDS }, costs[kem])!.milliseconds;
  const calibration = observations[0]!;
  const gap = percentiles(calibration.milliseconds).medianMs - percentiles(predict(calibration, 0)).medianMs;
  const overheadMs = Math.max(gap, 0) / crossings(calibration.scenario.hops);

  const matches = observations.map((observation) => {
    const { milliseconds, ...labels } = observation;
    const predicted = predict(observation, overheadMs);
    return {
      ...labels,
      fitted: observation === calibration,
      distance: ksDistance(milliseconds, predicted),
      testbed: distribution(milliseconds),
      model: distribution(predicted),
    };
  });
  return { overheadMs, matches };
}
