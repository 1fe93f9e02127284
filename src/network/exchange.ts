/** One handshake taken through every codec on its way, in memory: what `kemforge handshake` shows. */
import { randomBytes } from 'node:crypto';
import { BODY_LENGTH, CELL_LENGTH, Command } from '../cells/cell.ts';
import * as create from '../cells/create.ts';
import { Defragmenter, fragment } from '../cells/fragments.ts';
import { PACKED } from '../cells/packed-layout.ts';
import { RelayCommand } from '../cells/relay-message.ts';
import { nameOf } from '../cells/wire.ts';
import { Failure } from '../errors.ts';
import { answerHandshake, type HandshakeName, startHandshake, x25519KeyPair } from '../handshake/index.ts';
import { handshakeName, kemName } from '../handshake/kem.ts';
import { type Kem, KEMS } from '../mlkem/index.ts';
import { extensionList, PADDING_EXTENSION } from './padding.ts';

type MessageName = 'create2' | 'created2' | 'extend2' | 'extended2';
/** Names and lengths, in wire order. */
type Fields = Readonly<Record<string, number>>;

export interface TracedCell {
  readonly message: MessageName;
  readonly command: string;
  /** How many bytes of each field this cell carries. */
  readonly fields: Fields;
}

export interface HandshakeReport {
  readonly kem: HandshakeName;
  readonly cells: Readonly<Record<MessageName, number>>;
  readonly bytes: { readonly request: number; readonly reply: number; readonly cell: number };
  readonly trace: readonly TracedCell[];
}

export interface ExchangeOptions {
  /** The client's back end; `null` gives ntor v3. Default: ML-KEM-768 in software. */
  readonly kem?: Kem | null;
  /** Default: the same parameter set in software. */
  readonly relayKem?: Kem;
  readonly pad?: boolean;
}

/** Deals a message's fields out to its cells, each of which has room for `capacity` bytes. */
function traced(message: MessageName, commands: number[], capacity: number, fields: Fields): TracedCell[] {
  return commands.map((command, index) => {
    let end = -index * capacity;
    const shares = Object.entries({ ...fields, padding: Infinity }).map(([name, length]) => {
      const start = Math.max(end, 0);
      end += length;
      return [name, Math.min(end, capacity) - start] as const;
    });
    const held = Object.fromEntries(shares.filter(([, length]) => length > 0));
    return { message, command: nameOf(Command, command), fields: held };
  });
}

/** Extends an imaginary circuit by one hop, and fails unless both sides end with the same keys. */
export async function runHandshake({
  kem = KEMS['ML-KEM-768'],
  relayKem,
  pad,
}: ExchangeOptions = {}): Promise<HandshakeReport> {
  const trace: TracedCell[] = [];
  const overLink = (message: MessageName, command: number, body: Buffer, fields: Fields): Buffer => {
    const [cells, receiver] = [fragment(1, command, body), new Defragmenter()];
    trace.push(
      ...traced(
        message,
        cells.map((cell) => cell.command),
        BODY_LENGTH,
        fields,
      ),
    );
    return cells.map((cell) => receiver.push(cell)).at(-1)!.body;
  };
  const inCircuit = (message: MessageName, command: number, data: Buffer, fields: Fields): Buffer => {
    const [cells, receiver] = [PACKED.pack([{ command, streamId: 0, data }]), PACKED.unpacker()];
    const commands = cells.map((cell) =>
      cell.commands.includes(RelayCommand.EXTEND2) ? Command.RELAY_EARLY : Command.RELAY,
    );
    trace.push(...traced(message, commands, BODY_LENGTH - PACKED.digest.end, { header: 3, ...fields }));
    return cells.flatMap((cell) => receiver.push(cell.body, false))[0]!.data;
  };

  const relay = { identity: randomBytes(32), onionKey: x25519KeyPair() };
  const target = {
    address: '127.0.0.1',
    port: 9001,
    rsaFingerprint: '00'.repeat(20),
    identity: relay.identity.toString('hex'),
  };
  const [name, extensions] = [handshakeName(kem), pad ? [PADDING_EXTENSION] : []];
  const [CM, SM] = [extensionList(extensions, name, 'request'), extensionList(extensions, name, 'reply')];
  const client = await startHandshake({ ...relay, onionKey: relay.onionKey.publicKey }, { kem, message: CM });
  const { publicKey: EK = 0, cipherText: CT = 0 } = kem?.lengths ?? {};
  const request = { HTYPE: 2, HLEN: 2, ID: 32, B: 32, X: 32, EK, encCM: CM.length, msg_mac: 32 };
  const reply = { HLEN: 2, Y: 32, CT, AUTH: 32, encSM: SM.length };

  const create2 = create.encodeCreate2(client);
  const extend2 = create.encodeExtend2({ target, create2 });
  const atPrevious = inCircuit('extend2', RelayCommand.EXTEND2, extend2, {
    target: extend2.length - create2.length,
    ...request,
  });
  const atRelay = overLink('create2', Command.CREATE2, create.decodeExtend2(atPrevious).create2, request);
  const answer = await answerHandshake(relay, create.decodeCreate2(atRelay).request, {
    kem: kem && (relayKem ?? KEMS[kemName(kem)]),
    respond: () => SM,
  });
  const created2 = overLink('created2', Command.CREATED2, create.encodeCreated2(answer.reply), reply);
  const extended2 = inCircuit('extended2', RelayCommand.EXTENDED2, created2, reply);
  const { keys } = await client.finish(create.decodeCreated2(extended2));
  if (Buffer.compare(keys, answer.keys) !== 0) throw new Failure('client and relay derived different keys');

  const count = (wanted: MessageName): number => trace.filter(({ message }) => message === wanted).length;
  return {
    kem: name,
    cells: {
      create2: count('create2'),
      created2: count('created2'),
      extend2: count('extend2'),
      extended2: count('extended2'),
    },
    bytes: { request: client.request.length, reply: answer.reply.length, cell: CELL_LENGTH },
    trace,
  };
}
