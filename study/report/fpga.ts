import type { FpgaResult } from '../../fpga/results.ts';
import type { Core } from '../../src/evaluation/platforms.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';

/** The designs that are a whole ML-KEM. */
export function kemCores(results: readonly FpgaResult[]): Core[] {
  return results.flatMap(({ design, target, fmaxMHz, cycles = {} }) => {
    const sets = KEM_NAMES.flatMap((kem) => (typeof cycles[kem] === 'object' ? [[kem, cycles[kem]] as const] : []));
    return sets.length > 0 ? { name: `${design} on ${target}`, fmaxMHz, cycles: Object.fromEntries(sets) } : [];
  });
}
