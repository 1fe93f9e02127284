/** Big-endian fields, and the error that every parser here throws. */
import { Failure } from '../errors.ts';

/** The reason byte of a DESTROY cell. */
export const Reason = {
  NONE: 0,
  PROTOCOL: 1,
  INTERNAL: 2,
  REQUESTED: 3,
  HIBERNATING: 4,
  RESOURCELIMIT: 5,
  CONNECTFAILED: 6,
  OR_IDENTITY: 7,
  CHANNEL_CLOSED: 8,
  FINISHED: 9,
  TIMEOUT: 10,
  DESTROYED: 11,
} as const;

/** The peer broke a rule or a limit, or went away. `reason` is what a DESTROY cell should say of it. */
export class ProtocolError extends Failure {
  override name = 'ProtocolError';
  readonly reason: number;

  constructor(message: string, reason: number = Reason.PROTOCOL) {
    super(message);
    this.reason = reason;
  }
}

/** The name of a code in one of the protocol's tables, or else its number. */
export function nameOf(table: Readonly<Record<string, number>>, code: number): string {
  return Object.keys(table).find((name) => table[name] === code) ?? String(code);
}

export function uint(size: number, value: number): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  bytes.writeUIntBE(value, 0, size);
  return bytes;
}

/** `bytes`, after their length in a field of `size` bytes. */
export function prefixed(size: number, bytes: Uint8Array): Buffer {
  return Buffer.concat([uint(size, bytes.length), bytes]);
}

/** A count, then that many entries: the shape of Tor's lists. */
export function counted(size: number, entries: readonly Uint8Array[]): Buffer {
  return Buffer.concat([uint(size, entries.length), ...entries]);
}

/** Reads fields in order, and never past the end. What it returns shares memory with its input. */
export class Reader {
  readonly #what: string;
  readonly #bytes: Buffer;
  #offset = 0;

  constructor(what: string, bytes: Buffer) {
    this.#what = what;
    this.#bytes = bytes;
  }

  get remaining(): number {
    return this.#bytes.length - this.#offset;
  }

  #advance(length: number): number {
    if (length > this.remaining) throw new ProtocolError(`${this.#what} is truncated`);
    return (this.#offset += length) - length;
  }

  uint(size: number): number {
    return this.#bytes.readUIntBE(this.#advance(size), size);
  }

  take(length: number): Buffer {
    return this.#bytes.subarray(this.#advance(length), this.#offset);
  }

  prefixed(size: number): Buffer {
    return this.take(this.uint(size));
  }

  end(): void {
    if (this.remaining > 0) throw new ProtocolError(`${this.#what} has surplus bytes`);
  }
}
