/** What each handshake adds to a build, and why. */
import { figure } from '../../src/evaluation/claims.ts';
import { CAUSES } from '../../src/evaluation/model/causes.ts';
import { pointName } from '../../src/evaluation/model/sweep.ts';
import { type PlotSpec, plotSvg } from '../../tools/plot.ts';
import { colour, CONFIG, ROWS } from '../plot-style.ts';
import type { PointResult } from './sweep.ts';

/** Past these, a plot could not be read, and shows the first ones. */
const [MAX_CELLS, MAX_BARS] = [2500, 200];
/** Light enough for black figures. */
const TINTS = ['#8fc3e8', '#f3b88a', '#8fd6bd', '#e4e4e4', '#999999'];

type Row = Pick<PointResult, 'scenario' | 'swept'> & PointResult['handshakes'][number];
type Panel = Extract<PlotSpec, { vconcat: unknown }>['vconcat'][number];

function rowsOf(points: readonly PointResult[], limit: number): { rows: Row[]; note: string } {
  const all = points.flatMap(({ scenario, swept, handshakes }) =>
    handshakes.filter(({ kem }) => kem !== 'none').map((outcome) => ({ scenario, swept, ...outcome })),
  );
  return { rows: all.slice(0, limit), note: all.length > limit ? ` The first ${limit} of ${all.length}.` : '' };
}

/** The two fields with the most values make a grid. There is one grid for each handshake and value of the others. */
function regimePanel(title: string, rows: readonly Row[]): Panel {
  const valuesOf = (field: string): number => new Set(rows.map(({ swept }) => swept[field])).size;
  const [first, second, ...rest] = Object.keys(rows[0]!.swept).toSorted((a, b) => valuesOf(b) - valuesOf(a));
  const values = rows.map(({ scenario, swept, kem, builds, causes }) => ({
    x: first ? swept[first] : kem,
    y: second ? swept[second] : first ? kem : scenario.name,
    grid: second ? pointName(kem, Object.fromEntries(rest.map((field) => [field, swept[field]!]))) : '',
    cause: causes?.dominant ?? 'overloaded',
    added: builds ? figure(builds.addedMs) : '',
  }));
  return {
    title,
    data: { values },
    facet: { field: 'grid', type: 'nominal', sort: null, title: null },
    columns: 2,
    spec: {
      width: { step: first ? 52 : 96 },
      height: { step: 22 },
      encoding: {
        x: { field: 'x', type: 'ordinal', sort: null, title: first ?? null, axis: { labelAngle: 0 } },
        y: { field: 'y', type: 'ordinal', sort: null, title: second ?? null },
      },
      layer: [
        {
          mark: { type: 'rect', stroke: 'white' },
          encoding: { color: colour('cause', [...CAUSES, 'inconclusive', 'overloaded'], TINTS) },
        },
        { mark: { type: 'text', fontSize: 10 }, encoding: { text: { field: 'added' } } },
      ],
    },
  };
}

export function regimesPlot(points: readonly PointResult[]): Promise<string> {
  const { rows, note } = rowsOf(points, MAX_CELLS);
  // The scenarios that sweep nothing share a panel.
  const titleOf = ({ scenario, swept }: Row): string => (Object.keys(swept).length > 0 ? scenario.name : '');
  return plotSvg({
    title: { text: 'The largest cause of added time', subtitle: `Figures are the mean ms added to ntor v3.${note}` },
    config: CONFIG,
    vconcat: [...new Set(rows.map(titleOf))].map((title) =>
      regimePanel(
        title,
        rows.filter((row) => titleOf(row) === title),
      ),
    ),
  });
}

export function addedTimePlot(points: readonly PointResult[]): Promise<string> {
  const { rows, note } = rowsOf(points, MAX_BARS);
  const values = rows.flatMap(({ scenario, swept, kem, causes }) =>
    CAUSES.map((cause, order) => ({
      label: `${pointName(scenario.name, swept)}: ${kem}`,
      cause,
      order,
      ms: causes?.[`${cause}Ms`] ?? null,
    })),
  );
  return plotSvg({
    title: { text: 'Time added to ntor v3, by cause', subtitle: `Modelled means for one build.${note}` },
    config: { ...CONFIG, axis: { ...CONFIG.axis, labelLimit: 520 } },
    width: 420,
    height: { step: 16 },
    data: { values },
    mark: 'bar',
    encoding: {
      y: ROWS,
      x: { field: 'ms', type: 'quantitative', title: 'ms' },
      color: colour('cause', CAUSES),
      order: { field: 'order' },
    },
  });
}
