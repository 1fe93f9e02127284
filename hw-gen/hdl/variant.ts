/** Changed copies of a design: the broken variants that tests and proofs must expose, and the proofs' relaxations. */
import type { Body, Module } from './body.ts';
import { type Range, bits } from './range.ts';
import { HdlError, Signal, signal } from './signal.ts';
import type { Statement } from './statement.ts';

export interface Edit {
  readonly module: Module;
  /** Changes a copy of the module's body. */
  readonly apply: (m: Body) => void;
}

/** `net` finds any net of the module by its name. With `m`, a change can add wires and registers. */
export type Change = (old: Signal, net: (name: string) => Signal, m: Body) => Signal;

function netOf(m: Body, name: string): Signal {
  const net = m.find(name);
  if (!net) throw new HdlError(`${m.moduleName} has no net ${name}`);
  return net;
}

/** The module below `top` whose name is the top's and then `suffix`. */
export function partOf(top: Module, suffix: string): Module {
  const modules = new Set([top]);
  for (const module of modules) {
    if (module.name === top.name + suffix) return module;
    for (const child of module.body.children) modules.add(child);
  }
  throw new HdlError(`there is no module ${top.name}${suffix}`);
}

/** The statement with each expression that it reads rewritten. */
function rewritten(statement: Statement, rewrite: (value: Signal) => Signal): Statement {
  const each = <Values extends object>(values: Values): Values =>
    Object.fromEntries(
      Object.entries(values).map(([key, value]) => [key, value instanceof Signal ? rewrite(value) : value]),
    ) as Values;
  if (statement.kind === 'instance')
    return { ...statement, cell: { ...statement.cell, inputs: each(statement.cell.inputs) } };
  if (statement.kind === 'comment') return statement;
  return {
    ...each(statement),
    net: statement.net,
    ...(statement.kind === 'memory' && { write: each(statement.write) }),
  };
}

/** Whatever `build` adds to the body goes before the statement at `index`. */
function insertedAt(m: Body, index: number, build: () => Statement[]): void {
  const later = m.statements.splice(index);
  const own = build();
  m.statements.push(...own, ...later);
}

function replaceReads(m: Body, net: Signal, build: () => Signal): void {
  const existing = new Set(m.statements);
  let value = net;
  insertedAt(m, m.statements.findIndex((s) => 'net' in s && s.net === net) + 1, () => {
    value = build().reinterpret(net.range);
    return [];
  });
  const rewrite = (part: Signal): Signal => {
    if (part === net) return value;
    return part.operands.length > 0 ? new Signal(part.operation, part.operands.map(rewrite), part.range) : part;
  };
  m.statements.forEach((statement, i) => {
    if (existing.has(statement)) m.statements[i] = rewritten(statement, rewrite);
  });
  for (const [name, output] of m.outputs) m.outputs.set(name, rewrite(output));
}

/**
 * Gives a wire or an output another value, or a register another next value. An input, or an instance's output, keeps
 * its own value, and all that reads it in the module gets the new one.
 */
export function redefine(module: Module, name: string, change: Change): Edit {
  const apply = (m: Body): void => {
    const net = netOf(m, name);
    const changed = (old: Signal): Signal => change(old, (other) => netOf(m, other), m).reinterpret(net.range);
    const output = m.outputs.get(name);
    if (output && output !== net) return void m.outputs.set(name, changed(output));
    const index = m.statements.findIndex((s) => 'value' in s && s.net === net);
    if (index < 0) return replaceReads(m, net, () => changed(net));
    const [driver] = m.statements.splice(index, 1) as [Statement & { value: Signal }];
    insertedAt(m, index, () => [{ ...driver, value: changed(driver.value) }]);
  };
  return { module, apply };
}

export function stuck(module: Module, name: string, value: number): Edit {
  return redefine(module, name, () => signal(value));
}

export function withoutReset(module: Module, name: string): Edit {
  const apply = (m: Body): void => {
    const index = m.statements.findIndex(
      (s) => s.kind === 'update' && s.net === netOf(m, name) && s.reset !== undefined,
    );
    if (index < 0) throw new HdlError(`${m.moduleName}.${name} is not a register with a reset`);
    m.statements[index] = { ...(m.statements[index] as Statement & { kind: 'update' }), reset: undefined };
  };
  return { module, apply };
}

/** For a change in a proof: a wire without a driver, to which the solver may give any value in any cycle. */
export function anyValue(m: Body, values: Range = bits(1)): Signal {
  const net = m.temporary('any_value', values);
  m.statements.push({ kind: 'declare', net, as: 'wire' });
  return net;
}

/** A copy of `top` with the edits made, in order, in every module of their names. Other modules pass them by. */
export function edited(top: Module, edits: readonly Edit[]): Module {
  const body = top.body.copy();
  body.children.splice(0, Infinity, ...top.body.children.map((child) => edited(child, edits)));
  for (const { module, apply } of edits) if (module.name === top.name) apply(body);
  return { ...top, body };
}
