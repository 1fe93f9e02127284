/** Turns scheduled programs into the words of a ROM. */
import { type Enum, defineEnum } from '../hdl/enum.ts';
import type { RomWord } from '../hdl/module.ts';
import { widthOf } from '../hdl/range.ts';
import type { Layout } from './encoding.ts';
import type { Instruction } from './step.ts';
import type { Issued } from './timeline.ts';
import type { Unit } from './topology.ts';

/** The instruction that pulses a signal or ends a program goes to the sequencer itself. */
export const SEQUENCER = 'sequencer';
export const END = 'end';
export const ALWAYS = 'always';

/** A word's fields, from bit 0 up. */
export const WORD_FIELDS = {
  wait: 'a bit for each unit that must be idle first',
  unit: 'the unit that is started',
  condition: 'what must hold, or the instruction only waits',
  argument: "that unit's own fields",
} as const;
export type WordField = keyof typeof WORD_FIELDS;

export interface Microcode {
  readonly units: Enum;
  readonly conditions: Enum;
  /** The sequencer's arguments. */
  readonly signals: Enum;
  readonly format: Readonly<Record<WordField, { readonly offset: number; readonly width: number }>>;
  readonly words: readonly RomWord[];
  /** Each program's address, by its name. */
  readonly entries: ReadonlyMap<string, number>;
}

function describe({ unit, fields, routes }: Instruction): string {
  const operands = Object.entries(fields).flatMap(([name, value]) => {
    if (typeof value === 'boolean' || value === undefined) return value ? [name] : [];
    return [`${name}=${typeof value === 'object' ? value.name : value}`];
  });
  const links = Object.values(routes).flatMap((peers) => peers.map(({ id, sends }) => `${sends ? '<-' : '->'} ${id}`));
  return [unit.name, ...operands, ...links].join(' ');
}

export function assemble(
  units: readonly Unit[],
  layoutOf: (unit: Unit) => Layout,
  programs: ReadonlyMap<string, readonly Issued[]>,
): Microcode {
  const steps = [...programs.values()].flat().map(({ step }) => step);
  const codes = defineEnum('unit', [...units.map(({ name }) => name), SEQUENCER]);
  const conditions = defineEnum('when', [ALWAYS, ...new Set(steps.flatMap(({ when }) => when ?? []))]);
  const signals = defineEnum('signal', [END, ...new Set(steps.flatMap(({ signal }) => signal ?? []))]);
  const widths: Record<WordField, number> = {
    wait: units.length,
    unit: widthOf(codes.range),
    condition: conditions.names.length === 1 ? 0 : widthOf(conditions.range),
    argument: Math.max(widthOf(signals.range), ...units.map((unit) => layoutOf(unit).width)),
  };
  let offset = 0;
  const format = Object.fromEntries(
    Object.entries(widths).map(([name, width]) => [name, { offset: (offset += width) - width, width }]),
  ) as Microcode['format'];

  const words: RomWord[] = [];
  const emit = (doc: string, waits: readonly Unit[], unit: string, argument: number, when = ALWAYS): void => {
    const wait = units.reduce((mask, each, bit) => mask + Number(waits.includes(each)) * 2 ** bit, 0);
    const values = { wait, unit: codes.code(unit), condition: conditions.code(when), argument };
    const value = Object.entries(values).reduce(
      (word, [name, part]) => word | (BigInt(part) << BigInt(format[name as WordField].offset)),
      0n,
    );
    words.push({ value, doc: when === ALWAYS ? doc : `${doc}, if ${when.replaceAll('_', ' ')}` });
  };
  const entries = new Map<string, number>();
  for (const [name, issued] of programs) {
    entries.set(name, words.length);
    const title = (): string => (words.length === entries.get(name) ? `${name}. ` : '');
    for (const { step, waits } of issued) {
      if (step.signal) emit(`${title()}${step.doc}`, waits, SEQUENCER, signals.code(step.signal), step.when);
      step.instructions.forEach((instruction, i) => {
        const { unit } = instruction;
        const doc = `${title()}${step.doc}: ${describe(instruction)}`;
        emit(doc, [unit, ...(i === 0 ? waits : [])], unit.name, layoutOf(unit).encode(instruction), step.when);
      });
    }
    emit(`end of ${name}`, units, SEQUENCER, signals.code(END));
  }
  return { units: codes, conditions, signals, format, words, entries };
}
