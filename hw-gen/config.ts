/** What a user can choose, checked before anything is generated. */
import { z } from 'zod';
import { formatVersion } from '../src/files.ts';
import { kemNameSchema } from '../src/mlkem/name-schema.ts';
import { KEM_NAMES } from '../src/mlkem/params.ts';
import { DEPTHS } from './hdl/pipeline.ts';
import { KEM_OPERATIONS } from './mlkem/interface.ts';
import { nameClash } from './names.ts';

function oneOf<const Value extends string | number>(...values: [Value, ...Value[]]): z.ZodLiteral<Value> {
  return z.literal(values, { error: `must be one of ${values.map((value) => JSON.stringify(value)).join(', ')}` });
}

const identity = {
  version: formatVersion.default(1),
  /** The top module's name, with which all other modules' names start. */
  name: z
    .string()
    .regex(
      /^[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)+$/,
      'must be letters and digits with at least one underscore between them, such as "my_ntt"',
    )
    .max(40)
    .refine((name) => !nameClash(name), { error: ({ input }) => nameClash(input as string) })
    .optional(),
};

const common = {
  ...identity,
  reduction: oneOf('barrett', 'table').default('barrett'),
  /** Default: a DSP block, unless the target has none. */
  multiplier: oneOf('dsp', 'lut').optional(),
  /** Default: shallow where something else bounds the clock, as iCE40 DSP blocks and Keccak do; deep otherwise. */
  pipeline: oneOf(...DEPTHS).optional(),
};

const ntt = z
  .strictObject({
    generator: z.literal('ntt'),
    ...common,
    butterflies: oneOf(1, 2, 4, 8, 16).default(4),
    polynomials: oneOf(2, 3, 4, 8, 16).default(4),
    streamWidth: oneOf(1, 2, 4, 8, 16, 32).default(1),
    /** The iCE40 has no distributed RAM, so there it is always block RAM. */
    memory: oneOf('block', 'distributed').default('block'),
  })
  .refine(({ butterflies, streamWidth }) => streamWidth <= 2 * butterflies, {
    path: ['streamWidth'],
    error: 'a beat cannot be wider than a memory word: it must be at most twice "butterflies"',
  });

/** How many bits of each of Keccak's lanes a cycle works on. All 64 make a round in every cycle. */
const slices = oneOf(2, 4, 64).default(64);

const mlkem = z
  .strictObject({
    generator: z.literal('mlkem'),
    ...common,
    slices,
    butterflies: oneOf(1, 2, 4, 8).default(4),
    engines: oneOf(1, 2, 3).default(1),
    keySlots: oneOf(0, 1, 2, 4).default(0),
    sets: z
      .array(kemNameSchema)
      .min(1, 'must name at least one')
      .default([...KEM_NAMES]),
    operations: z
      .array(oneOf(...KEM_OPERATIONS))
      .min(1, 'must name at least one')
      .default([...KEM_OPERATIONS]),
    /** Gives the bus front ends a master port. The bare core is the same. */
    dma: z.boolean({ error: 'must be true or false' }).default(false),
  })
  .refine((config) => config.slices < 64 || config.butterflies > 1, {
    path: ['butterflies'],
    error: 'with 64 slices a beat has four coefficients, which takes at least 2 butterflies',
  })
  .refine(({ keySlots, operations }) => keySlots === 0 || operations.includes('keygen'), {
    path: ['keySlots'],
    error: 'only KeyGen fills a slot, so "operations" must have "keygen"',
  });

export const configSchema = z.discriminatedUnion(
  'generator',
  [
    z.strictObject({ generator: z.literal('barrett'), ...common }),
    z.strictObject({ generator: z.literal('butterfly'), ...common }),
    ntt,
    z.strictObject({ generator: z.literal('keccak'), ...identity, slices }),
    mlkem,
  ],
  {
    error: (issue) =>
      issue.code === 'invalid_union' ? 'must be one of "barrett", "butterfly", "ntt", "keccak", "mlkem"' : undefined,
  },
);

export type ConfigInput = z.input<typeof configSchema>;
export type Config = z.output<typeof configSchema>;
