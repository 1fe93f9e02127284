/** As much of ASN.1's distinguished encoding (X.690) as keys need. */
import type { Bytes } from '../bytes.ts';

export const Tag = { INTEGER: 0x02, BIT_STRING: 0x03, OCTET_STRING: 0x04, OID: 0x06, SEQUENCE: 0x30 } as const;

/** Pieces that are joined only at the end, so that no stray copy of a secret is made. */
export type Pieces = readonly Uint8Array[];

const lengthOf = (pieces: Pieces): number => pieces.reduce((sum, { length }) => sum + length, 0);

function lengthField(length: number): number[] {
  if (length < 0x80) return [length];
  return length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
}

export function element(tag: number, ...content: (Uint8Array | Pieces)[]): Pieces {
  const pieces = content.flat();
  return [Uint8Array.of(tag, ...lengthField(lengthOf(pieces))), ...pieces];
}

export function join(pieces: Pieces): Bytes {
  const bytes = new Uint8Array(lengthOf(pieces));
  pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
  return bytes;
}

/** Takes elements in turn. Its errors name the field, after `context`. */
export class Reader {
  #rest: Uint8Array;
  readonly #context: string;

  constructor(bytes: Uint8Array, context: string) {
    this.#rest = bytes;
    this.#context = context;
  }

  get nextTag(): number | undefined {
    return this.#rest[0];
  }

  fail(cause: string): never {
    throw new Error(`${this.#context}: ${cause}`);
  }

  /** Returns the content of the next element. */
  take(tag: number, field: string): Uint8Array {
    const [found, first = 0, second = 0, third = 0] = this.#rest;
    if (found !== tag) this.fail(`its ${field} is missing`);
    const length = first < 0x80 ? first : first === 0x81 ? second : 256 * second + third;
    const canonical = lengthField(length);
    const end = 1 + canonical.length + length;
    if (end > this.#rest.length) this.fail(`its ${field} is cut short`);
    if (canonical[0] !== first) this.fail(`the length of its ${field} is not DER`);
    const content = this.#rest.subarray(end - length, end);
    this.#rest = this.#rest.subarray(end);
    return content;
  }

  /** Reads inside the next element, all of which `read` must take. */
  within<Result>(tag: number, field: string, read: (inner: Reader) => Result): Result {
    return new Reader(this.take(tag, field), this.#context).whole(field, read);
  }

  whole<Result>(field: string, read: (reader: Reader) => Result): Result {
    const result = read(this);
    if (this.#rest.length > 0) this.fail(`stray bytes follow its ${field}`);
    return result;
  }
}
