/** What a user can choose, checked before anything is generated. */
import { z } from 'zod';

function oneOf<const Value extends string | number>(...values: [Value, ...Value[]]): z.ZodLiteral<Value> {
  return z.literal(values, { error: `must be one of ${values.map((value) => JSON.stringify(value)).join(', ')}` });
}

const common = {
  version: z.literal(1, { error: 'this release reads version 1 only' }).default(1),
  /** The top module's name. The underscore keeps it apart from Verilog's keywords. */
  name: z
    .string()
    .regex(
      /^[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)+$/,
      'must be letters and digits with at least one underscore between them, such as "my_ntt"',
    )
    .max(40)
    .optional(),
  reduction: oneOf('barrett', 'table').default('barrett'),
  /** Default: a DSP block, unless the target has none. */
  multiplier: oneOf('dsp', 'lut').optional(),
  /** Default: shallow for iCE40 DSP blocks, which stop at 50 MHz; deep otherwise. */
  pipeline: oneOf('deep', 'shallow').optional(),
};

const ntt = z
  .strictObject({
    generator: z.literal('ntt'),
    ...common,
    butterflies: oneOf(1, 2, 4, 8, 16).default(4),
    polynomials: oneOf(2, 4, 8, 16).default(4),
    streamWidth: oneOf(1, 2, 4, 8, 16, 32).default(1),
  })
  .refine(({ butterflies, streamWidth }) => streamWidth <= 2 * butterflies, {
    path: ['streamWidth'],
    error: 'a beat cannot be wider than a memory word: it must be at most twice "butterflies"',
  });

export const configSchema = z.discriminatedUnion(
  'generator',
  [
    z.strictObject({ generator: z.literal('barrett'), ...common }),
    z.strictObject({ generator: z.literal('butterfly'), ...common }),
    ntt,
  ],
  { error: (issue) => (issue.code === 'invalid_union' ? 'must be one of "barrett", "butterfly", "ntt"' : undefined) },
);

export type ConfigInput = z.input<typeof configSchema>;
export type Config = z.output<typeof configSchema>;
