import { type KemLengths, type KemName, PARAMETER_SETS } from './params.ts';

export type Bytes = Uint8Array<ArrayBuffer>;

/** Unlike instanceof, this holds for arrays from another frame or vm context too. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === 'Uint8Array';
}

export function requireBytes(
  name: KemName,
  what: keyof KemLengths,
  bytes: Uint8Array,
  length = PARAMETER_SETS[name].lengths[what],
): Uint8Array {
  if (!isBytes(bytes)) throw new TypeError(`${name}: ${what} must be a Uint8Array`);
  if (bytes.length !== length) throw new RangeError(`${name}: ${what} has ${bytes.length} bytes, not ${length}`);
  return bytes;
}

/** Reads every byte, wherever the first difference is. */
export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.reduce((difference, byte, i) => difference | (byte ^ b[i]!), 0) === 0;
}
