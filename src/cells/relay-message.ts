/** The messages that a client exchanges with one hop, whichever layout carries them. */
import { randomFillSync } from 'node:crypto';
import { BODY_LENGTH } from './cell.ts';
import type { Reassembly } from './fragments.ts';

export const RelayCommand = {
  BEGIN: 1,
  DATA: 2,
  END: 3,
  CONNECTED: 4,
  SENDME: 5,
  TRUNCATE: 8,
  TRUNCATED: 9,
  DROP: 10,
  RESOLVE: 11,
  RESOLVED: 12,
  BEGIN_DIR: 13,
  EXTEND2: 14,
  EXTENDED2: 15,
} as const;

export const EndReason = {
  MISC: 1,
  RESOLVEFAILED: 2,
  CONNECTREFUSED: 3,
  EXITPOLICY: 4,
  DESTROY: 5,
  DONE: 6,
  TIMEOUT: 7,
  NOROUTE: 8,
  HIBERNATING: 9,
  INTERNAL: 10,
  RESOURCELIMIT: 11,
  CONNRESET: 12,
  TORPROTOCOL: 13,
  NOTDIRECTORY: 14,
} as const;

export interface RelayMessage {
  readonly command: number;
  /** 0 for a message about the circuit. */
  readonly streamId: number;
  readonly data: Buffer;
}

export interface ReceivedMessage extends RelayMessage {
  /** Whether its header came in a RELAY_EARLY cell. */
  readonly early: boolean;
}

export interface PackedCell {
  /** Not yet digested or encrypted. */
  readonly body: Buffer;
  /** The messages whose headers it holds. */
  readonly commands: number[];
}

/** Reads one direction of one hop. */
export interface Unpacker {
  readonly unfinished?: Reassembly | undefined;
  /** Returns the messages that end in this cell. */
  push(body: Buffer, early: boolean): ReceivedMessage[];
}

export interface Layout {
  /** Where the two zero bytes of `recognized` stand. */
  readonly recognized: number;
  readonly digest: { readonly start: number; readonly end: number };
  /** The most that one DATA message holds. */
  readonly maxData: number;
  pack(messages: readonly RelayMessage[]): PackedCell[];
  unpacker(): Unpacker;
}

/** Four zero bytes follow the content, then random ones, which make the running digest unpredictable. */
export function pad(body: Buffer, contentEnd: number): void {
  if (contentEnd + 4 < body.length) randomFillSync(body, contentEnd + 4);
}

/** A zeroed cell body from Node's pool, which is several times quicker than memory of its own. */
export const blankBody = (): Buffer => Buffer.allocUnsafe(BODY_LENGTH).fill(0);
