import type { Reassembly } from '../cells/fragments.ts';
import { ProtocolError, Reason } from '../cells/wire.ts';
import type { Channel } from './channel.ts';

// Made once: in a flood, a stack trace for each eviction would be most of the relay's garbage.
const TOO_OLD = new ProtocolError('a fragmented message was never finished', Reason.TIMEOUT);
const DISPLACED = new ProtocolError('a fragmented message had to make room for newer ones', Reason.RESOURCELIMIT);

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

    this.#deadline = setTimeout(() => this.#channel.fail(TOO_OLD), pool.limits.reassemblyMs);
    this.#join(link.unfinished, pool.limits.reassembliesPerLink);
    this.#join(pool.unfinished, pool.limits.reassemblies);
  }

  #join(slots: Set<ReassemblySlot>, limit: number): void {
    if (!this.#current || slots.add(this).size <= limit) return;
    const [oldest] = slots;
    oldest!.#channel.fail(DISPLACED);
  }
}
