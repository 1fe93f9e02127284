/** From what a user named to a generated core. */
import { parse } from 'node:path';
import type { Circuit } from '../fpga/circuit.ts';
import type { Target } from '../fpga/targets.ts';
import { type ConfigInput, configSchema } from '../hw-gen/config.ts';
import { type Core, type GenerateOptions, completeConfig, generate } from '../hw-gen/generate.ts';
import { portsOf } from '../hw-gen/hdl/module.ts';
import { widthOf } from '../hw-gen/hdl/range.ts';
import { writeVerilog } from '../hw-gen/hdl/verilog.ts';
import { DEFAULT_DESIGN, preset } from '../hw-gen/presets.ts';
import type { Family } from '../hw-gen/tech/technologies.ts';
import type { Bus } from '../sim/soc/system.ts';
import { Failure, UsageError } from '../src/errors.ts';
import { readJson } from '../src/files.ts';

export interface Design {
  /** A preset's name, or that of a configuration file without its ending. */
  readonly name: string;
  readonly source: string | ConfigInput;
  /** The arguments that name it on a command line. */
  readonly args: readonly string[];
}

export async function findDesign(
  name: string | undefined,
  configPath?: string,
  otherwise = DEFAULT_DESIGN,
): Promise<Design> {
  if (configPath === undefined) {
    const chosen = name ?? otherwise;
    preset(chosen);
    return { name: chosen, source: chosen, args: [chosen] };
  }
  if (name !== undefined) throw new UsageError(`give either the design ${name} or --config, not both`);
  return {
    name: parse(configPath).name,
    source: await readJson(configPath, configSchema),
    args: ['--config', configPath],
  };
}

const optionsFor = (target: Target, family: Family): GenerateOptions => ({
  family,
  multiplier: target.hasDsp ? 'dsp' : 'lut',
});

/** The configuration of `coreFor`'s core, without the cost of generating it. */
export function configFor({ name, source }: Design, target: Target, family: Family = target.family): Core['config'] {
  if (family !== 'generic' && family !== target.family) {
    throw new UsageError(`the ${family} family cannot be built for ${target.name}: choose ${target.family} or generic`);
  }
  const config = completeConfig(source, optionsFor(target, family));
  if ('multiplier' in config && config.multiplier === 'dsp' && !target.hasDsp) {
    throw new Failure(
      `${name} does not fit ${target.name}, which has no DSP block: set "multiplier" to "lut", or leave it out`,
    );
  }
  return config;
}

/** The core for a target: in that target's own family, unless the generic one is asked for. */
export function coreFor(design: Design, target: Target, family: Family = target.family): Core {
  configFor(design, target, family);
  return generate(design.source, optionsFor(target, family));
}

/** The core for a chip that has no family of its own, which errors call `chip`. */
export function genericCore({ source }: Design, chip: string, family: Family = 'generic'): Core {
  if (family !== 'generic') throw new UsageError(`the ${family} family cannot be built for ${chip}: choose generic`);
  return generate(source);
}

export type { Bus };
type Top = Pick<Core, 'top' | 'verilog' | 'module'>;

/** The bare core, or the core behind a front end. */
export function topOf(core: Core, bus: Bus | undefined): Top {
  if (bus === undefined) return core;
  const module = core.buses?.[bus];
  if (!module) throw new UsageError(`${core.top} has no bus front end: choose an mlkem-* or ntt-* design`);
  const verilog = { ...writeVerilog(module, 'Generated for synthesis.'), ...core.verilog };
  return { top: module.name, module, verilog };
}

export function circuitOf({ top, verilog, module }: Top): Circuit {
  const ports = portsOf(module).map(({ name, direction, range }) => ({ name, direction, width: widthOf(range) }));
  return { top, files: verilog, ports: ports.filter(({ name }) => name !== 'clk'), clock: 'clk' };
}
