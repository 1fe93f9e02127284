import { join } from 'node:path';
import type { Command } from 'commander';
import { PRESETS } from '../../hw-gen/presets.ts';
import type { Family } from '../../hw-gen/tech/technologies.ts';
import { printResult } from '../output.ts';
import { configOption, designArgument, destinationOf, familyOption, forceOption, jsonOption } from './options.ts';

interface Options {
  readonly config?: string;
  readonly family?: Family;
  readonly out?: string;
  readonly prefix?: string;
  readonly force?: boolean;
  readonly json?: boolean;
}

async function gen(
  name: string | undefined,
  { config, family = 'generic', out, prefix, force, json }: Options,
): Promise<void> {
  const { generate } = await import('../../hw-gen/generate.ts');
  const { findDesign } = await import('../../flow/design.ts');
  const { checkCore, writeCore } = await import('../../flow/write-core.ts');
  const one = name !== undefined || config !== undefined;
  const designs = await Promise.all(
    one ? [findDesign(name, config)] : Object.keys(PRESETS).map((each) => findDesign(each)),
  );

  const planned = designs.map((design) => {
    const folder =
      one && out !== undefined
        ? out
        : join(out ?? 'rtl', [prefix, design.name, family !== 'generic' && family].filter(Boolean).join('-'));
    const core = generate(design.source, { family, prefix });
    return { design: design.name, core, destination: destinationOf({ out: folder, force }) };
  });
  // A conflict in the last folder leaves the first unchanged too.
  if (!one) for (const { destination, core } of planned) await checkCore(destination, core);

  const cores = [];
  for (const { design, core, destination } of planned) {
    const written = await writeCore(destination, core);
    const busTops = core.buses ? [core.buses.axil.name, core.buses.wishbone.name] : [];
    cores.push({ design, family, top: core.top, busTops, folder: destination.folder, ...written });
  }
  printResult({ cores }, json, (result) =>
    result.cores
      .map(
        ({ design, top, busTops, folder, datasheet }) =>
          `${design}: ${[top, ...busTops].join(', ')} in ${folder}; see its ${datasheet}`,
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
    .addOption(forceOption())
    .addOption(jsonOption())
    .action(gen);
}
