/** Runs the report, and prints the figures of docs/report.md: npm run bench:report */
import { integer } from '../cli/arguments.ts';
import { progress } from '../cli/output.ts';
import { markdownTable } from '../hw-gen/docs/markdown.ts';
import { type Share, SUM_TOLERANCE } from '../src/evaluation/breakdown.ts';
import { CLAIMS, figure, RULES, type Verdict, withInterval } from '../src/evaluation/claims.ts';
import type { Forecast } from '../src/evaluation/model/forecast.ts';
import { CLAIMED } from '../src/evaluation/platforms.ts';
import { writeAtomically } from '../src/files.ts';
import { type Findings, gather } from '../study/report/findings.ts';
import { headlinePlot } from '../study/report/plots.ts';
import { gapOf, memoryTable, sharesTable } from '../study/report/tables.ts';
import { addedTimeTable, distributionTable, testbedMethod } from '../study/testbed/tables.ts';
import { handshakeName, percentileText, withError } from '../study/text.ts';
import { benchCommand, showFigures } from './publish.ts';

const PAGE = 'docs/report.md';

function verdictTable({ verdicts, platforms }: Findings): string {
  const cell = (claim: Verdict['claim'], name: string): string => {
    const { outcome, measured } = verdicts.find((row) => row.claim === claim && row.platform === name)!;
    return `**${outcome}**${measured ? `: ${withInterval(measured)}` : ''}`;
  };
  return markdownTable(
    [
      'Platform',
      '(a), and the slowest operation in X25519 multiplications',
      '(b), and the % added',
      "(d), and computation's ms a hop",
    ],
    platforms.map(({ name }) => [name, cell('a', name), cell('b', name), cell('d', name)]),
  );
}

function verdictText(findings: Findings): string {
  const { verdicts, platforms, machine, breakdown } = findings;
  const [c, d] = ['c', 'd'].map((claim) => verdicts.find((row) => row.claim === claim)!);
  return [
    `Measured in ${breakdown.rounds} rounds on ${machine}.`,
    verdictTable(findings),
    `(c) **${c!.outcome}**. ${c!.reason}`,
    `(d), on ${platforms[0]!.name}: ${d!.reason}`,
  ].join('\n\n');
}

function computationText({ breakdown: { shares } }: Findings): string {
  const isShown = ({ hop, backend, kem }: Share): boolean =>
    hop === 'circuit' && backend === 'simd' && ['none', CLAIMED].includes(kem);
  const gaps = shares.map((share) => Math.abs(gapOf(share)));
  return (
    `${markdownTable(...sharesTable(shares.filter(isShown)))}\n\nThe report has each hop, set and back end: ${shares.length} rows. The sum is within ` +
    `${100 * SUM_TOLERANCE}% of the whole in ${gaps.filter((gap) => gap <= SUM_TOLERANCE).length} of them, and the largest gap is ${(100 * Math.max(...gaps)).toFixed(1)}%.`
  );
}

function scenarioTable({ assumptions, forecasts }: Findings): string {
  const limit = ({ capacity }: Forecast): string =>
    capacity!.byCpu < capacity!.byBandwidth ? `${figure(capacity!.byCpu)} (CPU)` : figure(capacity!.byBandwidth);
  return markdownTable(
    ['Scenario', 'ntor v3, ms: 50 / 90 / 99%', `${CLAIMED}, ms`, 'Mean added, ms', 'Capacity: ntor v3', CLAIMED],
    assumptions.scenarios.map(({ name }) => {
      const pair = forecasts.filter(({ scenario, kem }) => scenario === name && ['none', CLAIMED].includes(kem));
      const { addedMs, addedErrorMs } = pair[1]!.builds!;
      const added = withError({ ms: addedMs, errorMs: addedErrorMs });
      return [name, ...pair.map(({ builds }) => percentileText(builds!)), added, ...pair.map(limit)];
    }),
  );
}

function delayTable({ testbed }: Findings): string {
  return markdownTable(
    ['Fast links, 0.1% loss', 'Testbed: builds delayed', 'By, median ms', 'Model: builds delayed', 'By, median ms'],
    testbed.matches
      .filter(({ scenario }) => scenario.name === 'Fast, 0.1% loss')
      .map((match) => [
        handshakeName(match.kem),
        ...[match.testbed, match.model].flatMap(({ delayed }) => [
          `${(100 * delayed.fraction).toFixed(1)}%`,
          figure(delayed.medianDelayMs),
        ]),
      ]),
  );
}

const { publish, testbed } = benchCommand('report', PAGE)
  .option('--testbed <builds>', 'run the testbed too (default: take its published run)', integer(100, 10_000))
  .parse()
  .opts<{ publish?: boolean; testbed?: number }>();
const findings = await gather({ rounds: 25, inFlight: [10_000, 100_000], testbed }, progress);
if (testbed && findings.testbed.notRun) throw new Error(`the testbed did not run: ${findings.testbed.notRun}`);

const claims = Object.entries(CLAIMS).map(([claim, text]) => [`(${claim}) ${text}`, RULES[claim as Verdict['claim']]]);
await showFigures(publish, PAGE, {
  claims: markdownTable(['Claim', 'Rule'], claims),
  verdicts: verdictText(findings),
  computation: computationText(findings),
  memory: markdownTable(...memoryTable(findings.memory)),
  scenarios: scenarioTable(findings),
  method: testbedMethod(findings.testbed),
  added: markdownTable(...addedTimeTable(findings.testbed)),
  delays: delayTable(findings),
  distributions: markdownTable(...distributionTable(findings.testbed)),
});
if (publish) {
  await writeAtomically('docs/build-times.svg', await headlinePlot(findings));
  await writeAtomically('docs/testbed-results.json', `${JSON.stringify(findings.testbed.recording)}\n`);
}
