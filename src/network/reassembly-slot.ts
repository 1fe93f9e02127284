import type { Reassembly } from '../cells/fragments.ts';
import { ProtocolError, Reason } from '../cells/wire.ts';
import type { Limits } from './settings.ts';

// Made once: in a flood, a stack trace for each eviction would be most of the relay's garbage.
const TOO_OLD = new ProtocolError('a fragmented message was never finished', Reason.TIMEOUT);
const DISPLACED = new ProtocolError('a fragmented message had to make room for newer ones', Reason.RESOURCELIMIT);

/** The slots that hold an unfinished message, oldest first: those of one link, and those of all links. */
export interface ReassemblyQuota {
  readonly limits: Limits;
  readonly onLink: Set<ReassemblySlot>;
  readonly onAllLinks: Set<ReassemblySlot>;
}

interface Failable {
  fail(error: Error): void;
}

/**
 * Bounds the unfinished messages of one source in age, per link and in total. When room runs out the oldest
 * goes, not the newest: an honest sender finishes at once, so a flood displaces only itself.
 */
export class ReassemblySlot {
  readonly #circuit: Failable;
  readonly #quota: ReassemblyQuota;
  #current: Reassembly | undefined;
  #deadline: NodeJS.Timeout | undefined;

  constructor(circuit: Failable, quota: ReassemblyQuota) {
    this.#circuit = circuit;
    this.#quota = quota;
  }

  /** Call after every cell with what is now unfinished, and with nothing when the circuit closes. */
  track(unfinished: Reassembly | undefined): void {
    if (unfinished === this.#current) return;
    const { limits, onLink, onAllLinks } = this.#quota;
    this.#current?.discard();
    this.#current = unfinished;
    clearTimeout(this.#deadline);
    onLink.delete(this);
    onAllLinks.delete(this);
    if (!unfinished) return;

    this.#deadline = setTimeout(() => this.#circuit.fail(TOO_OLD), limits.reassemblyMs);
    this.#join(onLink, limits.reassembliesPerLink);
    this.#join(onAllLinks, limits.reassemblies);
  }

  #join(slots: Set<ReassemblySlot>, limit: number): void {
    if (!this.#current || slots.add(this).size <= limit) return;
    const [oldest] = slots;
    oldest!.#circuit.fail(DISPLACED);
  }
}
