/** Expressions over integers. Arithmetic is exact: a result grows to hold every value that it can take. */
import { BIT, type Range, bits, contains, formatRange, range, spanning, widthOf } from './range.ts';

/** A mistake in a generator, found before any Verilog is written. */
export class HdlError extends Error {
  override name = 'HdlError';
}

/** A constant's name in the Verilog. */
export interface Parameter {
  readonly name: string;
  readonly width: number;
  readonly formula?: string;
}

export type Operation =
  | { readonly kind: 'constant'; readonly parameter?: Parameter }
  | { readonly kind: 'net'; readonly name: string }
  | { readonly kind: 'add' | 'subtract' | 'multiply' | 'and' | 'or' | 'xor' | 'invert' | 'mux' | 'concat' }
  | { readonly kind: 'equal' | 'atMost' }
  | { readonly kind: 'shiftRight'; readonly by: number }
  /** The operand's low bits, read as a value in this signal's range. */
  | { readonly kind: 'wrap' }
  /** A wrap that simulation checks to change nothing, while the second operand is high. */
  | { readonly kind: 'assume' }
  | { readonly kind: 'field'; readonly name: string; readonly offset: number }
  | {
      readonly kind: 'table';
      readonly values: readonly bigint[];
      /** The indices and the entries as constants, which may have names. */
      readonly labels?: readonly Signal[];
      readonly entries: readonly TableEntry[];
    };

export type TableEntry = number | boolean | Signal;

export type Operand = Signal | number;

export class Signal {
  readonly operation: Operation;
  readonly operands: readonly Signal[];
  readonly range: Range;
  readonly width: number;
  readonly signed: boolean;

  constructor(operation: Operation, operands: readonly Signal[], values: Range) {
    this.operation = operation;
    this.operands = operands;
    this.range = values;
    this.width = widthOf(values);
    this.signed = values.min < 0n;
  }

  /** The signal's value, if it is a constant. */
  get value(): bigint | undefined {
    return this.operation.kind === 'constant' ? this.range.min : undefined;
  }

  add(operand: Operand): Signal {
    const other = signal(operand);
    if (other.value === 0n) return this;
    if (this.value === 0n) return other;
    return derive('add', [this, other], range(this.range.min + other.range.min, this.range.max + other.range.max));
  }

  subtract(operand: Operand): Signal {
    const other = signal(operand);
    if (other.value === 0n) return this;
    return derive('subtract', [this, other], range(this.range.min - other.range.max, this.range.max - other.range.min));
  }

  multiply(other: Signal): Signal {
    const corners = [this.range.min, this.range.max].flatMap((x) => [x * other.range.min, x * other.range.max]);
    return derive('multiply', [this, other], spanning(corners));
  }

  and(other: Signal): Signal {
    return bitwise('and', this, other);
  }

  or(other: Signal): Signal {
    return bitwise('or', this, other);
  }

  xor(other: Signal): Signal {
    return bitwise('xor', this, other);
  }

  /** The complement of one bit. */
  not(): Signal {
    requireBit(this, 'the operand of not');
    return this.invert();
  }

  /** The complement of every bit. */
  invert(): Signal {
    const all = bits(this.width);
    requireWithin(this, all, 'the operand of invert');
    return this.value === undefined ? derive('invert', [this], all) : signal(all.max - this.value);
  }

  equals(operand: Operand): Signal {
    const other = signal(operand);
    const disjoint = other.range.min > this.range.max || other.range.max < this.range.min;
    if (disjoint) return signal(0);
    return this.value !== undefined && other.value !== undefined ? signal(1) : derive('equal', [this, other], BIT);
  }

  /** A comparator, which takes a carry chain. Against a constant, `atLeast` of logic.ts is smaller. */
  atMost(operand: Operand | bigint): Signal {
    const other = signal(operand);
    if (this.range.max <= other.range.min) return signal(1);
    return this.range.min > other.range.max ? signal(0) : derive('atMost', [this, other], BIT);
  }

  /** Division by 2^by, rounded down. */
  shiftRight(by: number): Signal {
    if (by === 0) return this;
    const shifted = range(this.range.min >> BigInt(by), this.range.max >> BigInt(by));
    return shifted.min === shifted.max ? signal(shifted.min) : new Signal({ kind: 'shiftRight', by }, [this], shifted);
  }

  /** The value modulo 2^width, exactly `width` bits wide. Dropping the bits above is the point. */
  low(width: number): Signal {
    if (this.value !== undefined && BigInt.asUintN(width, this.value) >> BigInt(width - 1)) {
      return !this.signed && this.width === width ? this : signal(BigInt.asUintN(width, this.value));
    }
    return !this.signed && this.width === width ? this : new Signal({ kind: 'wrap' }, [this], bits(width));
  }

