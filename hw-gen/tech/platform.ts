import type { Depth, PipelineStyle } from '../hdl/pipeline.ts';
import { ram } from './memory.ts';
import type { Technology } from './technology.ts';

/** What every block needs to know about the design that it is part of. */
export interface Platform extends PipelineStyle {
  readonly technology: Technology;
  readonly multiplier: 'dsp' | 'lut';
  /** The top module's name. Every other module's begins with it, so that two cores can share a design. */
  readonly prefix: string;
  /** Whether the part has large single-port RAMs. */
  readonly largeRam: boolean;
}

export interface PlatformChoices extends Pick<Platform, 'technology' | 'multiplier' | 'prefix'> {
  readonly depth: Depth;
  /** Whether long delays should spend LUTs to save flip-flops, where the technology can. */
  readonly delaysInRam: boolean;
}

export function platformOf({ delaysInRam, ...choices }: PlatformChoices): Platform {
  const { technology, multiplier } = choices;
  const delayRam: Platform['delayRam'] = (m, name, ports) => ram(m, choices, name, { ...ports, style: 'distributed' });
  return {
    ...choices,
    largeRam: technology.largeRamWithDsp && multiplier === 'dsp',
    ...(delaysInRam && technology.distributedRam && { delayRam }),
  };
}
