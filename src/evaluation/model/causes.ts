/** Divides the time that a handshake adds among its causes, by running the model again with fewer of them. */
import { addedTime, type Estimate } from '../statistics.ts';
import { simulate } from './circuit.ts';
import type { Costs } from './costs.ts';
import { type Link, mayHave, type Scenario } from './scenario.ts';

export const CAUSES = ['computation', 'bandwidth', 'loss'] as const;
export type Cause = (typeof CAUSES)[number];

const MIN_BUILDS = 100;
/** Without loss, times spread far less. */
const LOSSLESS_SHARE = 0.1;

/** The three add up to the added time. Loss can take time away: see docs/report.md. */
export interface Causes extends Readonly<Record<`${Cause}Ms`, number>> {
  /** The largest in size, unless it is within two standard errors of the next. */
  readonly dominant: Cause | 'inconclusive';
}

function addedIn(scenario: Scenario, costs: Costs, classical: Costs): Estimate {
  return addedTime(simulate(scenario, costs)!.milliseconds, simulate(scenario, classical)!.milliseconds);
}

/** The handshake's CPU times with ntor v3's cells, on links that nothing disturbs. */
function computation({ name, hops, rttMs, concurrent }: Scenario, costs: Costs, classical: Costs): Estimate {
  const link = { rttMs, bandwidthMbps: 1e6, load: 0, loss: 0, lossBurstMs: 0, burstBytes: 0 };
  const run = { congestionControl: 'reno', overheadMs: 0, builds: MIN_BUILDS * concurrent, seed: 1 } as const;
  const { ms } = addedIn({ name, hops, concurrent, ...link, ...run }, { ...costs, cells: classical.cells }, classical);
  return { ms, errorMs: 0 };
}

function withoutLoss(scenario: Scenario): Scenario | undefined {
  const { links, linkRows, builds } = scenario;
  if (!mayHave(scenario, 'loss')) return undefined;
  const lossless = (link: Link): Link => ({ ...link, loss: 0 });
  return {
    ...scenario,
    loss: 0,
    links: links?.map(lossless),
    linkRows: linkRows?.map(lossless),
    builds: Math.max(Math.round(LOSSLESS_SHARE * builds), MIN_BUILDS),
  };
}

/** `added` is what `costs` add to `classical` in the whole scenario. */
export function causesOf(scenario: Scenario, costs: Costs, classical: Costs, added: Estimate): Causes {
  const cpu = computation(scenario, costs, classical);
  const calm = withoutLoss(scenario);
  const lossless = calm ? addedIn(calm, costs, classical) : added;
  const parts: Record<Cause, Estimate> = {
    computation: cpu,
    bandwidth: { ms: lossless.ms - cpu.ms, errorMs: lossless.errorMs },
    loss: { ms: added.ms - lossless.ms, errorMs: calm ? Math.hypot(added.errorMs, lossless.errorMs) : 0 },
  };
  const size = (cause: Cause): number => Math.abs(parts[cause].ms);
  const [largest, ...others] = CAUSES.toSorted((a, b) => size(b) - size(a)) as [Cause, ...Cause[]];
  const isClear = others.every(
    (other) => size(largest) - size(other) > 2 * Math.hypot(parts[largest].errorMs, parts[other].errorMs),
  );
  return {
    computationMs: parts.computation.ms,
    bandwidthMs: parts.bandwidth.ms,
    lossMs: parts.loss.ms,
    dominant: isClear ? largest : 'inconclusive',
  };
}
