/** Writes expressions as Verilog whose every operand has exactly the width of its context. */
import { type Body, nameOf } from './module.ts';
import { spanning, widthOf } from './range.ts';
import { HdlError, type Operation, type Signal } from './signal.ts';

const SYMBOLS = { add: '+', subtract: '-', and: '&', or: '|', xor: '^' };

export function literal(value: bigint, width: number): string {
  const pattern = BigInt.asUintN(width, value);
  if (width === 1) return `1'b${pattern}`;
  if (value > 0xffffn) return `${width}'h${pattern.toString(16)}`;
  return value < 0n && -value < 1n << BigInt(width) ? `-${width}'d${-value}` : `${width}'d${pattern}`;
}

export function sliceText(name: string, netWidth: number, from: number, width: number): string {
  if (width === netWidth) return name;
  return width === 1 ? `${name}[${from}]` : `${name}[${from + width - 1}:${from}]`;
}

/** Drops the parentheses around a whole expression. */
function bare(text: string): string {
  return text.startsWith('(') ? text.slice(1, -1) : text;
}

export class ExpressionWriter {
  /** For each net, a mask of the bits that were read. */
  readonly bitsRead = new Map<Signal, bigint>();
  /** The declaration of each named constant that was used. */
  readonly parameters = new Map<string, string>();
  readonly #body: Body;
  readonly #name: (expression: Signal) => Signal;

  /** `name` gives an expression a net, for what Verilog cannot write in place. */
  constructor(body: Body, name: (expression: Signal) => Signal) {
    this.#body = body;
    this.#name = name;
  }

  /** The right-hand side of an assignment to `width` bits. */
  assigned(value: Signal, width = value.width): string {
    if (value.operation.kind !== 'multiply') return bare(this.#bits(value, 0, width));
    // Operands keep their own widths, so that synthesis sees the size of the multiplier.
    const signed = value.operands.some((operand) => operand.signed);
    return value.operands
      .map((operand) => {
        const text = this.#bits(operand, 0, operand.width + (signed && !operand.signed ? 1 : 0));
        return signed ? `$signed(${text})` : text;
      })
      .join(' * ');
  }

  /** Bits `from` to `from + width - 1` of the value in two's complement, extended as far as need be. */
  #bits(value: Signal, from: number, width: number): string {
    if (value.value !== undefined) return this.#constant(value, from, width);
    const inside = Math.max(0, Math.min(width, value.width - from));
    if (inside === width) return this.#ownBits(value, from, width);
    if (value.operation.kind === 'mux') return this.#ownBits(value, from, width);

    const source = value.signed ? this.#sliceable(value) : value;
    const sign = value.signed ? this.#ownBits(source, value.width - 1, 1) : undefined;
    const count = width - inside;
    const extension = sign === undefined ? literal(0n, count) : count === 1 ? sign : `{${count}{${sign}}}`;
    return inside === 0 ? extension : `{${extension}, ${bare(this.#ownBits(source, from, inside))}}`;
  }

  #declare(name: string, declaration: string): string {
    if (this.#body.find(name)) throw new HdlError(`${this.#body.moduleName}.${name} is both a net and a constant`);
    if ((this.parameters.get(name) ?? declaration) !== declaration) {
      throw new HdlError(`${this.#body.moduleName} has two constants named ${name}`);
    }
    this.parameters.set(name, declaration);
    return name;
  }

