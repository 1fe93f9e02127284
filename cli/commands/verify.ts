import { randomInt } from 'node:crypto';
import { type Command, Option } from 'commander';
import { findTarget } from '../../fpga/targets.ts';
import { DEFAULT_DESIGN } from '../../hw-gen/presets.ts';
import type { Family } from '../../hw-gen/tech/technologies.ts';
import type { SimulatorName } from '../../sim/simulators.ts';
import { integer } from '../arguments.ts';
import { formalText, proveDesign } from '../formal.ts';
import { type VerifyResult, verificationText } from '../hardware-text.ts';
import { commandLine } from '../../tools/invocation.ts';
import { printResult, progress } from '../output.ts';
import { TARGET_NAMES, configOption, designArgument, familyOption, jsonOption, libertyOption } from './options.ts';

interface Options {
  readonly config?: string;
  readonly family?: Family;
  readonly sim?: SimulatorName;
  readonly netlist?: string;
  readonly liberty?: string[];
  readonly vectors?: string[];
  readonly seed?: number;
  readonly cases?: number;
  readonly case?: string;
  readonly waves?: boolean;
  readonly formal?: boolean;
  readonly json?: boolean;
}

export async function verifyDesign(name: string | undefined, options: Options): Promise<VerifyResult> {
  const { circuitOf, coreFor, findDesign, genericCore } = await import('../../flow/design.ts');
  const { chooseSimulators, verify } = await import('../../flow/verify.ts');
  const { mapCore } = await import('../../flow/synth.ts');
  const { readLibrary } = await import('../../fpga/standard-cells.ts');
  const { synthesise } = await import('../../fpga/synthesis.ts');
  const { generate } = await import('../../hw-gen/generate.ts');
  const { readVectors } = await import('../../sim/vectors/read.ts');
  const { family, netlist, liberty, vectors, cases, waves, seed = randomInt(1_000_000) } = options;

  const design = await findDesign(name, options.config);
  const target = netlist === undefined ? undefined : findTarget(netlist);
  const library = liberty && (await readLibrary(liberty));
  const core = target
    ? coreFor(design, target, family)
    : library
      ? genericCore(design, 'standard cells', family)
      : generate(design.source, { family });
  const mappedTo = (target ?? library)?.name;
  const given = await readVectors(vectors ?? [], core.interface);
  const simulators = await chooseSimulators(options.sim, mappedTo !== undefined);
  progress(`Verifying ${design.name} with seed ${seed}`);
  const synthesis = target
    ? await synthesise(circuitOf(core), target, { dsp: core.dsp, progress })
    : library && (await mapCore(core, library, { progress }));
  const result = await verify(core, {
    simulators,
    seed,
    synthesis,
    randomCases: cases,
    vectors: given,
    only: options.case,
    waves,
    progress,
  });

  const same = Object.entries({ family, netlist, vectors, cases, seed }).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}`, ...[value].flat().map(String)],
  );
  const failures = result.failures.map((failure) => ({
    ...failure,
    repeat: commandLine([
      'verify',
      ...design.args,
      ...same,
      ...(liberty ?? []).flatMap((path) => ['--liberty', path]),
      '--sim',
      failure.simulator,
      `--case=${failure.case}`,
      '--waves',
    ]),
  }));
  if (result.failed > 0) process.exitCode = 1;
  return { design: design.name, level: mappedTo ? `${mappedTo} netlist` : `${core.family} RTL`, ...result, failures };
}

export function register(program: Command): void {
  program
    .command('verify')
    .description('simulate a design against the reference model')
    .addArgument(designArgument(DEFAULT_DESIGN))
    .addOption(configOption())
    .addOption(familyOption("generic, or the netlist's"))
    .addOption(
      new Option('--sim <simulator>', 'default: both; for a netlist, Verilator').choices(['icarus', 'verilator']),
    )
    .option('--netlist <target>', `simulate the netlist synthesised for ${TARGET_NAMES}`)
    .addOption(libertyOption('simulate the netlist of these standard cells').conflicts(['netlist', 'formal']))
    .option(
      '--vectors <files...>',
      'also run these: ACVP, Wycheproof, CAVP, CCTV or known-answer files, or polynomials',
    )
    .option('--seed <number>', 'for the random cases (default: a new one)', integer(0, 2 ** 32 - 1))
    .option('--cases <count>', 'how many random cases (default: 4)', integer(0, 1_000_000))
    .option('--case <name>', 'run only this case, or this proof')
    .option('--waves', 'write a VCD file for each case')
    .addOption(
      new Option('--formal', 'instead, prove that the ports keep their protocols and the FIFOs their data').conflicts([
        'sim',
        'netlist',
        'vectors',
        'seed',
        'cases',
        'waves',
      ]),
    )
    .addOption(jsonOption())
    .action(async (name: string | undefined, options: Options) =>
      options.formal
        ? printResult(await proveDesign(name, options), options.json, formalText)
        : printResult(await verifyDesign(name, options), options.json, verificationText),
    );
}
