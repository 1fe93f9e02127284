/** What a netlist takes up, and whether a part has that much. */
import { Failure } from '../src/errors.ts';
import { type Bit, type NetlistModule, cellBits, isFlipFlop } from './netlist.ts';
import type { Target } from './targets.ts';
import type { Resources, Vendor } from './vendors.ts';

/** The flip-flops that cannot share a logic cell with the LUT before them. */
function loneFlipFlops({ cells, ports }: NetlistModule): number {
  const all = Object.values(cells);
  const readers = new Map<Bit, number>();
  const outputs = Object.values(ports).flatMap(({ direction, bits }) => (direction === 'output' ? bits : []));
  for (const bit of [...all.flatMap((cell) => cellBits(cell, 'input')), ...outputs])
    readers.set(bit, (readers.get(bit) ?? 0) + 1);
  const fromLuts = new Set(all.flatMap((cell) => (cell.type.endsWith('LUT4') ? cellBits(cell, 'output') : [])));
  const inputs = all.filter(isFlipFlop).map(({ connections }) => connections['D']![0]!);
  return inputs.filter((bit) => !fromLuts.has(bit) || readers.get(bit)! > 1).length;
}

export function resourcesOf(module: NetlistModule, { cells, flipFlopsTakeLuts }: Vendor): Resources {
  const total = { luts: flipFlopsTakeLuts ? loneFlipFlops(module) : 0, ffs: 0, dsps: 0, brams: 0, sprams: 0 };
  for (const { type } of Object.values(module.cells)) {
    // These only record where the hierarchy was.
    if (type === '$scopeinfo') continue;
    const [, takes] = cells.find(([pattern]) => pattern.test(type)) ?? [];
    if (!takes) throw new Failure(`the netlist has a ${type} cell, which kemforge cannot count`);
    for (const [key, amount] of Object.entries(takes)) total[key as keyof Resources] += amount;
  }
  return total;
}

/** Each resource that the part has too little of, such as "64 block RAMs (it has 30)". */
export function shortfalls(used: Resources, { capacity, vendor }: Target): string[] {
  const demands = [
    [vendor.flipFlopsTakeLuts ? 'logic cells' : `${vendor.lutName}s`, used.luts, capacity.luts],
    ['flip-flops', used.ffs, capacity.ffs],
    ['DSP blocks', used.dsps, capacity.dsps],
    ['block RAMs', used.brams - used.sprams, capacity.brams - capacity.sprams],
    ['SPRAMs', used.sprams, capacity.sprams],
  ] as const;
  return demands.flatMap(([name, needed, there]) => (needed > there ? `${needed} ${name} (it has ${there})` : []));
}

export function doesNotFit(name: string, target: string, lacking: readonly string[]): Failure {
  return new Failure(
    `${name} does not fit ${target}: it needs ${lacking.join(' and ')}. Choose a larger target or a smaller design`,
  );
}
