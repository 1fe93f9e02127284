/**
 * Four claims, and the rule that decides each. Between "holds" and "does not hold" lies a band of "inconclusive", so
 * that noise cannot carry a verdict from one to the other.
 */
import { KEM_NAMES } from '../mlkem/params.ts';
import type { Breakdown } from './breakdown.ts';
import { KEM_STEPS } from './kem-experiment.ts';
import type { Forecast } from './model/forecast.ts';
import { mayHave, type Scenario, type Settings, settingsOf } from './model/scenario.ts';
import { segmentsOf } from './model/wire.ts';
import { CLAIMED, type Figures, type Platform } from './platforms.ts';
import { type Estimate, type Interval, medianInterval, MIN_SAMPLES } from './statistics.ts';

export const CLAIMS_SOURCE =
  'The four claims are from the abstract of “Design and Comparative Evaluation of a Hybrid Post-Quantum Key Exchange ' +
  'Protocol for Quantum-Resistant Onion Routing Networks”. We have neither its authors nor its body, so the wording and ' +
  'the rules are our reading of that abstract.';

export const CLAIMS = {
  a: 'Every ML-KEM operation, at all three sets, is faster than one X25519 multiplication',
  b: "ML-KEM-768 makes a hop's handshake computation about 12% dearer",
  c: 'ML-KEM-768 triples the cells per circuit extension',
  d: 'Fragmentation, with congestion and loss, and not computation, is the dominant cost',
} as const;

/** An operation counts against (a) only if it takes this many X25519 multiplications. */
const CLEARLY_SLOWER = 1.1;
/** "About 12%" holds within a third of it, and fails beyond a half. */
const [ABOUT_12, FAR_FROM_12] = [
  { low: 8, high: 16 },
  { low: 6, high: 18 },
];
const STANDARD_ERRORS = 3;

export const RULES = {
  a: `It holds if every operation's interval lies below X25519's time, and fails if one lies above ${CLEARLY_SLOWER} times that.`,
  b: `It holds if the interval lies within ${ABOUT_12.low} to ${ABOUT_12.high}%, and fails if it lies outside ${FAR_FROM_12.low} to ${FAR_FROM_12.high}%.`,
  c: 'The cells are counted in the real codec.',
  d:
    'A scenario with congestion or loss counts for it if longer messages add more than computation does, by ' +
    `${STANDARD_ERRORS} standard errors, and against it if they add as clearly less. A verdict needs most such scenarios, and none on the other side.`,
} as const;

export interface Verdict {
  readonly claim: keyof typeof CLAIMS;
  readonly platform: string;
  readonly outcome: 'holds' | 'does not hold' | 'inconclusive';
  readonly reason: string;
  /** For (a), the slowest operation in X25519 multiplications; for (b), percent; for (d), computation's ms in one hop. */
  readonly measured?: Interval;
}
type Finding = Omit<Verdict, 'claim' | 'platform'>;

/** What ML-KEM-768 adds to the mean time of a build because of its longer messages alone. */
export interface Fragmentation extends Estimate {
  readonly scenario: Settings;
  /** It has congestion or loss. */
  readonly strained: boolean;
}

/** Three significant digits. */
export const figure = (value: number): string => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
export const withInterval = ({ median, low, high }: Interval, unit = ''): string =>
  `${figure(median)}${unit} (${figure(low)} to ${figure(high)})`;

const NO_FIGURES: Finding = { outcome: 'inconclusive', reason: `There are no figures for ${CLAIMED}.` };
const intervalOf = ({ byRound }: Platform, pick: (round: Figures) => number): Interval =>
  medianInterval(byRound.map(pick));

function decide({ byRound }: Platform, holds: boolean, fails: boolean, reason: string, measured: Interval): Finding {
  if (byRound.length < MIN_SAMPLES) {
    return { outcome: 'inconclusive', reason: `${reason} An interval needs ${MIN_SAMPLES} rounds.`, measured };
  }
  return { outcome: holds ? 'holds' : fails ? 'does not hold' : 'inconclusive', reason, measured };
}

