/**
 * The frames on a board's UART, for both of its ends. See docs/boards.md. They carry a length and escape nothing, so
 * that their time on the wire depends on no secret. Numbers go lowest byte first.
 */
import { crc32 } from 'node:zlib';
import { KEM_NAMES, type KemName } from '../../src/mlkem/params.ts';
import { KEM_COMMANDS, KEM_OPERATIONS, type KemCommand, packetBytes, packetsOf } from '../mlkem/interface.ts';

/** They differ, so that an echo is never taken for an answer. A new layout would take new ones. */
export const [REQUEST_MARK, REPLY_MARK] = [0x4b, 0x6b];

/** The fields before a reply's payload, with their bytes. */
export const REPLY_HEADER = { mark: 1, tag: 1, status: 1, length: 2, cycles: 3, kilohertz: 3 } as const;
export type ReplyField = keyof typeof REPLY_HEADER;
export const REPLY_HEADER_BYTES: number = packetBytes(REPLY_HEADER);
export const CHECKSUM_BYTES = 4;

/** A payload is a whole number of the widest core's words. */
export const PAYLOAD_STEP = 8;
export const MAX_PAYLOAD: number = Math.max(
  ...KEM_NAMES.flatMap((set) => KEM_OPERATIONS.flatMap((name) => Object.values(packetsOf(name, set)).map(packetBytes))),
);

/** The USB adapters of both shipped boards make it exactly. */
export const DEFAULT_BAUD = 1_000_000;

/** A silence of this length ends a frame. USB adapters pause for far less. */
export const SILENCE_MS = 100;

/** Why a board refuses a frame. Their codes start at FIRST_FAULT; those below are the core's statuses. */
export const FAULTS = {
  corrupt: 'the request was corrupted on its way',
  abandoned: 'the request broke off before its end',
  malformed: 'the request had an impossible command or length',
} as const;
export type Fault = keyof typeof FAULTS;
export const FAULT_NAMES = Object.keys(FAULTS) as Fault[];
export const FIRST_FAULT = 8;

/** What CRC-32 gives for any bytes that end in their own CRC-32. */
export const CHECKED_CRC: number = crc32(new Uint8Array(CHECKSUM_BYTES));

export function withChecksum(...parts: Uint8Array[]): Buffer {
  const frame = Buffer.concat([...parts, new Uint8Array(CHECKSUM_BYTES)]);
  frame.writeUInt32LE(crc32(frame.subarray(0, -CHECKSUM_BYTES)), frame.length - CHECKSUM_BYTES);
  return frame;
}

export function encodeRequest(tag: number, command: KemCommand, set: KemName, payload: Uint8Array): Buffer {
  const code = KEM_COMMANDS.indexOf(command) | (KEM_NAMES.indexOf(set) << 2);
  return withChecksum(Uint8Array.of(REQUEST_MARK, tag, code, payload.length, payload.length >> 8), payload);
}

export type Reply = Readonly<Record<ReplyField, number>> & { readonly payload: Uint8Array };

/** The reply that `bytes` start with, or undefined if more of it is to come. */
export function decodeReply(bytes: Buffer): Reply | 'corrupt' | undefined {
  if (bytes.length < REPLY_HEADER_BYTES) return undefined;
  let offset = 0;
  const fields = Object.entries(REPLY_HEADER).map(([name, size]) => [
    name,
    bytes.readUIntLE((offset += size) - size, size),
  ]);
  const header = Object.fromEntries(fields) as Record<ReplyField, number>;
  if (header.mark !== REPLY_MARK || header.length > MAX_PAYLOAD) return 'corrupt';
  const end = REPLY_HEADER_BYTES + header.length;
  if (bytes.length < end + CHECKSUM_BYTES) return undefined;
  if (crc32(bytes.subarray(0, end + CHECKSUM_BYTES)) !== CHECKED_CRC) return 'corrupt';
  return { ...header, payload: new Uint8Array(bytes.subarray(REPLY_HEADER_BYTES, end)) };
}
