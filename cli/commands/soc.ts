import { type Command, Option } from 'commander';
import type { SocOptions, SocResult } from '../../flow/soc.ts';
import type { Family } from '../../hw-gen/tech/technologies.ts';
import { integer, kemOption } from '../arguments.ts';
import { printResult, progress, table } from '../output.ts';
import { busOption, configOption, designArgument, familyOption, jsonOption } from './options.ts';

interface Options extends SocOptions {
  readonly config?: string;
  readonly family?: Family;
  readonly profile?: boolean;
  readonly json?: boolean;
}

const DEFAULT_DESIGN = 'mlkem-vault';

function socText(result: SocResult & { design: string }, withProfile = false): string {
  const { design, bus, set, optimize, unaligned, calls, cycles, totalCycles, checkedAgainst, tools, profile } = result;
  const rows = (counts: SocResult['cycles']): string[][] =>
    Object.entries(counts).map(([name, count]) => [name, count.toLocaleString('en')]);
  const work = set ? `${set}, ${calls} calls` : 'a product';
  return [
    `${design} behind PicoRV32 on ${bus}: ${work}, -O${optimize}, ${unaligned ? 'unaligned' : 'aligned'} buffers`,
    table(['Step', 'CPU cycles'], rows({ ...cycles, total: totalCycles })),
    ...(withProfile ? [table(['Function', 'Cycles, from reset to exit'], rows(profile))] : []),
    `The answers agree with ${checkedAgainst}.`,
    `Simulated with ${Object.entries(tools)
      .map((tool) => tool.join(' '))
      .join(', ')}.`,
  ].join('\n');
}

async function soc(name: string | undefined, options: Options): Promise<void> {
  const { findDesign } = await import('../../flow/design.ts');
  const { runSoc } = await import('../../flow/soc.ts');
  const { generate } = await import('../../hw-gen/generate.ts');
  const design = await findDesign(name, options.config, DEFAULT_DESIGN);
  const result = await runSoc(generate(design.source, { family: options.family }), options, progress);
  printResult({ design: design.name, ...result }, options.json, (each) => socText(each, options.profile));
}

export function register(program: Command): void {
  program
    .command('soc')
    .description("run a design's C driver on a simulated RISC-V CPU, check its answers and count its cycles")
    .addArgument(designArgument(DEFAULT_DESIGN))
    .addOption(configOption())
    .addOption(familyOption('generic'))
    .addOption(busOption('default: wishbone'))
    .addOption(kemOption('--set <set>', 'the parameter set (default: ML-KEM-768)'))
    .addOption(
      new Option('--calls <calls>', 'plain keeps every key in memory (default: fastest)').choices(['fastest', 'plain']),
    )
    .addOption(new Option('-O, --optimize <level>', "the compiler's (default: 2)").choices(['0', '1', '2', '3', 's']))
    .option('--unaligned', "start no buffer on a word's boundary")
    .option('--seed <number>', 'for the keys or polynomials (default: 1)', integer(0, 2 ** 32 - 1))
    .option('--profile', 'also print the cycles of each function')
    .addOption(jsonOption())
    .action(soc);
}
