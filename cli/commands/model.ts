import { type Command, Option } from 'commander';
import type { ModelOptions } from '../../study/model/model.ts';
import { printResult, progress, table } from '../output.ts';
import { destinationOf, forceOption, jsonOption } from './options.ts';

const DEFAULT_FOLDER = 'build/model';
const MAX_ROWS = 60;

interface Options extends ModelOptions {
  out?: string;
  force?: boolean;
  json?: boolean;
}

async function model({ out, force, json, ...options }: Options): Promise<void> {
  const { runModel } = await import('../../study/model/model.ts');
  const { SUMMARY_HEAD, summaryRows } = await import('../../study/model/summary.ts');
  const destination = destinationOf({ out, force }, DEFAULT_FOLDER);
  printResult(await runModel(options, destination, progress), json, ({ points }) => {
    const rows = summaryRows(points);
    return [
      table(SUMMARY_HEAD, rows.slice(0, MAX_ROWS)),
      ...(rows.length > MAX_ROWS ? [`${rows.length - MAX_ROWS} more rows are in points.csv.`] : []),
      `These times are modelled; ± is one standard error. The data and the plots are in ${destination.folder}.`,
    ].join('\n');
  });
}

export function register(program: Command): void {
  program
    .command('model')
    .description('simulate circuit builds, for networks and handshakes of your own')
    .option('--scenarios <file>', "the networks and handshakes, as JSON (default: the report's)")
    .option('--module <files...>', 'JavaScript modules that export KEMs, to be timed and modelled too')
    .addOption(
      new Option('--costs <file>', "an earlier run's costs.json (default: measure them here)").conflicts('module'),
    )
    .option('--out <folder>', `where to write the results (default: ${DEFAULT_FOLDER})`)
    .addOption(forceOption())
    .addOption(jsonOption())
    .action(model);
}
