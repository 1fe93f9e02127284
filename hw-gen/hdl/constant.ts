/** Numbers and fields that keep their names in the Verilog. */
import { bits, range, widthOf } from './range.ts';
import { HdlError, Signal, signal } from './signal.ts';

/** `SHA3-256` becomes `SHA3_256`, and `readSlot` becomes `READ_SLOT`. */
function constantName(name: string): string {
  const result = name.replaceAll(/(?<=[a-z])(?=[A-Z])|[- ]/g, '_').toUpperCase();
  if (!/^[A-Z]\w*$/.test(result)) throw new HdlError(`"${name}" cannot be the name of a constant`);
  return result;
}

/** A constant that is a `localparam` in each module that uses it, with `formula` as its comment. */
export function constant(name: string, value: number | bigint, formula?: string, width?: number): Signal {
  const values = range(value, value);
  const parameter = { name: constantName(name), width: width ?? widthOf(values), formula };
  if (parameter.width < widthOf(values)) throw new HdlError(`${name} = ${value} does not fit ${width} bits`);
  return new Signal({ kind: 'constant', parameter }, [], values);
}

/** A slice that is written `word[NAME_LSB +: NAME_BITS]`. */
export function field(word: Signal, name: string, offset: number, width: number): Signal {
  if (word.value !== undefined) return signal(BigInt.asUintN(width, word.value >> BigInt(offset)));
  if (offset < 0 || width < 1 || offset + width > word.width) {
    throw new HdlError(
      `the field ${name}, ${width} bits from bit ${offset}, does not fit a word of ${word.width} bits`,
    );
  }
  return word.width === 1 ? word : new Signal({ kind: 'field', name: constantName(name), offset }, [word], bits(width));
}
