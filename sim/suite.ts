import type { Files } from '../tools/workspace.ts';
import type { Random } from './random.ts';

export type Cycles = Readonly<Record<string, number>>;

export interface Verdict {
  /** What went wrong, if anything did. */
  readonly failure?: string;
  readonly cycles?: Cycles;
}

export interface Trial {
  readonly script: string;
  /** Judges this case's part of the bench's log. */
  readonly judge: (log: string) => Verdict;
}

/** A case begins with a reset and relies on nothing before it. It is built only when its turn comes. */
export interface Case {
  readonly name: string;
  readonly build: (random: Random) => Trial;
  /** Too long for Icarus. */
  readonly needsVerilator?: boolean;
}

/** The case that counts cycles. It also runs every operation once on random data. */
export const TIMING_CASE = 'timing';

export interface Suite {
  readonly bench: string;
  /** settings.vh and core.vh */
  readonly headers: Files;
  readonly cases: readonly Case[];
}

export function benchHeaders(
  top: string,
  settings: Record<string, number>,
  connections: Record<string, string>,
): Files {
  const parameters = Object.entries(settings).map(([name, value]) => `localparam ${name} = ${value};\n`);
  const pins = Object.entries(connections).map(([port, net]) => `.${port}(${net})`);
  return { 'settings.vh': parameters.join(''), 'core.vh': `${top} core (${pins.join(', ')});\n` };
}
