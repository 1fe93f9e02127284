/** What the formats of vector files have in common. */
import { z } from 'zod';
import { UsageError } from '../../src/errors.ts';

export const hexBytes: z.ZodType<Uint8Array, string> = z
  .string('is missing')
  .regex(/^(?:[0-9a-f]{2})*$/i, 'must be pairs of hex digits')
  .transform((hex) => Buffer.from(hex, 'hex'));

export interface Assignment {
  readonly name: string;
  readonly value: string;
  readonly line: number;
}

/** Lines of `name = value`. "dkPKE = NTT(s) = ..." gives one value two names, and "v = {...} = ..." gives it in two forms. */
export function assignments(text: string): Assignment[] {
  return text
    .normalize()
    .split(/\r\n?|\n/)
    .flatMap((row, i) => {
      const parts = row.split('=').map((part) => part.trim());
      return parts.slice(0, -1).map((name) => ({ name, value: parts.at(-1)!, line: i + 1 }));
    });
}

/** The last value of each name in a CCTV file, which holds one case and so one key. */
export function lastValues(path: string, text: string): Record<string, string> {
  const all = assignments(text);
  const second = all.filter(({ name }) => name === 'ek')[1];
  if (second) throw new UsageError(`${path}, line ${second.line}: a second "ek". Put each case in a file of its own`);
  return Object.fromEntries(all.map(({ name, value }) => [name, value]));
}
