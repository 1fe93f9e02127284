/** The fields that a unit's instructions may have. */
import { HdlError, type Signal } from '../hdl/signal.ts';

export type Option = string | number;

export interface FlagField {
  readonly kind: 'flag';
  readonly doc: string;
}

export interface NumberField {
  readonly kind: 'number';
  readonly limit: number;
  readonly doc: string;
}

export interface ChoiceField<Options extends Option = Option> {
  readonly kind: 'choice';
  readonly options: readonly Options[];
  readonly doc: string;
}

export type FieldSpec = FlagField | NumberField | ChoiceField;
export type FieldSpecs = Readonly<Record<string, FieldSpec>>;

export function flag(doc: string): FlagField {
  return { kind: 'flag', doc };
}

export function numberBelow(limit: number, doc: string): NumberField {
  return { kind: 'number', limit, doc };
}

/** Only the options that some program uses get a code, and hardware. */
export function choice<const Options extends Option>(options: readonly Options[], doc: string): ChoiceField<Options> {
  return { kind: 'choice', options, doc };
}

/** A number that the microcode's comments call by its name. */
export interface Named {
  readonly name: string;
  readonly value: number;
}

export type Value = Option | boolean | Named;

type ValueOf<Spec> = Spec extends FlagField
  ? boolean
  : Spec extends NumberField
    ? number | Named
    : Spec extends ChoiceField<infer Options>
      ? Options
      : never;

/** A flag or a number that is left out is zero. A choice must be made. */
export type Fields<Specs extends FieldSpecs = FieldSpecs> = { readonly [Name in keyof Specs]?: ValueOf<Specs[Name]> };

type OptionOf<Spec> = Spec extends ChoiceField<infer Options> ? Options : never;

/** An instruction's fields, as signals. What no program uses is a constant. */
export interface Decoder<Specs extends FieldSpecs = FieldSpecs> {
  /** A flag, a number, or the code of a choice. */
  value(name: keyof Specs & string): Signal;
  is<Name extends keyof Specs & string>(name: Name, ...options: OptionOf<Specs[Name]>[]): Signal;
  /** The options that some program uses, in the order of their codes. */
  options<Name extends keyof Specs & string>(name: Name): OptionOf<Specs[Name]>[];
  /** A bit for each link of a routed port. */
  route(port: string): Signal;
}

export function numberOf(value: Value | undefined): number {
  return typeof value === 'object' ? value.value : Number(value ?? 0);
}

function faultOf(spec: FieldSpec, value: Value | undefined): string | undefined {
  if (spec.kind === 'choice')
    return spec.options.includes(value as Option) ? undefined : `one of ${spec.options.join(', ')}`;
  if (value === undefined) return undefined;
  if (spec.kind === 'flag') return typeof value === 'boolean' ? undefined : 'true or false';
  const number = typeof value === 'object' ? value.value : value;
  const fits = typeof number === 'number' && Number.isInteger(number) && number >= 0 && number < spec.limit;
  return fits ? undefined : `a whole number below ${spec.limit}`;
}

export function specOf(unit: string, specs: FieldSpecs, name: string): FieldSpec {
  if (Object.hasOwn(specs, name)) return specs[name]!;
  throw new HdlError(`${unit} has no field "${name}": it has ${Object.keys(specs).join(', ')}`);
}

export function checkFields(unit: string, specs: FieldSpecs, fields: Fields): void {
  for (const name of new Set([...Object.keys(fields), ...Object.keys(specs)])) {
    const wanted = faultOf(specOf(unit, specs, name), fields[name]);
    if (wanted) throw new HdlError(`${unit}.${name} must be ${wanted}, but is ${JSON.stringify(fields[name])}`);
  }
}
