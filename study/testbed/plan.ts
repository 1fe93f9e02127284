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

export const recordingSchema = z.object({
  version: formatVersion,
  machine: z.string(),
  /** As measured just before, on the same machine. */
  costs: z.object({ none: costsSchema, 'ML-KEM-768': costsSchema }),
  /** The first is the calibration. */
  observations: z.array(observationSchema).min(2),
});
export type Recording = z.output<typeof recordingSchema>;

/** The model's one free number is fitted to the first trial, which shares no link setting with the others. */
export function trials(builds: number): Trial[] {
  const trial = (kem: Trial['kem'], settings: z.input<typeof scenarioSchema>): Trial => ({
    kem,
    scenario: scenarioSchema.parse({ builds, burstBytes: FRAME, ...settings }),
  });
  const congested = { rttMs: 30, bandwidthMbps: 3, load: 0.6 };
  return [
    trial('none', { name: 'Calibration', rttMs: 40, bandwidthMbps: 100 }),
    ...[0, 1, 5].flatMap((percent) =>
      (['none', 'ML-KEM-768'] as const).map((kem) =>
        trial(kem, { name: `${percent}% loss`, ...congested, loss: percent / 100 }),
      ),
    ),
    trial('ML-KEM-768', { name: '1% loss, 4 at once', ...congested, loss: 0.01, concurrent: 4 }),
    trial('ML-KEM-768', { name: '4 hops, 2% loss', hops: 4, rttMs: 16, bandwidthMbps: 5, load: 0.4, loss: 0.02 }),
  ];
}
