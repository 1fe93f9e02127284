/**
 * A small WebAssembly assembler over binaryen. Each call appends one instruction to the function being written, and
 * names its result. Loops in TypeScript unroll; `repeat` and `whileTrue` loop at run time.
 *
 * Addresses and conditions are `Int`s; data are `Word`s and `Vector`s. Only `bitmask` makes an `Int` from data, so
 * code that does not call it has no branch and no address that depends on data.
 */
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type Binaryen from 'binaryen';
import { WORK_BYTES } from '../layout.ts';

const binaryenUrl = pathToFileURL(createRequire(import.meta.url).resolve('binaryen')).href;
// The query makes tsx pass the file on as it is. Otherwise it spends ten seconds on a source map of its 15 MB.
const binaryen: typeof Binaryen = (await import(`${binaryenUrl}?tsx-namespace=none`)).default;

type Type = 'i32' | 'i64' | 'v128';
type Local<T extends Type = Type> = { readonly type: T; readonly index: number };
export type Int = Local<'i32'>;
export type Word = Local<'i64'>;
export type Vector = Local<'v128'>;
export type Address = Int | number;
/** A number is an i32 constant, and a bigint an i64 constant. */
type Operand = Local | number | bigint;

type Expression = Binaryen.ExpressionRef;
type Shape = Type | 'i8x16' | 'i16x8' | 'i32x4' | 'i64x2';
type Instruction<S extends Shape = Shape> = { [T in S]: `${T}.${keyof Binaryen.Module[T] & string}` }[S];

let module: Binaryen.Module;
let pool: { readonly bytes: number[]; readonly addresses: Map<string, number> };
let draft: { readonly locals: Type[]; readonly constants: Map<number, Vector>; code: Expression[] };

export function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}

function get(operand: Operand): Expression {
  if (typeof operand === 'number') return module.i32.const(operand);
  if (typeof operand === 'bigint') return module.i64.const(BigInt.asIntN(64, operand));
  return module.local.get(operand.index, binaryen[operand.type]);
}

function build(instruction: Instruction, ...fields: number[]): Expression {
  const [shape, name] = instruction.split('.') as [Shape, string];
  return (Reflect.get(module[shape], name) as (...fields: number[]) => Expression)(...fields);
}

function declare<T extends Type>(type: T, value?: Expression): Local<T> {
  const index = draft.locals.push(type) - 1;
  if (value) draft.code.push(module.local.set(index, value));
  return { type, index };
}

export function assign<T extends Type>(local: Local<T>, value: Local<T>): void {
  draft.code.push(module.local.set(local.index, get(value)));
}

export const variable = (start: Address): Int => declare('i32', get(start));
export const int = (instruction: Instruction<'i32'>, ...operands: Address[]): Int =>
  declare('i32', build(instruction, ...operands.map(get)));
export const word = (instruction: Instruction<'i64'>, ...operands: (Word | bigint)[]): Word =>
  declare('i64', build(instruction, ...operands.map(get)));
export const vector = (instruction: Instruction, ...operands: Operand[]): Vector =>
  declare('v128', build(instruction, ...operands.map(get)));

/** The sign bits of eight 16-bit lanes. This makes them public. */
export const bitmask = (lanes: Vector): Int => declare('i32', module.i16x8.bitmask(get(lanes)));
export const half = (x: Vector, lane: number): Word => declare('i64', module.i64x2.extract_lane(get(x), lane));

/** Picks lanes of equal width from a ‖ b. Fast only for the patterns that processors have, such as zip and unzip. */
export function shuffle(a: Vector, b: Vector, lanes: readonly number[]): Vector {
  const width = 16 / lanes.length;
  const bytes = lanes.flatMap((lane) => range(width).map((i) => lane * width + i));
  return declare('v128', module.i8x16.shuffle(get(a), get(b), bytes));
}

export const load = (from: Address, offset = 0): Vector => declare('v128', module.v128.load(offset, 1, get(from)));
export const loadWord = (from: Address, offset = 0): Word => declare('i64', module.i64.load(offset, 1, get(from)));

export function store(to: Address, offset: number, x: Vector): void {
  draft.code.push(module.v128.store(offset, 1, get(to), get(x)));
}

/** Stores the lowest 1, 2, 4 or 8 bytes of x. */
export function storeWord(to: Address, offset: number, x: Word | bigint, bytes = 8): void {
  const instruction = `i64.store${bytes < 8 ? 8 * bytes : ''}` as Instruction;
  draft.code.push(build(instruction, offset, 1, get(to), get(x)));
}

