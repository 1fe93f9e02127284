/** One end of the conversation between a client and one hop: messages, streams and the circuit's window. */
import { timingSafeEqual } from 'node:crypto';
import type { Digest, OnionLayer } from '../cells/onion.ts';
import {
  type Layout,
  type ReceivedMessage,
  RelayCommand,
  type RelayMessage,
  type Unpacker,
} from '../cells/relay-message.ts';
import { prefixed, ProtocolError, Reader, uint } from '../cells/wire.ts';
import type { Channel } from './channel.ts';
import { ReassemblySlot } from './reassembly-slot.ts';
import type { Stream, StreamEndpoint } from './stream.ts';

const WINDOW = 1000;
const INCREMENT = 100;
const SENDME_VERSION = 1;
/** Four zero bytes and sixteen random ones. */
const UNPREDICTABLE_PADDING = 20;
const { DATA, END, CONNECTED, SENDME, EXTEND2 } = RelayCommand;

export interface EndpointOptions {
  readonly channel: Channel;
  readonly layout: Layout;
  /** The layer whose digest covers what this end sends. */
  readonly outbound: OnionLayer;
  /** Encrypts and sends a sealed cell. */
  transmit(body: Buffer, early: boolean): void;
  /** Gets every message that is not about flow control or an existing stream. */
  onMessage(message: ReceivedMessage): void;
}

export class Endpoint implements StreamEndpoint {
  readonly streams = new Map<number, Stream>();
  readonly #options: EndpointOptions;
  readonly #unpacker: Unpacker;
  readonly #slot: ReassemblySlot;
  /** The streams that have data and window, next turn first. */
  readonly #writers = new Set<Stream>();
  readonly #outbox: RelayMessage[] = [];
  /** What the peer's next SENDMEs must quote. */
  readonly #expectedDigests: Digest[] = [];
  #window = WINDOW;
  #dataCellsReceived = 0;

  constructor(options: EndpointOptions) {
    this.#options = options;
    this.#unpacker = options.layout.unpacker();
    this.#slot = new ReassemblySlot(options.channel, options.channel.link.quota);
  }

  /** Queues a message, which may then share a cell with others of the same moment. */
  send(command: number, streamId: number, data: Buffer = Buffer.alloc(0)): void {
    if (this.#outbox.push({ command, streamId, data }) === 1) queueMicrotask(() => this.flush());
  }

  flush(): void {
    const { channel, layout, outbound } = this.#options;
    try {
      for (const { body, commands } of layout.pack(this.#outbox.splice(0))) {
        const digest = outbound.seal(body);
        if (commands.includes(DATA) && --this.#window % INCREMENT === 0) this.#expectedDigests.push(digest);
        this.#options.transmit(body, commands.includes(EXTEND2));
      }
    } catch (error) {
      channel.fail(error as Error);
    }
  }

  /** Sends stream data, a cell from each stream in turn, as far as the windows and the link allow. */
  pump(writer?: Stream): void {
    const { channel, layout } = this.#options;
    if (writer) this.#writers.add(writer);
    for (const stream of this.#writers) {
      if (this.#window === 0 || channel.congested) return;
      this.#writers.delete(stream);
      // A SENDME proves receipt only if the digest that it quotes could not have been guessed.
      const room = layout.maxData - (this.#window % INCREMENT === 1 ? UNPREDICTABLE_PADDING : 0);
      const hasMore = stream.sendData(room, (data) => {
        this.#outbox.push({ command: DATA, streamId: stream.id, data });
        this.flush();
      });
      if (hasMore) this.#writers.add(stream);
    }
  }

  /** Takes a decrypted cell that was recognised, with its digest. */
  receive(body: Buffer, digest: Digest, early: boolean): void {
    const messages = this.#unpacker.push(body, early);
    this.#slot.track(this.#unpacker.unfinished);
    // Windows count cells: each counts once for the circuit, and once for each stream that it has data for.
    const counted: number[] = [];
    for (const message of messages) {
      if (!this.#options.channel.open) return;
      const { command, streamId, data } = message;
      const stream = this.streams.get(streamId);
      if (command === DATA) {
        stream?.onData(data, !counted.includes(streamId));
        counted.push(streamId);
      } else if (command === SENDME && streamId === 0) this.#onSendme(data);
      else if (command === SENDME) stream?.onSendme();
      else if (command === END) stream?.onEnd(data[0]);
      else if (command === CONNECTED) stream?.emit('connect');
      else this.#options.onMessage(message);
    }
    // Stream windows bound the memory, so the circuit's window can open at once.
    if (counted.length > 0 && ++this.#dataCellsReceived % INCREMENT === 0) {
      this.send(SENDME, 0, Buffer.concat([uint(1, SENDME_VERSION), prefixed(2, Buffer.from(digest, 'latin1'))]));
    }
  }

  close(error?: Error): void {
    this.#slot.track(undefined);
    for (const stream of this.streams.values()) stream.destroy(error);
  }

  #onSendme(data: Buffer): void {
    const reader = new Reader('SENDME', data);
    const [version, quoted, expected] = [reader.uint(1), reader.prefixed(2), this.#expectedDigests.shift()];
    if (
      version !== SENDME_VERSION ||
      quoted.length !== expected?.length ||
      !timingSafeEqual(quoted, Buffer.from(expected, 'latin1'))
    ) {
      throw new ProtocolError('a SENDME acknowledges cells that were not sent');
    }
    this.#window += INCREMENT;
    this.pump();
  }
}
