/** The report's sections on the model, and on the testbed that checks it. */
import { figure } from '../../src/evaluation/claims.ts';
import { scenarioSchema, type Settings } from '../../src/evaluation/model/scenario.ts';
import { AGREEMENT, type Difference, PRECISION } from '../testbed/comparison.ts';
import { addedTimeTable, distributionTable, testbedMethod } from '../testbed/tables.ts';
import { handshakeName, percentileText, withError } from '../text.ts';
import type { Findings } from './findings.ts';
import { folded, type Markup, markup, paragraph, plots, section, table } from './html.ts';
import { buildTimePlots, headlinePlot } from './plots.ts';

const DEFAULTS = scenarioSchema.parse({ name: 'defaults', network: {} });

export function testbedSummary({ testbed: { differences, notRun } }: Findings): string {
  const count = (wanted: Difference['outcome']): number =>
    differences.filter(({ outcome }) => outcome === wanted).length;
  return (
    `${notRun ? `The testbed did not run here: ${notRun}. In its published run, the` : 'The testbed ran here. The'} model's added time ` +
    `is within ${100 * AGREEMENT}% of the testbed's in ${count('agrees')} conditions, and is not in ${count('disagrees')}. ` +
    `In ${count('inconclusive')} more, the testbed's standard error is over ${100 * PRECISION}% of its figure, which decides nothing.`
  );
}

export async function testbedSection(findings: Findings): Promise<Markup> {
  const { testbed } = findings;
  return section(
    'The model beside a real network',
    paragraph(markup`<b>${testbedSummary(findings)}</b>`),
    paragraph(
      'Real relay processes ran in network namespaces, with an MTU of 1,500, no offloads, a delay on each packet, competing UDP ',
      'traffic and drops on ingress. ',
      testbedMethod(testbed),
    ),
    plots(await headlinePlot(findings)),
    table(2, ...addedTimeTable(testbed)),
    folded(
      'Each distribution, with its Kolmogorov-Smirnov distance',
      plots(...(await buildTimePlots(findings))),
      table(2, ...distributionTable(testbed)),
    ),
  );
}

function inputs(scenarios: readonly Settings[]): Markup {
  const flat = ({ name: _name, network, links, ...rest }: Settings): Record<string, number | string | undefined> => ({
    ...rest,
    ...network,
    links: links && JSON.stringify(links),
  });
  const [defaults, columns] = [flat(DEFAULTS), scenarios.map(flat)];
  const fields = [
    ...new Set(columns.flatMap((column) => Object.keys(column).filter((field) => column[field] !== undefined))),
  ];
  const cell = (value: number | string | undefined, field: string): string =>
    value === undefined ? '' : `${value}${value === defaults[field] ? '*' : ''}`;
  return table(
    1,
    ['Input', ...scenarios.map(({ name }) => name)],
    fields.map((field) => [field, ...columns.map((column) => cell(column[field], field))]),
  );
}

export function modelSection({ assumptions: { scenarios, file }, forecasts }: Findings): Markup {
  const isNetwork = (name: string): boolean => scenarios.some((scenario) => scenario.name === name && scenario.network);
  return section(
    'Build time and capacity, modelled',
    paragraph(
      'A seeded simulation of TLS over TCP on open links, from the CPU times of the simd back end and the cell counts of the real codec. ',
      file ? `The scenarios are from ${file}. ` : 'The scenarios are assumptions, not measurements of Tor. ',
      'Bytes, resent segments and head-of-line waits are for one build, on all its links; such a wait is behind an earlier TLS record. ',
      'Capacity is handshakes a second at one relay, ',
      'or circuits a second in a whole network. Its CPU limit is for one core a relay, and leaves out TLS and sockets.',
    ),
    folded('Inputs. * marks a default, which is an assumption', inputs(scenarios)),
    table(
      2,
      [
        'Scenario',
        'Handshake',
        'ms: 50 / 90 / 99%',
        'Mean added, ms',
        'Cell bytes',
        'Wire bytes',
        'Resent',
        'Head of line, ms',
        'Capacity by CPU',
        'By bandwidth',
      ],
      forecasts.map(({ scenario, kem, builds, cellBytes, capacity }) => [
        kem === 'none' && [scenario, isNetwork(scenario) && ' (network)'],
        handshakeName(kem),
        builds ? percentileText(builds) : 'overloaded',
        kem !== 'none' && builds && withError({ ms: builds.addedMs, errorMs: builds.addedErrorMs }),
        cellBytes.toLocaleString('en-US'),
        builds && figure(builds.wireBytes),
        builds?.retransmissions.toFixed(2),
        builds?.headOfLineMs.toFixed(1),
        capacity && figure(capacity.byCpu),
        capacity && figure(capacity.byBandwidth),
      ]),
    ),
  );
}
