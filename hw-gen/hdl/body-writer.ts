/** Writes a module's statements as Verilog-2005. Nets that no output depends on are left out. */
import { ExpressionWriter, literal, sliceText } from './expression-writer.ts';
import { isKeyword } from './keywords.ts';
import { type Body, nameOf } from './module.ts';
import { assertionSection, monitorLines, simulationOnly } from './simulation-text.ts';
import type { Cell, Statement } from './statement.ts';
import { BIT, below, formatRange, widthOf } from './range.ts';
import { all } from './logic.ts';
import { type Operation, Signal, signal } from './signal.ts';
import { attributeText, fill, indented, paragraphs, vectorText, wrap } from './text.ts';

const CLOCKED = new Set(['update', 'memory', 'rom']);

/** A name from outside, escaped unless it is a plain identifier. */
function identifier(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) && !isKeyword(name) ? name : `\\${name} `;
}

class BodyWriter {
  readonly lines: string[] = [];
  readonly #body: Body;
  readonly #expressions: ExpressionWriter;
  readonly #named = new Map<Signal, Signal>();
  readonly #declared: Signal[] = [];
  /** The name of what is being written, from which the names of its parts derive. */
  #parent = '';
  #parametersWritten = 0;

  constructor(body: Body) {
    this.#body = body;
    this.#expressions = new ExpressionWriter(body, (expression) => this.#name(expression));
  }

