/** The host's side of the frames in hw-gen/board/protocol.ts. */
import { crc32 } from 'node:zlib';
import {
  CHECKSUM_BYTES,
  COMMAND_FIELDS,
  COMMAND_FIELD_BITS,
  CRC_RESIDUE,
  FAULT_BIT,
  FAULT_NAMES,
  type Fault,
  MAX_PAYLOAD,
  REPLY_HEADER,
  REPLY_HEADER_BYTES,
  REPLY_MARK,
  REQUEST_MARK,
  type ReplyField,
  faultCode,
} from '../hw-gen/board/protocol.ts';
import type { Request } from '../hw-gen/mlkem/device.ts';
import { ALL_COMMANDS, STATUS_NAMES, type Status } from '../hw-gen/mlkem/interface.ts';
import { KEM_NAMES } from '../src/mlkem/params.ts';

export function withChecksum(...parts: Uint8Array[]): Buffer {
  const frame = Buffer.concat([...parts, new Uint8Array(CHECKSUM_BYTES)]);
  frame.writeUInt32LE(crc32(frame.subarray(0, -CHECKSUM_BYTES)), frame.length - CHECKSUM_BYTES);
  return frame;
}

export function encodeRequest(tag: number, { command, set, input, slot = 0 }: Request): Buffer {
  const op = ALL_COMMANDS.indexOf(command);
  const code =
    ((op % 2 ** COMMAND_FIELD_BITS) << COMMAND_FIELDS.opLow) |
    (KEM_NAMES.indexOf(set) << COMMAND_FIELDS.set) |
    ((op >> COMMAND_FIELD_BITS) << COMMAND_FIELDS.opHigh) |
    (slot << COMMAND_FIELDS.slot);
  return withChecksum(Uint8Array.of(REQUEST_MARK, tag, code, input.length, input.length >> 8), input);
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
  if (crc32(bytes.subarray(0, end + CHECKSUM_BYTES)) !== CRC_RESIDUE) return 'corrupt';
  return { ...header, payload: new Uint8Array(bytes.subarray(REPLY_HEADER_BYTES, end)) };
}

export const faultOf = ({ status }: Reply): Fault | undefined => FAULT_NAMES.find((name) => faultCode(name) === status);

export function coreStatusOf({ status }: Reply): Status | undefined {
  const faults = 2 ** FAULT_BIT;
  return status < faults ? STATUS_NAMES[status] : status >= 2 * faults ? STATUS_NAMES[status - faults] : undefined;
}
