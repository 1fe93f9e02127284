/** Which configurations a sweep covers. The parameters come from the configuration schema, so none is listed here. */
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { type ConfigInput, configSchema } from '../../hw-gen/config.ts';
import { generate } from '../../hw-gen/generate.ts';
import { PRESETS } from '../../hw-gen/presets.ts';
import { UsageError } from '../../src/errors.ts';
import { validate } from '../../src/files.ts';
import { type Design, circuitOf, findDesign } from '../design.ts';

export type Value = string | number | boolean;
/** The values to try, by parameter. */
export type Axes = Readonly<Record<string, readonly Value[]>>;

type Schema = z.core.JSONSchema.JSONSchema;

/** A whole number with more values than this is no parameter to sweep. */
const MAX_RANGE = 64;

function valuesOf({ enum: listed, type, minimum = -Infinity, maximum = Infinity }: Schema): Value[] {
  if (listed) return listed as Value[];
  if (type === 'boolean') return [false, true];
  const length = type === 'integer' && maximum - minimum < MAX_RANGE ? maximum - minimum + 1 : 0;
  return Array.from({ length }, (_, i) => minimum + i);
}

/** For each generator, the parameters that offer a choice among a few values. */
export function parametersOf(options: readonly z.ZodType[] = configSchema.options): Map<string, Axes> {
  return new Map(
    options.map((option) => {
      const properties = z.toJSONSchema(option, { io: 'input' }).properties as Record<string, Schema>;
      const axes = Object.entries(properties).map(([name, schema]) => [name, valuesOf(schema)] as const);
      return [
        properties['generator']!.const as string,
        Object.fromEntries(axes.filter(([, { length }]) => length > 1)),
      ];
    }),
  );
}

/** What the sweep starts from: a preset, a configuration file, or a generator with its defaults. */
export async function findBase(name: string | undefined, configPath?: string): Promise<Design> {
  if (name === undefined || configPath !== undefined || Object.hasOwn(PRESETS, name))
    return findDesign(name, configPath);
  const generators = [...parametersOf().keys()];
  if (generators.includes(name)) return { name, source: { generator: name } as ConfigInput, args: [name] };
  const known = new Set([...generators, ...Object.keys(PRESETS)]);
  throw new UsageError(`there is no generator or design "${name}": choose one of ${[...known].join(', ')}`);
}

/** Reads NAME, which stands for all its values, or NAME=VALUE,VALUE. */
function parseAxis(text: string, generator: string, parameters: Axes): [string, readonly Value[]] {
  const [name = '', list] = text.split(/=(.*)/s).map((part) => part.trim());
  if (!Object.hasOwn(parameters, name)) {
    throw new UsageError(`${generator} has no parameter "${name}": choose from ${Object.keys(parameters).join(', ')}`);
  }
  const allowed = parameters[name]!;
  const values = list?.split(',').map((word) => {
    const value = allowed.find((one) => String(one) === word.trim());
    if (value === undefined) throw new UsageError(`${name} cannot be "${word}": choose from ${allowed.join(', ')}`);
    return value;
  });
  return [name, [...new Set(values ?? allowed)]];
}

const isValid = (config: unknown): config is ConfigInput => configSchema.safeParse(config).success;

/** The parameters that leave the ports as they are, so that any point of the sweep can stand in for the base. */
function internalAxes(base: ConfigInput, parameters: Axes): Axes {
  const portsOf = (config: ConfigInput): unknown => circuitOf(generate(config)).ports;
  const ports = portsOf(base);
  const keepsPorts = (config: ConfigInput): boolean => {
    try {
      return isDeepStrictEqual(portsOf(config), ports);
    } catch {
      // The sweep will report this point's fault.
      return true;
    }
  };
  return Object.fromEntries(
    Object.entries(parameters).filter(([name, values]) =>
      values.map((value) => ({ ...base, [name]: value })).every(keepsPorts),
    ),
  );
}

export interface Space {
  readonly generator: string;
  readonly axes: Axes;
  readonly configs: readonly ConfigInput[];
  /** How many combinations the schema refuses. */
  readonly invalid: number;
}

/** `set` changes the base. Without `vary`, every other parameter is swept, unless it changes the ports. */
export function spaceOf(start: ConfigInput, vary: readonly string[], set: readonly string[]): Space {
  const { generator } = start;
  const parameters = parametersOf().get(generator)!;
  const [varied, held] = [vary, set].map((texts) => texts.map((text) => parseAxis(text, generator, parameters)));
  const names = [...varied!, ...held!].map(([name]) => name);
  const repeated = names.find((name, i) => names.indexOf(name) < i);
  if (repeated) throw new UsageError(`${repeated} is given twice: give all its values at once, as ${repeated}=A,B`);
  const loose = held!.find(([, values]) => values.length > 1);
  if (loose) throw new UsageError(`--set takes one value, as ${loose[0]}=${loose[1][0]}. To try several, use --vary`);

  const base = { ...start, ...Object.fromEntries(held!.map(([name, [value]]) => [name, value])) };
  const free = Object.fromEntries(Object.entries(parameters).filter(([name]) => !names.includes(name)));
  const axes = vary.length > 0 ? Object.fromEntries(varied!) : internalAxes(base, free);
  const combinations = Object.entries(axes).reduce<object[]>(
    (partial, [name, values]) => partial.flatMap((config) => values.map((value) => ({ ...config, [name]: value }))),
    [base],
  );
  const configs = combinations.filter(isValid);
  if (configs.length === 0) validate('no point of the sweep is valid', combinations[0], configSchema);
  return { generator, axes, configs, invalid: combinations.length - configs.length };
}
