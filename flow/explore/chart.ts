/** Area against time, one panel for each target. */
import { PEER_CAVEAT } from '../peers.ts';
import { plotSvg } from '../../tools/plot.ts';
import type { Findings, TargetFindings } from './findings.ts';
import type { Figures } from './pareto.ts';

const KINDS = ['Pareto front', 'Other points', 'Peers'] as const;
const [FRONT, OTHER, PEER] = KINDS;

function marksOf({ target, points, peers, answer }: TargetFindings, pipelined: boolean): object[] {
  const place = ({ area, microseconds }: Figures): object => ({
    target,
    area,
    time: pipelined ? 1000 * microseconds : microseconds,
  });
  return [
    ...points.map((point) => ({
      ...place(point),
      kind: point.onFront ? FRONT : OTHER,
      // The title names the parameters once.
      text: point.label.replaceAll(/\w+=/g, ''),
      chosen: point.id === answer?.id,
    })),
    ...peers.map((peer) => ({ ...place(peer), kind: PEER, text: peer.name })),
  ];
}

export function paretoChart({ generator, axes, pipelined, targets }: Findings): Promise<string> {
  const scale = { type: 'log', nice: false, padding: 40 } as const;
  const kind = (range: string[]) => ({ field: 'kind', title: null, scale: { domain: [...KINDS], range } }) as const;
  return plotSvg({
    title: {
      text: `${generator}, placed and routed`,
      subtitle: [
        `Labels: ${Object.keys(axes).join(', ')}. A ring marks the answer.`,
        ...(targets.some(({ peers }) => peers.length > 0) ? [PEER_CAVEAT] : []),
      ],
      anchor: 'start',
    },
    data: { values: targets.flatMap((findings) => marksOf(findings, pipelined)) },
    facet: { row: { field: 'target', title: null, sort: null } },
    resolve: { scale: { x: 'independent', y: 'independent' } },
    config: { legend: { orient: 'bottom' } },
    spec: {
      width: 560,
      height: 340,
      encoding: {
        x: { field: 'area', type: 'quantitative', scale, title: 'Area in LUT4s, with DSPs and block RAMs' },
        y: { field: 'time', type: 'quantitative', scale, title: pipelined ? 'ns per result' : 'µs per operation' },
      },
      layer: [
        {
          transform: [{ filter: { field: 'kind', equal: FRONT } }],
          mark: { type: 'line', interpolate: 'step-after', color: '#0072b2', strokeWidth: 1 },
        },
        {
          mark: { type: 'point', filled: true, size: 70, opacity: 1 },
          encoding: { color: kind(['#0072b2', '#aaaaaa', '#d55e00']), shape: kind(['circle', 'circle', 'diamond']) },
        },
        { transform: [{ filter: 'datum.chosen' }], mark: { type: 'point', size: 260, color: 'black' } },
        {
          transform: [{ filter: `datum.chosen || datum.kind !== '${OTHER}'` }],
          mark: { type: 'text', align: 'left', dx: 11, dy: -8, fontSize: 10 },
          encoding: { text: { field: 'text' } },
        },
      ],
    },
  });
}
