/** Apart from names.ts, so that the library's entry points do not load zod. */
import { z } from 'zod';
import { findKemName } from './names.ts';
import { KEM_NAMES, type KemName } from './params.ts';

/** A field that names a parameter set, in any spelling. */
export const kemNameSchema: z.ZodType<KemName, string> = z
  .string()
  .transform((text) => findKemName(text) ?? text)
  .pipe(z.enum(KEM_NAMES, `must be one of ${KEM_NAMES.map((name) => `"${name}"`).join(', ')}`));
