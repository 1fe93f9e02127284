/** `kemforge model`: the user's scenarios and handshakes in, a folder of results out. */
import { join } from 'node:path';
import { UsageError } from '../../src/errors.ts';
import { DEFAULT_ASSUMPTIONS, readAssumptions } from '../../src/evaluation/model/assumptions.ts';
import type { CostTable } from '../../src/evaluation/model/forecast.ts';
import type { Progress } from '../../tools/jobs.ts';
import { type Destination, prepareOutput, writeOutput } from '../../tools/output-folder.ts';
import { inScratchFolder } from '../../tools/workspace.ts';
import { csv } from '../text.ts';
import { type CostSources, gatherCosts } from './handshakes.ts';
import { addedTimePlot, regimesPlot } from './plots.ts';
import { type PointResult, runSweep } from './sweep.ts';

const OWNER = 'the model';
const FILES = ['model.json', 'costs.json', 'points.csv', 'builds.csv', 'regimes.svg', 'added-time.svg'] as const;
/** About 4 GB of CSV. */
const MAX_BUILDS = 200_000_000;

export interface ModelOptions extends CostSources {
  /** A file. Default: the report's scenarios. */
  readonly scenarios?: string;
}

export interface ModelResult {
  readonly version: 1;
  readonly costs: CostTable;
  readonly points: readonly PointResult[];
}

function pointRows(points: readonly PointResult[]): object[] {
  return points.flatMap(
    ({ point, scenario: { name, links: _links, network: _network, ...settings }, swept, handshakes }) =>
      handshakes.map(({ kem, cellBytes, builds, causes, capacity }) => ({
        point,
        scenario: name,
        ...settings,
        ...swept,
        kem,
        cellBytes,
        ...builds,
        ...causes,
        ...capacity,
      })),
  );
}

export async function runModel(
  options: ModelOptions,
  destination: Destination,
  progress: Progress,
): Promise<ModelResult> {
  const assumptions = options.scenarios === undefined ? DEFAULT_ASSUMPTIONS : await readAssumptions(options.scenarios);
  const costs = await gatherCosts(assumptions.handshakes, options, progress);
  const builds = Object.keys(costs).length * assumptions.points.reduce((sum, { scenario }) => sum + scenario.builds, 0);
  if (builds > MAX_BUILDS) {
    throw new UsageError(`the points and handshakes make ${builds} builds in all, and the limit is ${MAX_BUILDS}`);
  }
  await prepareOutput(destination, OWNER, FILES);

  return inScratchFolder(async (scratch) => {
    const buildsFile = join(scratch, 'builds.csv');
    const points = await runSweep(assumptions.points, costs, buildsFile, progress);
    const result = { version: 1, costs, points } as const;
    const files = {
      'model.json': `${JSON.stringify(result, null, 2)}\n`,
      'costs.json': `${JSON.stringify({ version: 1, costs }, null, 2)}\n`,
      'points.csv': csv(pointRows(points)),
      'builds.csv': { onDisk: buildsFile },
      'regimes.svg': await regimesPlot(points),
      'added-time.svg': await addedTimePlot(points),
    } satisfies Record<(typeof FILES)[number], unknown>;
    await writeOutput(destination, { owner: OWNER, files });
    return result;
  }, destination.folder);
}
