/** Routed figures arrive as a file, so that the report needs no place and route. */
import { z } from 'zod';
import { formatVersion, readJson } from '../src/files.ts';
import { findKemName } from '../src/mlkem/names.ts';
import { packagePath } from '../tools/workspace.ts';

const count = z.number().min(0);
const kemCycles = z.object({ keygen: count, encaps: count, decaps: count });

/** The fields of `kemforge pnr --json` that the report shows. */
const resultSchema = z.object({
  design: z.string(),
  target: z.string(),
  bus: z.string().optional(),
  luts: count,
  ffs: count,
  dsps: count,
  brams: count,
  fmaxMHz: z.number().positive(),
  nextpnrMHz: count.optional(),
  capped: z.boolean().optional(),
  cycles: z
    .record(
      z.string().transform((name) => findKemName(name) ?? name),
      z.union([count, kemCycles]),
    )
    .optional(),
  work: z.object({ name: z.string(), cycles: count }).optional(),
  tools: z.record(z.string(), z.string()),
});
export type FpgaResult = z.output<typeof resultSchema>;

/** By default, the published ones. */
export async function readFpgaResults(path = packagePath('docs/fpga-results.json')): Promise<FpgaResult[]> {
  return (await readJson(path, z.object({ version: formatVersion, results: z.array(resultSchema) }))).results;
}
