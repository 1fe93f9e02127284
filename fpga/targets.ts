import { UsageError } from '../src/errors.ts';

export interface Target {
  readonly name: string;
  readonly family: 'ice40' | 'ecp5';
  readonly nextpnrArgs: readonly string[];
  /** How many pins the measuring wrapper may use. */
  readonly pins: number;
  readonly hasDsp: boolean;
  /** nextpnr does not time the inside of these hard blocks, so a design that uses one is held to this clock. */
  readonly cap?: { readonly mhz: number; readonly blocks: readonly ('dsps' | 'brams')[] };
  /** The rows of tiles that hold logic, on the parts that take a floorplan. */
  readonly logicRows?: readonly number[];
}

/** `lastRow` and `gaps`, the rows of DSP blocks and RAMs, are from nextpnr's database. */
function ecp5(size: string, lastRow: number, gaps: readonly number[]): Target {
  const nextpnrArgs = [`--${size}`, '--package', 'CABGA381', '--speed', '6'];
  return {
    name: `ecp5-${size}`,
    family: 'ecp5',
    nextpnrArgs,
    pins: 197,
    hasDsp: true,
    cap: { mhz: 195, blocks: ['dsps', 'brams'] },
    logicRows: Array.from({ length: lastRow - 1 }, (_, i) => i + 2).filter((row) => !gaps.includes(row)),
  };
}

export const TARGETS: readonly Target[] = [
  {
    name: 'ice40-up5k',
    family: 'ice40',
    nextpnrArgs: ['--up5k', '--package', 'sg48'],
    pins: 39,
    hasDsp: true,
    cap: { mhz: 50, blocks: ['dsps'] },
  },
  { name: 'ice40-hx8k', family: 'ice40', nextpnrArgs: ['--hx8k', '--package', 'ct256'], pins: 206, hasDsp: false },
  ecp5('25k', 48, [13, 25, 37]),
  ecp5('45k', 69, [10, 22, 34, 46, 58]),
  ecp5('85k', 93, [10, 22, 34, 46, 58, 70, 82]),
];

export const DEFAULT_TARGET = 'ice40-up5k';

export function findTarget(name: string): Target {
  const target = TARGETS.find((candidate) => candidate.name === name);
  if (target) return target;
  throw new UsageError(`there is no target "${name}": choose one of ${TARGETS.map((each) => each.name).join(', ')}`);
}
