import { type Command, Option } from 'commander';
import type { Bus } from '../../flow/design.ts';
import type { Measurement } from '../../flow/measure.ts';
import { findTarget } from '../../fpga/targets.ts';
import { DEFAULT_DESIGN, DEFAULT_KEM } from '../../hw-gen/presets.ts';
import type { Family } from '../../hw-gen/tech/technologies.ts';
import { Failure, UsageError } from '../../src/errors.ts';
import { bitstreamText } from '../board-text.ts';
import { positiveNumber } from '../arguments.ts';
import { measurementText } from '../hardware-text.ts';
import { printResult, progress } from '../output.ts';
import {
  busOption,
  configOption,
  designArgument,
  destinationOf,
  familyOption,
  forceOption,
  jsonOption,
  seedsOption,
  targetOption,
  timeoutOption,
} from './options.ts';

export interface PnrOptions {
  readonly config?: string;
  readonly family?: Family;
  readonly target: string;
  readonly bus?: Bus;
  readonly seeds: number;
  readonly timeout: number;
  readonly mhz?: number;
  readonly verilog?: string[];
  readonly top?: string;
  readonly dsp?: boolean;
  readonly board?: string;
  readonly out?: string;
  readonly force?: boolean;
  readonly json?: boolean;
}

export async function measureDesign(
  name: string | undefined,
  options: PnrOptions,
): Promise<Measurement & { design: string }> {
  const { coreFor, findDesign } = await import('../../flow/design.ts');
  const { measureCircuit, measureCore } = await import('../../flow/measure.ts');
  const { readUserCircuit } = await import('../../fpga/user-circuit.ts');
  const { verilog, top, dsp = true } = options;
  const target = findTarget(options.target);
  const method = { target, seeds: options.seeds, timeoutSeconds: options.timeout, progress };

  if (verilog === undefined) {
    if (top !== undefined || !dsp)
      throw new UsageError('--top and --no-dsp go with --verilog. For a design, set "multiplier" in --config');
    const design = await findDesign(name, options.config);
    return {
      design: design.name,
      ...(await measureCore(coreFor(design, target, options.family), { ...method, bus: options.bus })),
    };
  }
  if (name !== undefined) throw new UsageError(`give either the design ${name} or --verilog, not both`);
  if (top === undefined) throw new UsageError('--verilog needs --top, the name of the module to measure');
  return { design: top, ...(await measureCircuit(await readUserCircuit(verilog, top, target), dsp, method)) };
}

async function buildForBoard(name: string | undefined, options: PnrOptions, target?: string): Promise<void> {
  const { buildBitstream } = await import('../../flow/bitstream.ts');
  const { findDesign } = await import('../../flow/design.ts');
  const { readBoard } = await import('../../fpga/boards.ts');
  const { workspacePath } = await import('../../tools/workspace.ts');
  const { config, mhz, family, seeds, timeout } = options;
  const board = await readBoard(options.board!, { target, clockMHz: mhz });
  const design = await findDesign(name, config, DEFAULT_KEM);
  const out = destinationOf(options, workspacePath('boards', board.name));
  const result = await buildBitstream(design, board, { family, out, seeds, timeoutSeconds: timeout, progress });
  printResult(result, options.json, bitstreamText);
}

export function register(program: Command): void {
  program
    .command('pnr')
    .description('synthesise, place and route a design, and report its area and speed')
    .addArgument(designArgument(`${DEFAULT_DESIGN}, or ${DEFAULT_KEM} on a board`))
    .addOption(configOption())
    .addOption(familyOption("the target's"))
    .addOption(targetOption())
    .addOption(busOption().conflicts(['board', 'verilog']))
    .addOption(
      new Option('--board <board>', 'make a bitstream for icebreaker, ulx3s or your own FILE.json').conflicts([
        'verilog',
        'top',
        'dsp',
      ]),
    )
    .option('--out <folder>', "where a board's bitstream goes (default: build/boards/BOARD)")
    .addOption(forceOption())
    .addOption(seedsOption(3))
    .addOption(timeoutOption())
    .option('--mhz <clock>', 'fail if the design is slower than this; on a board, the clock to run at', positiveNumber)
    .addOption(new Option('--verilog <files...>', 'measure your own core instead').conflicts(['config', 'family']))
    .option('--top <module>', "your core's top module")
    .option('--no-dsp', "build your core's multipliers from LUTs")
    .addOption(jsonOption())
    .action(async (name: string | undefined, options: PnrOptions, command: Command) => {
      const chosenTarget = command.getOptionValueSource('target') === 'default' ? undefined : options.target;
      if (options.board !== undefined) return buildForBoard(name, options, chosenTarget);
      if (options.out !== undefined) throw new UsageError('--out goes with --board');
      const result = await measureDesign(name, options);
      printResult(result, options.json, measurementText);
      if (result.fmaxMHz < (options.mhz ?? 0))
        throw new Failure(
          `${result.design} reaches ${result.fmaxMHz} MHz, and misses the ${options.mhz} MHz asked for`,
        );
    });
}
