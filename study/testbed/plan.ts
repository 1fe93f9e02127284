/** What the testbed runs, and what it writes down. */
import { z } from 'zod';
import { costsSchema } from '../../src/evaluation/model/costs.ts';
import { scenarioSchema } from '../../src/evaluation/model/scenario.ts';
import { FRAME } from '../../src/evaluation/model/wire.ts';
import { formatVersion } from '../../src/files.ts';

const trialSchema = z.object({ scenario: scenarioSchema, kem: z.enum(['none', 'ML-KEM-768']) });
export type Trial = z.output<typeof trialSchema>;

const observationSchema = trialSchema.extend({
  milliseconds: z.array(z.number()).min(1),
  /** Counted by nftables, over all links. `oversized` are longer than the MTU, which would mean an offload. */
  packets: z.object({ tcp: z.int(), dropped: z.int(), competing: z.int(), oversized: z.int() }),
});
export type Observation = z.output<typeof observationSchema>;

const schedulingSchema = z.object({
  /** Of the whole machine, over the run. */
  loadAverage: z.number(),
  cpuSeconds: z.number(),
  /** How long a process of the testbed waited for a core, each time that it needed one. */
  meanWaitUs: z.number(),
});
export type Scheduling = z.output<typeof schedulingSchema>;

export const recordingSchema = z.object({
  version: formatVersion,
  machine: z.string(),
  /** As measured just before, on the same machine. */
  costs: z.object({ none: costsSchema, 'ML-KEM-768': costsSchema }),
  scheduling: schedulingSchema.optional(),
  /** The first is the calibration. */
  observations: z.array(observationSchema).min(2),
});
export type Recording = z.output<typeof recordingSchema>;
export type Run = Pick<Recording, 'observations' | 'scheduling'>;

type Condition = z.input<typeof scenarioSchema> & {
  /** Of the builds. Where the added time is large against its spread, fewer are enough. */
  readonly share: number;
};

const CONGESTED = { rttMs: 30, bandwidthMbps: 3, load: 0.6 };
const FAST = { rttMs: 30, bandwidthMbps: 1000 };
const SHARED = { rttMs: 24, bandwidthMbps: 20, loss: 0.025, concurrent: 8 };

/** The model's one free number is fitted to this. */
const CALIBRATION: Condition = { name: 'Calibration', rttMs: 40, bandwidthMbps: 100, share: 0.2 };
const CONDITIONS: readonly Condition[] = [
  { name: 'Congested, no loss', ...CONGESTED, share: 0.1 },
  { name: 'Congested, 1% loss', ...CONGESTED, loss: 0.01, share: 0.9 },
  { name: 'Congested, 5% loss', ...CONGESTED, loss: 0.05, share: 1 },
  { name: 'Fast, no loss', ...FAST, share: 0.1 },
  { name: 'Fast, 0.1% loss', ...FAST, loss: 0.001, share: 1 },
  { name: 'Short, 3% loss', rttMs: 12, bandwidthMbps: 200, loss: 0.03, share: 0.3 },
  { name: 'Long, 5% loss', rttMs: 60, bandwidthMbps: 20, loss: 0.05, share: 0.4 },
  { name: 'Short, 5% loss in bursts', rttMs: 14, bandwidthMbps: 50, loss: 0.05, lossBurstMs: 22, share: 0.3 },
  { name: '8 at once, Reno', ...SHARED, share: 0.6 },
  { name: '8 at once, CUBIC', ...SHARED, congestionControl: 'cubic', share: 0.6 },
  { name: 'Slow first link', rttMs: 10, bandwidthMbps: 50, links: [{ rttMs: 70, bandwidthMbps: 0.4 }], share: 0.05 },
];

/** Each condition with both handshakes. `builds` is that of the trials that need the most. */
export function trials(builds: number): Trial[] {
  const trial = (kem: Trial['kem'], { share, ...settings }: Condition): Trial => ({
    kem,
    scenario: scenarioSchema.parse({
      builds: Math.max(Math.round(share * builds), 100),
      burstBytes: FRAME,
      ...settings,
    }),
  });
  return [
    trial('none', CALIBRATION),
    ...CONDITIONS.flatMap((each) => [trial('none', each), trial('ML-KEM-768', each)]),
  ];
}

/** More would keep the processor so busy that the trials delayed each other. */
export const CONDITIONS_AT_ONCE = 4;

/** Roughly: a build's round trips, and a timer for each of its packets that is lost. */
function minutesOf({ scenario: { builds, concurrent, hops, rttMs, loss } }: Trial): number {
  const roundTrips = (hops * (hops + 1)) / 2;
  return (builds * roundTrips * (rttMs + 10 + 700 * loss)) / Math.sqrt(concurrent) / 60_000;
}

/** The trials of each condition, longest condition first. */
export function byCondition(plan: readonly Trial[]): Trial[][] {
  const names = new Set(plan.toSorted((a, b) => minutesOf(b) - minutesOf(a)).map(({ scenario }) => scenario.name));
  return [...names].map((name) => plan.filter(({ scenario }) => scenario.name === name));
}

export function expectedMinutes(plan: readonly Trial[]): number {
  const minutes = byCondition(plan).map(([trial]) => minutesOf(trial!));
  return Math.max(minutes[0]!, minutes.reduce((a, b) => a + b) / CONDITIONS_AT_ONCE);
}
