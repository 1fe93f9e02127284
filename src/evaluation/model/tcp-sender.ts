/**
 * The sending half of TCP, as Linux runs it: selective acknowledgements, RACK and the tail loss probe
 * (RFC 8985), and the retransmission timer (RFC 6298). Handshake messages have one or two segments, so the timers
 * matter far more than the window does.
 */
import { Cubic, Reno } from './congestion.ts';
import { MSS, type Wire } from './wire.ts';

const MIN_RTO_MS = 200;
const MAX_RTO_MS = 120_000;
/** The kernel's timers fire about one tick late. */
export const TICK_MS = 4;
const DUPLICATE_THRESHOLD = 3;

/** Bytes from `start` up to `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Ack {
  readonly upTo: number;
  /** Where the segments start that came out of order. */
  readonly beyond: readonly number[];
  /** It answers a segment that had come before. */
  readonly duplicate: boolean;
}

interface Segment extends Span {
  state: 'flying' | 'lost' | 'arrived';
  sentAt: number;
  /** Its place among all transmissions. */
  order: number;
  resent: boolean;
}

export class TcpSender {
  readonly #wire: Wire;
  readonly #transmit: (span: Span) => void;
  readonly #unacknowledged: Segment[] = [];
  #written = 0;
  #sent = 0;
  #order = 0;
  #lastSentAt = 0;

  readonly #window: Reno;
  #windowFull = false;
  /** Recovery, and a probe, last until these bytes are acknowledged. */
  #recovery: number | undefined;
  #probe: number | undefined;

  #smoothedRtt: number;
  #rttDeviation = 0;
  #backoff = 1;
  /** The last transmission that is known to have arrived. */
  #newest = { order: 0, rtt: 0 };
  #timer = 0;

  constructor(wire: Wire, transmit: (span: Span) => void) {
    this.#wire = wire;
    this.#transmit = transmit;
    this.#smoothedRtt = wire.settings.rttMs;
    this.#window = wire.settings.congestionControl === 'cubic' ? new Cubic(wire.settings.rttMs) : new Reno();
  }

