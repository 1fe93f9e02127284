import { relative } from 'node:path';
import { type Command, Option } from 'commander';
import type { Bus } from '../../flow/design.ts';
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
import {
  TARGET_NAMES,
  busOption,
  configOption,
  destinationOf,
  forceOption,
  jsonOption,
  seedsOption,
} from './options.ts';

interface Options extends Limits {
  readonly config?: string;
  readonly vary?: string[];
  readonly set?: string[];
  readonly target: string[];
  readonly bus?: Bus;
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

const amount = integer(0, 10_000_000);

const limitOptions = (): Option[] => [
  new Option('--max-luts <count>', 'LUT4s, or logic cells on iCE40').argParser(amount),
  new Option('--max-ffs <count>', 'flip-flops').argParser(amount),
  new Option('--max-dsps <count>', 'DSP blocks').argParser(amount),
  new Option('--max-brams <count>', 'block RAMs').argParser(amount),
  new Option('--min-mhz <clock>', 'the clock that it must reach').argParser(positiveNumber),
];

function addLimitOptions(command: Command): Command {
  return limitOptions().reduce((each, option) => each.addOption(option), command);
}

/** The limits among the options, and the arguments that pass them on. */
function limitsOf(options: Limits): { limits: Limits; args: string[] } {
  const given = limitOptions()
    .map((option) => ({ option, value: options[option.attributeName() as keyof Limits] }))
    .filter(({ value }) => value !== undefined);
  return {
    limits: Object.fromEntries(given.map(({ option, value }) => [option.attributeName(), value])),
    args: given.flatMap(({ option, value }) => [option.long!, `${value}`]),
  };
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
  const { topOf } = await import('../../flow/design.ts');
  const { generate } = await import('../../hw-gen/generate.ts');
  const { workspacePath } = await import('../../tools/workspace.ts');
  const { vary = [], set = [], sbatch = [], bus, seeds, jobs, goal, timeout: timeoutSeconds, retry = false } = options;
  if (sbatch.length > 0 && options.executor !== 'slurm') throw new UsageError('--sbatch goes with --executor slurm');

  const targets = [...new Set(options.target)].map(findTarget);
  const base = await findBase(name, options.config);
  const space = spaceOf(typeof base.source === 'string' ? preset(base.source) : base.source, vary, set);
  // This refuses a bus that the generator's cores do not have.
  if (bus) topOf(generate(space.configs[0]!), bus);
  const axes = Object.entries(space.axes).map(([parameter, values]) => `${parameter}=${values.map(valueText).join()}`);
  const invalid = space.invalid > 0 ? `, less ${space.invalid} combinations that are not valid` : '';
  progress(`Sweeping ${[base.name, ...axes].join(' ')}${invalid}`);
  const simulators = (await chooseSimulators(options.sim, false)).map((tool) => tool.name as SimulatorName);
  const { limits, args: limitArgs } = limitsOf(options);
  const points = await plan(space, { targets, bus, limits, seeds, simulators, timeoutSeconds, retry });
  const pointArgs = ['explore-point', '--timeout', `${timeoutSeconds}`, ...limitArgs];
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

  const findings = findingsOf(space, points, { limits, goal, bus, out: destination.folder });
  await writeFindings(destination, findings);
  printResult(findings, options.json, () => findingsText(findings, options.all ?? false));
  if (!findings.targets.some(({ answer }) => answer)) {
    const measured = findings.targets.some((found) => found.points.length + found.dropped.length > 0);
    throw new Failure(measured ? 'no point is within the limits' : 'no point could be measured');
  }
}

async function explorePoint(
  id: string,
  options: Limits & { timeout: number; quiet?: boolean; json?: boolean },
): Promise<void> {
  const { pointPath, runPoint } = await import('../../flow/explore/point.ts');
  const result = await runPoint(id, {
    limits: options,
    seconds: options.timeout,
    progress: options.quiet ? () => {} : progress,
  });
  if (!options.quiet) printResult(result, options.json, () => `${result.status}: ${pointPath(id, 'result.json')}`);
  if (result.status === 'failed' || result.status === 'timed out') throw new Failure(`point ${id}: ${result.reason}`);
}

const timeoutOption = (): Option =>
  new Option('--timeout <seconds>', 'the limit for a point, with all its seeds')
    .argParser(integer(1, 604_800))
    .default(3600);

export function register(program: Command): void {
  const sweep = program
    .command('explore')
    .description('sweep configurations, and find the best core within your limits')
    .argument('[design]', `a design to start from, or a generator such as ntt (default: ${DEFAULT_DESIGN})`)
    .addOption(configOption())
    .optionsGroup('What to sweep:')
    .option('--vary <parameters...>', 'each NAME or NAME=A,B (default: all that leave the ports as they are)')
    .option('--set <parameters...>', 'hold each NAME=VALUE, such as streamWidth=4 or operations=keygen+decaps')
    .option('--target <targets...>', TARGET_NAMES, [DEFAULT_TARGET])
    .addOption(busOption())
    .addOption(seedsOption(3))
    .addOption(
      new Option('--sim <name>', 'verify in this one (default: all installed)').choices(['icarus', 'verilator']),
    )
    .optionsGroup('What to choose:');
  addLimitOptions(sweep)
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
  addLimitOptions(program.command('explore-point'))
    .description('verify and measure one point of a sweep')
    .argument('<id>', 'from "explore --dry-run"')
    .addOption(timeoutOption())
    .option('--quiet', 'print only errors')
    .addOption(jsonOption())
    .action(explorePoint);
}
