/** The network that a circuit is built over. Every default is an assumption, not a measurement of Tor. */
import { z } from 'zod';
import { MAX_HOPS } from '../../network/settings.ts';
import { CONGESTION_CONTROLS } from './congestion.ts';

export const labelSchema = z
  .string()
  .trim()
  .min(1)
  .max(80)
  .regex(/^\P{Cc}*$/u, 'must be one line, with no control characters');

const LINK_FIELDS = {
  /** When the link is idle. */
  rttMs: z.number().min(0).max(10_000),
  /** Each way. */
  bandwidthMbps: z.number().min(0.01).max(1e6),
  /** The share of the bandwidth that other traffic takes, as full packets at random times. */
  load: z.number().min(0).max(0.95),
  /** The share of packets lost, each way. */
  loss: z.number().min(0).max(0.3, 'must be a fraction of at most 0.3: 1% is 0.01'),
  /** Above 0, loss comes as outages of this length, in which one direction loses every packet. */
  lossBurstMs: z.number().min(0).max(10_000),
  /** What the link may send at once, if a token bucket sets its rate. */
  burstBytes: z.number().min(0).max(1e9),
};

/** The settings in which one link differs from its scenario's. */
export const linkSchema = z.strictObject(LINK_FIELDS).partial();
export type Link = z.output<typeof linkSchema>;

export const scenarioSchema = z
  .strictObject({
    name: labelSchema,
    hops: z.int().min(1).max(MAX_HOPS).default(3),
    rttMs: LINK_FIELDS.rttMs.default(50),
    bandwidthMbps: LINK_FIELDS.bandwidthMbps.default(20),
    load: LINK_FIELDS.load.default(0),
    loss: LINK_FIELDS.loss.default(0),
    lossBurstMs: LINK_FIELDS.lossBurstMs.default(0),
    burstBytes: LINK_FIELDS.burstBytes.default(0),
    congestionControl: z.string().toLowerCase().pipe(z.enum(CONGESTION_CONTROLS)).default('reno'),
    /** From the client's link on. */
    links: z.array(linkSchema).optional(),
    /** A CSV file, from whose rows each link is drawn. */
    linksFrom: z.string().min(1).optional(),
    /** The mean time that a message takes to get from a socket into a program and out again. */
    overheadMs: z.number().min(0).max(1000).default(0),
    /** Circuits being built at once over the same TCP connections. */
    concurrent: z.int().min(1).max(64).default(1),
    builds: z.int().min(100).max(1_000_000).default(10_000),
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
  })
  .refine(({ links = [], hops }) => links.length <= hops, { path: ['links'], error: 'has more entries than `hops`' })
  .refine(({ linksFrom, network }) => !(linksFrom && network), {
    path: ['linksFrom'],
    error: 'cannot be used with `network`, which draws links of its own',
  });

export interface Scenario extends z.output<typeof scenarioSchema> {
  /** The rows of `linksFrom`. */
  readonly linkRows?: readonly Link[];
}

/** A scenario as results show it. */
export type Settings = Omit<Scenario, 'linkRows'>;
export const settingsOf = ({ linkRows: _rows, ...settings }: Scenario): Settings => settings;

/** Whether any of a scenario's links may have load, or loss. */
export function mayHave(scenario: Scenario, field: 'load' | 'loss'): boolean {
  return [scenario, ...(scenario.links ?? []), ...(scenario.linkRows ?? [])].some((link) => link[field]);
}
