import { UsageError } from '../src/errors.ts';
import { type Resources, VENDORS, type Vendor } from './vendors.ts';

/** A part that can be placed and routed. */
export interface Target {
  readonly name: string;
  readonly family: 'ice40' | 'ecp5';
  readonly vendor: Vendor;
  readonly nextpnrArgs: readonly string[];
  /** How many pins the measuring wrapper may use. */
  readonly pins: number;
  readonly capacity: Resources;
  readonly hasDsp: boolean;
  /** nextpnr does not time the inside of these hard blocks, so a design that uses one is held to this clock. */
  readonly cap?: { readonly mhz: number; readonly blocks: readonly ('dsps' | 'brams')[] };
  /** The rows of tiles that hold logic, on the parts that take a floorplan. */
  readonly logicRows?: readonly number[];
}

type Size = Omit<Resources, 'ffs'>;

function part(family: Target['family'], name: string, size: Size): Omit<Target, 'nextpnrArgs' | 'pins'> {
  const capacity = { ...size, ffs: size.luts };
  return { name: `${family}-${name}`, family, vendor: VENDORS[family], capacity, hasDsp: size.dsps > 0 };
}

/** `lastRow` and `gaps`, the rows of DSP blocks and RAMs, are from nextpnr's database. */
function ecp5(name: string, size: Omit<Size, 'sprams'>, lastRow: number, gaps: readonly number[]): Target {
  return {
    ...part('ecp5', name, { ...size, sprams: 0 }),
    nextpnrArgs: [`--${name}`, '--package', 'CABGA381', '--speed', '6'],
    pins: 197,
    cap: { mhz: 195, blocks: ['dsps', 'brams'] },
    logicRows: Array.from({ length: lastRow - 1 }, (_, i) => i + 2).filter((row) => !gaps.includes(row)),
  };
}

export const TARGETS: readonly Target[] = [
  {
    ...part('ice40', 'up5k', { luts: 5280, dsps: 8, brams: 34, sprams: 4 }),
    nextpnrArgs: ['--up5k', '--package', 'sg48'],
    pins: 39,
    cap: { mhz: 50, blocks: ['dsps'] },
  },
  {
    ...part('ice40', 'hx8k', { luts: 7680, dsps: 0, brams: 32, sprams: 0 }),
    nextpnrArgs: ['--hx8k', '--package', 'ct256'],
    pins: 206,
  },
  ecp5('25k', { luts: 24_288, dsps: 28, brams: 56 }, 48, [13, 25, 37]),
  ecp5('45k', { luts: 43_848, dsps: 72, brams: 108 }, 69, [10, 22, 34, 46, 58]),
  ecp5('85k', { luts: 83_640, dsps: 156, brams: 208 }, 93, [10, 22, 34, 46, 58, 70, 82]),
];

export const DEFAULT_TARGET = 'ice40-up5k';

/** Families that can be synthesised, but not placed. They take the generic Verilog. */
export const SYNTHESIS_TARGETS = ['xc7', 'gowin'] as const;
export type SynthesisTarget = (typeof SYNTHESIS_TARGETS)[number];

export function findTarget(name: string): Target {
  const target = TARGETS.find((candidate) => candidate.name === name);
  if (target) return target;
  const names = TARGETS.map((each) => each.name).join(', ');
  throw new UsageError(
    `there is no target "${name}": choose one of ${names}; or, for synth only, ${SYNTHESIS_TARGETS.join(' or ')}`,
  );
}
