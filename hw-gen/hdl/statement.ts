/** What a module's body is made of, and which of it is needed. */
import { type Signal, dataOperands } from './signal.ts';

/** Verilog attributes, by name. `true` stands for one without a value. */
export type Attributes = Readonly<Record<string, string | number | true>>;

export interface RegisterOptions {
  /** The value under reset. Leave it out for data, which needs none. */
  readonly reset?: number;
  readonly enable?: Signal;
  /** Stops synthesis from merging or absorbing the register. */
  readonly keep?: boolean;
}

export interface MemoryOptions {
  readonly depth: number;
  readonly attributes: Attributes;
  /** What a word that is being written reads as. */
  readonly collision: 'old' | 'undefined';
  /** The hardware cannot read in a cycle that writes. */
  readonly exclusive?: boolean;
  readonly write: { readonly address: Signal; readonly data: Signal; readonly enable: Signal };
  readonly readAddress: Signal;
  readonly readEnable: Signal;
}

/** A word of a ROM, and what it means. */
export interface RomWord {
  readonly value: bigint;
  readonly doc: string;
}

export interface RomOptions {
  readonly words: readonly RomWord[];
  readonly width: number;
  readonly attributes: Attributes;
  readonly readAddress: Signal;
  readonly readEnable: Signal;
}

/** A module that is defined elsewhere, such as a vendor's cell. Unconnected outputs are left out. */
export interface Cell {
  readonly type: string;
  readonly parameters?: Readonly<Record<string, string | number | Signal>>;
  readonly clocks?: readonly string[];
  readonly inputs: Readonly<Record<string, Signal>>;
  readonly outputs: Readonly<Record<string, Signal>>;
  readonly attribute?: string;
}

export type Statement =
  | { readonly kind: 'comment'; readonly text: string }
  | { readonly kind: 'wire' | 'assign'; readonly net: Signal; readonly value: Signal }
  | { readonly kind: 'declare'; readonly net: Signal; readonly as: 'wire' | 'reg'; readonly attributes?: Attributes }
  | ({ readonly kind: 'update'; readonly net: Signal; readonly value: Signal } & RegisterOptions)
  | ({ readonly kind: 'memory'; readonly name: string; readonly net: Signal } & MemoryOptions)
  | ({ readonly kind: 'rom'; readonly net: Signal } & RomOptions)
  | { readonly kind: 'assert'; readonly net: Signal; readonly value: Signal; readonly message: string }
  | { readonly kind: 'instance'; readonly name: string; readonly cell: Cell };

export function reads(statement: Statement): (Signal | undefined)[] {
  switch (statement.kind) {
    case 'wire':
    case 'assign':
    case 'assert':
      return [statement.value];
    case 'update':
      return [statement.value, statement.enable];
    case 'memory':
      return [statement.readAddress, statement.readEnable, ...Object.values(statement.write)];
    case 'rom':
      return [statement.readAddress, statement.readEnable];
    case 'instance':
      return [...Object.values(statement.cell.inputs), ...Object.values(statement.cell.outputs)];
    default:
      return [];
  }
}

/** The statements that `roots` and the instances depend on, in their order, with the comments. */
export function statementsBehind(statements: readonly Statement[], roots: Iterable<Signal>): Statement[] {
  const drivers = new Map(statements.flatMap((s) => ('net' in s && s.kind !== 'declare' ? [[s.net, s] as const] : [])));
  const needed = new Set<Signal | undefined>(roots);
  for (const statement of statements) if (statement.kind === 'instance') reads(statement).forEach((s) => needed.add(s));
  // A set visits what is added while it is walked.
  for (const part of needed) {
    if (!part) continue;
    const driver = drivers.get(part);
    for (const source of driver ? reads(driver) : dataOperands(part)) needed.add(source);
  }
  return statements.filter((statement) => !('net' in statement) || needed.has(statement.net));
}
