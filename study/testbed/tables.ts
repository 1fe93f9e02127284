/** The testbed's results in words and tables. */
import { figure } from '../../src/evaluation/claims.ts';
import type { Scenario } from '../../src/evaluation/model/scenario.ts';
import { handshakeName, percentileText, type Table, withError } from '../text.ts';
import { type Comparison, KS_LIMIT } from './comparison.ts';
import type { Recording } from './plan.ts';

function linksOf({ rttMs, bandwidthMbps, load, loss, lossBurstMs, links }: Scenario): string {
  const first = links?.[0];
  return [
    `${rttMs} ms, ${figure(bandwidthMbps)} Mbit/s`,
    load > 0 && `${100 * load}% load`,
    loss > 0 && `${figure(100 * loss)}% loss${lossBurstMs > 0 ? ` in outages of ${lossBurstMs} ms` : ''}`,
    first && `but the first ${first.rttMs} ms, ${first.bandwidthMbps} Mbit/s`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function testbedMethod({ recording, overheadMs, matches }: Comparison & { recording: Recording }): string {
  const { machine, scheduling } = recording;
  const { medianMs, p90Ms, p99Ms } = matches[0]!.testbed;
  const waits =
    scheduling &&
    `Over the run the load average was ${scheduling.loadAverage.toFixed(1)}, and a process of the testbed waited ` +
      `${figure(scheduling.meanWaitUs)} µs on average for a core. `;
  return (
    `It ran on ${machine} at the start. ${waits ?? ''}One number is fitted, to a calibration with ntor v3 on idle links: ${overheadMs.toFixed(2)} ms ` +
    `of overhead for each message. That trial shows the machine's jitter: its median is ${figure(medianMs)} ms, and its 90th and 99th ` +
    `percentiles are ${(p90Ms - medianMs).toFixed(1)} and ${(p99Ms - medianMs).toFixed(1)} ms above that.`
  );
}

export function addedTimeTable({ differences }: Comparison): Table {
  return [
    ['Condition', 'Each link', 'Builds of each', 'Testbed adds, ms', 'Model adds, ms', 'Model off by', 'Outcome'],
    differences.map(({ scenario, testbed, model, outcome }) => [
      scenario.name,
      linksOf(scenario),
      scenario.builds.toLocaleString('en-US'),
      withError(testbed),
      withError(model),
      `${Math.abs(100 * (model.ms / testbed.ms - 1)).toFixed(0)}%`,
      outcome,
    ]),
  ];
}

export function distributionTable({ matches }: Comparison): Table {
  return [
    ['Condition', 'Handshake', 'Dropped', 'Testbed, ms: 50 / 90 / 99%', 'Model, ms', `KS distance (bar: ${KS_LIMIT})`],
    matches.map(({ scenario, kem, packets, testbed, model, distance, fitted }) => [
      scenario.name,
      handshakeName(kem),
      `${((100 * packets.dropped) / packets.tcp).toFixed(1)}%`,
      percentileText(testbed),
      percentileText(model),
      `${distance.toFixed(3)}${fitted ? ' (fitted)' : distance > KS_LIMIT ? ' (missed)' : ''}`,
    ]),
  ];
}
