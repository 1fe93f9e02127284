import { relative } from 'node:path';
import { type Command, Option } from 'commander';
import type { Goal, Limits } from '../../flow/explore/pareto.ts';
import type { Point } from '../../flow/explore/sweep.ts';
import { DEFAULT_TARGET, findTarget } from '../../fpga/targets.ts';
import { DEFAULT_DESIGN, preset } from '../../hw-gen/presets.ts';
import type { SimulatorName } from '../../sim/simulators.ts';
import { Failure, UsageError } from '../../src/errors.ts';
import { integer, positiveNumber } from '../arguments.ts';
import { findingsText } from '../explore-text.ts';
import { commandLine } from '../../tools/invocation.ts';
import { printResult, progress } from '../output.ts';
import { TARGET_NAMES, configOption, destinationOf, forceOption, jsonOption, seedsOption } from './options.ts';

interface Options extends Limits {
  readonly config?: string;
  readonly vary?: string[];
  readonly set?: string[];
  readonly target: string[];
  readonly seeds: number;
  readonly sim?: SimulatorName;
  readonly goal: Goal;
  readonly timeout: number;
  readonly retry?: boolean;
  readonly executor: 'local' | 'slurm';
  readonly jobs?: number;
  readonly sbatch?: string[];
  readonly dryRun?: boolean;
  readonly out?: string;
  readonly force?: boolean;
  readonly all?: boolean;
  readonly json?: boolean;
}

function printPlan(points: readonly Point[], pointArgs: readonly string[], json?: boolean): void {
  const rows = points.map(({ label, target, job, result }) => ({
    id: job?.id,
    label,
    target,
    status: result?.status ?? 'to run',
  }));
  printResult({ points: rows }, json, () =>
    rows
      .map(({ id, label, target, status }) => {
        const command = status === 'to run' ? `${commandLine([...pointArgs, id!])}  ` : '';
        return `${command}# ${label} on ${target}: ${status}`;
      })
      .join('\n'),
  );
}

async function explore(name: string | undefined, options: Options): Promise<void> {
  const { defaultJobs, localExecutor } = await import('../../flow/explore/executor.ts');
  const { findingsOf } = await import('../../flow/explore/findings.ts');
  const { slurmExecutor } = await import('../../flow/explore/slurm.ts');
  const { findBase, spaceOf, valueText } = await import('../../flow/explore/space.ts');
  const { plan, runPoints } = await import('../../flow/explore/sweep.ts');
  const { chooseSimulators } = await import('../../flow/verify.ts');
  const { workspacePath } = await import('../../tools/workspace.ts');
  const { vary = [], set = [], sbatch = [], seeds, jobs, goal, timeout: timeoutSeconds, retry = false } = options;
  if (sbatch.length > 0 && options.executor !== 'slurm') throw new UsageError('--sbatch goes with --executor slurm');

  const targets = [...new Set(options.target)].map(findTarget);
  const base = await findBase(name, options.config);
  const space = spaceOf(typeof base.source === 'string' ? preset(base.source) : base.source, vary, set);
  const axes = Object.entries(space.axes).map(([parameter, values]) => `${parameter}=${values.map(valueText).join()}`);
  const invalid = space.invalid > 0 ? `, less ${space.invalid} combinations that are not valid` : '';
  progress(`Sweeping ${[base.name, ...axes].join(' ')}${invalid}`);
  const simulators = (await chooseSimulators(options.sim, false)).map((tool) => tool.name as SimulatorName);
  const points = await plan(space, { targets, seeds, simulators, timeoutSeconds, retry });
  const pointArgs = ['explore-point', '--timeout', `${timeoutSeconds}`];
  if (options.dryRun) return printPlan(points, pointArgs, options.json);

  const { prepareFindings, writeFindings } = await import('../../flow/explore/write-findings.ts');
  const destination = destinationOf(options, relative('', workspacePath('explore', base.name)));
  await prepareFindings(destination, options.target);
  await runPoints(points, {
    executor:
      options.executor === 'slurm' ? slurmExecutor({ jobs, sbatch }) : localExecutor(jobs ?? defaultJobs(seeds)),
    command: [process.execPath, ...process.execArgv, process.argv[1]!, ...pointArgs, '--quiet'],
    timeoutSeconds,
    progress,
  });

  const { maxLuts, maxFfs, maxDsps, maxBrams, minMhz } = options;
  const out = destination.folder;
  const findings = findingsOf(space, points, { limits: { maxLuts, maxFfs, maxDsps, maxBrams, minMhz }, goal, out });
  await writeFindings(destination, findings);
  printResult(findings, options.json, () => findingsText(findings, options.all ?? false));
  if (!findings.targets.some(({ answer }) => answer)) {
    const measured = findings.targets.some((found) => found.points.length > 0);
    throw new Failure(measured ? 'no point is within the limits' : 'no point could be measured');
  }
}

