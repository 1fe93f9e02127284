/** One TLS connection and the circuits that share it. */
import { randomInt } from 'node:crypto';
import type { TLSSocket } from 'node:tls';
import { type Cell, CellDecoder, Command, encodeCells } from '../cells/cell.ts';
import { ProtocolError, Reason } from '../cells/wire.ts';
import { type Carrier, Channel, type ChannelListener, type ChannelPool } from './channel.ts';
import type { LinkHandshake } from './link-handshake.ts';
import type { ReassemblyQuota, ReassemblySlot } from './reassembly-slot.ts';
import { tlsGroupOf } from './tls-groups.ts';

const TOP_BIT = 2 ** 31;
/** A circuit's turn is long enough for the fragments of one message to stay together. */
const CELLS_PER_TURN = 8;
const CELLS_PER_WRITE = 120;

/** A pool, as its links see it. */
export interface LinkOwner extends ChannelPool {
  readonly unfinished: Set<ReassemblySlot>;
  onCreate(channel: Channel): void;
  shedLoad(): void;
}

export class Link implements Carrier {
  readonly pool: LinkOwner;
  readonly channels = new Map<number, Channel>();
  /** The channels that have cells to send, next turn first. */
  readonly waiting = new Set<Channel>();
  readonly quota: ReassemblyQuota;
  /** Settles with the link handshake. */
  readonly opened: Promise<Link>;
  readonly closed: Promise<void>;
  /** The peer's RSA fingerprint, if it proved to be a relay. */
  peer: string | undefined;
  /** Such as "X25519", once the link is open. Only the side that connected knows it. */
  tlsGroup: string | undefined;
  error: Error | undefined;

  readonly #socket: TLSSocket;
  /** The side that connected sets the top bit of the circuit ids that it picks. */
  readonly #initiator: boolean;
  #opening: { steps: LinkHandshake; resolve(link: Link): void; reject(error: Error): void } | undefined;
  #deadline: NodeJS.Timeout;
  #flushDue = false;

  constructor(pool: LinkOwner, socket: TLSSocket, initiator: boolean, steps: LinkHandshake) {
    this.pool = pool;
    this.quota = { limits: pool.limits, onLink: new Set(), onAllLinks: pool.unfinished };
    this.#socket = socket;
    this.#initiator = initiator;
    this.opened = new Promise((resolve, reject) => (this.#opening = { steps, resolve, reject }));
    this.closed = new Promise((resolve) => socket.once('close', () => resolve()));
    this.#deadline = this.#closeLate('the link handshake');

    const decoder = new CellDecoder();
    socket.on('data', (chunk: Buffer) => decoder.push(chunk).forEach((cell) => this.#receive(cell)));
    socket.on('drain', () => this.#flush());
    socket.on('error', (error) => this.close(new ProtocolError(error.message.trim(), Reason.CONNECTFAILED)));
    socket.on('close', () => this.close(new ProtocolError('the peer closed the link', Reason.CONNECTFAILED)));
    socket.setNoDelay().setTimeout(pool.limits.idleMs);
    socket.on('timeout', () => {
      if (this.channels.size > 0 && !this.stalled) return;
      this.close(new ProtocolError('the link stood still', Reason.TIMEOUT));
    });
    steps.next();
  }

  /** The peer is not keeping up with what it is sent. */
  get stalled(): boolean {
    return this.#socket.writableNeedDrain;
  }

  /** Starts a circuit under a fresh id. */
  openChannel(listener: ChannelListener): Channel {
    if (this.error) throw this.error;
    let id: number;
    do id = randomInt(1, TOP_BIT) + (this.#initiator ? TOP_BIT : 0);
    while (this.channels.has(id));
    return new Channel(this, id, listener);
  }

  /** Gives a channel a turn. All that is queued in one round of the event loop shares TLS records. */
  schedule(channel: Channel): void {
    this.waiting.add(channel);
    if (this.#flushDue) return;
    this.#flushDue = true;
    setImmediate(() => {
      this.#flushDue = false;
      this.#flush();
      this.pool.shedLoad();
    });
  }

  /** Sends all that is queued, then closes. */
  end(): void {
    if (this.#opening) return this.close(new ProtocolError('the link was closed'));
    if (this.error) return;
    this.#deadline = this.#closeLate('closing the link');
    while (this.waiting.size > 0) this.#write();
    this.#socket.end();
  }

  close(error: Error): void {
    clearTimeout(this.#deadline);
    if (this.error) return;
    this.error = error;
    this.#socket.destroy();
    this.#opening?.reject(error);
    const lost = new ProtocolError(`the link was lost: ${error.message}`, Reason.CHANNEL_CLOSED);
    for (const channel of [...this.channels.values(), ...this.waiting]) channel.drop(lost);
  }

  #closeLate(what: string): NodeJS.Timeout {
    const { timeoutMs } = this.pool.limits;
    return setTimeout(() => this.close(new ProtocolError(`${what} timed out`, Reason.TIMEOUT)), timeoutMs);
  }

  #receive(cell: Cell): void {
    if (this.error) return;
    if (this.#opening) return this.#advanceHandshake(cell);
    const { circuitId, command } = cell;
    if (circuitId === 0 || command === Command.PADDING || command === Command.VPADDING) return;
    const channel = this.channels.get(circuitId);
    if (channel) return channel.receive(cell);

    // Whatever else comes for an unknown circuit was in flight when that circuit died.
    if (command !== Command.CREATE2) return;
    const created = new Channel(this, circuitId);
    if (circuitId >= TOP_BIT === this.#initiator)
      created.fail(new ProtocolError('the circuit id has the wrong top bit'));
    else this.pool.onCreate(created);
    created.receive(cell);
  }

  #advanceHandshake(cell: Cell): void {
    try {
      const step = this.#opening!.steps.next(cell);
      if (!step.done) return;
      this.peer = step.value;
      if (this.#initiator) this.tlsGroup = tlsGroupOf(this.#socket);
      clearTimeout(this.#deadline);
      this.#opening!.resolve(this);
      this.#opening = undefined;
    } catch (error) {
      this.close(error as Error);
    }
  }

  #flush(): void {
    while (this.waiting.size > 0 && this.#socket.writable && !this.stalled) this.#write();
  }

  #write(): void {
    const cells: Cell[] = [];
    for (const channel of this.waiting) {
      this.waiting.delete(channel);
      cells.push(...channel.take(CELLS_PER_TURN));
      if (channel.queued > 0) this.waiting.add(channel);
      if (cells.length >= CELLS_PER_WRITE) break;
    }
    this.#socket.write(encodeCells(cells));
  }
}
