/** The study's four claims, and the rule that decides each. The rules do not depend on the results. */
import type { Breakdown } from './breakdown.ts';
import { KEM_STEPS } from './kem-experiment.ts';
import type { Forecast } from './model/forecast.ts';
import type { Scenario } from './model/scenario.ts';
import { segmentsOf } from './model/wire.ts';
import { CLAIMED, type Platform } from './platforms.ts';
import { KEM_NAMES } from '../mlkem/params.ts';

export const CLAIMS = {
  a: 'Every ML-KEM operation, at all three sets, is faster than one X25519 multiplication',
  b: "ML-KEM-768 makes a hop's handshake computation about 12% dearer",
  c: 'ML-KEM-768 triples the cells per circuit extension',
  d: 'Fragmentation, with congestion and loss, and not computation, is the dominant cost',
} as const;

/** "About 12%" is read as within a third of it. */
export const ABOUT_12_PERCENT = [8, 16] as const;

export interface Verdict {
  readonly claim: keyof typeof CLAIMS;
  readonly platform: string;
  readonly outcome: 'holds' | 'does not hold' | 'undecided';
  readonly reason: string;
}
type Finding = Pick<Verdict, 'outcome' | 'reason'>;

/** What ML-KEM-768 adds to the mean time of a build because of its longer messages alone. */
export interface Fragmentation {
  readonly scenario: Scenario;
  readonly ms: number;
  readonly errorMs: number;
}

/** Three significant digits. */
export const figure = (value: number): string => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
const outcome = (holds: boolean): Verdict['outcome'] => (holds ? 'holds' : 'does not hold');
const NO_FIGURES: Finding = { outcome: 'undecided', reason: `There are no figures for ${CLAIMED}.` };

function fasterThanX25519({ operations, x25519 }: Platform): Finding {
  const all = operations.flatMap((row) => KEM_STEPS.map((step) => ({ what: `${row.kem} ${step}`, time: row[step] })));
  const slowest = all.reduce((a, b) => (b.time > a.time ? b : a));
  const faster = all.filter(({ time }) => time < x25519).length;
  const incomplete = faster === all.length && operations.length < KEM_NAMES.length;
  return {
    outcome: incomplete ? 'undecided' : outcome(faster === all.length),
    reason:
      `${faster} of ${all.length} operations beat X25519's ${figure(x25519)} µs. ` +
      `The slowest, ${slowest.what}, takes ${figure(slowest.time)} µs.${incomplete ? ' Not every set has figures.' : ''}`,
  };
}

function twelvePercent({ classical, added, kind }: Platform): Finding {
  if (added === undefined) return NO_FIGURES;
  const percent = (100 * added) / classical;
  const base = kind === 'native' ? 'six X25519 multiplications, with no hashing on either side' : 'ntor v3';
  return {
    outcome: outcome(percent >= ABOUT_12_PERCENT[0] && percent <= ABOUT_12_PERCENT[1]),
    reason: `It adds ${figure(percent)}%: ${figure(added)} µs to the ${figure(classical)} µs of ${base}.`,
  };
}

function tripledCells(costs: Breakdown['costs']): Finding {
  const [before, after] = [costs.none.cells, costs[CLAIMED].cells];
  const messages = ['extend2', 'create2', 'created2', 'extended2'] as const;
  const total = (cells: typeof before, measure = (count: number): number => count): number =>
    messages.reduce((sum, message) => sum + measure(cells[message]), 0);
  return {
    outcome: outcome(total(after) === 3 * total(before)),
    reason:
      `The four messages of an extension take ${total(after)} cells in place of ${total(before)}, ` +
      `in ${total(after, segmentsOf)} TCP segments in place of ${total(before, segmentsOf)}.`,
  };
}

/** What ML-KEM-768 adds to the computation of a whole circuit. */
export const computationMs = (added: number, { hops }: Scenario): number => (hops * added) / 1000;

/** The model ran on `host`, whose computation is taken out again. */
export function fragmentation(
  scenarios: readonly Scenario[],
  forecasts: readonly Forecast[],
  host: Platform,
): Fragmentation[] {
  return scenarios.flatMap((scenario) => {
    const { builds } = forecasts.find((row) => row.scenario === scenario.name && row.kem === CLAIMED)!;
    return builds
      ? { scenario, ms: builds.addedMs - computationMs(host.added!, scenario), errorMs: builds.addedErrorMs }
      : [];
  });
}

/** It must dominate, by two standard errors, in every scenario with congestion or loss. */
function fragmentationDominates({ added }: Platform, costs: readonly Fragmentation[]): Finding {
  if (added === undefined) return NO_FIGURES;
  const margins = costs.map((cost) => ({ ...cost, margin: cost.ms - computationMs(added, cost.scenario) }));
  const strained = margins.filter(({ scenario }) => scenario.load > 0 || scenario.loss > 0);
  if (strained.length === 0)
    return { outcome: 'undecided', reason: 'No scenario with congestion or loss has a result.' };
  const refuting = strained.find(({ margin, errorMs }) => margin + 2 * errorMs < 0);
  const shown = refuting ?? strained.reduce((a, b) => (b.margin - 2 * b.errorMs < a.margin - 2 * a.errorMs ? b : a));
  const calm = margins
    .filter((cost) => !strained.includes(cost) && cost.margin < 0)
    .map(({ scenario }) => `“${scenario.name}”`);
  return {
    outcome: refuting ? 'does not hold' : shown.margin > 2 * shown.errorMs ? 'holds' : 'undecided',
    reason:
      `In ${refuting ? '' : 'the closest case, '}“${shown.scenario.name}”, longer messages add ${figure(shown.ms)} ± ` +
      `${figure(Number(shown.errorMs.toPrecision(1)))} ms to a build, and computation ${figure(computationMs(added, shown.scenario))} ms.` +
      (calm.length > 0 ? ` Without congestion or loss, computation is the larger in ${calm.join(' and ')}.` : ''),
  };
}

export function judgeClaims(
  platforms: readonly Platform[],
  costs: Breakdown['costs'],
  added: readonly Fragmentation[],
): Verdict[] {
  const onEach = (claim: Verdict['claim'], judge: (platform: Platform) => Finding): Verdict[] =>
    platforms.map((platform) => ({ claim, platform: platform.name, ...judge(platform) }));
  return [
    ...onEach('a', fasterThanX25519),
    ...onEach('b', twelvePercent),
    { claim: 'c', platform: 'all', ...tripledCells(costs) },
    ...onEach('d', (platform) => fragmentationDominates(platform, added)),
  ];
}
