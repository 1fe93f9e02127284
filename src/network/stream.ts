/** A Tor stream as a Node Duplex. Tor has no half-close: an END from either side closes both directions. */
import { Duplex } from 'node:stream';
import { EndReason, RelayCommand } from '../cells/relay-message.ts';
import { nameOf, ProtocolError } from '../cells/wire.ts';
import { Failure } from '../errors.ts';

const WINDOW = 500;
const INCREMENT = 50;

type Callback = (error?: Error | null) => void;

/** An endpoint, as its streams see it. */
export interface StreamEndpoint {
  readonly streams: Map<number, Stream>;
  send(command: number, streamId: number, data?: Buffer): void;
  pump(writer: Stream): void;
}

export class Stream extends Duplex {
  readonly id: number;
  readonly #endpoint: StreamEndpoint;
  readonly #atExit: boolean;
  /** No END has been sent or received. */
  #open = true;
  #window = WINDOW;
  #writing: { data: Buffer; done: Callback } | undefined;
  #arrived: Buffer[] = [];
  #unacknowledged = 0;
  #readerKeepsUp = true;

  constructor(endpoint: StreamEndpoint, id: number, atExit: boolean) {
    super({ allowHalfOpen: false, highWaterMark: 65_536 });
    this.id = id;
    this.#endpoint = endpoint;
    this.#atExit = atExit;
    endpoint.streams.set(id, this);
  }

  /** Sends END, unless one has passed already. What has arrived can still be read. */
  sendEnd(reason: number): void {
    // A client gives no reason, which could tell the exit something about it.
    if (this.#open) this.#endpoint.send(RelayCommand.END, this.id, Buffer.of(this.#atExit ? reason : EndReason.MISC));
    this.#detach();
  }

  /** Passes at most `room` bytes to `send`, which must copy them. Returns whether more could go now. */
  sendData(room: number, send: (data: Buffer) => void): boolean {
    const writing = this.#writing;
    if (!writing || this.#window === 0) return false;
    this.#window--;
    send(writing.data.subarray(0, room));
    writing.data = writing.data.subarray(room);
    if (writing.data.length > 0) return true;
    this.#finishWrite();
    return false;
  }

  onData(data: Buffer, inNewCell: boolean): void {
    if (inNewCell && ++this.#unacknowledged > WINDOW) throw new ProtocolError("a stream's window was overrun");
    // The cells of one TLS record reach the reader as one chunk.
    if (this.#arrived.push(data) === 1) queueMicrotask(() => this.#deliver());
  }

  onSendme(): void {
    this.#window += INCREMENT;
    if (this.#window > WINDOW) throw new ProtocolError('a stream SENDME acknowledges cells that were not sent');
    this.#endpoint.pump(this);
  }

  onEnd(reason: number = EndReason.MISC): void {
    const failed = !this.#atExit && reason !== EndReason.DONE;
    if (failed) {
      this.#open = false;
      this.destroy(new Failure(`the exit closed the stream (reason ${nameOf(EndReason, reason)})`));
    }
    this.#detach();
  }

  override _read(): void {
    this.#readerKeepsUp = true;
    this.#acknowledge();
  }

  override _writev(chunks: { chunk: Buffer }[], done: Callback): void {
    const data = chunks.length === 1 ? chunks[0]!.chunk : Buffer.concat(chunks.map(({ chunk }) => chunk));
    if (data.length === 0) return done();
    this.#writing = { data, done };
    if (this.#open) this.#endpoint.pump(this);
    else this.#refuseWrite();
  }

  override _final(done: Callback): void {
    this.sendEnd(EndReason.DONE);
    done();
  }

  override _destroy(error: Error | null, done: Callback): void {
    this.sendEnd(EndReason.MISC);
    done(error);
  }

  #deliver(): void {
    if (this.#arrived.length === 0 || this.destroyed) return;
    // Set first, because push() may call _read(), which has the last word.
    this.#readerKeepsUp = false;
    if (this.push(Buffer.concat(this.#arrived.splice(0)))) this.#readerKeepsUp = true;
    this.#acknowledge();
  }

  /** Withholding SENDMEs from a slow reader's stream is what carries back-pressure across the circuit. */
  #acknowledge(): void {
    for (; this.#open && this.#readerKeepsUp && this.#unacknowledged >= INCREMENT; this.#unacknowledged -= INCREMENT) {
      this.#endpoint.send(RelayCommand.SENDME, this.id);
    }
  }

  #detach(): void {
    this.#open = false;
    if (this.#endpoint.streams.get(this.id) !== this) return;
    this.#endpoint.streams.delete(this.id);
    this.#deliver();
    if (!this.destroyed) this.push(null);
    this.#refuseWrite();
    this.emit('detach');
  }

  /** A client must learn that its data went nowhere. An exit must go on, to deliver what the client sent last. */
  #refuseWrite(): void {
    if (!this.#writing) return;
    this.#finishWrite(this.#atExit ? null : new Failure('the stream was closed before all data was sent'));
  }

  #finishWrite(error?: Error | null): void {
    const writing = this.#writing;
    this.#writing = undefined;
    writing?.done(error);
  }
}
