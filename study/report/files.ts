/** The files of a report. */
import { csv } from '../text.ts';
import type { Findings } from './findings.ts';
import { reportPage } from './page.ts';
import { headlinePlot } from './plots.ts';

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
    'verdicts.csv': csv(verdicts.map(({ measured, ...verdict }) => ({ ...verdict, ...measured }))),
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
    'breakdown.csv': csv(breakdown.shares.map(({ margins, ...share }) => ({ ...share, wholeMargin: margins.whole }))),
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