  slice(from: number, width: number): Signal {
    return this.shiftRight(from).low(width);
  }

  bit(index: number): Signal {
    const shifted = this.shiftRight(index);
    return shifted.value === undefined ? shifted.low(1) : signal(shifted.value & 1n);
  }

  isNegative(): Signal {
    return this.signed ? this.bit(this.width - 1) : signal(0);
  }

  /**
   * Narrows the range where the generator knows better than interval arithmetic. Simulation checks it in each cycle
   * in which `when` is high and the value is used: the muxes around it choose it, and its register is enabled.
   */
  assume(values: Range, when = signal(1)): Signal {
    return new Signal({ kind: 'assume' }, [this, when], values);
  }

  /** The same value, in a range that holds its own. */
  widen(values: Range): Signal {
    requireWithin(this, values, 'a widened signal');
    return this.reinterpret(values);
  }

  /** The low bits, read as a value in `values`. Bits may be dropped, and nothing is checked. */
  reinterpret(values: Range): Signal {
    return new Signal({ kind: 'wrap' }, [this], values);
  }
}

function derive(
  kind: Exclude<Operation['kind'], 'net' | 'shiftRight' | 'table' | 'field'>,
  operands: Signal[],
  values: Range,
): Signal {
  return values.min === values.max ? signal(values.min) : new Signal({ kind }, operands, values);
}

export function signal(operand: Operand | bigint): Signal {
  return operand instanceof Signal ? operand : new Signal({ kind: 'constant' }, [], range(operand, operand));
}

export function requireWithin(value: Signal, values: Range, what: string): void {
  if (contains(values, value.range)) return;
  throw new HdlError(`${what} holds ${formatRange(values)}, but is given ${formatRange(value.range)}`);
}

function requireBit(value: Signal, what: string): void {
  requireWithin(value, BIT, what);
}

function bitwise(kind: 'and' | 'or' | 'xor', a: Signal, b: Signal): Signal {
  if (a.signed || b.signed) throw new HdlError(`the operands of ${kind} must not be negative`);
  const all = bits(Math.max(a.width, b.width));
  for (const [fixed, other] of [
    [a, b],
    [b, a],
  ] as const) {
    if (fixed.value === 0n) return kind === 'and' ? fixed : other;
    if (fixed.value === all.max && kind !== 'xor') return kind === 'and' ? other : fixed;
  }
  return derive(kind, [a, b], all);
}

export function mux(select: Signal, ifSet: Operand, ifClear: Operand): Signal {
  requireBit(select, 'the select of a mux');
  const [a, b] = [signal(ifSet), signal(ifClear)];
  if (select.value !== undefined) return select.value ? a : b;
  if (a === b) return a;
  return derive('mux', [select, a, b], spanning([a.range.min, a.range.max, b.range.min, b.range.max]));
}

/** Joins fields, the first one highest, as in Verilog. Only the first may be negative. */
export function concat(...fields: Signal[]): Signal {
  if (fields.slice(1).some((field) => field.signed))
    throw new HdlError('only the first field of a concat may be negative');
  if (fields.length === 1) return fields[0]!;
  const join = (end: keyof Range): bigint =>
    fields.reduce((high, field) => (high << BigInt(field.width)) + field.range[end], 0n);
  return derive('concat', fields, { min: join('min'), max: join('max') });
}

/** A constant table in logic. An index past its end reads the last entry. `labels` are the indices, by name. */
export function table(index: Signal, entries: readonly TableEntry[], labels?: readonly Signal[]): Signal {
  const values = entries.map((entry) => {
    const value = entry instanceof Signal ? entry.value : BigInt(entry);
    if (value === undefined) throw new HdlError('an entry of a table must be a constant');
    return value;
  });
  // A simulator never runs a case statement whose selector is a constant.
  if (index.value !== undefined) return signal(values[Number(index.value)] ?? values.at(-1)!);
  const all = spanning(values);
  return all.min === all.max ? signal(all.min) : new Signal({ kind: 'table', values, labels, entries }, [index], all);
}

/** The operands on which a value depends: all but the condition of an `assume`. */
export function dataOperands({ operation, operands }: Signal): readonly Signal[] {
  return operation.kind === 'assume' ? operands.slice(0, 1) : operands;
}

/** The nets that an expression reads. */
export function netsOf(expression: Signal): Signal[] {
  return expression.operation.kind === 'net' ? [expression] : [...new Set(expression.operands.flatMap(netsOf))];
}

export function nameOf(net: Signal): string {
  if (net.operation.kind !== 'net') throw new HdlError('an expression is used where a named net is needed');
  return net.operation.name;
}