async function explorePoint(id: string, options: { timeout: number; quiet?: boolean; json?: boolean }): Promise<void> {
  const { pointPath, runPoint } = await import('../../flow/explore/point.ts');
  const result = await runPoint(id, { seconds: options.timeout, progress: options.quiet ? () => {} : progress });
  if (!options.quiet) printResult(result, options.json, () => `${result.status}: ${pointPath(id, 'result.json')}`);
  if (result.status !== 'measured') throw new Failure(`point ${id}: ${result.reason}`);
}

const timeoutOption = (): Option =>
  new Option('--timeout <seconds>', 'the limit for a point, with all its seeds')
    .argParser(integer(1, 604_800))
    .default(3600);

export function register(program: Command): void {
  const amount = integer(0, 10_000_000);
  program
    .command('explore')
    .description('sweep configurations, and find the best core within your limits')
    .argument('[design]', `a design to start from, or a generator such as ntt (default: ${DEFAULT_DESIGN})`)
    .addOption(configOption())
    .optionsGroup('What to sweep:')
    .option('--vary <parameters...>', 'each NAME or NAME=A,B (default: all that leave the ports as they are)')
    .option('--set <parameters...>', 'hold each NAME=VALUE, such as streamWidth=4 or operations=keygen+decaps')
    .option('--target <targets...>', TARGET_NAMES, [DEFAULT_TARGET])
    .addOption(seedsOption(3))
    .addOption(
      new Option('--sim <name>', 'verify in this one (default: all installed)').choices(['icarus', 'verilator']),
    )
    .optionsGroup('What to choose:')
    .option('--max-luts <count>', 'LUT4s, or logic cells on iCE40', amount)
    .option('--max-ffs <count>', 'flip-flops', amount)
    .option('--max-dsps <count>', 'DSP blocks', amount)
    .option('--max-brams <count>', 'block RAMs', amount)
    .option('--min-mhz <clock>', 'the clock that it must reach', positiveNumber)
    .addOption(new Option('--goal <goal>', 'what to make least').choices(['time', 'area', 'area-time']).default('time'))
    .optionsGroup('How to run:')
    .addOption(new Option('--executor <name>', 'where points run').choices(['local', 'slurm']).default('local'))
    .option('--jobs <count>', 'points at a time (default: cores / seeds; no limit in Slurm)', integer(1, 10_000))
    .option('--sbatch <option>', 'for sbatch, as --sbatch=--mem=4G; repeatable', (one: string, all?: string[]) => [
      ...(all ?? []),
      one,
    ])
    .addOption(timeoutOption())
    .option('--retry', 'run again the points that failed or timed out')
    .option('--dry-run', "print each point's command, and run none")
    .optionsGroup('Output:')
    .option('--out <folder>', 'for the answers, the plot and sweep.json (default: build/explore/DESIGN)')
    .addOption(forceOption())
    .option('--all', 'list the points behind the front too')
    .addOption(jsonOption())
    .action(explore);
  program
    .command('explore-point')
    .description('verify and measure one point of a sweep')
    .argument('<id>', 'from "explore --dry-run"')
    .addOption(timeoutOption())
    .option('--quiet', 'print only errors')
    .addOption(jsonOption())
    .action(explorePoint);
}
