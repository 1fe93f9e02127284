/** One direction of a link: a queue, a delay, and then the chance of loss. */
import { CELL_LENGTH } from '../../cells/cell.ts';
import type { CongestionControl } from './congestion.ts';
import { Server, type World } from './events.ts';

/** An MTU of 1,500 with its Ethernet header. */
export const FRAME = 1514;
/** Ethernet, IPv4, and TCP with timestamps. */
export const HEADERS = 66;
export const MSS: number = FRAME - HEADERS;
/** The header, content type and tag of a TLS 1.3 record. */
const TLS_RECORD = 22;

/** The cells of one message share a TLS record. */
export const streamBytes = (cells: number): number => cells * CELL_LENGTH + TLS_RECORD;
export const segmentsOf = (cells: number): number => Math.ceil(streamBytes(cells) / MSS);
export const frameBytes = (cells: number): number => streamBytes(cells) + HEADERS * segmentsOf(cells);

export interface LinkSettings {
  readonly rttMs: number;
  readonly bandwidthMbps: number;
  readonly load: number;
  readonly loss: number;
  readonly lossBurstMs: number;
  readonly burstBytes: number;
  readonly congestionControl: CongestionControl;
}

/** What all the links of a simulation have done. */
export interface Tally {
  bytes: number;
  retransmissions: number;
  /** Spent by whole messages behind an earlier one's lost segment. */
  headOfLineMs: number;
}

/** Outages of `lossBurstMs` start at random, and may overlap. With this mean gap they cover the share `loss` of time. */
export function outageGapMs({ loss, lossBurstMs }: Pick<LinkSettings, 'loss' | 'lossBurstMs'>): number {
  return lossBurstMs / -Math.log1p(-loss);
}

export class Wire {
  readonly world: World;
  readonly settings: LinkSettings;
  readonly tally: Tally;
  readonly #msPerByte: number;
  readonly #queue: Server;
  #lastDeparture = -Infinity;
  #lastOutage = -Infinity;

  constructor(world: World, settings: LinkSettings, tally: Tally) {
    this.world = world;
    this.settings = settings;
    this.tally = tally;
    this.#msPerByte = 8e-3 / settings.bandwidthMbps;
    this.#queue = new Server(world, settings.load, FRAME * this.#msPerByte);
  }

  send(payload: number, arrive: () => void): void {
    const { world, settings } = this;
    this.tally.bytes += payload + HEADERS;
    const sent = this.#queue.serve((payload + HEADERS) * this.#msPerByte) - settings.burstBytes * this.#msPerByte;
    const departure = Math.max(sent, world.now);
    const lost = settings.lossBurstMs > 0 ? this.#inOutage(departure) : world.random() < settings.loss;
    if (!lost) world.at(departure + settings.rttMs / 2, arrive);
  }

  /** Only the latest outage matters. Seen backwards from any moment, the time to its start is exponential. */
  #inOutage(time: number): boolean {
    const start = time - this.world.exponential(outageGapMs(this.settings));
    if (start > this.#lastDeparture) this.#lastOutage = start;
    this.#lastDeparture = time;
    return time - this.#lastOutage < this.settings.lossBurstMs;
  }
}
