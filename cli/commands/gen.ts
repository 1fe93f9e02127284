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
  readonly prefix?: string;
  readonly json?: boolean;
}

async function gen(
  name: string | undefined,
  { config, family = 'generic', out, prefix, json }: Options,
): Promise<void> {
  const { generate } = await import('../../hw-gen/generate.ts');
  const { findDesign } = await import('../../flow/design.ts');
  const { writeCore } = await import('../../flow/write-core.ts');
  const one = name !== undefined || config !== undefined;
  const designs = await Promise.all(
    one ? [findDesign(name, config)] : Object.keys(PRESETS).map((each) => findDesign(each)),
  );

  const cores = [];
  for (const design of designs) {
    const core = generate(design.source, { family, prefix });
    const folder =
      one && out !== undefined
        ? out
        : join(out ?? 'rtl', [prefix, design.name, family !== 'generic' && family].filter(Boolean).join('-'));
    await writeCore(folder, core);
    const busTops = core.buses ? [core.buses.axil.name, core.buses.wishbone.name] : [];
    cores.push({ design: design.name, family, top: core.top, busTops, folder, files: Object.keys(core.files) });
  }
  printResult({ cores }, json, (result) =>
    result.cores
      .map(
        ({ design, top, busTops, folder }) =>
          `${design}: ${[top, ...busTops].join(', ')} in ${folder}; see its README.md`,
      )
      .join('\n'),
  );
}

export function register(program: Command): void {
  program
    .command('gen')
    .description('write Verilog, with bus front ends, C driver, datasheet, examples and FuseSoC file')
    .addArgument(designArgument('all of them'))
    .addOption(configOption())
    .addOption(familyOption('generic'))
    .option('--out <folder>', 'where to write (default: rtl/[PREFIX-]DESIGN[-FAMILY])')
    .option('--prefix <name>', 'start module and C names with this instead of kf, for two cores in one design')
    .addOption(jsonOption())
    .action(gen);
}
