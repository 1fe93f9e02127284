/** Turns a proof into the Verilog that the solver sees. */
import { readFileSync } from 'node:fs';
import type { Module } from '../../hw-gen/hdl/module.ts';
import { writeVerilog } from '../../hw-gen/hdl/verilog.ts';
import { packagePath } from '../../tools/workspace.ts';

/** A change to the Verilog of one module. */
export interface Edit {
  readonly module: Module;
  readonly from: RegExp;
  readonly to: string;
}

export interface Proof {
  readonly name: string;
  readonly claim: string;
  /**
   * The modules that are modelled, the top one first, each with the files of sim/verilog/formal that go at its end.
   * The outputs of every other module may take any value in any cycle.
   */
  readonly parts: readonly (readonly [Module, ...properties: string[]])[];
  /** Verilog that the top module's properties need. */
  readonly settings?: string;
  /** Without this, a memory may give any word. */
  readonly realMemory?: boolean;
  /** Edits that only add behaviours, so that the solver has less to do. */
  readonly relaxations?: readonly Edit[];
  /** Faults that the properties must expose, by what they are. */
  readonly faults: Readonly<Record<string, Edit>>;
}

/** Gives a wire another value, in which `$2` is its own and `$anyseq(WIDTH)` is free. */
export function redefine(module: Module, wire: string, value: string): Edit {
  return { module, from: new RegExp(`((?:wire|assign) (?:\\[\\S+ )?${wire}) =([^;]+);`), to: `$1 = ${value};` };
}

/** The module acts as if this input were always high. */
export function stuckHigh(module: Module, input: string): Edit {
  return { module, from: new RegExp(`(?<!\\.|wire +)\\b${input}\\b`, 'g'), to: "1'b1" };
}

function shipped(name: string): string {
  return readFileSync(packagePath('sim/verilog/formal', name), 'utf8');
}

function applied(text: string, { module, from, to }: Edit): string {
  const edited = text.replace(from, to);
  if (edited === text) throw new Error(`${module.name} has no ${String(from)}`);
  return edited;
}

export function modelOf({ parts, settings = '', relaxations = [] }: Proof, fault?: Edit): string {
  const edits = fault ? [...relaxations, fault] : relaxations;
  const modules = parts.map(([module, ...properties], i) => {
    const own = edits.filter((edit) => edit.module === module);
    const text = own.reduce(applied, writeVerilog(module, '')[`${module.name}.v`]!);
    const added = [i === 0 ? settings : '', ...properties.map((name) => shipped(`${name}.vh`))];
    return text.replace(/^endmodule/m, (end) => [...added, end].join('\n'));
  });
  return [shipped('stream_rule.v'), ...modules].join('\n');
}

/** The names of the wires that are assertions, or covers, in a model. */
export function propertiesOf(model: string, kind: 'assert' | 'cover'): string[] {
  return [...new Set(model.match(new RegExp(`\\b${kind}_\\w+`, 'g')))];
}
