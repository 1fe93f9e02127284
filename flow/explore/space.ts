/** Which configurations a sweep covers. The parameters and their values come from the configuration schema. */
import { z } from 'zod';
import { type Config, type ConfigInput, configSchema } from '../../hw-gen/config.ts';
import { commandsOf } from '../../hw-gen/ntt/commands.ts';
import { PRESETS } from '../../hw-gen/presets.ts';
import { UsageError } from '../../src/errors.ts';
import { validate } from '../../src/files.ts';
import { foldName } from '../../src/mlkem/names.ts';
import { type Design, findDesign } from '../design.ts';

/** A list is the value of a parameter such as `sets`. */
export type Value = string | number | boolean | readonly string[];
/** The values to try, by parameter. */
export type Axes = Readonly<Record<string, readonly Value[]>>;

/** As on the command line, where a list's members are joined by "+". */
export const valueText = (value: Value): string => [value].flat().join('+');

/** A whole number with more values than this is no parameter to sweep. */
const MAX_RANGE = 64;

/** Every part of a list that is not empty, the whole list last. */
function sublists(members: readonly string[]): string[][] {
  return members
    .reduce<string[][]>((lists, member) => [...lists, ...lists.map((list) => [...list, member])], [[]])
    .slice(1);
}

function valuesOf(field: z.ZodType): Value[] {
  const { enum: listed, type, minimum = -Infinity, maximum = Infinity } = z.toJSONSchema(field, { io: 'input' });
  if (listed) return listed as Value[];
  if (type === 'boolean') return [false, true];
  // By default, a list has all its members.
  if (type === 'array') return sublists(field.parse(undefined) as string[]);
  const length = type === 'integer' && maximum - minimum < MAX_RANGE ? maximum - minimum + 1 : 0;
  return Array.from({ length }, (_, i) => minimum + i);
}

/** For each generator, the parameters that offer a choice among a few values. */
export function parametersOf(options: readonly z.ZodObject[] = configSchema.options): Map<string, Axes> {
  return new Map(
    options.map(({ shape }) => {
      const axes = Object.entries<z.ZodType>(shape).map(([name, field]) => [name, valuesOf(field)] as const);
      const { value: generator } = shape['generator'] as z.ZodLiteral<string>;
      return [generator, Object.fromEntries(axes.filter(([, { length }]) => length > 1))];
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

/** The same for every spelling of a value, and for every order of a list. */
const valueKey = (text: string): string => text.split('+').map(foldName).toSorted().join('+');

/** Reads NAME, which stands for all its values, or NAME=VALUE,VALUE. With `single`, commas also join a list. */
function parseAxis(text: string, generator: string, parameters: Axes, single: boolean): [string, readonly Value[]] {
  const [name = '', list] = text.split(/=(.*)/s).map((part) => part.trim());
  if (!Object.hasOwn(parameters, name)) {
    throw new UsageError(`${generator} has no parameter "${name}": choose from ${Object.keys(parameters).join(', ')}`);
  }
  const allowed = parameters[name]!;
  const isList = Array.isArray(allowed[0]);
  const words = single && isList ? list?.replaceAll(',', '+') : list;
  const values = words?.split(',').map((word) => {
    const key = isList ? valueKey : (each: string): string => each.trim();
    const value = allowed.find((one) => key(valueText(one)) === key(word));
    if (value !== undefined) return value;
    const choices = isList ? `${[allowed.at(-1)].flat().join(', ')}, or several joined by "+"` : allowed.join(', ');
    throw new UsageError(`${name} cannot be "${word}": choose from ${choices}`);
  });
  return [name, [...new Set(values ?? allowed)]];
}

const isValid = (config: unknown): config is ConfigInput => configSchema.safeParse(config).success;

/** These leave alone what a core can do. A test holds them and `portStyle` against the generator. */
const INTERNAL = ['reduction', 'multiplier', 'pipeline', 'butterflies', 'engines', 'memory', 'slices'];

/** All that those parameters decide about the ports. Generating each core to see would take seconds. */
function portStyle(config: Config): unknown {
  if (config.generator === 'ntt') return commandsOf(config.butterflies).length;
  // A whole lane in each cycle takes 64-bit streams. All narrower slices share one width.
  return 'slices' in config && config.slices === 64;
}

/** The values with which a core can stand in for the base. */
function internalAxes(base: ConfigInput, parameters: Axes): Axes {
  const start = { ...configSchema.parse({ generator: base.generator }), ...base } as Config;
  const axes = Object.entries(parameters).map(([name, values]) => {
    const kept = values.filter((value) => portStyle({ ...start, [name]: value }) === portStyle(start));
    return [name, kept] as const;
  });
  return Object.fromEntries(axes.filter(([name, { length }]) => INTERNAL.includes(name) && length > 1));
}

export interface Space {
  readonly generator: string;
  readonly axes: Axes;
  readonly configs: readonly ConfigInput[];
  /** How many combinations the schema refuses. */
  readonly invalid: number;
}

/** `set` changes the base. Without `vary`, every other parameter is swept, as far as it leaves the ports alone. */
export function spaceOf(start: ConfigInput, vary: readonly string[], set: readonly string[]): Space {
  const { generator } = start;
  const parameters = parametersOf().get(generator)!;
  const varied = vary.map((text) => parseAxis(text, generator, parameters, false));
  const held = set.map((text) => parseAxis(text, generator, parameters, true));
  const names = [...varied, ...held].map(([name]) => name);
  const repeated = names.find((name, i) => names.indexOf(name) < i);
  if (repeated) throw new UsageError(`${repeated} is given twice: give all its values at once, as ${repeated}=A,B`);
  const loose = held.find(([, values]) => values.length > 1);
  if (loose)
    throw new UsageError(
      `--set takes one value, as ${loose[0]}=${valueText(loose[1][0]!)}. To try several, use --vary`,
    );

  const base = { ...start, ...Object.fromEntries(held.map(([name, [value]]) => [name, value])) };
  const free = Object.fromEntries(Object.entries(parameters).filter(([name]) => !names.includes(name)));
  const axes = vary.length > 0 ? Object.fromEntries(varied) : internalAxes(base, free);
  const combinations = Object.entries(axes).reduce<object[]>(
    (partial, [name, values]) => partial.flatMap((config) => values.map((value) => ({ ...config, [name]: value }))),
    [base],
  );
  const configs = combinations.filter(isValid);
  if (configs.length === 0) validate('no point of the sweep is valid', combinations[0], configSchema);
  return { generator, axes, configs, invalid: combinations.length - configs.length };
}
