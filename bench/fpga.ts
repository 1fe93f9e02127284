/** Routes the published designs and checks their bars. */
import { Command } from 'commander';
import { progress } from '../cli/output.ts';
import { coreFor, findDesign } from '../flow/design.ts';
import { measureCore } from '../flow/measure.ts';
import { findTarget } from '../fpga/targets.ts';
import { preset } from '../hw-gen/presets.ts';
import { readText, writeAtomically } from '../src/files.ts';
import { PUBLISHED, judge } from './fpga-bars.ts';
import { type Result, resultTables } from './fpga-tables.ts';
import { publishSections } from './publish.ts';

const [DATA, PAGE, CLOCKS] = ['docs/fpga-results.json', 'docs/results.md', 'fpga/routed-clocks.ts'];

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

async function publish(fresh: readonly Result[]): Promise<void> {
  const { results: old } = JSON.parse(await readText(DATA)) as { results: Result[] };
  const results = PUBLISHED.flatMap(
    ({ design, target }) => [...fresh, ...old].find((each) => each.design === design && each.target === target) ?? [],
  );
  await writeAtomically(DATA, `${JSON.stringify({ version: 1, results }, null, 1)}\n`);
  await writeAtomically(CLOCKS, clocksModule(results));
  await publishSections(PAGE, resultTables(results));
}

const command = new Command('npm run bench:fpga --')
  .argument('[designs...]', 'each a design, or DESIGN@TARGET (default: all)')
  .option('--publish', `rewrite ${DATA}, ${CLOCKS} and the tables of ${PAGE}`)
  .parse();
const named = (name: string) => (entry: (typeof PUBLISHED)[number]) =>
  [entry.design, `${entry.design}@${entry.target}`].includes(name);
const unknown = command.args.find((name) => !PUBLISHED.some(named(name)));
if (unknown) command.error(`error: "${unknown}" is not among the published designs`, { exitCode: 2 });

const chosen = PUBLISHED.filter(
  (entry) => command.args.length === 0 || command.args.some((name) => named(name)(entry)),
);
const results = await Promise.all(
  chosen.map(async (entry): Promise<Result> => {
    const target = findTarget(entry.target);
    const core = coreFor(await findDesign(entry.design), target);
    const result = {
      design: entry.design,
      ...(await measureCore(core, { target, seeds: 3, timeoutSeconds: 3600, progress })),
    };
    console.log(
      `${entry.design} on ${entry.target}: ${result.luts} LUT4, ${result.fmaxMHz} MHz, ${result.microseconds} µs`,
    );
    for (const { met, text } of judge(entry, result)) {
      console.log(`  ${met ? 'met' : 'MISSED'}: ${text}`);
      if (!met) process.exitCode = 1;
    }
    return result;
  }),
);
if (command.opts()['publish']) await publish(results);
