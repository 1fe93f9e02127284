/** The user's file of scenarios. */
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { formatVersion, readJson } from '../../files.ts';
import { kemNameSchema } from '../../mlkem/name-schema.ts';
import { readLinkRows } from './link-rows.ts';
import { labelSchema, type Link, type Scenario, scenarioSchema } from './scenario.ts';
import { combinations, type Swept, sweepOf } from './sweep.ts';

const MAX_POINTS = 10_000;
/** Enough for the smallest Classic McEliece. */
const MAX_MESSAGE_BYTES = 300_000;

const bytes = z.int().min(1).max(MAX_MESSAGE_BYTES);
const microseconds = z.number().min(0).max(1e8);

const givenHandshakeSchema = z.strictObject({
  name: labelSchema,
  requestBytes: bytes,
  replyBytes: bytes,
  /** CPU time: of the client for one hop, of the new hop, and of a relay that passes one message on. */
  clientUs: microseconds,
  answerUs: microseconds.positive(),
  passUs: microseconds.default(0),
});

/** A union would name neither the form that was meant nor the field that is wrong. */
const handshakeSchema = z.unknown().transform((entry, context) => {
  const result = (typeof entry === 'string' ? kemNameSchema : givenHandshakeSchema).safeParse(entry);
  for (const issue of result.error?.issues ?? []) context.addIssue({ ...issue });
  return result.data!;
});

/** One combination of a scenario's values. */
export interface Point {
  readonly scenario: Scenario;
  /** The value that each swept field has here. */
  readonly swept: Swept;
}

const scenariosSchema = z
  .array(z.looseObject({ name: labelSchema }))
  .min(1)
  .refine((list) => new Set(list.map(({ name }) => name)).size === list.length, 'two have the same name')
  .transform((list, context): Point[] => {
    const sweeps = list.map(sweepOf);
    const refuse = (message: string, path: PropertyKey[] = []): never => {
      context.addIssue({ code: 'custom', message, path });
      return z.NEVER;
    };
    const count = sweeps.reduce((sum, axes) => sum + axes.reduce((n, { values }) => n * values.length, 1), 0);
    if (count > MAX_POINTS) return refuse(`they make ${count} points, and the limit is ${MAX_POINTS}`);

    const points: Point[] = [];
    for (const [index, axes] of sweeps.entries()) {
      const empty = axes.find(({ values }) => values.length === 0);
      if (empty) return refuse('an empty array leaves nothing to sweep', [index, ...empty.path]);
      for (const { settings, swept } of combinations(list[index]!, axes)) {
        const { data, error } = scenarioSchema.safeParse(settings);
        for (const issue of error?.issues ?? []) context.addIssue({ ...issue, path: [index, ...issue.path] });
        if (!data) return z.NEVER;
        points.push({ scenario: data, swept });
      }
    }
    return points;
  });

const fileSchema = z.strictObject({
  version: formatVersion,
  /** Between a host and an FPGA. */
  fpgaLinkMbps: z.number().min(0.001).default(100),
  /** What is set beside ntor v3. */
  handshakes: z.array(handshakeSchema).max(20).optional(),
  scenarios: scenariosSchema,
});

export interface Assumptions extends Omit<z.output<typeof fileSchema>, 'scenarios'> {
  readonly points: readonly Point[];
}

const { scenarios: points, ...defaults } = fileSchema.parse({
  version: 1,
  scenarios: [
    { name: 'Data centre', rttMs: 0.5, bandwidthMbps: 10_000 },
    { name: 'Idle links' },
    { name: 'Congested', load: 0.8 },
    { name: 'Congested, 1% loss', load: 0.8, loss: 0.01 },
    { name: 'Congested, 5% loss', load: 0.8, loss: 0.05 },
    { name: 'Short and fast, 1% loss', rttMs: 30, bandwidthMbps: 1000, loss: 0.01 },
    { name: '1% loss, 16 at once', loss: 0.01, concurrent: 16 },
    { name: '10,000 relays, 1% loss', load: 0.5, loss: 0.01, network: {} },
  ],
});
export const DEFAULT_ASSUMPTIONS: Assumptions = { ...defaults, points };

/** A file that `linksFrom` names is looked for beside this one. */
export async function readAssumptions(path: string): Promise<Assumptions> {
  const { scenarios, ...rest } = await readJson(path, fileSchema);
  const rows = new Map<string | undefined, Link[]>();
  for (const file of new Set(scenarios.map(({ scenario }) => scenario.linksFrom))) {
    if (file) rows.set(file, await readLinkRows(resolve(dirname(path), file)));
  }
  const withRows = ({ scenario, swept }: Point): Point => ({
    scenario: { ...scenario, linkRows: rows.get(scenario.linksFrom) },
    swept,
  });
  return { ...rest, points: scenarios.map(withRows) };
}
