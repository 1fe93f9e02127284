/** The report's plots. Each is narrow enough to be read on a phone. */
import { COMPONENTS } from '../../src/evaluation/breakdown.ts';
import { computationMs, figure } from '../../src/evaluation/claims.ts';
import { KEM_STEPS } from '../../src/evaluation/kem-experiment.ts';
import type { Role } from '../../src/evaluation/stages.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { type PlotSpec, plotSvg } from '../../tools/plot.ts';
import { colour, CONFIG, ROWS } from '../plot-style.ts';
import type { Match } from '../testbed/comparison.ts';
import { handshakeName } from '../text.ts';
import type { Findings } from './findings.ts';

export const COMPONENT_NAMES = {
  x25519: 'X25519',
  mlkem: 'ML-KEM',
  hashing: 'Hashing',
  codecs: 'Codecs',
  onion: 'Onion layers',
};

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
          y: ROWS,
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
    encoding: { y: ROWS },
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
    encoding: { y: ROWS, x: { field: 'ms', type: 'quantitative', title: 'Mean time added, ms' } },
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

/** What ML-KEM-768 adds in each of the testbed's conditions. */
export function headlinePlot({ testbed }: Findings): Promise<string> {
  const sources = ['testbed', 'model'] as const;
  const values = testbed.differences.flatMap((difference) =>
    sources.map((source) => {
      const { ms, errorMs } = difference[source];
      return { label: difference.scenario.name, source, ms, from: ms - 2 * errorMs, to: ms + 2 * errorMs };
    }),
  );
  const x = (field: string) => ({ field, type: 'quantitative', title: 'Mean time added to ntor v3, ms' }) as const;
  return plotSvg({
    title: {
      text: 'What ML-KEM-768 adds to a 3-hop build',
      subtitle: 'Real relays beside the model. Lines span ± 2 standard errors.',
    },
    config: CONFIG,
    width: 380,
    height: { step: 11 },
    data: { values },
    encoding: { y: ROWS, yOffset: { field: 'source', sort: [...sources] } },
    layer: [
      { mark: 'bar', encoding: { x: x('ms'), color: colour('source', sources) } },
      { mark: 'rule', encoding: { x: x('from'), x2: { field: 'to' } } },
    ],
  });
}
