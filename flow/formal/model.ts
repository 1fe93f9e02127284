/** Turns a proof into the Verilog that the solver sees. */
import { readFileSync } from 'node:fs';
import type { Module } from '../../hw-gen/hdl/module.ts';
import { type Edit, edited } from '../../hw-gen/hdl/variant.ts';
import { writeModule } from '../../hw-gen/hdl/verilog.ts';
import { packagePath } from '../../tools/workspace.ts';

export interface Proof {
  readonly name: string;
  readonly claim: string;
  /**
   * The modules that are modelled, the top one first, each with the files of sim/verilog/formal that go at its end.
   * Their RAMs come with them. The outputs of every other module may take any value in any cycle.
   */
  readonly parts: readonly (readonly [Module, ...properties: string[]])[];
  /** Verilog that the top module's properties need. */
  readonly settings?: string;
  /** Without this, each read of a RAM may give any word. */
  readonly realMemory?: boolean;
  /** Edits that only add behaviours, so that the solver has less to do. */
  readonly relaxations?: readonly Edit[];
  /** Faults that the properties must expose, by what they are. */
  readonly faults: Readonly<Record<string, Edit>>;
}

function shipped(name: string): string {
  return readFileSync(packagePath('sim/verilog/formal', name), 'utf8');
}

function holdsMemory({ body }: Module): boolean {
  return body.statements.some(({ kind }) => kind === 'memory');
}

export function modelOf({ parts, settings = '', relaxations = [] }: Proof, fault?: Edit): string {
  const edits = fault ? [...relaxations, fault] : relaxations;
  const stray = edits.find(({ module }) => !parts.some(([part]) => part.name === module.name));
  if (stray) throw new Error(`${stray.module.name} is changed, but is no part of the model`);
  const modules = parts.map(([module, ...properties], i) =>
    writeModule(edited(module, edits), '', [
      i === 0 ? settings : '',
      ...properties.map((name) => shipped(`${name}.vh`)),
    ]),
  );
  const memories = parts.flatMap(([{ body }]) => body.children.filter(holdsMemory));
  return [shipped('stream_rule.v'), ...modules, ...new Set(memories.map((memory) => writeModule(memory, '')))].join(
    '\n',
  );
}

/** The names of the wires that are assertions, or covers, in a model. */
export function propertiesOf(model: string, kind: 'assert' | 'cover'): string[] {
  return [...new Set(model.match(new RegExp(`\\b${kind}_\\w+`, 'g')))];
}
