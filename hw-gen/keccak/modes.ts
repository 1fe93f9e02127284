import { type Enum, defineEnum } from '../hdl/enum.ts';

/** The four functions of FIPS 202 that ML-KEM uses. A mode's code is its position here. Sizes are in bytes. */
export const MODES = {
  'SHA3-256': { rate: 136, suffix: 0x06, digest: 32 },
  'SHA3-512': { rate: 72, suffix: 0x06, digest: 64 },
  SHAKE128: { rate: 168, suffix: 0x1f, digest: undefined },
  SHAKE256: { rate: 136, suffix: 0x1f, digest: undefined },
} as const;

export type Mode = keyof typeof MODES;
export const MODE_NAMES = Object.keys(MODES) as Mode[];
export const MODE: Enum<Mode> = defineEnum('mode', MODE_NAMES);

export const MAX_RATE: number = Math.max(...MODE_NAMES.map((name) => MODES[name].rate));
