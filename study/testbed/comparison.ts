/** The model beside what the testbed recorded. */
import { simulate } from '../../src/evaluation/model/circuit.ts';
import { crossings } from '../../src/evaluation/model/costs.ts';
import { type Percentiles, percentiles } from '../../src/evaluation/model/forecast.ts';
import type { Scenario } from '../../src/evaluation/model/scenario.ts';
import { addedTime, type Estimate, ksDistance, quantile } from '../../src/evaluation/statistics.ts';
import type { Observation, Recording } from './plan.ts';

export const KS_LIMIT = 0.15;
/** The model's added time must be within this share of the testbed's. */
export const AGREEMENT = 0.2;
/** A condition tests the model only if the testbed's standard error is below this share of its added time. */
export const PRECISION = 0.1;
const CURVE_POINTS = 200;

export interface Distribution extends Percentiles {
  /** The time within which each fraction of the builds ended. */
  readonly curve: readonly { readonly fraction: number; readonly ms: number }[];
  /** The builds that took more than a round trip longer than the median. On idle links, those met a loss. */
  readonly delayed: { readonly fraction: number; readonly medianDelayMs: number };
}

export interface Match extends Omit<Observation, 'milliseconds'> {
  /** The calibration, which is no test of the model. */
  readonly fitted: boolean;
  readonly distance: number;
  readonly testbed: Distribution;
  readonly model: Distribution;
}

/** What ML-KEM-768 adds to the mean time of a build, in one condition. */
export interface Difference {
  readonly scenario: Scenario;
  readonly testbed: Estimate;
  readonly model: Estimate;
  readonly outcome: 'agrees' | 'disagrees' | 'inconclusive';
}

export interface Comparison {
  /** The one fitted number. */
  readonly overheadMs: number;
  readonly matches: readonly Match[];
  readonly differences: readonly Difference[];
}

function distribution(milliseconds: ArrayLike<number>, { rttMs }: Scenario): Distribution {
  const sorted = Float64Array.from(milliseconds).sort();
  const fractions = Array.from({ length: CURVE_POINTS }, (_, i) => i / CURVE_POINTS);
  const median = quantile(sorted, 0.5);
  const delays = sorted.map((ms) => ms - median).filter((delay) => delay > rttMs);
  return {
    ...percentiles(sorted),
    curve: fractions.map((fraction) => ({ fraction, ms: quantile(sorted, fraction) })),
    delayed: {
      fraction: delays.length / sorted.length,
      medianDelayMs: delays.length > 0 ? quantile(delays, 0.5) : 0,
    },
  };
}

export function agreementOf(testbed: Estimate, model: Estimate): Difference['outcome'] {
  const size = Math.abs(testbed.ms);
  if (testbed.errorMs >= PRECISION * size) return 'inconclusive';
  return Math.abs(model.ms - testbed.ms) <= AGREEMENT * size ? 'agrees' : 'disagrees';
}

/** The model makes `oversampling` builds for each of the testbed's, so that its own error counts for little. */
export function compare({ costs, observations }: Recording, oversampling = 20): Comparison {
  const predict = ({ scenario, kem }: Observation, overheadMs: number): Float64Array =>
    simulate({ ...scenario, overheadMs, builds: oversampling * scenario.builds }, costs[kem])!.milliseconds;
  const calibration = observations[0]!;
  const gap = percentiles(calibration.milliseconds).medianMs - percentiles(predict(calibration, 0)).medianMs;
  const overheadMs = Math.max(gap, 0) / crossings(calibration.scenario.hops);
  const runs = observations.map((observation) => ({ ...observation, predicted: predict(observation, overheadMs) }));

  const matches = runs.map(({ milliseconds, predicted, ...labels }, index) => ({
    ...labels,
    fitted: index === 0,
    distance: ksDistance(milliseconds, predicted),
    testbed: distribution(milliseconds, labels.scenario),
    model: distribution(predicted, labels.scenario),
  }));
  const differences = runs.flatMap(({ scenario, kem, milliseconds, predicted }) => {
    const classical = runs.find((run) => run.kem === 'none' && run.scenario.name === scenario.name);
    if (kem === 'none' || !classical) return [];
    const [testbed, model] = [
      addedTime(milliseconds, classical.milliseconds),
      addedTime(predicted, classical.predicted),
    ];
    return { scenario, testbed, model, outcome: agreementOf(testbed, model) };
  });
  return { overheadMs, matches, differences };
}
