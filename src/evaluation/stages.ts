/** The work of building a circuit, in order and in memory: what client and relays do between their sockets. */
import { randomBytes } from 'node:crypto';
import { CellDecoder, Command, encodeCells } from '../cells/cell.ts';
import * as create from '../cells/create.ts';
import { Defragmenter, fragment } from '../cells/fragments.ts';
import { type HopLayers, hopLayers, unwrap, wrap } from '../cells/onion.ts';
import { PACKED } from '../cells/packed-layout.ts';
import { RelayCommand } from '../cells/relay-message.ts';
import { Failure } from '../errors.ts';
import { answerHandshake, type PendingHandshake, startHandshake, x25519KeyPair } from '../handshake/index.ts';
import type { Kem } from '../mlkem/index.ts';

export type Role = 'client' | 'relay';

/** One circuit. Each stage reads what the stage before it left here. */
export class Build {
  readonly clientLayers: HopLayers[] = [];
  readonly relayLayers: HopLayers[] = [];
  pending!: PendingHandshake;
  keys!: Uint8Array;
  /** From the inside out: a request or a reply, a message, the bodies of its relay cells, and bytes on a link. */
  handshake!: Uint8Array;
  message!: Buffer;
  bodies!: Buffer[];
  wire!: Buffer;
}

type Step = readonly [part: 'handshake' | 'codecs' | 'onion', run: (build: Build) => unknown];

export interface Stage {
  /** The hop that is being added, counted from 0. */
  readonly hop: number;
  readonly role: Role;
  readonly part: Step[0];
  readonly run: Step[1];
}

const decoder = new CellDecoder();
decoder.push(encodeCells([{ circuitId: 0, command: Command.VERSIONS, body: Buffer.alloc(0) }], 2));

const codec = (run: Step[1]): Step => ['codecs', run];
const layer = (crypt: (build: Build, body: Buffer) => Buffer): Step => [
  'onion',
  (b) => (b.bodies = b.bodies.map((body) => crypt(b, body))),
];

const toWire = codec(
  (b) => (b.wire = encodeCells(b.bodies.map((body) => ({ circuitId: 1, command: Command.RELAY, body })))),
);
const fromWire = codec((b) => (b.bodies = decoder.push(b.wire).map(({ body }) => body)));
const cut = (command: number): Step => codec((b) => (b.wire = encodeCells(fragment(1, command, b.message))));
const join = codec((b) => {
  const receiver = new Defragmenter();
  b.message = decoder
    .push(b.wire)
    .map((cell) => receiver.push(cell))
    .at(-1)!.body;
});
const pack = (command: number): Step =>
  codec((b) => (b.bodies = PACKED.pack([{ command, streamId: 0, data: b.message }]).map(({ body }) => body)));
const unpack = codec((b) => {
  const receiver = PACKED.unpacker();
  b.message = b.bodies.flatMap((body) => receiver.push(body, true))[0]!.data;
});

function hopStages(kem: Kem | null, hop: number): Stage[] {
  const relay = { identity: randomBytes(32), onionKey: x25519KeyPair() };
  const published = { identity: relay.identity, onionKey: relay.onionKey.publicKey };
  const target = { address: '127.0.0.1', port: 1, rsaFingerprint: '00'.repeat(20), identity: '00'.repeat(32) };
  const last = hop - 1;
  const earlier = Array.from({ length: hop }, (_, index) => index);

  const send: Step[] = [
    ['handshake', async (b) => (b.pending = await startHandshake(published, { kem }))],
    codec((b) => (b.message = create.encodeCreate2(b.pending))),
    ...(hop === 0
      ? [cut(Command.CREATE2)]
      : [
          codec((b) => (b.message = create.encodeExtend2({ target, create2: b.message }))),
          pack(RelayCommand.EXTEND2),
          layer((b, body) => (b.clientLayers[last]!.forward.seal(body), wrap(b.clientLayers, last, body))),
          toWire,
        ]),
  ];
  const forward = earlier.flatMap((index) => [
    fromWire,
    layer((b, body) => {
      const peeled = b.relayLayers[index]!.forward.crypt(body);
      if (!b.relayLayers[index]!.forward.recognize(peeled, index === last) && index === last)
        throw new Failure('a cell went astray');
      return peeled;
    }),
    ...(index < last
      ? [toWire]
      : [unpack, codec((b) => (b.message = create.decodeExtend2(b.message).create2)), cut(Command.CREATE2)]),
  ]);
  const answer: Step[] = [
    join,
    codec((b) => (b.handshake = create.decodeCreate2(b.message).request)),
    [
      'handshake',
      async (b) => ({ reply: b.handshake, keys: b.keys } = await answerHandshake(relay, b.handshake, { kem })),
    ],
    ['onion', (b) => b.relayLayers.push(hopLayers(PACKED, b.keys))],
    codec((b) => (b.message = create.encodeCreated2(b.handshake))),
    cut(Command.CREATED2),
  ];
  const backward = earlier.toReversed().flatMap((index) => [
    ...(index < last ? [fromWire] : [join, pack(RelayCommand.EXTENDED2)]),
    layer((b, body) => {
      if (index === last) b.relayLayers[index]!.backward.seal(body);
      return b.relayLayers[index]!.backward.crypt(body);
    }),
    toWire,
  ]);
  const finish: Step[] = [
    ...(hop === 0 ? [join] : [fromWire, layer((b, body) => unwrap(b.clientLayers, body)!.body), unpack]),
    codec((b) => (b.handshake = create.decodeCreated2(b.message))),
    ['handshake', async (b) => (b.keys = (await b.pending.finish(b.handshake)).keys)],
    ['onion', (b) => b.clientLayers.push(hopLayers(PACKED, b.keys))],
  ];

  const by = (role: Role, steps: Step[]): Stage[] => steps.map(([part, run]) => ({ hop, role, part, run }));
  return [...by('client', send), ...by('relay', [...forward, ...answer, ...backward]), ...by('client', finish)];
}

export function circuitStages(kem: Kem | null, hops: number): Stage[] {
  return Array.from({ length: hops }, (_, hop) => hopStages(kem, hop)).flat();
}
