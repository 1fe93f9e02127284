/** The named designs. Every command works on whatever is listed here. */
import { UsageError } from '../src/errors.ts';
import type { ConfigInput } from './config.ts';

export const PRESETS: Readonly<Record<string, ConfigInput>> = {
  barrett: { generator: 'barrett' },
  butterfly: { generator: 'butterfly' },
  'ntt-1': { generator: 'ntt', butterflies: 1 },
  'ntt-2': { generator: 'ntt', butterflies: 2 },
  'ntt-4': { generator: 'ntt', butterflies: 4 },
  'ntt-8': { generator: 'ntt', butterflies: 8 },
  'ntt-16': {
    generator: 'ntt',
    butterflies: 16,
    polynomials: 3,
    streamWidth: 4,
    memory: 'distributed',
    pipeline: 'medium',
  },
  'keccak-small': { generator: 'keccak', name: 'kf_keccak_small', slices: 2 },
  'keccak-fast': { generator: 'keccak', name: 'kf_keccak_fast', slices: 64 },
  'mlkem-small': { generator: 'mlkem', name: 'kf_mlkem_small', slices: 4, butterflies: 1 },
  'mlkem-fast': { generator: 'mlkem', name: 'kf_mlkem_fast', slices: 64, butterflies: 4, engines: 2 },
  'mlkem-vault': {
    generator: 'mlkem',
    name: 'kf_mlkem_vault',
    slices: 64,
    butterflies: 4,
    engines: 2,
    keySlots: 4,
    dma: true,
  },
};

export const DEFAULT_DESIGN = 'ntt-4';
/** Where a complete core is needed. It fits every board. */
export const DEFAULT_KEM = 'mlkem-small';

export function preset(name: string): ConfigInput {
  if (Object.hasOwn(PRESETS, name)) return PRESETS[name]!;
  throw new UsageError(
    `there is no design "${name}": choose one of ${Object.keys(PRESETS).join(', ')}, or give --config FILE.json`,
  );
}