/** The address of a read-only table of little-endian integers, each `width` bytes long. */
export function table(width: number, values: readonly (number | bigint)[]): number {
  const bytes = values.flatMap((x) => range(width).map((i) => Number((BigInt(x) >> BigInt(8 * i)) & 255n)));
  const key = bytes.join();
  if (!pool.addresses.has(key)) {
    pool.addresses.set(key, WORK_BYTES + pool.bytes.length);
    pool.bytes.push(...bytes);
  }
  return pool.addresses.get(key)!;
}

/** A vector that repeats `pattern`, whose elements are `width` bytes long. It is loaded once, on entry. */
export function constant(width: number, ...pattern: (number | bigint)[]): Vector {
  const lanes = range(16 / width).map((i) => pattern[i % pattern.length]!);
  const address = table(width, lanes);
  if (!draft.constants.has(address)) draft.constants.set(address, declare('v128'));
  return draft.constants.get(address)!;
}

function block(body: () => void): Expression {
  const outer = draft.code;
  const inner: Expression[] = (draft.code = []);
  body();
  draft.code = outer;
  return module.block(null, inner);
}

function loop(body: (label: string) => void): void {
  const label = `loop${draft.locals.length}`;
  const code = block(() => body(label));
  draft.code.push(module.loop(label, code));
}

export function whileTrue(condition: () => Int, body: () => void): void {
  loop((label) => {
    const test = get(condition());
    draft.code.push(module.if(test, module.block(null, [block(body), module.br(label)])));
  });
}

type Strides = readonly (readonly [Int, number])[];

/** Runs `body` `count` times, moving each pointer on by its stride after each. */
export function repeat(count: number, strides: Strides, body: () => void): void {
  const [first, firstStride] = strides[0]!;
  repeatUntil(int('i32.add', first, count * firstStride), strides, body);
}

/** As `repeat`, until the first pointer has reached `end`. */
export function repeatUntil(end: Int, strides: Strides, body: () => void): void {
  const [first] = strides[0]!;
  loop((label) => {
    body();
    for (const [pointer, stride] of strides) assign(pointer, int('i32.add', pointer, stride));
    draft.code.push(module.br_if(label, module.i32.ne(get(first), get(end))));
  });
}

type Body = (...parameters: Int[]) => Address | void;

/** Writes and exports a function of `arity` Ints. It returns an Int: 0, if `body` returns nothing. */
export function define(name: string, arity: number, body: Body): void {
  const caller = draft;
  draft = { locals: [], constants: new Map(), code: [] };
  const parameters = range(arity).map(() => declare('i32'));
  const result = get(body(...parameters) ?? 0);
  const entry = [...draft.constants].map(([at, { index }]) => module.local.set(index, module.v128.load(0, 1, get(at))));
  const types = draft.locals.map((type) => binaryen[type]);
  const code = module.block(null, [...entry, ...draft.code, result], binaryen.i32);
  module.addFunction(name, binaryen.createType(types.slice(0, arity)), binaryen.i32, types.slice(arity), code);
  module.addFunctionExport(name, name);
  draft = caller;
}

/** A function that is written when it is first called. */
export type Kernel = (...addresses: Address[]) => Int;

export function kernel(name: string, body: Body): Kernel {
  return (...addresses) => {
    if (!module.getFunction(name)) define(name, addresses.length, body);
    return declare('i32', module.call(name, addresses.map(get), binaryen.i32));
  };
}

/** The module of the functions that `write` defines. Its memory is one page, and cannot grow. */
export function assemble(write: () => void): Uint8Array<ArrayBuffer> {
  module = new binaryen.Module();
  pool = { bytes: [], addresses: new Map() };
  try {
    module.setFeatures(binaryen.Features.SIMD128);
    // binaryen takes no load before it has a memory, and the constants are known only afterwards.
    module.setMemory(1, 1);
    write();
    module.setMemory(1, 1, 'memory', [{ offset: get(WORK_BYTES), data: Uint8Array.from(pool.bytes) }]);
    if (!module.validate()) throw new Error('the generated WebAssembly is not valid');
    // These passes only tidy the locals. No optimiser gets the chance to turn arithmetic into a branch.
    module.runPasses(['simplify-locals-nostructure', 'coalesce-locals', 'reorder-locals', 'vacuum']);
    return new Uint8Array(module.emitBinary());
  } finally {
    module.dispose();
  }
}
