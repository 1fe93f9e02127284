/** Synthesis counts as text for people. */
import type { FpgaCounts, GateCounts, PartCounts } from '../flow/synth.ts';
import { type SynthesisTarget, findTarget } from '../fpga/targets.ts';
import { type Resources, VENDORS } from '../fpga/vendors.ts';
import { count, designTitle, resourceCells, toolsLine } from './hardware-text.ts';
import { table } from './output.ts';

type Named<Counts> = Counts & { readonly design: string };

export function fpgaCountsText(result: Named<FpgaCounts | PartCounts>): string {
  const isPart = 'fits' in result;
  const { lutName } = isPart ? findTarget(result.target).vendor : VENDORS[result.target as SynthesisTarget];
  const row = (name: string, resources: Resources): string[] => [name, ...resourceCells(resources)];
  return [
    `${designTitle(result)} on ${result.target}: synthesis counts, with no clock`,
    table(
      ['', lutName, 'FF', 'DSP', 'BRAM'],
      [row('Needs', result), ...(isPart ? [row('The part has', result.capacity)] : [])],
    ),
    ...(isPart ? [result.fits ? '  It fits by these counts. Packing adds some LUTs.' : '  It does not fit.'] : []),
    toolsLine(result),
  ].join('\n');
}

export function gateCountsText(result: Named<GateCounts>): string {
  const { library, gateEquivalents, area, cells, ffs, memoryBits, nand2, macros, netlist } = result;
  return [
    `${designTitle(result)} in ${library}: synthesis counts, with no clock`,
    table(
      ['Gate equivalents', 'Area', 'Cells', 'FF', 'RAM bits'],
      [[gateEquivalents, area, cells, ffs, memoryBits].map(count)],
    ),
    `  one gate equivalent: ${nand2.cell}, of area ${nand2.area}`,
    ...(macros.length > 0 ? ['  RAMs, left as macros and not in the area:'] : []),
    ...macros.map(({ module, instances }) => `    ${instances} × ${module}`),
    `  netlist: ${netlist}`,
    toolsLine(result),
  ].join('\n');
}
