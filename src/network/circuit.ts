/** A circuit as its client sees it. */
import type { Duplex } from 'node:stream';
import { Command } from '../cells/cell.ts';
import { CLASSIC } from '../cells/classic-layout.ts';
import { decodeCreated2, encodeCreate2, encodeExtend2 } from '../cells/create.ts';
import { type HopLayers, hopLayers, unwrap, wrap } from '../cells/onion.ts';
import { PACKED, PACKED_EXTENSION } from '../cells/packed-layout.ts';
import { type ReceivedMessage, RelayCommand } from '../cells/relay-message.ts';
import { nameOf, ProtocolError, Reason, uint } from '../cells/wire.ts';
import { Failure, UsageError } from '../errors.ts';
import { decodeExtensions, type HandshakeName, startHandshake } from '../handshake/index.ts';
import type { Kem } from '../mlkem/index.ts';
import { formatPlace, parsePlace } from './address.ts';
import type { Channel } from './channel.ts';
import type { Descriptor } from './descriptor.ts';
import { Endpoint } from './endpoint.ts';
import type { Link } from './link.ts';
import { extensionList, PADDING_EXTENSION } from './padding.ts';
import { type PlannedHop, type Secrecy, secrecyOf } from './policy.ts';
import { Stream } from './stream.ts';

const MAX_STREAM_ID = 0xffff;
const IPV6_ALLOWED = 1;

export interface HopReport {
  readonly relay: Descriptor;
  readonly kem: HandshakeName;
  readonly padded: boolean;
  /** The cells that adding this hop put on the client's link. */
  readonly cellsSent: number;
  readonly cellsReceived: number;
  readonly milliseconds: number;
}

export interface CellEvent {
  readonly direction: 'sent' | 'received';
  /** Such as "CREATE2" or "RELAY_EARLY". */
  readonly command: string;
}

export interface Circuit {
  readonly hops: readonly HopReport[];
  readonly secrecy: Secrecy;
  /** The key exchange of the client's own link, such as "X25519". A client cannot see those of the others. */
  readonly tlsGroup: string | undefined;
  /** Resolves when the circuit is over: with the cause, or with nothing after `close`. */
  readonly closed: Promise<Error | undefined>;
  /** Opens a stream from the last hop. */
  connect(host: string, port: number): Promise<Duplex>;
  close(): void;
}

export class ClientCircuit implements Circuit {
  readonly hops: HopReport[] = [];
  readonly closed: Promise<Error | undefined>;
  readonly tlsGroup: string | undefined;
  readonly #channel: Channel;
  readonly #layers: HopLayers[] = [];
  readonly #endpoints: Endpoint[] = [];
  readonly #cells = { sent: 0, received: 0 };
  #resolveClosed!: (error: Error | undefined) => void;
  #onReply: ((reply: Buffer) => void) | undefined;
  #lastStreamId = 0;

  constructor(link: Link, onCell?: (event: CellEvent) => void) {
    this.tlsGroup = link.tlsGroup;
    this.closed = new Promise((resolve) => (this.#resolveClosed = resolve));
    this.#channel = link.openChannel({
      onMessage: (command, body) => this.#receive(command, body),
      onClose: (error) => this.#release(error),
      onDrain: () => this.#endpoints.at(-1)?.pump(),
      onCell: (direction, command) => {
        this.#cells[direction]++;
        onCell?.({ direction, command: nameOf(Command, command) });
      },
    });
  }

  get secrecy(): Secrecy {
    return secrecyOf(this.hops);
  }

