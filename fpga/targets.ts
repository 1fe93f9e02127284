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
}

function ecp5(size: string): Target {
  const nextpnrArgs = [`--${size}`, '--package', 'CABGA381', '--speed', '6'];
  return {
    name: `ecp5-${size}`,
    family: 'ecp5',
    nextpnrArgs,
    pins: 197,
    hasDsp: true,
    cap: { mhz: 195, blocks: ['dsps', 'brams'] },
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
  ecp5('25k'),
  ecp5('45k'),
  ecp5('85k'),
];

export const DEFAULT_TARGET = 'ice40-up5k';

export function findTarget(name: string): Target {
  const target = TARGETS.find((candidate) => candidate.name === name);
  if (target) return target;
  throw new UsageError(`there is no target "${name}": choose one of ${TARGETS.map((each) => each.name).join(', ')}`);
}
