/** What the model says of each handshake in one scenario. */
import { CELL_LENGTH } from '../../cells/cell.ts';
import type { HandshakeName } from '../../handshake/index.ts';
import { moments, quantile } from '../statistics.ts';
import { simulate } from './circuit.ts';
import { type Costs, overCircuit } from './costs.ts';
import { type Capacity, relayCapacity, RelayNetwork } from './network.ts';
import type { Scenario } from './scenario.ts';

/** Builds that follow each other share queues and paths, so the standard error comes from the means of batches. */
const BATCHES = 50;

export interface Percentiles {
  readonly medianMs: number;
  readonly p90Ms: number;
  readonly p99Ms: number;
}

export function percentiles(milliseconds: readonly number[]): Percentiles {
  const sorted = Float64Array.from(milliseconds).sort();
  return { medianMs: quantile(sorted, 0.5), p90Ms: quantile(sorted, 0.9), p99Ms: quantile(sorted, 0.99) };
}

/** Means are for one build. */
export interface Builds extends Percentiles {
  /** On all links, with TLS, TCP, acknowledgements and retransmissions. */
  readonly wireBytes: number;
  readonly retransmissions: number;
  readonly headOfLineMs: number;
  /** Mean time over that of ntor v3, and its standard error. */
  readonly addedMs: number;
  readonly addedErrorMs: number;
}

export interface Forecast {
  readonly scenario: string;
  readonly kem: HandshakeName;
  /** The cells of one build, on all links. */
  readonly cellBytes: number;
  /** Absent if the demand overloads the network. */
  readonly builds?: Builds;
  /** Handshakes a second at one relay or, for a scenario with a network, circuits a second in all of it. */
  readonly capacity: Capacity;
}

function batchMeans(samples: readonly number[]): number[] {
  const edge = (batch: number): number => Math.floor((batch * samples.length) / BATCHES);
  return Array.from({ length: BATCHES }, (_, batch) => moments(samples.slice(edge(batch), edge(batch + 1))).mean);
}

export function forecast(scenario: Scenario, costsByKem: { readonly none: Costs }): Forecast[] {
  const classical = simulate(scenario, costsByKem.none);
  const baseline = classical && batchMeans(classical.milliseconds);
  return (Object.entries(costsByKem) as [HandshakeName, Costs][]).map(([kem, costs]) => {
    const arithmetic = {
      scenario: scenario.name,
      kem,
      cellBytes: overCircuit(costs, scenario.hops, (cells) => cells * CELL_LENGTH),
      capacity: scenario.network ? new RelayNetwork(scenario, costs).capacity : relayCapacity(scenario, costs),
    };
    const run = kem === 'none' ? classical : simulate(scenario, costs);
    if (!run || !baseline) return arithmetic;
    const added = moments(batchMeans(run.milliseconds).map((mean, batch) => mean - baseline[batch]!));
    const builds = {
      ...percentiles(run.milliseconds),
      wireBytes: run.tally.bytes / scenario.builds,
      retransmissions: run.tally.retransmissions / scenario.builds,
      headOfLineMs: run.tally.headOfLineMs / scenario.builds,
      addedMs: added.mean,
      addedErrorMs: Math.sqrt(added.varianceOfMean),
    };
    return { ...arithmetic, builds };
  });
}
