/** One circuit on one link. It sends and receives whole messages, and any fault in them closes this circuit only. */
import { BODY_LENGTH, type Cell, Command } from '../cells/cell.ts';
import { Defragmenter, fragment } from '../cells/fragments.ts';
import { nameOf, ProtocolError, Reason } from '../cells/wire.ts';
import { HandshakeError } from '../handshake/index.ts';
import { type ReassemblyQuota, ReassemblySlot } from './reassembly-slot.ts';
import type { Limits } from './settings.ts';

/** Streams pause while their circuit has this many cells waiting for the link. */
const CONGESTED_CELLS = 32;
/** A relay cell shares up to 8 KiB with others, and keeps it all alive. Past this many waiting, each is copied. */
const SHARING_CELLS = 2048;
const CIRCUIT_COMMANDS = new Set<number>([Command.CREATE2, Command.CREATED2, Command.RELAY, Command.RELAY_EARLY]);

export interface ChannelListener {
  /** A CREATE2, CREATED2, RELAY or RELAY_EARLY. Throwing destroys the circuit. */
  onMessage(command: number, body: Buffer): void;
  /** Called once, unless the listener itself called `destroy`. */
  onClose(error: Error): void;
  /** The queue has emptied. */
  onDrain?(): void;
  /** Sees every cell, fragments included. */
  onCell?(direction: 'sent' | 'received', command: number): void;
}

/** What the channels of one client or relay share. */
export interface ChannelPool {
  readonly limits: Limits;
  readonly isRelay: boolean;
  queuedCells: number;
}

/** A link, as its channels see it. */
export interface Carrier {
  readonly pool: ChannelPool;
  readonly quota: ReassemblyQuota;
  readonly peer: string | undefined;
  readonly channels: Map<number, Channel>;
  readonly waiting: Set<Channel>;
  schedule(channel: Channel): void;
}

function reasonFor(error: Error): number {
  if (error instanceof ProtocolError) return error.reason;
  return error instanceof HandshakeError ? Reason.PROTOCOL : Reason.INTERNAL;
}

export class Channel {
  readonly link: Carrier;
  listener: ChannelListener | undefined;
  readonly #id: number;
  readonly #queue: Cell[] = [];
  /** Both go when the channel closes, since a closed channel may still wait long to send its DESTROY. */
  #defragmenter: Defragmenter | undefined = new Defragmenter();
  #slot: ReassemblySlot | undefined;

  constructor(link: Carrier, id: number, listener?: ChannelListener) {
    this.link = link;
    this.listener = listener;
    this.#id = id;
    this.#slot = new ReassemblySlot(this, link.quota);
    link.channels.set(id, this);
  }

  get open(): boolean {
    return this.#defragmenter !== undefined;
  }

  get queued(): number {
    return this.#queue.length;
  }

  get congested(): boolean {
    return this.#queue.length >= CONGESTED_CELLS;
  }

  send(command: number, message: Buffer): void {
    if (!this.open) return;
    const { pool } = this.link;
    const copy = message.length === BODY_LENGTH && pool.queuedCells >= SHARING_CELLS;
    const kept = copy ? Buffer.allocUnsafeSlow(BODY_LENGTH).fill(message) : message;
    for (const cell of fragment(this.#id, command, kept)) {
      this.listener?.onCell?.('sent', cell.command);
      this.#queue.push(cell);
      pool.queuedCells++;
    }
    this.link.schedule(this);
  }

  /** Hands queued cells to the link. */
  take(count: number): Cell[] {
    const cells = this.#queue.splice(0, count);
    this.link.pool.queuedCells -= cells.length;
    if (this.#queue.length === 0) this.listener?.onDrain?.();
    return cells;
  }

  receive(cell: Cell): void {
    const defragmenter = this.#defragmenter;
    if (!defragmenter) return;
    try {
      this.listener?.onCell?.('received', cell.command);
      if (cell.command === Command.DESTROY) {
        const reason = nameOf(Reason, cell.body[0]!);
        return this.drop(new ProtocolError(`the circuit was destroyed (reason ${reason})`, Reason.DESTROYED));
      }
      const message = defragmenter.push(cell);
      this.#slot?.track(defragmenter.unfinished);
      if (message && CIRCUIT_COMMANDS.has(message.command)) this.listener?.onMessage(message.command, message.body);
    } catch (error) {
      this.fail(error as Error);
    }
  }

  /** Closes the channel. The DESTROY follows whatever is queued. */
  destroy(reason: number): void {
    // A reason from a client would tell the first hop what happened further on.
    this.send(Command.DESTROY, Buffer.from([this.link.pool.isRelay ? reason : Reason.NONE]));
    this.#release();
  }

  /** Closes the channel for a fault found on this side, and tells both the peer and the listener. */
  fail(error: Error): void {
    const { listener } = this;
    this.destroy(reasonFor(error));
    listener?.onClose(error);
  }

  /** Like `fail`, but gives up what is queued. The DESTROY that takes its place is all that remains. */
  shed(error: Error): void {
    this.link.pool.queuedCells -= this.#queue.splice(0, this.queued - (this.open ? 0 : 1)).length;
    this.fail(error);
  }

  /** Closes a channel whose peer is gone. */
  drop(error: Error): void {
    const { listener } = this;
    this.#release();
    this.take(this.queued);
    this.link.waiting.delete(this);
    listener?.onClose(error);
  }

  #release(): void {
    if (this.open) this.link.channels.delete(this.#id);
    this.#slot?.track(undefined);
    this.listener = this.#defragmenter = this.#slot = undefined;
  }
}
