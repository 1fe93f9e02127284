/** A sweep's findings as text for people. */
import type { Findings, TargetFindings } from '../flow/explore/findings.ts';
import type { Figures } from '../flow/explore/pareto.ts';
import { findTarget } from '../fpga/targets.ts';
import { commandLine } from '../tools/invocation.ts';
import { table } from './output.ts';

const SUPERLATIVES = { time: 'Fastest', area: 'Smallest', 'area-time': 'Least area-time' };

const count = (value: number): string => Math.round(value).toLocaleString('en');

function targetText(findings: Findings, found: TargetFindings, all: boolean): string[] {
  const { generator, pipelined, goal, limits, bus } = findings;
  const { target, points, peers, failures, dropped, answer } = found;
  const cells = ({ luts, ffs, dsps, brams, area, fmaxMHz, microseconds }: Figures): string[] => [
    count(luts),
    // Some peers' flip-flops were not recorded.
    ffs === 0 ? '' : count(ffs),
    ...[dsps, brams, area].map(count),
    fmaxMHz.toFixed(1),
    ...(pipelined ? [] : [microseconds.toFixed(2), count(area * microseconds)]),
  ];
  const shown = points.filter(({ id, onFront }) => all || onFront || id === answer?.id);
  const rows = [
    ...shown.map((point) => [
      [point.onFront && 'front', point.id === answer?.id && 'answer'].filter(Boolean).join(', '),
      point.label,
      ...cells(point),
    ]),
    ...peers.map((peer) => ['peer', peer.name, ...cells(peer)]),
  ];
  const { family, vendor } = findTarget(target);
  const head = [
    '',
    'Core',
    vendor.flipFlopsTakeLuts ? 'Logic cells' : vendor.lutName,
    'FF',
    'DSP',
    'BRAM',
    'Area',
    'MHz',
  ];
  const hidden = points.length - shown.length;
  const works = new Set(points.map(({ work }) => work?.name));
  const limited = Object.values(limits).some((limit) => limit !== undefined);
  return [
    `${generator}${bus ? ` with its ${bus} front end` : ''} on ${target}: ${points.length} of ${points.length + failures.length + dropped.length} points verified, placed and routed`,
    ...(points.length > 0
      ? [
          table([...head, ...(pipelined ? [] : ['µs', 'Area-time'])], rows),
          `  tools: ${Object.entries(points[0]!.tools)
            .map((tool) => tool.join(' '))
            .join(', ')}`,
        ]
      : []),
    ...(hidden > 0 ? [`  --all shows ${hidden} more, behind the front`] : []),
    ...(shown.some(({ capped }) => capped) ? [`  ${findTarget(target).cap!.mhz} MHz is the cap for hard blocks`] : []),
    ...(works.size > 1 ? [`  These times are for different work: ${[...works].join('; ')}`] : []),
    ...(dropped.length > 0 ? [`  Over a limit after synthesis, and so not routed: ${dropped.length}`] : []),
    ...(all ? dropped.map(({ label, reason }) => `  ${label}: ${reason}`) : []),
    ...failures.map(({ label, status, reason }) => `  ${label}: ${status}: ${reason}`),
    ...(failures.some(({ id, status }) => id && status !== 'unfinished') ? ['  --retry runs these again'] : []),
    ...(answer
      ? [
          `${SUPERLATIVES[goal]}${limited ? ' within the limits' : ''}: ${answer.label}`,
          `  ${commandLine(['gen', '--config', answer.file, '--family', family])}`,
        ]
      : []),
    '',
  ];
}

export function findingsText(findings: Findings, all: boolean): string {
  const { targets, peerNote, plot } = findings;
  return [
    ...targets.flatMap((found) => targetText(findings, found, all)),
    ...(targets.some(({ peers, points }) => peers.length > 0 && points.length > 0) ? [peerNote] : []),
    `Plot: ${plot}`,
  ].join('\n');
}
