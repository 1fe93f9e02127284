/** Writes a module's statements as Verilog-2005. Nets that no output depends on are left out. */
import { ExpressionWriter, literal, sliceText } from './expression-writer.ts';
import { type Body, type Cell, type Statement, nameOf } from './module.ts';
import { below, formatRange, widthOf } from './range.ts';
import { Signal, netsOf } from './signal.ts';
import { fill, hang, vectorText, wrap } from './text.ts';

type Update = Statement & { kind: 'update' };

/** A name from outside, escaped unless it is a plain identifier. */
function identifier(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : `\\${name} `;
}

function reads(statement: Statement): (Signal | undefined)[] {
  switch (statement.kind) {
    case 'wire':
    case 'assign':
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

export function liveStatements(body: Body): Statement[] {
  const live = new Set<Signal>();
  const drivers = new Map(
    body.statements.flatMap((s) => ('net' in s && s.kind !== 'declare' ? [[s.net, s] as const] : [])),
  );
  const visit = (expression: Signal | undefined): void => {
    for (const net of expression ? netsOf(expression) : []) {
      if (live.has(net)) continue;
      live.add(net);
      const driver = drivers.get(net);
      if (driver) reads(driver).forEach(visit);
    }
  };
  body.outputs.forEach(visit);
  for (const statement of body.statements) if (statement.kind === 'instance') reads(statement).forEach(visit);
  return body.statements.filter((statement) => !('net' in statement) || live.has(statement.net));
}

class BodyWriter {
  readonly lines: string[] = [];
  readonly #body: Body;
  readonly #expressions: ExpressionWriter;
  readonly #named = new Map<Signal, Signal>();
  readonly #declared: Signal[] = [];
  /** The name of what is being written, from which the names of its parts derive. */
  #parent = '';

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
    if (value.operation.kind === 'table') return this.#table(net, value.operands[0]!, value.operation.values);
    if (this.#isPort(net)) this.#assign(net, value);
    else this.#declare(net, 'wire', this.#expressions.assigned(value));
  }

  #assign(net: Signal, value: Signal): void {
    const text = this.#expressions.assigned(value, net.width);
    this.lines.push(`assign ${nameOf(net)} = ${text};`);
  }

  #table(net: Signal, index: Signal, values: readonly bigint[]): void {
    const selector = this.#expressions.assigned(index);
    const result = (value: bigint): string => `${nameOf(net)} = ${literal(value, net.width)};`;
    const otherwise = values.at(-1)!;
    const labels = new Map<bigint, string[]>();
    // A label too wide for the index would wrap onto another.
    for (const [i, value] of values.slice(0, 2 ** index.width).entries()) {
      if (value !== otherwise) labels.set(value, [...(labels.get(value) ?? []), literal(BigInt(i), index.width)]);
    }
    const entries = [...labels].map(([value, some]) => `${some.join(', ')}: ${result(value)}`);
    const isList = labels.size * 2 > values.length;
    this.#declare(net, 'reg');
    this.lines.push(
      `always @* (* rom_style = "logic" *) case (${selector})`,
      ...(isList ? fill(entries, '  ') : entries.map((entry) => `  ${entry}`)),
      `  default: ${result(otherwise)}`,
      'endcase',
    );
  }

  /** Registers that hand one value on, as one shift. */
  delayLine(stages: readonly Update[]): void {
    const names = stages.map(({ net }) => nameOf(net));
    const sources = stages.map(({ value }) => this.#expressions.assigned(value));
    const { net, reset } = stages[0]!;
    this.#declared.push(...stages.map((stage) => stage.net));
    const cleared =
      reset === undefined
        ? ''
        : `${this.#expressions.assigned(this.#body.rst)} ? ${literal(0n, net.width * names.length)} : `;
    this.lines.push(
      `reg ${vectorText(net.width)}${names.join(', ')};`,
      'always @(posedge clk)',
      `  {${names.join(', ')}} <= ${cleared}{${sources.join(', ')}};`,
    );
  }

  #update({ net, value, reset, enable }: Update): void {
    const assignment = `${this.#when(enable)}${nameOf(net)} <= ${this.#expressions.assigned(value, net.width)};`;
    if (reset === undefined) {
      this.lines.push(...hang(['always @(posedge clk)', assignment]));
    } else {
      const cleared = `${nameOf(net)} <= ${literal(BigInt(reset), net.width)};`;
      this.lines.push(
        'always @(posedge clk)',
        `  if (${this.#expressions.assigned(this.#body.rst)}) ${cleared}`,
        `  else ${assignment}`,
      );
    }
  }

  #when(enable: Signal | undefined): string {
    return enable && enable.value !== 1n ? `if (${this.#expressions.assigned(enable)}) ` : '';
  }

  #memory({ name, net, depth, style, write, readAddress, readEnable }: Statement & { kind: 'memory' }): void {
    const word = (address: Signal): string => `${name}[${this.#expressions.assigned(address, widthOf(below(depth)))}]`;
    const writing = `  ${this.#when(write.enable)}${word(write.address)} <= ${this.#expressions.assigned(write.data)};`;
    const reading = `  ${style === 'huge' ? 'else ' : ''}${this.#when(readEnable)}${nameOf(net)} <= ${word(readAddress)};`;
    const attributes = `ram_style = "${style}"${style === 'block' ? ', no_rw_check' : ''}`;
    this.lines.push(`(* ${attributes} *) reg ${vectorText(net.width)}${name} [0:${depth - 1}];`);
    this.#declare(net, 'reg');
    this.lines.push('always @(posedge clk) begin', writing, reading, 'end');
  }

  #rom({ name, net, words, readAddress, readEnable }: Statement & { kind: 'rom' }): void {
    const digits = Math.ceil(net.width / 4);
    const address = this.#expressions.assigned(readAddress, widthOf(below(words.length)));
    this.lines.push(`(* rom_style = "block" *) reg ${vectorText(net.width)}${name} [0:${words.length - 1}];`);
    this.#declare(net, 'reg');
    this.lines.push(
      `always @(posedge clk) ${this.#when(readEnable)}${nameOf(net)} <= ${name}[${address}];`,
      'initial begin',
      ...words.map(
        ({ value, doc }, i) =>
          `  ${name}[${i}] = ${net.width}'h${value.toString(16).padStart(digits, '0')};  // ${doc}`,
      ),
      'end',
    );
  }

  #instance(name: string, { type, parameters = {}, clocks = [], inputs, outputs, attribute }: Cell): void {
    const list = (pairs: (readonly [string, string])[]): string[] =>
      fill(
        pairs.map(([pin, text], i) => `.${identifier(pin)}(${text})${i < pairs.length - 1 ? ',' : ''}`),
        '  ',
      );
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
    );
  }

  statement(statement: Statement): void {
    this.#parent = 'name' in statement ? statement.name : 'net' in statement ? nameOf(statement.net) : '';
    switch (statement.kind) {
      case 'comment':
        this.lines.push('', ...fill(statement.text.split(' '), '// '));
        return;
      case 'wire':
        return this.#wire(statement.net, statement.value);
      case 'assign':
        return this.#assign(statement.net, statement.value);
      case 'declare':
        if (!this.#isPort(statement.net))
          this.#declare(statement.net, `${statement.attribute ? `(* ${statement.attribute} *) ` : ''}${statement.as}`);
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
      ([, value]) => !(value.operation.kind === 'net' && this.#isPort(value)),
    );
    if (assigned.length > 0) this.lines.push('');
    for (const [name, value] of assigned) {
      this.#parent = name;
      const text = this.#expressions.assigned(value);
      this.lines.push(`assign ${name} = ${text};`);
    }
  }

  /** Gathers the bits that nothing reads under the name that linters take as "on purpose". */
  unreadBits(inputs: readonly Signal[]): void {
    const slices = [...inputs, ...this.#declared].flatMap((net) => {
      const mask = (this.#expressions.bitsRead.get(net) ?? 0n).toString(2).padStart(net.width, '0');
      return [...mask.matchAll(/0+/g)].map(({ 0: run, index }) =>
        sliceText(nameOf(net), net.width, net.width - index - run.length, run.length),
      );
    });
    if (slices.length > 0) this.lines.push('', `wire unused = &{1'b0, ${slices.join(', ')}};`);
  }
}

/** The plain registers from `start` on, each declared and updated, of which each copies the one before. */
function delayLineAt(statements: readonly Statement[], start: number): Update[] {
  const stages: Update[] = [];
  for (let i = start; ; i += 2) {
    const [declare, update, last] = [statements[i], statements[i + 1], stages.at(-1)];
    if (declare?.kind !== 'declare' || update?.kind !== 'update' || declare.net !== update.net) return stages;
    const isPlain = !update.enable && !update.keep && !update.reset && /_d\d+$/.test(nameOf(update.net));
    if (!isPlain || (last && (update.value !== last.net || update.reset !== last.reset))) return stages;
    stages.push(update);
  }
}

export function writeBody(body: Body): string[] {
  const writer = new BodyWriter(body);
  const statements = liveStatements(body);
  for (let i = 0; i < statements.length;) {
    const stages = delayLineAt(statements, i);
    if (stages.length > 1) writer.delayLine(stages);
    else writer.statement(statements[i]!);
    i += stages.length > 1 ? 2 * stages.length : 1;
  }
  writer.outputs();
  writer.unreadBits(body.inputs);
  return writer.lines.flatMap(wrap);
}