  /** Returns where these bytes lie in the stream. */
  write(bytes: number): Span {
    const span = { start: this.#written, end: (this.#written += bytes) };
    const idle = this.#unacknowledged.length === 0;
    const { now } = this.#wire.world;
    if (idle) this.#window.onResume(now - this.#lastSentAt, now);
    if (this.#fillWindow() && (idle || this.#mayProbe())) {
      this.#armTimer(this.#unacknowledged[0]!.sentAt + this.#timeout());
    }
    return span;
  }

  onAck({ upTo, beyond, duplicate }: Ack): void {
    const { now } = this.#wire.world;
    const segments = this.#unacknowledged;
    let firstNews: Segment | undefined;
    let anyResent = false;
    for (const segment of segments) {
      if (segment.state === 'arrived' || (segment.end > upTo && !beyond.includes(segment.start))) continue;
      firstNews ??= segment;
      anyResent ||= segment.resent;
      this.#onArrival(segment);
    }
    if (firstNews && !anyResent) this.#onRtt(now - firstNews.sentAt);
    const before = segments.length;
    while (segments.length > 0 && segments[0]!.end <= upTo) segments.shift();
    const advanced = segments.length < before;
    if (!advanced && !firstNews) return;

    if (this.#probe !== undefined && upTo >= this.#probe) {
      this.#probe = undefined;
      // Unless it came twice, the probe repaired a loss.
      if (!duplicate) this.#window.onLoss();
    }
    if (upTo >= (this.#recovery ?? Infinity)) this.#recovery = undefined;
    const waiting = this.#detectLosses();
    this.#fillWindow();
    if (advanced && !waiting) this.#armTimer(now + this.#timeout());
  }

  #onArrival(segment: Segment): void {
    const rtt = this.#wire.world.now - segment.sentAt;
    segment.state = 'arrived';
    // An answer that comes sooner than the link allows is for an earlier copy.
    const credible = !segment.resent || rtt >= this.#wire.settings.rttMs;
    if (credible && segment.order > this.#newest.order) this.#newest = { order: segment.order, rtt };
    if (!this.#windowFull) return;
    if (this.#window.size < this.#window.threshold) this.#window.size++;
    else if (this.#recovery === undefined) this.#window.avoidCongestion(this.#wire.world.now);
  }

  #onRtt(rtt: number): void {
    this.#rttDeviation += (Math.abs(rtt - this.#smoothedRtt) - this.#rttDeviation) / 4;
    this.#smoothedRtt += (rtt - this.#smoothedRtt) / 8;
    this.#backoff = 1;
  }

  /** RACK: a segment is lost once a later one has arrived, and time for reordering has passed. Says if it waits. */
  #detectLosses(): boolean {
    if (this.#unacknowledged.length === 0) return false;
    const overtaken = this.#in('flying').filter(({ order }) => order < this.#newest.order);
    if (overtaken.length === 0) return false;
    const patient = this.#recovery === undefined && this.#count('arrived') < DUPLICATE_THRESHOLD;
    const retransmit = (): void => {
      const lost = overtaken.filter(({ state }) => state === 'flying');
      for (const segment of lost) segment.state = 'lost';
      if (this.#recovery === undefined && lost[0]) {
        this.#window.onLoss();
        this.#startRecovery();
        this.#send(lost[0]);
      }
      this.#fillWindow();
      this.#armTimer(this.#wire.world.now + this.#timeout());
    };
    if (patient)
      this.#setTimer(overtaken.at(-1)!.sentAt + this.#newest.rtt + this.#wire.settings.rttMs / 4, retransmit);
    else retransmit();
    return true;
  }

  /** Arms the probe if one is allowed, and else the timeout. Neither fires after `deadline`. */
  #armTimer(deadline: number): void {
    const { world } = this.#wire;
    const count = this.#unacknowledged.length;
    if (count === 0) this.#timer++;
    else if (!this.#mayProbe()) this.#setTimer(deadline, () => this.#onTimeout());
    else {
      // A lone segment's acknowledgement may be delayed, so its probe waits much longer.
      const probeAt = world.now + 2 * this.#smoothedRtt + (count === 1 ? MIN_RTO_MS : 2);
      this.#setTimer(Math.min(probeAt, deadline), () => this.#onProbe());
    }
  }

  #mayProbe(): boolean {
    return this.#recovery === undefined && this.#probe === undefined && this.#count('arrived') === 0;
  }

  #onProbe(): void {
    if (this.#sent < this.#written) this.#send(this.#nextSegment());
    else {
      this.#probe = this.#sent;
      this.#send(this.#unacknowledged.at(-1)!);
    }
    this.#setTimer(this.#wire.world.now + this.#timeout(), () => this.#onTimeout());
  }

  #onTimeout(): void {
    if (this.#recovery === undefined) this.#window.onLoss();
    this.#window.onTimeout();
    this.#backoff *= 2;
    this.#startRecovery();
    for (const segment of this.#in('flying')) segment.state = 'lost';
    this.#fillWindow();
    this.#armTimer(this.#wire.world.now + this.#timeout());
  }

  #timeout(): number {
    return Math.min(this.#backoff * (this.#smoothedRtt + Math.max(4 * this.#rttDeviation, MIN_RTO_MS)), MAX_RTO_MS);
  }

  /** There is one timer: setting it cancels what it was set to. */
  #setTimer(time: number, action: () => void): void {
    const timer = ++this.#timer;
    this.#wire.world.at(time + TICK_MS, () => timer === this.#timer && action());
  }

  #startRecovery(): void {
    this.#recovery = this.#sent;
    this.#probe = undefined;
  }

  #in(state: Segment['state']): Segment[] {
    return this.#unacknowledged.filter((segment) => segment.state === state);
  }

  #count(state: Segment['state']): number {
    let count = 0;
    for (const segment of this.#unacknowledged) if (segment.state === state) count++;
    return count;
  }

  /** Sends what was lost, then what is new. Says whether anything went. */
  #fillWindow(): boolean {
    const before = this.#order;
    let room = Math.floor(this.#window.size) - this.#count('flying');
    for (const segment of this.#unacknowledged) if (segment.state === 'lost' && room-- > 0) this.#send(segment);
    for (; room > 0 && this.#sent < this.#written; room--) this.#send(this.#nextSegment());
    if (this.#order > before) this.#windowFull = room <= 0;
    return this.#order > before;
  }

  #nextSegment(): Segment {
    const start = this.#sent;
    const end = Math.min(start + MSS, this.#written);
    const segment: Segment = { start, end, state: 'flying', sentAt: 0, order: 0, resent: false };
    this.#sent = end;
    this.#unacknowledged.push(segment);
    return segment;
  }

  #send(segment: Segment): void {
    segment.resent = segment.order > 0;
    if (segment.resent) this.#wire.tally.retransmissions++;
    segment.state = 'flying';
    segment.sentAt = this.#lastSentAt = this.#wire.world.now;
    segment.order = ++this.#order;
    this.#transmit(segment);
  }
}
