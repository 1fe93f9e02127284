/** The host's end of a board's UART, over any stream of bytes. */
import { randomInt } from 'node:crypto';
import type { Duplex } from 'node:stream';
import pLimit from 'p-limit';
import type { Device } from '../hw-gen/board/device.ts';
import {
  FAULTS,
  FAULT_NAMES,
  FIRST_FAULT,
  REPLY_MARK,
  type Reply,
  SILENCE_MS,
  decodeReply,
  encodeRequest,
} from '../hw-gen/board/protocol.ts';
import { statusesOf } from '../hw-gen/mlkem/interface.ts';
import { Failure } from '../src/errors.ts';

export interface Wire {
  /** For errors. */
  readonly name: string;
  /** Called again after the stream has closed. Destroying the stream must release what it holds. */
  readonly open: () => Promise<Duplex>;
  /** How long a request may wait for its reply. */
  readonly timeoutMs: number;
}

/** Two of the longest replies, with room to spare. A port that says more is not a board. */
const MAX_HEARD = 2 ** 14;

/** Runs one operation at a time. After any fault it finds the board again before the next. */
export class BoardLink {
  readonly #wire: Wire;
  readonly #inTurn = pLimit(1);
  #stream?: Duplex;
  #tag = randomInt(256);
  #closed = false;
  /** The board's clock, while it is known to be waiting for a request. */
  #kilohertz?: number;

  constructor(wire: Wire) {
    this.#wire = wire;
  }

  /** Checks that a board is there, and returns its clock in MHz. */
  greet(): Promise<number> {
    return this.#inTurn(async () => (await this.#synchronise()) / 1000);
  }

  readonly device: Device = (operation, set, input) =>
    this.#inTurn(async () => {
      await this.#synchronise();
      const request = encodeRequest(this.#nextTag(), operation, set, input);
      const reply = await this.#ask(request, this.#wire.timeoutMs, decodeReply).finally(() => request.fill(0));
      if (reply === undefined) throw this.#lost(`no whole reply came within ${this.#wire.timeoutMs / 1000} s`);
      if (reply === 'corrupt') throw this.#lost('the reply was corrupted on its way');
      const [status, fault] = [statusesOf({ keySlots: 0 })[reply.status], FAULT_NAMES[reply.status - FIRST_FAULT]];
      if (fault) throw this.#lost(FAULTS[fault]);
      if (!status || reply.tag !== this.#tag) throw this.#lost('the reply belongs to another request');
      return { status, output: reply.payload, cycles: reply.cycles };
    });

  /** Waits for the operations that were already asked for. */
  close(): Promise<void> {
    return this.#inTurn(async () => {
      this.#closed = true;
      const stream = this.#stream;
      if (stream) await new Promise((resolve) => stream.once('close', resolve).destroy());
    });
  }

  /** Never 0, which a board gives to noise. */
  #nextTag(): number {
    return (this.#tag = (this.#tag % 255) + 1);
  }

  #lost(cause: string): Failure {
    this.#kilohertz = undefined;
    return new Failure(`${this.#wire.name}: ${cause}`);
  }

  async #connect(): Promise<void> {
    if (this.#closed) throw this.#lost('the back end was closed');
    if (this.#stream) return;
    const stream = await this.#wire.open();
    this.#stream = stream;
    // Whatever comes between operations is dropped.
    stream.resume();
    stream.on('error', () => stream.destroy()).on('end', () => stream.destroy());
    stream.once('close', () => {
      this.#stream = undefined;
      this.#kilohertz = undefined;
    });
  }

  /**
   * The board may be in the middle of an earlier frame, or of its reply, and then swallows a request. So it is asked
   * to zeroize, after ever longer silences, until that very request is answered.
   */
  async #synchronise(): Promise<number> {
    await this.#connect();
    const deadline = performance.now() + this.#wire.timeoutMs;
    for (let patience = 2.5 * SILENCE_MS; this.#kilohertz === undefined; patience *= 2) {
      const left = deadline - performance.now();
      if (left <= 0)
        throw this.#lost('no board answers. Check the port, the baud rate and that the bitstream is loaded');
      const tag = this.#nextTag();
      const find = (heard: Buffer): Reply | undefined => {
        const start = heard.lastIndexOf(Uint8Array.of(REPLY_MARK, tag, 0, 0, 0));
        const reply = start < 0 ? undefined : decodeReply(heard.subarray(start));
        return reply === 'corrupt' ? undefined : reply;
      };
      const request = encodeRequest(tag, 'zeroize', 'ML-KEM-512', new Uint8Array());
      this.#kilohertz = (await this.#ask(request, Math.min(patience, left), find))?.kilohertz;
    }
    return this.#kilohertz;
  }

  /** Sends a request, and listens until `parse` makes something of what has come, or the time is up. */
  async #ask<Result>(
    request: Buffer,
    timeoutMs: number,
    parse: (heard: Buffer) => Result | undefined,
  ): Promise<Result | undefined> {
    const stream = this.#stream;
    const unplugged = (): Failure => this.#lost('the port was unplugged or closed');
    if (!stream) throw unplugged();
    const heard = Buffer.alloc(MAX_HEARD);
    let length = 0;
    let stop!: () => void;
    return new Promise<Result | undefined>((resolve, reject) => {
      const timer = setTimeout(() => resolve(undefined), timeoutMs);
      const onClose = (): void => reject(unplugged());
      const onData = (chunk: Buffer): void => {
        length += chunk.copy(heard, length);
        const result = parse(heard.subarray(0, length));
        if (result !== undefined) resolve(result);
      };
      stop = () => {
        clearTimeout(timer);
        stream.off('data', onData).off('close', onClose);
        heard.fill(0);
      };
      stream.on('data', onData).on('close', onClose).write(request);
    }).finally(() => stop());
  }
}
