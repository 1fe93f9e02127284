/** Routes the published designs and checks their bars. */
import { designTitle } from '../cli/hardware-text.ts';
import { printText, progress } from '../cli/output.ts';
import { coreFor, findDesign } from '../flow/design.ts';
import { measureCore } from '../flow/measure.ts';
import { findTarget } from '../fpga/targets.ts';
import { preset } from '../hw-gen/presets.ts';
import { writeAtomically } from '../src/files.ts';
import { PUBLISHED, judge } from './fpga-bars.ts';
import { PAGE, parseArguments, storeResults } from './fpga-publishing.ts';
import { type Result, resultTables } from './fpga-tables.ts';
import { publishSections } from './publish.ts';

const [DATA, CLOCKS] = ['docs/fpga-results.json', 'fpga/routed-clocks.ts'];

/** The back ends need the complete cores' clocks, and must not depend on docs/. */
function clocksModule(results: readonly Result[]): string {
  const rows = results
    .filter(({ design }) => preset(design).generator === 'mlkem')
    .map(({ design, target, fmaxMHz }) => `  { design: '${design}', target: '${target}', mhz: ${fmaxMHz} },\n`);
  return `/** The complete cores' clocks after routing. Written by \`npm run bench:fpga -- --publish\`. */
export const ROUTED_CLOCKS: readonly { design: string; target: string; mhz: number }[] = [
${rows.join('')}];
`;
}

const { chosen, publish } = parseArguments('bench:fpga', DATA, PUBLISHED);
const results = await Promise.all(
  chosen.map(async (entry): Promise<Result> => {
    const { design, bus } = entry;
    const target = findTarget(entry.target);
    const core = coreFor(await findDesign(design), target);
    const result = { design, ...(await measureCore(core, { target, bus, seeds: 3, timeoutSeconds: 3600, progress })) };
    printText(
      `${designTitle(entry)} on ${entry.target}: ${result.luts} LUT4, ${result.fmaxMHz} MHz, ${result.microseconds} µs\n`,
    );
    for (const { met, text } of judge(entry, result)) {
      printText(`  ${met ? 'met' : 'MISSED'}: ${text}\n`);
      if (!met) process.exitCode = 1;
    }
    return result;
  }),
);
if (publish) {
  const stored = await storeResults(DATA, PUBLISHED, results);
  await publishSections(PAGE, resultTables(stored));
  await writeAtomically(CLOCKS, clocksModule(stored));
}
