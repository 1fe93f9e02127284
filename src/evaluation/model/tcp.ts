/** One end of an open TLS connection: whole messages, delivered in order, over segments that may be lost. */
import { type Ack, type Span, TcpSender, TICK_MS } from './tcp-sender.ts';
import { streamBytes, type Wire } from './wire.ts';

const DELAYED_ACK_MS = 40;
/** What a receiver takes for a full segment until it has seen a longer one. */
const DEFAULT_MSS = 536;
const CELLS_PER_RECORD = 31;
const NONE: readonly number[] = [];

interface TlsRecord extends Span {
  readonly deliveries: readonly (() => void)[];
  missing: number;
  wholeAt: number;
}

export class TcpEnd {
  readonly #wire: Wire;
  readonly #sender: TcpSender;
  #peer!: TcpEnd;
  #filling: { cells: number; readonly deliveries: (() => void)[] } | undefined;
  readonly #incoming: TlsRecord[] = [];
  #received = 0;
  #acknowledged = 0;
  /** The ends of the segments that came out of order, by their starts. */
  readonly #early = new Map<number, number>();
  #longestSegment = DEFAULT_MSS;
  #lastArrival = -Infinity;
  /** Linux delays acknowledgements while replies have been following soon enough to carry them. */
  #interactive = false;

  /** The two ends of a connection, each of which sends on its own wire. */
  static pair(forward: Wire, backward: Wire): { near: TcpEnd; far: TcpEnd } {
    const [near, far] = [new TcpEnd(forward), new TcpEnd(backward)];
    [near.#peer, far.#peer] = [far, near];
    return { near, far };
  }

  private constructor(wire: Wire) {
    this.#wire = wire;
    this.#sender = new TcpSender(wire, (span) => {
      if (wire.world.now - this.#lastArrival < DELAYED_ACK_MS) this.#interactive = true;
      this.#sendPacket(span);
    });
  }

  /** Messages of the same moment share a TLS record, of which nothing can be read until all of it has come. */
  send(cells: number, deliver: () => void): void {
    if (!this.#filling || this.#filling.cells + cells > CELLS_PER_RECORD) {
      const record = (this.#filling = { cells: 0, deliveries: [] });
      this.#wire.world.at(this.#wire.world.now, () => {
        this.#filling = undefined;
        const { start, end } = this.#sender.write(streamBytes(record.cells));
        this.#peer.#incoming.push({ start, end, deliveries: record.deliveries, missing: end - start, wholeAt: 0 });
      });
    }
    this.#filling.cells += cells;
    this.#filling.deliveries.push(deliver);
  }

  #sendPacket(data?: Span, duplicate = false): void {
    const ack: Ack = { upTo: this.#received, beyond: this.#early.size > 0 ? [...this.#early.keys()] : NONE, duplicate };
    const peer = this.#peer;
    this.#acknowledged = this.#received;
    this.#wire.send(data ? data.end - data.start : 0, () => {
      peer.#sender.onAck(ack);
      if (data) peer.#onData(data);
    });
  }

  #onData({ start, end }: Span): void {
    const { world, tally } = this.#wire;
    this.#lastArrival = world.now;
    if (end <= this.#received || (this.#early.size > 0 && this.#early.has(start))) {
      this.#interactive = false;
      return this.#sendPacket(undefined, true);
    }
    for (const record of this.#incoming) {
      const share = Math.min(end, record.end) - Math.max(start, record.start);
      if (share > 0 && (record.missing -= share) === 0) record.wholeAt = world.now;
    }
    const inOrder = start === this.#received && this.#early.size === 0;
    if (inOrder) this.#received = end;
    else this.#reorder(start, end);

    this.#longestSegment = Math.max(this.#longestSegment, end - start);
    if (inOrder && this.#interactive && this.#received - this.#acknowledged <= this.#longestSegment) this.#delayAck();
    else this.#sendPacket();

    while (this.#incoming[0] && this.#incoming[0].end <= this.#received) {
      const record = this.#incoming.shift()!;
      tally.headOfLineMs += (world.now - record.wholeAt) * record.deliveries.length;
      for (const deliver of record.deliveries) deliver();
    }
  }

  #reorder(start: number, end: number): void {
    this.#early.set(start, end);
    for (let next; (next = this.#early.get(this.#received)); this.#received = next) this.#early.delete(this.#received);
  }

  #delayAck(): void {
    const { world } = this.#wire;
    const due = this.#received;
    world.at(world.now + DELAYED_ACK_MS + TICK_MS, () => {
      if (this.#acknowledged >= due) return;
      this.#interactive = false;
      this.#sendPacket();
    });
  }
}
