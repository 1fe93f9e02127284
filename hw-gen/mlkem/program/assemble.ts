/** Turns the algorithms into the words of a ROM: { argument, unit, wait mask }. */
import { type KemName, PARAMETER_SETS } from '../../../src/mlkem/params.ts';
import { any } from '../../hdl/logic.ts';
import type { RomWord } from '../../hdl/module.ts';
import { below, range, widthOf } from '../../hdl/range.ts';
import { type Signal, signal } from '../../hdl/signal.ts';
import type { KemCommand, KemOperation } from '../interface.ts';
import { type Shape, unitsOf } from '../shape.ts';
import { ALGORITHMS, zeroize } from './algorithms.ts';
import { type Issued, type Schedule, schedule } from './schedule.ts';
import { Steps } from './steps.ts';

interface Field {
  readonly offset: number;
  readonly width: number;
  /** In the order of their codes. Empty for a number. */
  readonly names: readonly string[];
}

/** Where the fields of one kind of unit lie in an argument. It has room for just the values that the programs use. */
export class Layout {
  readonly #fields = new Map<string, Field>();
  readonly width: number;

  constructor(instructions: readonly Issued[]) {
    let offset = 0;
    for (const name of new Set(instructions.flatMap(({ fields }) => Object.keys(fields)))) {
      const values = instructions.flatMap(({ fields }) => fields[name] ?? []);
      const names = [...new Set(values.filter((value) => typeof value === 'string'))].toSorted();
      const width = widthOf(range(0, names.length > 0 ? names.length - 1 : Math.max(...values.map(Number))));
      this.#fields.set(name, { offset, width, names });
      offset += width;
    }
    this.width = offset;
  }

  encode({ fields }: Issued): number {
    return Object.entries(fields).reduce((word, [name, value]) => {
      const { offset, names } = this.#fields.get(name)!;
      return word | ((typeof value === 'string' ? names.indexOf(value) : Number(value)) << offset);
    }, 0);
  }

  names(field: string): readonly string[] {
    return this.#fields.get(field)?.names ?? [];
  }

  number(argument: Signal, name: string): Signal {
    const field = this.#fields.get(name);
    return field ? argument.slice(field.offset, field.width) : signal(0);
  }

  is(argument: Signal, field: string, ...some: string[]): Signal {
    const codes = some.map((name) => this.names(field).indexOf(name)).filter((code) => code >= 0);
    return any(...codes.map((code) => this.number(argument, field).equals(code)));
  }

  /** For the port's comment. */
  get doc(): string {
    const described = [...this.#fields].map(
      ([name, { width, names }]) => `${name}:${width}${names.length > 0 ? ` (${names.join(' ')})` : ''}`,
    );
    return `from bit 0 up, ${described.join(', ')}`;
  }
}

export interface Entry {
  readonly command: KemCommand;
  /** Absent for zeroize. */
  readonly set?: KemName;
  readonly address: number;
}

export interface Microcode {
  /** Without the sequencer's own, "control", whose code follows theirs. */
  readonly units: readonly string[];
  readonly unitBits: number;
  readonly words: readonly RomWord[];
  readonly entries: readonly Entry[];
  readonly layoutOf: (unit: string) => Layout;
}

/** Engines share one layout, as they share one module. */
const kindOf = (unit: string): string => unit.replace(/\d+$/, '');

export function assemble(shape: Shape, sets: readonly KemName[], operations: readonly KemOperation[]): Microcode {
  const units = unitsOf(shape);
  const program = (
    command: KemCommand,
    set: KemName | undefined,
    describe: (steps: Steps) => void,
  ): Omit<Entry, 'address'> & Schedule => {
    const steps = new Steps(shape);
    describe(steps);
    return { command, set, ...schedule(steps.steps, units) };
  };
  const programs = [
    ...sets.flatMap((set) =>
      operations.map((operation) => program(operation, set, (p) => ALGORITHMS[operation](p, PARAMETER_SETS[set]))),
    ),
    program('zeroize', undefined, zeroize),
  ];
  const all = programs.flatMap(({ instructions }) => instructions);
  const codes = [...units, 'control'];
  const layouts = new Map(
    codes.map(kindOf).map((kind) => [kind, new Layout(all.filter(({ unit }) => kindOf(unit) === kind))]),
  );
  const layoutOf = (unit: string): Layout => layouts.get(kindOf(unit))!;
  const unitBits = widthOf(below(codes.length));

  const words: RomWord[] = [];
  const entries = programs.map(({ command, set, instructions }): Entry => {
    const address = words.length;
    for (const [i, instruction] of instructions.entries()) {
      const { unit, fields, waits, doc } = instruction;
      const mask = units.reduce((sum, each, bit) => sum | (Number(waits.includes(each)) << bit), 0);
      const head = (BigInt(layoutOf(unit).encode(instruction)) << BigInt(unitBits)) | BigInt(codes.indexOf(unit));
      const text = Object.entries(fields).flatMap(([name, value]) =>
        value === false ? [] : value === true ? name : `${name}=${value}`,
      );
      const title = i === 0 ? `${[set, command].join(' ').trim()}. ` : '';
      words.push({
        value: (head << BigInt(units.length)) | BigInt(mask),
        doc: `${title}${doc}: ${unit} ${text.join(' ')}`,
      });
    }
    return { command, set, address };
  });
  return { units, unitBits, words, entries, layoutOf };
}
