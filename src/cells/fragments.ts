/** Messages that are longer than a cell, and how CREATE2 and CREATED2 cross a link as such. */
import { BODY_LENGTH, type Cell, Command } from './cell.ts';
import { ProtocolError } from './wire.ts';

/** The longest CREATE2, CREATED2, EXTEND2 or EXTENDED2. */
export const MAX_HANDSHAKE_MESSAGE = 2048;

/** Buffers are reused: left to the collector, those of a flood pile up to many times what is in use. */
const spareBuffers: Buffer[] = [];

/** A message whose length is known and whose bytes are still arriving. */
export class Reassembly {
  readonly #length: number;
  #buffer: Buffer | undefined;
  #filled = 0;

  constructor(length: number) {
    if (length > MAX_HANDSHAKE_MESSAGE) {
      throw new ProtocolError(`a message of ${length} bytes is over the limit of ${MAX_HANDSHAKE_MESSAGE}`);
    }
    this.#length = length;
    this.#buffer = spareBuffers.pop() ?? Buffer.alloc(MAX_HANDSHAKE_MESSAGE);
  }

  get missing(): number {
    return this.#length - this.#filled;
  }

  /** Copies as much of `fragment` as is missing. Returns the message once it is whole. */
  add(fragment: Buffer): Buffer | undefined {
    this.#filled += fragment.copy(this.#buffer!, this.#filled, 0, this.missing);
    if (this.missing > 0) return undefined;
    const message = Buffer.from(this.#buffer!.subarray(0, this.#length));
    this.discard();
    return message;
  }

  discard(): void {
    if (this.#buffer) spareBuffers.push(this.#buffer.fill(0));
    this.#buffer = undefined;
  }
}

/** The cells that carry `message`: one of `command`, then continuations if it overruns that. */
export function fragment(circuitId: number, command: number, message: Buffer): Cell[] {
  if (message.length <= BODY_LENGTH) return [{ circuitId, command, body: message }];
  const cells: Cell[] = [{ circuitId, command, body: message.subarray(0, BODY_LENGTH) }];
  for (let start = BODY_LENGTH; start < message.length; start += BODY_LENGTH) {
    cells.push({ circuitId, command: Command.CONTINUATION, body: message.subarray(start, start + BODY_LENGTH) });
  }
  return cells;
}

/** Undoes `fragment` for one circuit on one link. */
export class Defragmenter {
  unfinished: Reassembly | undefined;
  #command = 0;

  /** Returns a CREATE2 or CREATED2 once it is whole, without its padding, and any other cell as it is. */
  push(cell: Cell): Cell | undefined {
    const { circuitId, command, body } = cell;
    if (this.unfinished) {
      if (command !== Command.CONTINUATION) throw new ProtocolError('another cell came between two fragments');
    } else if (command === Command.CREATE2 || command === Command.CREATED2) {
      const header = command === Command.CREATE2 ? 4 : 2;
      this.unfinished = new Reassembly(header + body.readUInt16BE(header - 2));
      this.#command = command;
    } else if (command === Command.CONTINUATION) {
      throw new ProtocolError('a fragment continues no message');
    } else return cell;

    const message = this.unfinished.add(body);
    if (!message) return undefined;
    this.unfinished = undefined;
    return { circuitId, command: this.#command, body: message };
  }
}