function fasterThanX25519(platform: Platform): Finding {
  const ratios = platform.operations.flatMap(({ kem }, index) =>
    KEM_STEPS.map((step) => ({
      what: `${kem} ${step}`,
      ratio: intervalOf(platform, ({ operations, x25519 }) => operations[index]![step] / x25519),
    })),
  );
  const slowest = ratios.reduce((a, b) => (b.ratio.median > a.ratio.median ? b : a));
  const faster = ratios.filter(({ ratio }) => ratio.high < 1).length;
  const complete = platform.operations.length === KEM_NAMES.length;
  const reason =
    `${faster} of ${ratios.length} operations clearly beat X25519's ${figure(platform.x25519)} µs. The slowest, ` +
    `${slowest.what}, takes ${withInterval(slowest.ratio, ' times as long')}.${complete ? '' : ' Not every set has figures.'}`;
  const fails = ratios.some(({ ratio }) => ratio.low > CLEARLY_SLOWER);
  return decide(platform, complete && faster === ratios.length, fails, reason, slowest.ratio);
}

function twelvePercent(platform: Platform): Finding {
  if (platform.added === undefined) return NO_FIGURES;
  const percent = intervalOf(platform, ({ added, classical }) => (100 * added!) / classical);
  const base = platform.kind === 'native' ? 'six X25519 multiplications, with no hashing on either side' : 'ntor v3';
  const reason = `It adds ${withInterval(percent, '%')} to the ${figure(platform.classical)} µs of ${base}.`;
  const holds = percent.low >= ABOUT_12.low && percent.high <= ABOUT_12.high;
  return decide(platform, holds, percent.high < FAR_FROM_12.low || percent.low > FAR_FROM_12.high, reason, percent);
}

function tripledCells(costs: Breakdown['costs']): Finding {
  const [before, after] = [costs.none.cells, costs[CLAIMED].cells];
  const messages = ['extend2', 'create2', 'created2', 'extended2'] as const;
  const total = (cells: typeof before, measure = (count: number): number => count): number =>
    messages.reduce((sum, message) => sum + measure(cells[message]), 0);
  return {
    outcome: total(after) === 3 * total(before) ? 'holds' : 'does not hold',
    reason:
      `The four messages of an extension take ${total(after)} cells in place of ${total(before)}, ` +
      `in ${total(after, segmentsOf)} TCP segments in place of ${total(before, segmentsOf)}.`,
  };
}

/** What ML-KEM-768 adds to the computation of a whole circuit. */
export const computationMs = (added: number, { hops }: Pick<Scenario, 'hops'>): number => (hops * added) / 1000;

/** The model ran on `host`, whose computation is taken out again. */
export function fragmentation(
  scenarios: readonly Scenario[],
  forecasts: readonly Forecast[],
  host: Platform,
): Fragmentation[] {
  return scenarios.flatMap((scenario) => {
    const { builds } = forecasts.find((row) => row.scenario === scenario.name && row.kem === CLAIMED)!;
    if (!builds) return [];
    return {
      scenario: settingsOf(scenario),
      strained: mayHave(scenario, 'load') || mayHave(scenario, 'loss'),
      ms: builds.addedMs - computationMs(host.added!, scenario),
      errorMs: builds.addedErrorMs,
    };
  });
}

function fragmentationDominates(platform: Platform, costs: readonly Fragmentation[]): Finding {
  if (platform.added === undefined) return NO_FIGURES;
  const cases = costs.filter(({ strained }) => strained);
  if (cases.length === 0)
    return { outcome: 'inconclusive', reason: 'No scenario with congestion or loss has a result.' };
  const perHop = intervalOf(platform, ({ added }) => computationMs(added!, { hops: 1 }));
  const more = cases.filter(
    ({ ms, errorMs, scenario }) => ms - STANDARD_ERRORS * errorMs > scenario.hops * perHop.high,
  );
  const less = cases.filter(({ ms, errorMs, scenario }) => ms + STANDARD_ERRORS * errorMs < scenario.hops * perHop.low);
  const named = less.map(({ scenario, ms }) => `“${scenario.name}” (${figure(ms)} ms)`).join(', ');
  const reason =
    `Computation adds ${withInterval(perHop, ' ms a hop')}. Of ${cases.length} scenarios with congestion or loss, ` +
    `longer messages add clearly more in ${more.length}, and clearly less in ${less.length}${named && `: ${named}`}.`;
  const carries = (side: unknown[], other: unknown[]): boolean => other.length === 0 && 2 * side.length > cases.length;
  return decide(platform, carries(more, less), carries(less, more), reason, perHop);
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
