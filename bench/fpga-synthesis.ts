/** Counts the published designs in LUT6s and in gate equivalents, the units of most papers. */
import { count } from '../cli/hardware-text.ts';
import { printText, progress } from '../cli/output.ts';
import { type FpgaCounts, type GateCounts, countForFamily, countGates } from '../flow/synth.ts';
import { readLibrary } from '../fpga/standard-cells.ts';
import { markdownTable } from '../hw-gen/docs/markdown.ts';
import { generate } from '../hw-gen/generate.ts';
import { PUBLISHED } from './fpga-bars.ts';
import { type Entry, PAGE, labelOf, parseArguments, storeResults } from './fpga-publishing.ts';
import { osu018Library } from './osu018.ts';
import { publishSections } from './publish.ts';

const DATA = 'docs/synthesis-results.json';
const ENTRIES = [...new Map(PUBLISHED.map(({ design, bus }) => [`${design} ${bus}`, { design, bus }])).values()];

interface Result extends Entry {
  readonly xc7: FpgaCounts;
  readonly cells: Omit<GateCounts, 'netlist'>;
}

function tableOf(results: readonly Result[]): string {
  const rows = results.map((result) => {
    const { xc7, cells } = result;
    const figures = [xc7.luts, xc7.ffs, xc7.dsps, xc7.brams, cells.gateEquivalents, cells.memoryBits];
    return [labelOf(result), ...figures.map(count)];
  });
  const versions = new Set(results.map(({ xc7 }) => xc7.tools['yosys']));
  const table = markdownTable(['Design', 'LUT6', 'FF', 'DSP', 'BRAM', 'Gate equivalents', 'RAM bits'], rows);
  return `${table}\n\nThese counts are from Yosys ${[...versions].join(' or ')}.`;
}

const { chosen, publish } = parseArguments('bench:synth', DATA, ENTRIES);
const library = await readLibrary([await osu018Library()]);
const results = await Promise.all(
  chosen.map(async ({ design, bus }): Promise<Result> => {
    const core = generate(design);
    const [xc7, { netlist: _path, ...cells }] = await Promise.all([
      countForFamily(core, 'xc7', { bus, progress }),
      countGates(core, library, { bus, progress }),
    ]);
    return { design, bus, xc7, cells };
  }),
);
printText(`${tableOf(results)}\n`);
if (publish) await publishSections(PAGE, { synthesis: tableOf(await storeResults(DATA, ENTRIES, results)) });
