/** The network that a circuit is built over. Every default is an assumption, not a measurement of Tor. */
import { z } from 'zod';
import { formatVersion, readJson } from '../../files.ts';
import { MAX_HOPS } from '../../network/settings.ts';

export const scenarioSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1)
    .max(80)
    .regex(/^\P{Cc}*$/u, 'must be one line, with no control characters'),
  hops: z.int().min(1).max(MAX_HOPS).default(3),
  /** Of each link, when it is idle. */
  rttMs: z.number().min(0).max(10_000).default(50),
  /** Of each link, each way. */
  bandwidthMbps: z.number().min(0.01).max(1e6).default(20),
  /** The share of the bandwidth that other traffic takes, as full packets at random times. */
  load: z.number().min(0).max(0.95).default(0),
  /** The share of packets lost on each link, each way. */
  loss: z.number().min(0).max(0.3, 'must be a fraction of at most 0.3: 1% is 0.01').default(0),
  /** What a link may send at once, if a token bucket sets its rate. */
  burstBytes: z.number().min(0).max(1e9).default(0),
  /** The mean time that a message takes to get from a socket into a program and out again. */
  overheadMs: z.number().min(0).max(1000).default(0),
  /** Circuits being built at once over the same TCP connections. */
  concurrent: z.int().min(1).max(64).default(1),
  builds: z.int().min(100).max(200_000).default(10_000),
  seed: z
    .int()
    .min(0)
    .max(2 ** 32 - 1)
    .default(1),
  /** Makes `rttMs` and `bandwidthMbps` the medians of a whole network, from which paths are drawn. */
  network: z
    .strictObject({
      relays: z.int().min(MAX_HOPS).max(100_000).default(10_000),
      /** Standard deviations of the natural logarithms. */
      bandwidthSpread: z.number().min(0).max(3).default(1),
      rttSpread: z.number().min(0).max(3).default(0.5),
      circuitsPerSecond: z.number().min(0).default(50_000),
    })
    .optional(),
});

export type Scenario = z.output<typeof scenarioSchema>;

const fileSchema = z.strictObject({
  version: formatVersion,
  /** Between a host and an FPGA. */
  fpgaLinkMbps: z.number().min(0.001).default(100),
  scenarios: z
    .array(scenarioSchema)
    .min(1)
    .max(50)
    .refine((list) => new Set(list.map(({ name }) => name)).size === list.length, 'two have the same name'),
});

export type Assumptions = z.output<typeof fileSchema>;

export const DEFAULT_ASSUMPTIONS: Assumptions = fileSchema.parse({
  version: 1,
  scenarios: [
    { name: 'Data centre', rttMs: 0.5, bandwidthMbps: 10_000 },
    { name: 'Idle links' },
    { name: 'Congested', load: 0.8 },
    { name: 'Congested, 1% loss', load: 0.8, loss: 0.01 },
    { name: 'Congested, 5% loss', load: 0.8, loss: 0.05 },
    { name: '1% loss, 16 at once', loss: 0.01, concurrent: 16 },
    { name: '10,000 relays, 1% loss', load: 0.5, loss: 0.01, network: {} },
  ],
});

export function readAssumptions(path: string): Promise<Assumptions> {
  return readJson(path, fileSchema);
}
