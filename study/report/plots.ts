/** The report's plots. Each is narrow enough to be read on a phone. */
import { COMPONENTS } from '../../src/evaluation/breakdown.ts';
import { computationMs, figure } from '../../src/evaluation/claims.ts';
import { KEM_STEPS } from '../../src/evaluation/kem-experiment.ts';
import type { Role } from '../../src/evaluation/stages.ts';
import type { HandshakeName } from '../../src/handshake/index.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { type PlotSpec, plotSvg } from '../../tools/plot.ts';
import type { Match } from '../testbed/comparison.ts';
import type { Findings } from './findings.ts';

/** Okabe and Ito's, which colour-blind readers can tell apart. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00'];
const CONFIG = {
  axis: { labelFontSize: 11, titleFontWeight: 'normal', labelLimit: 230, gridColor: '#eee' },
  legend: { orient: 'bottom', title: null, labelFontSize: 11 },
  title: { anchor: 'start' },
} as const;

export const COMPONENT_NAMES = {
  x25519: 'X25519',
  mlkem: 'ML-KEM',
  hashing: 'Hashing',
  codecs: 'Codecs',
  onion: 'Onion layers',
};
export const handshakeName = (kem: HandshakeName): string => (kem === 'none' ? 'ntor v3' : kem);

const colour = (field: string, domain: readonly string[]) =>
  ({ field, type: 'nominal', scale: { domain: [...domain], range: COLOURS } }) as const;
const rows = { field: 'label', type: 'nominal', sort: null, title: null } as const;

export function operationsPlot({ platforms }: Findings): Promise<string> {
  const values = platforms.flatMap(({ name, operations, x25519 }) =>
    operations.flatMap((row) => KEM_STEPS.map((step) => ({ label: name, kem: row.kem, ratio: row[step] / x25519 }))),
  );
  return plotSvg({
    title: { text: 'ML-KEM beside X25519', subtitle: 'KeyGen, Encaps and Decaps. Left of the line is faster.' },
    config: CONFIG,
    width: 260,
    height: { step: 34 },
    data: { values },
    layer: [
      {
        mark: { type: 'point', filled: true, size: 50 },
        encoding: {
          y: rows,
          x: { field: 'ratio', type: 'quantitative', scale: { type: 'log' }, title: 'Time, in X25519 multiplications' },
          color: colour('kem', KEM_NAMES),
        },
      },
      { data: { values: [{ ratio: 1 }] }, mark: 'rule', encoding: { x: { field: 'ratio', type: 'quantitative' } } },
    ],
  });
}

export function breakdownPlot({ breakdown }: Findings, role: Role): Promise<string> {
  const values = breakdown.shares
    .filter((share) => share.hop === 'circuit' && share.role === role)
    .flatMap((share) =>
      COMPONENTS.map((component, order) => ({
        label: share.kem === 'none' ? 'ntor v3' : `${share.kem}, ${share.backend}`,
        component: COMPONENT_NAMES[component],
        order,
        time: share[component],
        whole: share.whole,
      })),
    );
  return plotSvg({
    title: {
      text: `One circuit: ${role === 'client' ? 'the client' : 'its relays'}`,
      subtitle: 'A tick marks the whole, timed apart.',
    },
    config: { ...CONFIG, legend: { ...CONFIG.legend, columns: 3 } },
    width: 270,
    data: { values },
    encoding: { y: rows },
    layer: [
      {
        mark: 'bar',
        encoding: {
          x: { field: 'time', type: 'quantitative', title: 'CPU time, µs' },
          color: colour('component', Object.values(COMPONENT_NAMES)),
          order: { field: 'order' },
        },
      },
      { mark: { type: 'tick', color: 'black' }, encoding: { x: { field: 'whole', type: 'quantitative' } } },
    ],
  });
}

export function addedTimePlot({ platforms, fragmentation, assumptions }: Findings): Promise<string> {
  const kinds = ['Computation', 'Longer messages'];
  const scenario = assumptions.scenarios[0]!;
  const values = [
    ...platforms.flatMap(({ name, added }) =>
      added ? { label: name, kind: kinds[0], ms: computationMs(added, scenario) } : [],
    ),
    ...fragmentation.map((cost) => ({ label: `“${cost.scenario.name}”`, kind: kinds[1], ms: cost.ms })),
  ].map((row) => ({ ...row, text: figure(row.ms) }));
  return plotSvg({
    title: {
      text: 'What ML-KEM-768 adds to a build',
      subtitle: `Computation is for ${scenario.hops} hops; the rest is modelled.`,
    },
    config: { ...CONFIG, legend: { ...CONFIG.legend, columns: 1 } },
    width: 200,
    data: { values },
    encoding: { y: rows, x: { field: 'ms', type: 'quantitative', title: 'Mean time added, ms' } },
    layer: [
      { mark: 'bar', encoding: { color: colour('kind', kinds) } },
      { mark: { type: 'text', align: 'left', dx: 3 }, encoding: { text: { field: 'text' } } },
    ],
  });
}

/** The cumulative distributions of one scenario's trials. */
function buildTimePanel(matches: readonly Match[]): Omit<Extract<PlotSpec, { mark: unknown }>, 'params'> {
  const values = matches.flatMap((match) =>
    (['testbed', 'model'] as const).flatMap((source) =>
      match[source].curve.map((point) => ({ ...point, source, kem: handshakeName(match.kem) })),
    ),
  );
  const distances = matches.map(({ kem, distance }) => `${handshakeName(kem)} ${distance.toFixed(2)}`);
  return {
    title: { text: matches[0]!.scenario.name, subtitle: `KS distance: ${distances.join(', ')}` },
    width: 260,
    height: 190,
    data: { values },
    mark: { type: 'line', strokeWidth: 1.6 },
    encoding: {
      x: {
        field: 'ms',
        type: 'quantitative',
        scale: { zero: false },
        axis: { tickCount: 5 },
        title: 'Time to build a circuit, ms',
      },
      y: { field: 'fraction', type: 'quantitative', axis: { format: '%', tickCount: 5 }, title: 'Builds finished' },
      color: colour('kem', ['ntor v3', 'ML-KEM-768']),
      strokeDash: { field: 'source', type: 'nominal', scale: { domain: ['testbed', 'model'] } },
    },
  };
}

function panels({ testbed }: Findings): ReturnType<typeof buildTimePanel>[] {
  const names = new Set(testbed.matches.filter(({ fitted }) => !fitted).map(({ scenario }) => scenario.name));
  return [...names].map((name) => buildTimePanel(testbed.matches.filter(({ scenario }) => scenario.name === name)));
}

export function buildTimePlots(findings: Findings): Promise<string[]> {
  return Promise.all(panels(findings).map((panel) => plotSvg({ ...panel, config: CONFIG })));
}

/** The three rates of loss in one picture. */
export function headlinePlot(findings: Findings): Promise<string> {
  const { hops, rttMs, bandwidthMbps, load, builds } = findings.testbed.matches.find(({ fitted }) => !fitted)!.scenario;
  return plotSvg({
    title: {
      text: 'Circuit build times: real relays beside the model',
      subtitle: `${figure(builds)} builds of ${hops} hops. Each link: ${rttMs} ms round trip, ${bandwidthMbps} Mbit/s, ${100 * load}% taken by other traffic.`,
      offset: 14,
    },
    config: CONFIG,
    hconcat: panels(findings).slice(0, 3),
    bounds: 'flush',
    spacing: 70,
  });
}
