/**
 * Proposal 340's relay cell: recognized(2) digest(14), then 493 bytes of a run of messages, each
 * command(1) length(2) [stream(2)] data. Data may run on into the next cell; a header may not.
 */
import { BODY_LENGTH } from './cell.ts';
import { MAX_HANDSHAKE_MESSAGE, Reassembly } from './fragments.ts';
import {
  blankBody,
  type Layout,
  type PackedCell,
  pad,
  type ReceivedMessage,
  RelayCommand,
  type RelayMessage,
  type Unpacker,
} from './relay-message.ts';
import { ProtocolError, Reader } from './wire.ts';

/** The empty handshake extension that requests and confirms this layout. The number is kemforge's own. */
export const PACKED_EXTENSION = 240;
/** The proposal has no SENDME with a stream id. This number is kemforge's own too. */
const STREAM_SENDME = 240;

const CONTENT = 16;
const CAPACITY = BODY_LENGTH - CONTENT;

const { BEGIN, DATA, END, CONNECTED, SENDME, RESOLVE, RESOLVED, BEGIN_DIR, EXTEND2, EXTENDED2 } = RelayCommand;
const KNOWN = new Set<number>([...Object.values(RelayCommand), STREAM_SENDME]);
const WITH_STREAM = new Set<number>([BEGIN, DATA, END, CONNECTED, RESOLVE, RESOLVED, BEGIN_DIR, STREAM_SENDME]);
const UNDIVIDED = new Set<number>([DATA, SENDME, STREAM_SENDME]);

const headerLength = (command: number): number => (WITH_STREAM.has(command) ? 5 : 3);

function checkHeader(command: number, length: number, streamId: number): void {
  if (!KNOWN.has(command)) throw new ProtocolError(`relay command ${command} is unknown`);
  if (WITH_STREAM.has(command) !== streamId > 0) {
    throw new ProtocolError(`relay command ${command} cannot have stream id ${streamId}`);
  }
  const whole = UNDIVIDED.has(command) ? CAPACITY - headerLength(command) : CAPACITY;
  const limit = command === EXTEND2 || command === EXTENDED2 ? MAX_HANDSHAKE_MESSAGE : whole;
  if (length > limit) throw new ProtocolError(`a message of ${length} bytes is over the limit of ${limit}`);
}

function pack(messages: readonly RelayMessage[]): PackedCell[] {
  const cells: PackedCell[] = [];
  let cell: PackedCell | undefined;
  let offset = BODY_LENGTH;
  const nextCell = (): PackedCell => {
    if (cell) pad(cell.body, offset);
    offset = CONTENT;
    cells.push({ body: blankBody(), commands: [] });
    return cells.at(-1)!;
  };

  for (const { command: meant, streamId, data } of messages) {
    const command = meant === SENDME && streamId > 0 ? STREAM_SENDME : meant;
    checkHeader(command, data.length, streamId);
    const needed = headerLength(command) + (UNDIVIDED.has(command) ? data.length : 0);
    if (!cell || offset + needed > BODY_LENGTH) cell = nextCell();
    cell.commands.push(meant);
    offset = cell.body.writeUInt16BE(data.length, cell.body.writeUInt8(command, offset));
    if (streamId > 0) offset = cell.body.writeUInt16BE(streamId, offset);
    for (let done = 0; done < data.length;) {
      if (offset === BODY_LENGTH) cell = nextCell();
      const copied = data.copy(cell.body, offset, done);
      offset += copied;
      done += copied;
    }
  }
  if (cell) pad(cell.body, offset);
  return cells;
}

class PackedUnpacker implements Unpacker {
  unfinished: Reassembly | undefined;
  #header: Omit<ReceivedMessage, 'data'> | undefined;

  push(body: Buffer, early: boolean): ReceivedMessage[] {
    const reader = new Reader('a relay message header', body.subarray(CONTENT));
    const messages: ReceivedMessage[] = [];
    if (this.unfinished) {
      const data = this.unfinished.add(reader.take(Math.min(this.unfinished.missing, CAPACITY)));
      if (!data) return messages;
      messages.push({ ...this.#header!, data });
      this.unfinished = undefined;
    } else if (body[CONTENT] === 0) throw new ProtocolError('a relay cell holds no message');

    while (reader.remaining > 0) {
      const onWire = reader.uint(1);
      if (onWire === 0) break;
      const length = reader.uint(2);
      const streamId = WITH_STREAM.has(onWire) ? reader.uint(2) : 0;
      checkHeader(onWire, length, streamId);
      const command = onWire === STREAM_SENDME ? SENDME : onWire;
      if (length <= reader.remaining) {
        messages.push({ command, streamId, data: reader.take(length), early });
        continue;
      }
      if (UNDIVIDED.has(onWire)) throw new ProtocolError(`relay command ${onWire} must not be fragmented`);
      this.unfinished = new Reassembly(length);
      this.unfinished.add(reader.take(reader.remaining));
      this.#header = { command, streamId, early };
    }
    return messages;
  }
}

export const PACKED: Layout = {
  recognized: 0,
  digest: { start: 2, end: CONTENT },
  maxData: CAPACITY - headerLength(DATA),
  pack,
  unpacker: () => new PackedUnpacker(),
};
