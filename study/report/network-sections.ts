/** The report's sections on the model, and on the testbed that checks it. */
import { figure } from '../../src/evaluation/claims.ts';
import type { Percentiles } from '../../src/evaluation/model/forecast.ts';
import { type Scenario, scenarioSchema } from '../../src/evaluation/model/scenario.ts';
import { KS_LIMIT } from '../testbed/comparison.ts';
import type { Findings } from './findings.ts';
import { folded, type Markup, markup, paragraph, plots, section, table } from './html.ts';
import { buildTimePlots, handshakeName } from './plots.ts';

const DEFAULTS = scenarioSchema.parse({ name: 'defaults', network: {} });
const times = ({ medianMs, p90Ms, p99Ms }: Percentiles): string[] => [medianMs, p90Ms, p99Ms].map(figure);

export function testbedSummary({ testbed: { matches, notRun } }: Findings): string {
  const distances = matches.filter(({ fitted }) => !fitted).map(({ distance }) => distance);
  const within = distances.filter((distance) => distance <= KS_LIMIT).length;
  return (
    `${notRun ? `The testbed did not run here: ${notRun}. In its published run, the` : 'The testbed ran here. The'} model is within ` +
    `a Kolmogorov-Smirnov distance of ${KS_LIMIT} in ${within} of ${distances.length} trials; the largest is ${Math.max(...distances).toFixed(3)}.`
  );
}

export async function testbedSection(findings: Findings): Promise<Markup> {
  const { matches, overheadMs, recording } = findings.testbed;
  return section(
    'The model beside a real network',
    paragraph(markup`<b>${testbedSummary(findings)}</b>`),
    paragraph(
      `Real relay processes ran in network namespaces, on ${recording.machine}, with an MTU of 1,500, no offloads, a delay on each `,
      `packet, competing UDP traffic and drops on ingress. One number is fitted, to the calibration alone: ${overheadMs.toFixed(2)} ms of `,
      "overhead for each message. The calibration's own spread is the machine's jitter, which the model does not try to match.",
    ),
    plots(...(await buildTimePlots(findings))),
    table(
      3,
      [
        'Trial',
        'Handshake',
        'Link: RTT, rate, load',
        'Builds',
        'Dropped',
        'Testbed, ms: 50 / 90 / 99%',
        'Model, ms',
        'KS',
      ],
      matches.map(({ scenario, kem, packets, testbed, model, distance, fitted }) => [
        scenario.name,
        handshakeName(kem),
        `${scenario.rttMs} ms, ${scenario.bandwidthMbps} Mbit/s, ${100 * scenario.load}%`,
        figure(scenario.builds),
        `${((100 * packets.dropped) / packets.tcp).toFixed(1)}%`,
        times(testbed).join(' / '),
        times(model).join(' / '),
        fitted
          ? `(${distance.toFixed(3)})`
          : markup`<b class="${distance <= KS_LIMIT ? 'good' : 'bad'}">${distance.toFixed(3)}</b>`,
      ]),
    ),
  );
}

function inputs(scenarios: readonly Scenario[]): Markup {
  const flat = ({ network, ...rest }: Scenario): Record<string, number | string> => ({ ...rest, ...network });
  const defaults = Object.entries(flat(DEFAULTS)).filter(([field]) => field !== 'name');
  const cell = (value: number | string | undefined, assumed: number | string): string =>
    value === undefined ? '' : `${value}${value === assumed ? '*' : ''}`;
  return table(
    1,
    ['Input', ...scenarios.map(({ name }) => name)],
    defaults.map(([field, assumed]) => [field, ...scenarios.map((scenario) => cell(flat(scenario)[field], assumed))]),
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
        'Median, ms',
        '90%, ms',
        '99%, ms',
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
        ...(builds ? times(builds) : ['overloaded', '', '']),
        cellBytes.toLocaleString('en-US'),
        builds && figure(builds.wireBytes),
        builds?.retransmissions.toFixed(2),
        builds?.headOfLineMs.toFixed(1),
        figure(capacity.byCpu),
        figure(capacity.byBandwidth),
      ]),
    ),
  );
}
