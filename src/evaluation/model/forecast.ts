/** What the model says of each handshake in one scenario. */
import { CELL_LENGTH } from '../../cells/cell.ts';
import { addedTime, batchMeans, moments, quantile } from '../statistics.ts';
import { type Simulation, simulate } from './circuit.ts';
import { type Costs, overCircuit } from './costs.ts';
import { type Capacity, relayCapacity, RelayNetwork } from './network.ts';
import type { Scenario } from './scenario.ts';

/** By handshake. `none` is ntor v3, which the others are set against. */
export type CostTable = { readonly none: Costs } & Readonly<Record<string, Costs>>;

export interface Percentiles {
  readonly medianMs: number;
  readonly p90Ms: number;
  readonly p99Ms: number;
}

export function percentiles(milliseconds: ArrayLike<number>): Percentiles {
  const sorted = Float64Array.from(milliseconds).sort();
  return { medianMs: quantile(sorted, 0.5), p90Ms: quantile(sorted, 0.9), p99Ms: quantile(sorted, 0.99) };
}

/** Means are for one build. */
export interface Builds extends Percentiles {
  readonly meanMs: number;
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
  readonly kem: string;
  /** The cells of one build, on all links. */
  readonly cellBytes: number;
  /** Absent if the demand overloads the network. */
  readonly builds?: Builds;
  /**
   * Handshakes a second at one relay or, for a scenario with a network, circuits a second in all of it. Absent if the
   * user's own links stand in for the scenario's.
   */
  readonly capacity?: Capacity;
}

function capacityOf(scenario: Scenario, costs: Costs): Capacity | undefined {
  if (scenario.network) return new RelayNetwork(scenario, costs).capacity;
  return scenario.links || scenario.linkRows ? undefined : relayCapacity(scenario, costs);
}

function summarise({ milliseconds, tally }: Simulation, classical: Simulation): Builds {
  const added = addedTime(milliseconds, classical.milliseconds);
  return {
    ...percentiles(milliseconds),
    meanMs: moments(batchMeans(milliseconds)).mean,
    wireBytes: tally.bytes / milliseconds.length,
    retransmissions: tally.retransmissions / milliseconds.length,
    headOfLineMs: tally.headOfLineMs / milliseconds.length,
    addedMs: added.ms,
    addedErrorMs: added.errorMs,
  };
}

/** `onTimes` gets the time of each build. */
export function forecast(
  scenario: Scenario,
  table: CostTable,
  onTimes?: (kem: string, milliseconds: Float64Array) => void,
): Forecast[] {
  const classical = simulate(scenario, table.none);
  return Object.entries(table).map(([kem, costs]) => {
    const run = kem === 'none' ? classical : simulate(scenario, costs);
    if (run) onTimes?.(kem, run.milliseconds);
    return {
      scenario: scenario.name,
      kem,
      cellBytes: overCircuit(costs, scenario.hops, (cells) => cells * CELL_LENGTH),
      capacity: capacityOf(scenario, costs),
      builds: run && classical && summarise(run, classical),
    };
  });
}
