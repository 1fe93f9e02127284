/** Routed figures arrive as a file, so that the report needs no place and route. */
import { z } from 'zod';
import type { Core } from '../../src/evaluation/platforms.ts';
import { readJson } from '../../src/files.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { versionOne } from '../../src/network/descriptor.ts';
import { packagePath } from '../../tools/workspace.ts';

const count = z.number().min(0);
const kemCycles = z.object({ keygen: count, encaps: count, decaps: count });

/** The fields of `kemforge pnr --json` that the report shows. */
const resultSchema = z.object({
  design: z.string(),
  target: z.string(),
  luts: count,
  ffs: count,
  dsps: count,
  brams: count,
  fmaxMHz: z.number().positive(),
  nextpnrMHz: count.optional(),
  capped: z.boolean().optional(),
  cycles: z.record(z.string(), z.union([count, kemCycles])).optional(),
  work: z.object({ name: z.string(), cycles: count }).optional(),
  tools: z.record(z.string(), z.string()),
});
export type FpgaResult = z.output<typeof resultSchema>;

/** By default, the published ones. */
export async function readFpgaResults(path = packagePath('docs/fpga-results.json')): Promise<FpgaResult[]> {
  return (await readJson(path, z.object({ version: versionOne, results: z.array(resultSchema) }))).results;
}

/** The designs that are a whole ML-KEM. */
export function kemCores(results: readonly FpgaResult[]): Core[] {
  return results.flatMap(({ design, target, fmaxMHz, cycles = {} }) => {
    const sets = KEM_NAMES.flatMap((kem) => (typeof cycles[kem] === 'object' ? [[kem, cycles[kem]] as const] : []));
    return sets.length > 0 ? { name: `${design} on ${target}`, fmaxMHz, cycles: Object.fromEntries(sets) } : [];
  });
}
