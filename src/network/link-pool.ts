/** All the links of one client or relay, and the budgets that they share. */
import type { Socket } from 'node:net';
import { connect, TLSSocket } from 'node:tls';
import type { LinkTarget } from '../cells/create.ts';
import { ProtocolError, Reason } from '../cells/wire.ts';
import type { Credentials } from './certificates.ts';
import type { Channel } from './channel.ts';
import { DEFAULT_LIMITS, type Limits } from './settings.ts';
import { initiate, respond } from './link-handshake.ts';
import { Link, type LinkOwner } from './link.ts';
import type { ReassemblySlot } from './reassembly-slot.ts';
import { TLS_GROUPS } from './tls-groups.ts';

/** What makes a pool a relay's. */
export interface RelayRole {
  credentials(): Credentials;
  /** A peer has begun a circuit: give the channel a listener, or fail it. */
  onCreate(channel: Channel): void;
}

export class LinkPool implements LinkOwner {
  readonly limits: Limits;
  readonly links = new Set<Link>();
  readonly unfinished = new Set<ReassemblySlot>();
  queuedCells = 0;
  readonly #relay: RelayRole | undefined;
  readonly #outgoing = new Map<string, Link>();

  constructor(limits: Partial<Limits> = {}, relay?: RelayRole) {
    const given = Object.entries(limits).filter(([, value]) => value !== undefined);
    this.limits = { ...DEFAULT_LIMITS, ...Object.fromEntries(given) };
    this.#relay = relay;
  }

  get isRelay(): boolean {
    return this.#relay !== undefined;
  }

  onCreate(channel: Channel): void {
    if (this.#relay) this.#relay.onCreate(channel);
    else channel.fail(new ProtocolError('a client accepts no circuits'));
  }

  /** A link to `target`, which has proved its identities. One that is open or opening is shared. */
  async open(target: LinkTarget): Promise<Link> {
    const key = [target.address, target.port, target.rsaFingerprint, target.identity].join();
    const known = this.#outgoing.get(key);
    if (known && !known.error) return known.opened;
    if (this.#relay && this.links.size >= this.limits.links) {
      throw new ProtocolError('there are too many links', Reason.RESOURCELIMIT);
    }
    // The web's PKI plays no part: the CERTS cell vouches for the TLS certificate.
    const socket = connect({
      host: target.address,
      port: target.port,
      rejectUnauthorized: false,
      ecdhCurve: TLS_GROUPS,
    });
    const link = this.#add(new Link(this, socket, true, initiate(socket, target, this.#relay?.credentials())));
    this.#outgoing.set(key, link);
    void link.closed.then(() => this.#outgoing.get(key) === link && this.#outgoing.delete(key));
    return link.opened;
  }

  /** Takes a connection that a relay's server accepted. */
  accept(connection: Socket): Promise<Link> {
    const credentials = this.#relay!.credentials();
    const socket = new TLSSocket(connection, { isServer: true, secureContext: credentials.tls });
    return this.#add(new Link(this, socket, false, respond(socket, credentials))).opened;
  }

  /** Keeps the queues within their limit, at the cost of those who fill them. */
  shedLoad(): void {
    if (this.queuedCells <= this.limits.queuedCells) return;
    const error = new ProtocolError('too many cells are waiting for their links', Reason.RESOURCELIMIT);
    const longestFirst = [...this.links]
      .flatMap((link) => Array.from(link.waiting, (channel) => ({ link, channel })))
      .sort((a, b) => b.channel.queued - a.channel.queued);
    for (const { link, channel } of longestFirst) {
      // Going well below the limit spreads the cost of the sort.
      if (this.queuedCells <= 0.75 * this.limits.queuedCells) return;
      if (channel.queued > 1) channel.shed(error);
      else if (link.stalled) link.close(error);
    }
  }

  /** Ends every link with `how`, and waits for the sockets. */
  async close(how: (link: Link) => void): Promise<void> {
    await Promise.all([...this.links].map((link) => (how(link), link.closed)));
  }

  #add(link: Link): Link {
    this.links.add(link);
    void link.closed.then(() => this.links.delete(link));
    return link;
  }
}
