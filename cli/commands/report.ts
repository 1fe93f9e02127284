import { join } from 'node:path';
import { type Command, Option } from 'commander';
import type { ReportOptions } from '../../study/report/findings.ts';
import { UsageError } from '../../src/errors.ts';
import { integer } from '../arguments.ts';
import { printResult, progress } from '../output.ts';
import { destinationOf, forceOption } from './options.ts';

const DEFAULT_FOLDER = 'build/report';
const OWNER = 'the report';
const IN_FLIGHT = [10_000, 100_000];

interface Options extends Omit<ReportOptions, 'inFlight'> {
  out?: string;
  force?: boolean;
  inFlight?: number[];
  json?: boolean;
}

async function report({ out, force, json, inFlight = IN_FLIGHT, ...options }: Options): Promise<void> {
  const { REPORT_FILES, reportFiles } = await import('../../study/report/files.ts');
  const { gather } = await import('../../study/report/findings.ts');
  const { testbedSummary } = await import('../../study/report/network-sections.ts');
  const { CLAIMS } = await import('../../src/evaluation/claims.ts');
  const { prepareOutput, writeOutput } = await import('../../tools/output-folder.ts');
  const destination = destinationOf({ out, force }, DEFAULT_FOLDER);
  await prepareOutput(destination, OWNER, REPORT_FILES);
  const findings = await gather({ ...options, inFlight }, progress);
  await writeOutput(destination, { owner: OWNER, files: await reportFiles(findings) });

  printResult(findings, json, ({ verdicts }) =>
    [
      ...Object.entries(CLAIMS).flatMap(([claim, text]) => [
        `(${claim}) ${text}`,
        ...verdicts
          .filter((row) => row.claim === claim)
          .map((row) => `  ${row.platform}: ${row.outcome}. ${row.reason}`),
      ]),
      '',
      testbedSummary(findings),
      `The report is ${join(destination.folder, 'report.html')}, and its data is beside it.`,
    ].join('\n'),
  );
  const { notRun } = findings.testbed;
  if (options.testbed && notRun) throw new UsageError(`the report was written without a testbed run: ${notRun}`);
}

export function register(program: Command): void {
  program
    .command('report')
    .description('measure what ML-KEM costs a circuit, and write an HTML report with its data')
    .option('--out <folder>', `where to write it (default: ${DEFAULT_FOLDER})`)
    .addOption(forceOption())
    .option('--scenarios <file>', 'networks of your own for the model, as JSON')
    .option('--fpga <file>', 'routed figures of your own (default: the published ones)')
    .addOption(
      new Option(
        '--testbed [builds]',
        'check the model against real relays in network namespaces (about 10 minutes for 1000)',
      )
        .preset('1000')
        .argParser(integer(100, 10_000)),
    )
    .option('--rounds <n>', 'how many times to time each step', integer(1, 10_000), 25)
    .option(
      '--in-flight <counts...>',
      `handshakes to hold at once for the memory figures (default: ${IN_FLIGHT.join(' ')})`,
      (text, counts?: number[]) => [...(counts ?? []), integer(1000, 200_000)(text)],
    )
    .option('--json', 'print one JSON object')
    .action(report);
}
