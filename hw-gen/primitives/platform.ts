import type { PipelineStyle } from '../hdl/pipeline.ts';

export const FAMILIES = ['generic', 'ice40', 'ecp5'] as const;
export type Family = (typeof FAMILIES)[number];

/** What every block needs to know about the design that it is part of. */
export interface Platform extends PipelineStyle {
  readonly family: Family;
  readonly multiplier: 'dsp' | 'lut';
  /** The top module's name. Every other module's begins with it, so that two cores can share a design. */
  readonly prefix: string;
}
