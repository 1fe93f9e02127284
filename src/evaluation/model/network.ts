/** Many relays on paper. Each has one core, and is chosen in proportion to its bandwidth, as in Tor. */
import { randomLcg, randomLogNormal } from 'd3-random';
import { type Costs, overCircuit, relayMicroseconds } from './costs.ts';
import type { Scenario } from './scenario.ts';
import { frameBytes } from './wire.ts';

/** Past this load, queues take too long to settle for the simulation to say anything. */
const MAX_LOAD = 0.97;

/** What the network decides of a relay, and of the link that leads to it. */
interface DrawnHop {
  readonly rttMs: number;
  readonly bandwidthMbps: number;
  readonly load: number;
  readonly cpuLoad: number;
}

/** How many of something fit in a second, by each of the two limits. */
export interface Capacity {
  readonly byCpu: number;
  readonly byBandwidth: number;
}

function spareBytesPerSecond({ load, loss }: Scenario, megabits: number): number {
  return megabits * 125_000 * (1 - load) * (1 - loss);
}

/** The handshakes that one relay can answer. Requests are the larger messages, so they set the limit. */
export function relayCapacity(scenario: Scenario, { answerUs, cells }: Costs): Capacity {
  return {
    byCpu: 1e6 / answerUs,
    byBandwidth: spareBytesPerSecond(scenario, scenario.bandwidthMbps) / frameBytes(cells.create2),
  };
}

export class RelayNetwork {
  /** In circuits. The CPU limit is reached when the largest relay's core is full. */
  readonly capacity: Capacity;
  readonly overloaded: boolean;
  readonly #hops: number;
  /** A stream of its own, so that every handshake meets the same relays and paths. */
  readonly #random: () => number;
  readonly #rtt: () => number;
  readonly #bandwidths: number[];
  readonly #largest: number;
  readonly #load: number;
  readonly #busiestCpu: number;

  constructor(scenario: Scenario, costs: Costs) {
    const { relays, bandwidthSpread, rttSpread, circuitsPerSecond } = scenario.network!;
    this.#hops = scenario.hops;
    this.#random = randomLcg(~scenario.seed >>> 0);
    const logNormal = randomLogNormal.source(this.#random);
    this.#rtt = logNormal(Math.log(scenario.rttMs), rttSpread);
    this.#bandwidths = Array.from({ length: relays }, logNormal(Math.log(scenario.bandwidthMbps), bandwidthSpread));
    this.#largest = this.#bandwidths.reduce((a, b) => Math.max(a, b));
    const total = this.#bandwidths.reduce((a, b) => a + b);

    // Relays receive every message but the replies on the client's link.
    const { created2, extended2 } = costs.cells;
    const toClient = frameBytes(created2) + (scenario.hops - 1) * frameBytes(extended2);
    this.capacity = {
      byCpu: ((1e6 / relayMicroseconds(costs, scenario.hops)) * total) / this.#largest,
      byBandwidth: spareBytesPerSecond(scenario, total) / (overCircuit(costs, scenario.hops, frameBytes) - toClient),
    };
    this.#load = scenario.load + ((1 - scenario.load) * circuitsPerSecond) / this.capacity.byBandwidth;
    this.#busiestCpu = circuitsPerSecond / this.capacity.byCpu;
    this.overloaded = Math.max(this.#load, this.#busiestCpu) > MAX_LOAD;
  }

  /** A link is as fast as the slower of its relays. */
  drawPath(): DrawnHop[] {
    const relays = Array.from({ length: this.#hops }, () => this.#drawBandwidth());
    return relays.map((bandwidth, i) => ({
      rttMs: this.#rtt(),
      bandwidthMbps: Math.min(bandwidth, relays[i - 1] ?? Infinity),
      load: this.#load,
      cpuLoad: (this.#busiestCpu * bandwidth) / this.#largest,
    }));
  }

  #drawBandwidth(): number {
    for (;;) {
      const bandwidth = this.#bandwidths[Math.floor(this.#random() * this.#bandwidths.length)]!;
      if (this.#random() * this.#largest < bandwidth) return bandwidth;
    }
  }
}
