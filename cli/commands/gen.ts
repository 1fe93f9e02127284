import { join } from 'node:path';
import type { Command } from 'commander';
import { PRESETS } from '../../hw-gen/presets.ts';
import type { Family } from '../../hw-gen/primitives/platform.ts';
import { printResult } from '../output.ts';
import { configOption, designArgument, familyOption, jsonOption } from './options.ts';

interface Options {
  readonly config?: string;
  readonly family?: Family;
  readonly out?: string;
  readonly json?: boolean;
}

async function gen(name: string | undefined, { config, family = 'generic', out, json }: Options): Promise<void> {
  const { generate } = await import('../../hw-gen/generate.ts');
  const { findDesign } = await import('../../flow/design.ts');
  const { writeCore } = await import('../../flow/write-core.ts');
  const one = name !== undefined || config !== undefined;
  const designs = await Promise.all(
    one ? [findDesign(name, config)] : Object.keys(PRESETS).map((each) => findDesign(each)),
  );

  const cores = [];
  for (const design of designs) {
    const core = generate(design.source, { family });
    const folder =
      one && out !== undefined
        ? out
        : join(out ?? 'rtl', family === 'generic' ? design.name : `${design.name}-${family}`);
    await writeCore(folder, core);
    cores.push({ design: design.name, family, top: core.top, folder, files: Object.keys(core.files) });
  }
  printResult({ cores }, json, (result) =>
    result.cores
      .map(({ design, top, folder }) => `${design}: module ${top} in ${folder}, with README.md and example/`)
      .join('\n'),
  );
}

export function register(program: Command): void {
  program
    .command('gen')
    .description('write Verilog, with its datasheet and an example testbench')
    .addArgument(designArgument('all of them'))
    .addOption(configOption())
    .addOption(familyOption('generic'))
    .option('--out <folder>', 'where to write (default: rtl/DESIGN, or rtl/DESIGN-FAMILY)')
    .addOption(jsonOption())
    .action(gen);
}
