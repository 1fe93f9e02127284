/** The links that a circuit is built over. */
import { randomInt, randomLcg } from 'd3-random';
import type { RelayNetwork } from './network.ts';
import type { Scenario } from './scenario.ts';
import type { LinkSettings } from './wire.ts';

/** A relay, and the link that leads to it. */
export interface Hop extends LinkSettings {
  readonly cpuLoad: number;
}

/**
 * Returns what gives the next path. A link has the scenario's settings, then what is drawn for it from the network or
 * from the user's rows, then its own entry in `links`. Every handshake meets the same paths.
 */
export function pathsOf(scenario: Scenario, network?: RelayNetwork): () => Hop[] {
  const { hops, links, linkRows = [], rttMs, bandwidthMbps, load, loss, lossBurstMs, burstBytes } = scenario;
  const { congestionControl } = scenario;
  const plain = { rttMs, bandwidthMbps, load, loss, lossBurstMs, burstBytes, congestionControl, cpuLoad: 0 };
  const drawRow = randomInt.source(randomLcg(~scenario.seed >>> 0))(linkRows.length);
  return () => {
    const drawn = network?.drawPath() ?? Array.from({ length: hops }, () => linkRows[drawRow()]);
    return drawn.map((link, index) => ({ ...plain, ...link, ...links?.[index] }));
  };
}
