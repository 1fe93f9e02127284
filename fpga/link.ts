/** The host's end of a board's UART, over any stream of bytes. */
import { randomInt } from 'node:crypto';
import type { Duplex } from 'node:stream';
import pLimit from 'p-limit';
import { FAULTS, REPLY_MARK, SILENCE_MS } from '../hw-gen/board/protocol.ts';
import type { Device } from '../hw-gen/mlkem/device.ts';
import { Failure } from '../src/errors.ts';
import { type Reply, coreStatusOf, decodeReply, encodeRequest, faultOf } from './frames.ts';

export interface Wire {
  /** For errors. */
  readonly name: string;
  /** Called again after the stream has closed. Destroying the stream must release what it holds. */
  readonly open: () => Promise<Duplex>;
  /** How long a request may wait for its reply. */
  readonly timeoutMs: number;
}

export interface BoardFacts {
  readonly mhz: number;
  readonly keySlots: number;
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
  /** Set while the board is known to be waiting for a request. */
  #board?: BoardFacts;

  constructor(wire: Wire) {
    this.#wire = wire;
  }

  /** Checks that a board is there. */
  greet(): Promise<BoardFacts> {
    return this.#inTurn(() => this.#synchronise());
  }

  readonly device: Device = (request) =>
    this.#inTurn(async () => {
      await this.#synchronise();
      const frame = encodeRequest(this.#nextTag(), request);
      const reply = await this.#ask(frame, this.#wire.timeoutMs, decodeReply).finally(() => frame.fill(0));
      if (reply === undefined) throw this.#lost(`no whole reply came within ${this.#wire.timeoutMs / 1000} s`);
      if (reply === 'corrupt') throw this.#lost('the reply was corrupted on its way');
      const [status, fault] = [coreStatusOf(reply), faultOf(reply)];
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
    this.#board = undefined;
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
      this.#board = undefined;
    });
  }

  /**
   * The board may be in the middle of an earlier frame, or of its reply, and then swallows a request. So it is asked
   * to zeroize, after ever longer silences, until that very request is answered. That empties its key slots.
   */
  async #synchronise(): Promise<BoardFacts> {
    await this.#connect();
    const deadline = performance.now() + this.#wire.timeoutMs;
    for (let patience = 2.5 * SILENCE_MS; this.#board === undefined; patience *= 2) {
      const left = deadline - performance.now();
      if (left <= 0)
        throw this.#lost('no board answers. Check the port, the baud rate and that the bitstream is loaded');
      const tag = this.#nextTag();
      const find = (heard: Buffer): Reply | undefined => {
        const start = heard.lastIndexOf(Uint8Array.of(REPLY_MARK, tag, 0, 0, 0));
        const reply = start < 0 ? undefined : decodeReply(heard.subarray(start));
        return reply === 'corrupt' ? undefined : reply;
      };
      const request = encodeRequest(tag, { command: 'zeroize', set: 'ML-KEM-512', input: new Uint8Array() });
      const reply = await this.#ask(request, Math.min(patience, left), find);
      this.#board = reply && { mhz: reply.kilohertz / 1000, keySlots: reply.cycles };
    }
    return this.#board;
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
