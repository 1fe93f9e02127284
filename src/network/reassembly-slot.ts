import type { Reassembly } from '../cells/fragments.ts';
import { ProtocolError, Reason } from '../cells/wire.ts';
import type { Channel } from './channel.ts';

/**
 * Bounds the unfinished messages of one source in age, per link and in total. When room runs out the oldest
 * goes, not the newest: an honest sender finishes at once, so a flood displaces only itself.
 */
export class ReassemblySlot {
  readonly #channel: Channel;
  #current: Reassembly | undefined;
  #deadline: NodeJS.Timeout | undefined;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** Call after every cell with what is now unfinished, and with nothing when the circuit closes. */
  track(unfinished: Reassembly | undefined): void {
    if (unfinished === this.#current) return;
    const { link } = this.#channel;
    const { pool } = link;
    this.#current?.discard();
    this.#current = unfinished;
    clearTimeout(this.#deadline);
    link.unfinished.delete(this);
    pool.unfinished.delete(this);
    if (!unfinished) return;

    this.#deadline = setTimeout(() => this.#evict('was never finished', Reason.TIMEOUT), pool.limits.reassemblyMs);
    this.#join(link.unfinished, pool.limits.reassembliesPerLink);
    this.#join(pool.unfinished, pool.limits.reassemblies);
  }

  #join(slots: Set<ReassemblySlot>, limit: number): void {
    if (!this.#current || slots.add(this).size <= limit) return;
    const [oldest] = slots;
    oldest!.#evict('had to make room for newer ones', Reason.RESOURCELIMIT);
  }

  #evict(why: string, reason: number): void {
    this.#channel.fail(new ProtocolError(`a fragmented message ${why}`, reason));
  }
}
