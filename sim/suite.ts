import type { Files } from '../tools/workspace.ts';
import type { Random } from './random.ts';

/** By operation; for a complete core, by parameter set and then by operation. */
export type Cycles = Readonly<Record<string, number | Readonly<Record<string, number>>>>;

export interface Verdict {
  /** What went wrong, if anything did. */
  readonly failure?: string;
  readonly cycles?: Cycles;
  /** With the keys held in the core: from the command to the last output word. */
  readonly heldCycles?: Cycles;
  /** The longest that `cmd_ready` stayed low after a `done`. */
  readonly eraseCycles?: number;
}

export interface Trial {
  readonly script: string;
  /** Judges this case's part of the bench's log. */
  readonly judge: (log: string) => Verdict;
}

/** A case relies on nothing before it, and leaves the core idle. It is built only when its turn comes. */
export interface Case {
  readonly name: string;
  readonly build: (random: Random) => Trial;
  /** Too long for Icarus. */
  readonly long?: boolean;
  /** One of many that are slow in Icarus. It is left to Verilator, if that runs too. */
  readonly bulk?: boolean;
  /** It looks at the core's registers, which a netlist no longer names. */
  readonly needsRtl?: boolean;
}

/** The case that counts cycles. It also runs every operation once on random data. */
export const TIMING_CASE = 'timing';

export interface Suite {
  readonly bench: string;
  /** settings.vh and core.vh */
  readonly headers: Files;
  readonly cases: readonly Case[];
  /** For a core whose netlist is too slow for the timing case: a short one that runs every operation. */
  readonly sample?: string;
}

export function benchHeaders(
  top: string,
  settings: Record<string, number>,
  connections: Record<string, string>,
  extra = '',
): Files {
  const parameters = Object.entries(settings).map(([name, value]) => `localparam ${name} = ${value};\n`);
  const pins = Object.entries(connections).map(([port, net]) => `.${port}(${net})`);
  return { 'settings.vh': parameters.join(''), 'core.vh': `${top} core (${pins.join(', ')});\n${extra}` };
}
