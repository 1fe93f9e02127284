/** Today's relay cell, one message each: command(1) recognized(2) stream(2) digest(4) length(2) data. */
import { BODY_LENGTH } from './cell.ts';
import { blankBody, type Layout, pad, type Unpacker } from './relay-message.ts';
import { ProtocolError } from './wire.ts';

const [STREAM, LENGTH, DATA] = [3, 9, 11];
const MAX_DATA = BODY_LENGTH - DATA;

function checked(length: number): number {
  if (length > MAX_DATA) throw new ProtocolError(`a message of ${length} bytes does not fit in one relay cell`);
  return length;
}

const unpacker: Unpacker = {
  push(body, early) {
    const data = body.subarray(DATA, DATA + checked(body.readUInt16BE(LENGTH)));
    return [{ command: body[0]!, streamId: body.readUInt16BE(STREAM), data, early }];
  },
};

export const CLASSIC: Layout = {
  recognized: 1,
  digest: { start: 5, end: LENGTH },
  maxData: MAX_DATA,
  pack: (messages) =>
    messages.map(({ command, streamId, data }) => {
      const body = blankBody();
      body[0] = command;
      body.writeUInt16BE(streamId, STREAM);
      body.writeUInt16BE(checked(data.length), LENGTH);
      pad(body, DATA + data.copy(body, DATA));
      return { body, commands: [command] };
    }),
  unpacker: () => unpacker,
};
