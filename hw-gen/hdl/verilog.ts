/** Writes a module and all below it as Verilog-2005, one file each. */
import { writeBody } from './body-writer.ts';
import { type Body, type Module, portsOf } from './module.ts';
import { widthOf } from './range.ts';
import { HdlError } from './signal.ts';
import { attributeText, fill, indented, vectorText } from './text.ts';

/** Verilator warns of a top module's port with such a name, though it compiles it rightly. */
const CPP_WORDS = new Set(['abort']);

function portLines(module: Module): string[] {
  const isRegister = (name: string): boolean =>
    module.body.statements.some(
      (s) =>
        s.kind === 'update' &&
        s.net === module.body.outputs.get(name) &&
        s.net.operation.kind === 'net' &&
        s.net.operation.name === name,
    );
  const ports = portsOf(module).map((port, i, { length }) => {
    const type = `${port.direction.padEnd(6)} ${isRegister(port.name) ? 'reg ' : 'wire'}`;
    return {
      doc: port.doc,
      attributes: Object.entries(module.portAttributes?.[port.name] ?? {}),
      text: `  ${type} ${vectorText(widthOf(port.range)).padEnd(8)}${port.name}${i < length - 1 ? ',' : ''}`,
    };
  });
  const column = Math.max(...ports.map(({ text }) => text.length)) + 2;
  return ports.flatMap(({ text, doc, attributes }) => [
    ...attributes.map(([key, value]) => `  ${attributeText({ [key]: value }).trim()}`),
    `${text.padEnd(column)}// ${doc}`,
  ]);
}

/** A module under several tops is written only once. */
const written = new WeakMap<Body, string[]>();

function bodyLines(module: Module, body: Body): string[] {
  const implied = portsOf(module)
    .map(({ name }) => name)
    .filter((name) => name === 'clk' || name === 'rst');
  const lines = written.get(body) ?? indented(writeBody(body, implied));
  written.set(body, lines);
  return lines;
}

/** One file. `appendix` is Verilog for the end of the module, such as a proof's properties. */
export function writeModule(module: Module, origin: string, appendix: readonly string[] = []): string {
  const behaviour = bodyLines(module, module.body);
  const body = module.vendorBody
    ? ['`ifdef SYNTHESIS', ...bodyLines(module, module.vendorBody), '`else', ...behaviour, '`endif']
    : behaviour;
  const hasCppWord = portsOf(module).some(({ name }) => CPP_WORDS.has(name));
  const waivers = ['TIMESCALEMOD', ...(hasCppWord ? ['SYMRSVDWORD'] : [])];
  return [
    '// SPDX-License-Identifier: MIT',
    '//',
    ...module.doc.flatMap((paragraph) => [...fill(paragraph.split(/\s+/), '// '), '//']),
    `// ${origin}`,
    '',
    '`default_nettype none',
    '',
    '// There are no delays here, so the design around this module may have a timescale or not.',
    '/* verilator lint_save */',
    waivers.map((name) => `/* verilator lint_off ${name} */`).join(' '),
    ...(module.keepHierarchy ? ['(* keep_hierarchy *)'] : []),
    `module ${module.name} (`,
    ...portLines(module),
    ');',
    ...body,
    ...appendix,
    'endmodule',
    '/* verilator lint_restore */',
    '',
    '`default_nettype wire',
    '',
  ].join('\n');
}

/** Returns Verilog by file name, the top module's first. `origin` is a line for each file's header. */
export function writeVerilog(top: Module, origin: string): Record<string, string> {
  const modules = new Set([top]);
  const files: Record<string, string> = {};
  // A set visits what is added while it is walked.
  for (const module of modules) {
    const text = writeModule(module, origin);
    if ((files[`${module.name}.v`] ??= text) !== text) throw new HdlError(`two modules are named ${module.name}`);
    for (const child of module.body.children) modules.add(child);
  }
  return files;
}
