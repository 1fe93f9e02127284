/** Settings that the command line needs before it loads anything else. */

export const MAX_HOPS = 8;

/** Where the hybrid is demanded. All but `classical` also use it wherever else they can. */
export const POLICIES = ['every-hop', 'last-hop', 'some-hop', 'classical'] as const;
export type Policy = (typeof POLICIES)[number];

/** What a client or a relay will spend on its peers. */
export interface Limits {
  /** For each of: opening a link, one hop's handshake, opening a stream, flushing a closed one. */
  readonly timeoutMs: number;
  /** A silent link closes after this long if it has no circuits, or if its peer has stopped reading. */
  readonly idleMs: number;
  /** From the first fragment of a message to its last. */
  readonly reassemblyMs: number;
  /** Unfinished messages, of at most 2,048 bytes each. Past either limit the oldest loses its circuit. */
  readonly reassembliesPerLink: number;
  readonly reassemblies: number;
  /** Cells that wait for their links. Past it, the circuits with the longest queues are destroyed. */
  readonly queuedCells: number;
  /** These three bind a relay only. */
  readonly links: number;
  readonly circuits: number;
  readonly streams: number;
}

export const DEFAULT_LIMITS: Limits = {
  timeoutMs: 30_000,
  idleMs: 180_000,
  reassemblyMs: 10_000,
  reassembliesPerLink: 256,
  reassemblies: 4096,
  queuedCells: 131_072,
  links: 1024,
  circuits: 32_768,
  streams: 2048,
};