  #constant({ operation, range: { min: value } }: Signal, from: number, width: number): string {
    const parameter = operation.kind === 'constant' ? operation.parameter : undefined;
    if (!parameter || from >= parameter.width) return literal(value >> BigInt(from), width);
    const { name, formula } = parameter;
    const assignment = `${name} = ${literal(value, parameter.width)};${formula ? `  // ${formula}` : ''}`;
    this.#declare(name, `localparam [${parameter.width - 1}:0] ${assignment}`);
    const inside = Math.min(width, parameter.width - from);
    const own = sliceText(name, parameter.width, from, inside);
    return inside === width ? own : `{${literal(value >> BigInt(parameter.width), width - inside)}, ${own}}`;
  }

  #read(net: Signal, from: number, width: number): string {
    if (!this.#body.owns(net)) throw new HdlError(`${this.#body.moduleName} reads ${nameOf(net)} of another module`);
    this.bitsRead.set(net, (this.bitsRead.get(net) ?? 0n) | (((1n << BigInt(width)) - 1n) << BigInt(from)));
    return nameOf(net);
  }

  #field(value: Signal, { name, offset }: Operation & { kind: 'field' }, from: number, width: number): string {
    const number = (suffix: string, n: number): string =>
      this.#declare(`${name}_${suffix}`, `localparam ${name}_${suffix} = ${n};`);
    const [word] = value.operands as [Signal];
    const net = this.#read(word.operation.kind === 'net' ? word : this.#name(word), offset + from, width);
    const start = `${number('LSB', offset)}${from > 0 ? ` + ${from}` : ''}`;
    if (width === 1) return `${net}[${start}]`;
    return `${net}[${start} +: ${width === value.width ? number('BITS', width) : width}]`;
  }

  /** Gives a name to arithmetic whose sign bit is needed, so that it is not written twice. */
  #sliceable(value: Signal): Signal {
    const computes = (part: Signal): boolean =>
      !['net', 'constant', 'shiftRight', 'wrap', 'assume', 'field', 'concat'].includes(part.operation.kind) ||
      part.operands.some(computes);
    return computes(value) ? this.#name(value) : value;
  }

  #ownBits(value: Signal, from: number, width: number): string {
    const { operation, operands } = value;
    const operand = (index: number): string => this.#bits(operands[index]!, from, width);
    const viaNet = (): string => this.#ownBits(this.#name(value), from, width);
    switch (operation.kind) {
      case 'net':
        return sliceText(this.#read(value, from, width), value.width, from, width);
      case 'field':
        return this.#field(value, operation, from, width);
      case 'add':
      case 'subtract':
        return from > 0 ? viaNet() : `(${operand(0)} ${SYMBOLS[operation.kind]} ${operand(1)})`;
      case 'and':
      case 'or':
      case 'xor': {
        const terms = operands.map((term, i) =>
          term.operation.kind === operation.kind ? bare(operand(i)) : operand(i),
        );
        return `(${terms.join(` ${SYMBOLS[operation.kind]} `)})`;
      }
      case 'invert':
        return operands[0]!.operation.kind === 'invert'
          ? this.#bits(operands[0]!.operands[0]!, from, width)
          : `~${operand(0)}`;
      case 'equal':
      case 'atMost': {
        const common = widthOf(spanning(operands.flatMap(({ range }) => [range.min, range.max])));
        const sides = operands.map((side) => this.#bits(side, 0, common));
        if (operation.kind === 'equal') return `(${sides.join(' == ')})`;
        const signed = operands.some((side) => side.signed);
        return `(${sides.map((side) => (signed ? `$signed(${bare(side)})` : side)).join(' <= ')})`;
      }
      case 'mux': {
        const otherwise = operands[2]!.operation.kind === 'mux' ? bare(operand(2)) : operand(2);
        return `(${this.#bits(operands[0]!, 0, 1)} ? ${operand(1)} : ${otherwise})`;
      }
      case 'concat':
        return this.#fields(operands, from, width);
      case 'shiftRight':
        return this.#bits(operands[0]!, from + operation.by, width);
      case 'constant':
        return this.#bits(value, from, width);
      case 'wrap':
      case 'assume':
        return operand(0);
      case 'multiply':
      case 'table':
        return viaNet();
    }
  }

  #fields(fields: readonly Signal[], from: number, width: number): string {
    const parts: string[] = [];
    let offset = 0;
    for (const [i, field] of fields.toReversed().entries()) {
      const start = Math.max(from, offset);
      const end = Math.min(from + width, i === fields.length - 1 ? Infinity : offset + field.width);
      if (start < end) parts.unshift(this.#bits(field, start - offset, end - start));
      offset += field.width;
    }
    return parts.length === 1 ? parts[0]! : `{${parts.map(bare).join(', ')}}`;
  }
}
