import { ECP5 } from './ecp5.ts';
import { ICE40 } from './ice40.ts';
import type { Technology } from './technology.ts';

export type Family = Technology['family'];

/** Plain Verilog, from which any tool infers its own RAMs and multipliers. */
const GENERIC: Technology = {
  family: 'generic',
  distributedRam: true,
  blockRam: { outputRegister: true, slowOutput: false, small: false },
  largeRamWithDsp: false,
  dspPipeline: 'deep',
};

export const TECHNOLOGIES: Readonly<Record<Family, Technology>> = { generic: GENERIC, ice40: ICE40, ecp5: ECP5 };
export const FAMILIES = ['generic', 'ice40', 'ecp5'] as const satisfies readonly Family[];
