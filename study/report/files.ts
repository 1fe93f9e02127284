/** The files of a report. */
import { csvFormat } from 'd3-dsv';
import type { Findings } from './findings.ts';
import { reportPage } from './page.ts';
import { headlinePlot } from './plots.ts';

/** A spreadsheet would run text that starts like a formula. */
const inert = (value: unknown): unknown => (typeof value === 'string' ? value.replace(/^[=+\-@\t\r]/, "'$&") : value);

function csv(rows: readonly object[]): string {
  return `${csvFormat(rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, inert(value)]))))}\n`;
}

export const REPORT_FILES = [
  'report.html',
  'report.json',
  'build-times.svg',
  'testbed-results.json',
  'verdicts.csv',
  'operations.csv',
  'breakdown.csv',
  'memory.csv',
  'model.csv',
  'testbed.csv',
  'fpga.csv',
] as const;

export async function reportFiles(findings: Findings): Promise<Record<(typeof REPORT_FILES)[number], string>> {
  const { verdicts, platforms, breakdown, memory, forecasts, testbed, fpga } = findings;
  const source = testbed.notRun ? 'published' : 'this run';
  return {
    'report.html': await reportPage(findings),
    'report.json': `${JSON.stringify(findings, null, 2)}\n`,
    'build-times.svg': await headlinePlot(findings),
    'testbed-results.json': `${JSON.stringify(testbed.recording)}\n`,
    'verdicts.csv': csv(verdicts),
    'operations.csv': csv(
      platforms.flatMap(({ name, x25519, operations }) =>
        operations.map(({ kem, keygen, encapsulate, decapsulate }) => ({
          platform: name,
          kem,
          keygen,
          encapsulate,
          decapsulate,
          x25519,
        })),
      ),
    ),
    'breakdown.csv': csv(breakdown.shares),
    'memory.csv': csv(memory),
    'model.csv': csv(forecasts.map(({ builds, capacity, ...labels }) => ({ ...labels, ...builds, ...capacity }))),
    'testbed.csv': csv(
      testbed.recording.observations.flatMap(({ scenario, kem, milliseconds }) =>
        milliseconds.map((ms) => ({ source, trial: scenario.name, kem, ms })),
      ),
    ),
    'fpga.csv': csv(
      fpga.results.map(({ cycles, work, tools, ...rest }) => ({
        ...rest,
        work: work?.name,
        workCycles: work?.cycles,
        cycles: JSON.stringify(cycles),
        tools: JSON.stringify(tools),
      })),
    ),
  };
}
