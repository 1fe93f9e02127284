import type { Command } from 'commander';
import type { Bus } from '../../flow/design.ts';
import { SYNTHESIS_TARGETS, findTarget } from '../../fpga/targets.ts';
import { DEFAULT_DESIGN } from '../../hw-gen/presets.ts';
import type { Family } from '../../hw-gen/tech/technologies.ts';
import { printResult, progress } from '../output.ts';
import { fpgaCountsText, gateCountsText } from '../synth-text.ts';
import {
  busOption,
  configOption,
  designArgument,
  familyOption,
  jsonOption,
  libertyOption,
  targetOption,
} from './options.ts';

interface Options {
  readonly config?: string;
  readonly family?: Family;
  readonly target: string;
  readonly liberty?: string[];
  readonly bus?: Bus;
  readonly json?: boolean;
}

async function synth(name: string | undefined, { config, family, target, liberty, bus, json }: Options): Promise<void> {
  const { coreFor, findDesign, genericCore } = await import('../../flow/design.ts');
  const { countForFamily, countForPart, countGates } = await import('../../flow/synth.ts');
  const { doesNotFit } = await import('../../fpga/resources.ts');
  const { readLibrary } = await import('../../fpga/standard-cells.ts');
  const design = await findDesign(name, config);
  const options = { bus, progress };

  if (liberty) {
    const counts = await countGates(genericCore(design, 'standard cells', family), await readLibrary(liberty), options);
    return printResult({ design: design.name, ...counts }, json, gateCountsText);
  }
  const unplaced = SYNTHESIS_TARGETS.find((each) => each === target);
  if (unplaced) {
    const core = genericCore(design, unplaced, family);
    const counts = await countForFamily(core, unplaced, options);
    if (core.dsp && counts.dsps === 0)
      progress(`Yosys ${counts.tools['yosys']} uses no DSP block on ${unplaced}, so the LUTs include the multipliers`);
    return printResult({ design: design.name, ...counts }, json, fpgaCountsText);
  }
  const part = findTarget(target);
  const counts = await countForPart(coreFor(design, part, family), part, options);
  printResult({ design: design.name, ...counts }, json, fpgaCountsText);
  if (!counts.fits) throw doesNotFit(design.name, part.name, counts.shortfalls);
}

export function register(program: Command): void {
  program
    .command('synth')
    .description('synthesise a design, and say what it takes up and whether it fits')
    .addArgument(designArgument(DEFAULT_DESIGN))
    .addOption(configOption())
    .addOption(familyOption("the target's"))
    .addOption(targetOption(SYNTHESIS_TARGETS))
    .addOption(libertyOption('map to these standard cells instead').conflicts('target'))
    .addOption(busOption())
    .addOption(jsonOption())
    .action(synth);
}