  /** Adds a hop, or destroys the circuit. */
  async extend(hop: PlannedHop, kem: Kem): Promise<void> {
    const [start, before] = [performance.now(), { ...this.#cells }];
    const timer = this.#deadline((error) => this.#channel.fail(error));
    try {
      await this.#whileOpen(this.#handshake(hop, hop.kem === 'none' ? null : kem));
    } catch (error) {
      this.#channel.fail(error as Error);
      throw error;
    } finally {
      clearTimeout(timer);
    }
    const [cellsSent, cellsReceived] = [this.#cells.sent - before.sent, this.#cells.received - before.received];
    this.hops.push({ ...hop, cellsSent, cellsReceived, milliseconds: performance.now() - start });
  }

  async connect(host: string, port: number): Promise<Duplex> {
    const place = formatPlace(host.toLowerCase(), port);
    if (!parsePlace(place)?.port) throw new UsageError(`${JSON.stringify(place)} is not a host and a port`);
    if (!this.#channel.open) throw new Failure('the circuit is closed', { cause: await this.closed });
    const endpoint = this.#endpoints.at(-1)!;
    if (endpoint.streams.size === MAX_STREAM_ID) throw new Failure('the circuit has no free stream id');
    do this.#lastStreamId = (this.#lastStreamId % MAX_STREAM_ID) + 1;
    while (endpoint.streams.has(this.#lastStreamId));

    const stream = new Stream(endpoint, this.#lastStreamId, false);
    endpoint.send(RelayCommand.BEGIN, stream.id, Buffer.concat([Buffer.from(`${place}\0`), uint(4, IPV6_ALLOWED)]));
    const timer = this.#deadline((error) => stream.destroy(error));
    try {
      await new Promise((resolve, reject) => {
        // The error listener stays: a failure may follow CONNECTED before the caller can add one of its own.
        stream.once('connect', resolve).on('error', reject);
        stream.once('detach', () => reject(stream.errored ?? new Failure('the stream was closed')));
      });
      if (stream.errored) throw stream.errored;
      return stream;
    } catch (cause) {
      stream.destroy();
      throw new Failure(`cannot connect to ${place}: ${(cause as Error).message}`, { cause });
    } finally {
      clearTimeout(timer);
    }
  }

  close(): void {
    for (const endpoint of this.#endpoints) endpoint.flush();
    this.#channel.destroy(Reason.NONE);
    this.#release(undefined);
  }

  async #handshake({ relay, padded, kem: name }: PlannedHop, kem: Kem | null): Promise<void> {
    const asked = [...(relay.fragments ? [PACKED_EXTENSION] : []), ...(padded ? [PADDING_EXTENSION] : [])];
    const pending = await startHandshake(
      { identity: Buffer.from(relay.identity, 'hex'), onionKey: Buffer.from(relay.onionKey, 'hex') },
      { kem, message: extensionList(asked, name, 'request') },
    );
    try {
      const [create2, last] = [encodeCreate2(pending), this.#endpoints.at(-1)];
      if (last) last.send(RelayCommand.EXTEND2, 0, encodeExtend2({ target: relay, create2 }));
      else this.#channel.send(Command.CREATE2, create2);
      const reply = await this.#whileOpen(new Promise<Buffer>((resolve) => (this.#onReply = resolve)));

      const { keys, message } = await pending.finish(reply);
      const layers = hopLayers(relay.fragments ? PACKED : CLASSIC, keys);
      const granted = decodeExtensions(message);
      if (granted.has(PACKED_EXTENSION) !== relay.fragments) {
        throw new ProtocolError('the relay and its descriptor disagree on whether it fragments');
      }
      if (granted.has(PADDING_EXTENSION) !== padded) {
        throw new ProtocolError(`the relay ${padded ? 'did not pad its reply' : 'padded its reply unasked'}`);
      }
      this.#addEndpoint(layers);
    } finally {
      pending.abandon();
    }
  }

  #addEndpoint(layers: HopLayers): void {
    const index = this.#layers.push(layers) - 1;
    this.#endpoints[index] = new Endpoint({
      channel: this.#channel,
      layout: layers.layout,
      outbound: layers.forward,
      transmit: (body, early) =>
        this.#channel.send(early ? Command.RELAY_EARLY : Command.RELAY, wrap(this.#layers, index, body)),
      onMessage: (message) => this.#onRelayMessage(index, message),
    });
  }

  #receive(command: number, body: Buffer): void {
    if (command === Command.CREATED2) return this.#takeReply(0, body);
    if (command !== Command.RELAY) throw new ProtocolError(`a ${nameOf(Command, command)} cell came backward`);
    const cell = unwrap(this.#layers, body);
    if (!cell) throw new ProtocolError('a relay cell came from none of the hops');
    this.#endpoints[cell.index]!.receive(cell.body, cell.digest, false);
  }

  #onRelayMessage(index: number, { command, data }: ReceivedMessage): void {
    if (command === RelayCommand.EXTENDED2) this.#takeReply(index + 1, data);
    else if (command === RelayCommand.TRUNCATED)
      throw new ProtocolError(`hop ${index + 1} lost the rest of the circuit`);
  }

  #takeReply(index: number, body: Buffer): void {
    if (!this.#onReply || index !== this.#layers.length) throw new ProtocolError('a handshake reply came unasked');
    this.#onReply(decodeCreated2(body));
    this.#onReply = undefined;
  }

  #whileOpen<Result>(work: Promise<Result>): Promise<Result> {
    return Promise.race([
      work,
      this.closed.then((error) => Promise.reject(error ?? new Failure('the circuit is closed'))),
    ]);
  }

  #deadline(expire: (error: Error) => void): NodeJS.Timeout {
    const { timeoutMs } = this.#channel.link.pool.limits;
    return setTimeout(() => expire(new ProtocolError(`no answer came within ${timeoutMs / 1000} s`)), timeoutMs);
  }

  #release(error: Error | undefined): void {
    for (const endpoint of this.#endpoints) endpoint.close(error);
    this.#resolveClosed(error);
  }
}