  #name(expression: Signal): Signal {
    if (!this.#named.has(expression)) {
      const stem = `${this.#parent}_${expression.operation.kind === 'table' ? 'table' : 'term'}`;
      const net = this.#body.temporary(stem, expression.range);
      this.#named.set(expression, net);
      this.#wire(net, expression);
    }
    return this.#named.get(expression)!;
  }

  #isPort(net: Signal): boolean {
    return this.#body.outputs.get(nameOf(net)) === net;
  }

  #declare(net: Signal, type: string, value = ''): void {
    this.#declared.push(net);
    const { min, max } = net.range;
    const telling = net.width > 1 && net.width <= 32 && max - min + 1n < 1n << BigInt(net.width);
    const declaration = `${type} ${vectorText(net.width)}${nameOf(net)}${value && ` = ${value}`};`;
    this.lines.push(telling || net.signed ? `${declaration}  // ${formatRange(net.range)}` : declaration);
  }

  #wire(net: Signal, value: Signal): void {
    if (value.operation.kind === 'table') return this.#table(net, value.operands[0]!, value.operation);
    if (this.#isPort(net)) this.#assign(net, value);
    else this.#declare(net, 'wire', this.#expressions.assigned(value));
  }

  #assign(net: Signal, value: Signal): void {
    const text = this.#expressions.assigned(value, net.width);
    this.lines.push(`assign ${nameOf(net)} = ${text};`);
  }

  #table(net: Signal, index: Signal, { values, labels, entries }: Operation & { kind: 'table' }): void {
    const selector = this.#expressions.assigned(index);
    const result = (value: bigint): string => {
      const entry = entries[values.indexOf(value)];
      return `${nameOf(net)} = ${this.#expressions.assigned(entry instanceof Signal ? entry : signal(value), net.width)};`;
    };
    const otherwise = values.at(-1)!;
    const groups = new Map<bigint, string[]>();
    // A label too wide for the index would wrap onto another.
    for (const [i, value] of values.slice(0, 2 ** index.width).entries()) {
      if (value === otherwise) continue;
      const label = this.#expressions.assigned(labels?.[i] ?? signal(i), index.width);
      groups.set(value, [...(groups.get(value) ?? []), label]);
    }
    const items = [...groups].map(([value, some]) => `${some.join(', ')}: ${result(value)}`);
    this.#declare(net, 'reg');
    this.lines.push(
      'always @*',
      `  (* rom_style = "logic" *) case (${selector})`,
      ...indented(indented([...items, `default: ${result(otherwise)}`])),
      '  endcase',
      '',
    );
  }

  #update({ net, value, reset, enable }: Statement & { kind: 'update' }): void {
    const load = `${nameOf(net)} <= ${this.#expressions.assigned(value, net.width)};`;
    const branches =
      reset === undefined
        ? this.#guarded(enable, load)
        : [
            ...this.#guarded(this.#body.rst, `${nameOf(net)} <= ${literal(BigInt(reset), net.width)};`),
            ...this.#guarded(enable, load, 'else '),
          ];
    this.lines.push('always @(posedge clk)', ...indented(branches), '');
  }

  #guarded(condition: Signal | undefined, statement: string, before = ''): string[] {
    const test = condition && condition.value !== 1n ? `if (${this.#expressions.assigned(condition)})` : '';
    const head = `${before}${test}`.trim();
    return head ? [head, `  ${statement}`] : [statement];
  }

  #memory(memory: Statement & { kind: 'memory' }): void {
    const { name, net, depth, attributes, collision, exclusive, write, readAddress, readEnable } = memory;
    const word = (address: Signal): string => `${name}[${this.#expressions.assigned(address, widthOf(below(depth)))}]`;
    const collides = all(
      write.enable,
      readEnable,
      write.address === readAddress ? signal(1) : write.address.equals(readAddress),
    );
    this.lines.push(attributeText(attributes).trim(), `reg ${vectorText(net.width)}${name} [0:${depth - 1}];`);
    this.#declare(net, 'reg');
    this.lines.push(
      '',
      'always @(posedge clk) begin',
      ...indented([
        ...this.#guarded(write.enable, `${word(write.address)} <= ${this.#expressions.assigned(write.data)};`),
        ...this.#guarded(readEnable, `${nameOf(net)} <= ${word(readAddress)};`, exclusive ? 'else ' : ''),
      ]),
      ...(collision === 'undefined'
        ? simulationOnly(indented(this.#guarded(collides, `${nameOf(net)} <= ${net.width}'bx;`)))
        : []),
      'end',
    );
  }

  #rom({ net, words, attributes, readAddress, readEnable }: Statement & { kind: 'rom' }): void {
    const load = (value: bigint): string =>
      `${nameOf(net)} <= ${net.width}'h${value.toString(16).padStart(Math.ceil(net.width / 4), '0')};`;
    const label = (i: number): string => literal(BigInt(i), readAddress.width);
    const column = label(words.length - 1).length + 2;
    // Vivado looks for the attributes on the register, and Yosys on the case.
    this.#declare(net, `${attributeText(attributes)}reg`);
    this.lines.push(
      '',
      'always @(posedge clk)',
      `  if (${this.#expressions.assigned(readEnable)})`,
      `    ${attributeText(attributes)}case (${this.#expressions.assigned(readAddress)})`,
      ...words.map(({ value, doc }, i) => `      ${`${label(i)}:`.padEnd(column)}${load(value)}  // ${doc}`),
      `      default: ${load(0n)}`,
      '    endcase',
    );
  }

  #instance(name: string, { type, parameters = {}, clocks = [], inputs, outputs, attribute }: Cell): void {
    const list = (pairs: (readonly [string, string])[]): string[] =>
      pairs.map(([pin, text], i) => `  .${identifier(pin)}(${text})${i < pairs.length - 1 ? ',' : ''}`);
    // An output is driven, not read, so a writer of its own keeps it out of the tally.
    const driven = new ExpressionWriter(this.#body, (expression) => expression);
    const pins = list([
      ...clocks.map((pin) => [pin, 'clk'] as const),
      ...Object.entries(inputs).map(([pin, value]) => [pin, this.#expressions.assigned(value)] as const),
      ...Object.entries(outputs).map(([pin, net]) => [pin, driven.assigned(net)] as const),
    ]);
    const settings = list(
      Object.entries(parameters).map(([key, value]) => [
        key,
        value instanceof Signal ? driven.assigned(value) : JSON.stringify(value),
      ]),
    );
    const head = `${attribute ? `(* ${attribute} *) ` : ''}${identifier(type)}`;
    this.lines.push(
      ...(settings.length > 0 ? [`${head} #(`, ...settings, `) ${name} (`] : [`${head} ${name} (`]),
      ...pins,
      ');',
      '',
    );
  }

  statement(statement: Statement): void {
    this.#parent = 'name' in statement ? statement.name : 'net' in statement ? nameOf(statement.net) : '';
    switch (statement.kind) {
      case 'comment':
        this.lines.push('', ...fill(statement.text.split(' '), '// '));
        return;
      case 'wire':
      case 'assert':
        return this.#wire(statement.net, statement.value);
      case 'assign':
        return this.#assign(statement.net, statement.value);
      case 'declare':
        if (!this.#isPort(statement.net))
          this.#declare(statement.net, `${attributeText(statement.attributes)}${statement.as}`);
        return;
      case 'update':
        return this.#update(statement);
      case 'memory':
        return this.#memory(statement);
      case 'rom':
        return this.#rom(statement);
      case 'instance':
        return this.#instance(statement.name, statement.cell);
    }
  }

  outputs(): void {
    const assigned = [...this.#body.outputs].filter(
      ([name, value]) => value.operation.kind !== 'net' || nameOf(value) !== name,
    );
    if (assigned.length > 0) this.lines.push('');
    for (const [name, value] of assigned) {
      this.#parent = name;
      const text = this.#expressions.assigned(value);
      this.lines.push(`assign ${name} = ${text};`);
    }
  }

  /** Gathers the bits that nothing reads under the name that linters take as "on purpose". */
  unreadBits(name: string, inputs: readonly Signal[]): void {
    const slices = [...inputs, ...this.#declared.splice(0)].flatMap((net) => {
      const mask = (this.#expressions.bitsRead.get(net) ?? 0n).toString(2).padStart(net.width, '0');
      return [...mask.matchAll(/0+/g)].map(({ 0: run, index }) =>
        sliceText(nameOf(net), net.width, net.width - index - run.length, run.length),
      );
    });
    if (slices.length > 0) this.lines.push('', `wire ${name} = &{1'b0, ${slices.join(', ')}};`);
  }

  monitor(assertions: readonly (Statement & { kind: 'assert' })[]): void {
    const armed = nameOf(this.#body.temporary('was_reset', BIT));
    const named = assertions.map(({ net, message }) => ({ name: this.#expressions.assigned(net), message }));
    this.lines.push(...monitorLines(armed, named));
  }

  /** The lines so far, after the constants that they are the first to use. */
  section(): string[] {
    const parameters = [...this.#expressions.parameters.values()].slice(this.#parametersWritten);
    this.#parametersWritten += parameters.length;
    return paragraphs([...parameters.toSorted(), '', ...this.lines.splice(0)]).flatMap(wrap);
  }
}

/** `implied` are the module's clock and reset ports. */
export function writeBody(original: Body, implied: readonly string[]): string[] {
  // Writing claims names for what Verilog cannot say in place.
  const body = original.copy();
  const writer = new BodyWriter(body);
  const { circuit, checks } = body;
  for (const statement of circuit) writer.statement(statement);
  writer.outputs();
  const isClocked = circuit.some((s) => (s.kind === 'instance' ? s.cell.clocks?.length : CLOCKED.has(s.kind)));
  const idle = implied.filter((name) => name === 'rst' || !isClocked).map((name) => body.find(name)!);
  writer.unreadBits('unused', [...idle, ...body.inputs]);
  const lines = writer.section();
  if (checks.length === 0) return lines;

  for (const statement of checks) writer.statement(statement);
  writer.monitor(checks.filter((statement) => statement.kind === 'assert'));
  writer.unreadBits('unused_in_assertions', []);
  return [...lines, '', ...assertionSection(writer.section())];
}
