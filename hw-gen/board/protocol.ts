/**
 * The layout of the frames on a board's UART, for both of its ends. See docs/boards.md. They carry a length and escape
 * nothing, so that their time on the wire depends on no secret. Numbers go lowest byte first.
 */
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { KEM_COMMANDS, KEM_OPERATIONS, type KemCommand, packetBytes, packetsOf } from '../mlkem/interface.ts';

/** They differ, so that an echo is never taken for an answer. A new layout would take new ones. */
export const [REQUEST_MARK, REPLY_MARK] = [0x4b, 0x6b];

/** Where the fields of a request's command byte start. Each has two bits, and `cmd_op` takes two fields. */
export const COMMAND_FIELDS = { opLow: 0, set: 2, opHigh: 4, slot: 6 } as const;
export const COMMAND_FIELD_BITS = 2;

/** A board has no random generator, so a slot is filled from the host's seed. It is always for a single use. */
export function boardCommands(keySlots: number): readonly KemCommand[] {
  return keySlots > 0 ? [...KEM_COMMANDS, 'slot_load', 'slot_decaps', 'slot_erase'] : KEM_COMMANDS;
}

/** The fields before a reply's payload, with their bytes. After zeroize, `cycles` holds the number of key slots. */
export const REPLY_HEADER = { mark: 1, tag: 1, status: 1, length: 2, cycles: 3, kilohertz: 3 } as const;
export type ReplyField = keyof typeof REPLY_HEADER;
export const REPLY_HEADER_BYTES: number = packetBytes(REPLY_HEADER);
export const CHECKSUM_BYTES = 4;
/** What CRC-32 gives for any bytes that end in their own CRC-32. */
export const CRC_RESIDUE = 0x2144df1c;

/** A payload is a whole number of the widest core's words. */
export const PAYLOAD_STEP = 8;
export const MAX_PAYLOAD: number = Math.max(
  ...KEM_NAMES.flatMap((set) => KEM_OPERATIONS.flatMap((name) => Object.values(packetsOf(name, set)).map(packetBytes))),
);

/** The USB adapters of both shipped boards make it exactly. */
export const DEFAULT_BAUD = 1_000_000;

/** A silence of this length ends a frame. USB adapters pause for far less. */
export const SILENCE_MS = 100;

/** Why a board refuses a frame. */
export const FAULTS = {
  corrupt: 'the request was corrupted on its way',
  abandoned: 'the request broke off before its end',
  malformed: 'the request had an impossible command or length',
} as const;
export type Fault = keyof typeof FAULTS;
export const FAULT_NAMES = Object.keys(FAULTS) as Fault[];

/** In a reply's status this bit marks a fault. The core's own status goes around it: its 8 becomes 16. */
export const FAULT_BIT = 3;
export const faultCode = (fault: Fault): number => 2 ** FAULT_BIT + FAULT_NAMES.indexOf(fault);
