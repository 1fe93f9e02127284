import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CellDecoder, Command, encodeCells } from '../../../src/cells/cell.ts';
import { CLASSIC } from '../../../src/cells/classic-layout.ts';
import * as create from '../../../src/cells/create.ts';
import { Defragmenter, fragment } from '../../../src/cells/fragments.ts';
import { hopLayers, unwrap, wrap } from '../../../src/cells/onion.ts';
import { PACKED } from '../../../src/cells/packed-layout.ts';
import { RelayCommand } from '../../../src/cells/relay-message.ts';
import { ProtocolError } from '../../../src/cells/wire.ts';
import { bytes, errorsOf, mutated } from './arbitraries.ts';

const { BEGIN, BEGIN_DIR, CONNECTED, DATA, DROP, END, EXTEND2, EXTENDED2, SENDME } = RelayCommand;
const SEEDED = { seed: 340, numRuns: 200 };
const VERSIONS = encodeCells([{ circuitId: 0, command: Command.VERSIONS, body: Buffer.of(0, 4) }], 2);
const message = (command, length, streamId = 0) => ({ command, streamId, data: Buffer.alloc(length, 0xaa) });
const packedBody = (text) => Buffer.from(`${'00'.repeat(16)}${text}`.padEnd(1018, '0'), 'hex');
// Hex is far quicker to compare than buffers.
const plain = ({ command, streamId, circuitId, data, body }) => [
  command,
  streamId ?? circuitId,
  (data ?? body).toString('hex'),
];

const cuts = fc.array(fc.integer({ min: 1, max: 1200 }), { minLength: 1 });
function overTcp(cells, sizes) {
  const [wire, decoder, received] = [Buffer.concat([VERSIONS, encodeCells(cells)]), new CellDecoder(), []];
  for (let start = 0, i = 0; start < wire.length; i++) {
    received.push(...decoder.push(wire.subarray(start, (start += sizes[i % sizes.length]))));
  }
  return received.slice(1);
}

function messagesFor(layout) {
  const of = (commands, streamId, max) =>
    fc.record({ command: fc.constantFrom(...commands), streamId, data: bytes(max) });
  const [stream, circuit] = [fc.integer({ min: 1, max: 0xffff }), fc.constant(0)];
  const any = fc.oneof(
    of([DATA, SENDME], stream, layout.maxData),
    of([BEGIN, END, CONNECTED], stream, 493),
    of([DATA, SENDME, END], stream, 4),
    of([SENDME, DROP], circuit, 490),
    of([EXTEND2, EXTENDED2], circuit, layout === PACKED ? 2048 : 498),
  );
  return fc.array(any, { maxLength: 20 });
}

describe('link cells', () => {
  it('come back the same from every single cut', () => {
    const cells = [
      { circuitId: 0, command: Command.VPADDING, body: Buffer.alloc(0) },
      { circuitId: 0x8000_0001, command: Command.RELAY, body: Buffer.alloc(509, 1) },
      { circuitId: 0, command: Command.CERTS, body: Buffer.alloc(600, 2) },
    ];
    for (let cut = 1; cut < 1140; cut++) expect(overTcp(cells, [cut, 2000]).map(plain)).toEqual(cells.map(plain));
  });

  it('carry a CREATE2 and a CREATED2 of every length, in the fewest cells', () => {
    const source = Buffer.from(Array.from({ length: 2046 }, (_, i) => i % 251));
    for (let length = 0; length <= 2044; length++) {
      const create2 = create.encodeCreate2({ type: 3, request: source.subarray(0, length) });
      const created2 = create.encodeCreated2(source.subarray(0, length + 2));
      for (const [command, body] of [
        [Command.CREATE2, create2],
        [Command.CREATED2, created2],
      ]) {
        const receiver = new Defragmenter();
        const results = overTcp(fragment(9, command, body), [700]).map((cell) => receiver.push(cell));
        expect(results.findIndex(Boolean) + 1).toBe(Math.ceil(body.length / 509));
        expect(plain(results.at(-1))).toEqual(plain({ circuitId: 9, command, body }));
      }
    }
  });
});

describe.each([
  ['classic', CLASSIC],
  ['packed', PACKED],
])('the %s layout', (_, layout) => {
  const circuit = () => [PACKED, CLASSIC, layout].map((own, i) => hopLayers(own, Buffer.alloc(92, `hop ${i}`)));

  it('returns any messages through three onion layers and any TCP cuts, in both directions', () => {
    const property = fc.property(messagesFor(layout), cuts, (messages, sizes) => {
      const [client, relays] = [circuit(), circuit()];
      const carry = (seal, encrypt, decrypt) => {
        const cells = layout
          .pack(messages)
          .map(({ body }) => (seal.seal(body), { circuitId: 1, command: Command.RELAY, body: encrypt(body) }));
        const unpacker = layout.unpacker();
        return overTcp(cells, sizes).flatMap(({ body }) => unpacker.push(decrypt(body), false));
      };
      const atRelays = (body) => {
        const owners = relays.map(({ forward }) => forward.recognize((body = forward.crypt(body))) !== undefined);
        expect(owners).toEqual([false, false, true]);
        return body;
      };
      const homeward = (body) => relays.reduceRight((cell, { backward }) => backward.crypt(cell), body);
      expect(carry(client[2].forward, (body) => wrap(client, 2, body), atRelays).map(plain)).toEqual(
        messages.map(plain),
      );
      expect(carry(relays[2].backward, homeward, (body) => unwrap(client, body).body).map(plain)).toEqual(
        messages.map(plain),
      );
    });
    fc.assert(property, SEEDED);
  });

  it('recognises no cell with a changed byte, and is left as it was', () => {
    const [{ body }] = layout.pack([message(DATA, 100, 1)]);
    const [sender, receiver] = [circuit()[2].forward, circuit()[2].forward];
    const digest = sender.seal(body);
    for (let i = 0; i < body.length; i++) {
      expect(receiver.recognize(Buffer.from(body).fill(body[i] ^ 1, i, i + 1))).toBeUndefined();
    }
    expect(receiver.recognize(body)).toEqual(digest);
  });

  it('gives a typed error for arbitrary cells', () => {
    const valid = layout.pack([message(BEGIN, 9, 1), message(SENDME, 0, 1), message(EXTEND2, 490)])[0].body;
    const cells = fc.array(fc.oneof(bytes(509, 509), mutated(valid, 40)), { minLength: 1 });
    const parse = (bodies) =>
      bodies.reduce((unpacker, body) => (unpacker.push(body, true), unpacker), layout.unpacker());
    expect(errorsOf(cells, parse)).toEqual([ProtocolError]);
  });
});

describe('proposal 340', () => {
  it('lays out its own examples', () => {
    const content = (...messages) => PACKED.pack(messages).map(({ body }) => body.toString('hex', 16));
    const starting = (...texts) => texts.map((text) => expect.stringMatching(`^${text}`));
    expect(content(message(BEGIN, 23, 42))).toEqual(starting('010017002a(aa){23}00'));
    expect(content(message(EXTEND2, 800))).toEqual(starting('0e0320(aa){490}$', '(aa){310}00'));
    expect(content(message(BEGIN_DIR, 0, 1), message(DATA, 25, 1))).toEqual(starting('0d000000010200190001(aa){25}00'));
    expect(content(message(EXTENDED2, 1202), message(SENDME, 23), message(SENDME, 0, 7))).toEqual(
      starting('0f04b2(aa){490}$', '(aa){493}$', '(aa){219}050017(aa){23}f00000000700'),
    );
  });

  it('calls a message early by the cell that holds its header', () => {
    const cells = PACKED.pack([message(DROP, 488), message(EXTEND2, 600), message(DROP, 1)]);
    expect(cells.map(({ commands }) => commands)).toEqual([[DROP], [EXTEND2], [DROP]]);
    const unpacker = PACKED.unpacker();
    expect(cells.flatMap(({ body }, i) => unpacker.push(body, i === 1)).map(({ early }) => early)).toEqual([
      false,
      true,
      false,
    ]);
  });

  it.each([
    ['', /holds no message/],
    ['630000', /command 99 is unknown/],
    ['0e0801', /2049 bytes is over the limit of 2048/],
    ['0101ee0001', /494 bytes is over the limit of 493/],
    ['0200010000', /cannot have stream id 0/],
    ['0a00000201e80001', /must not be fragmented/],
    [`0a01e8${'00'.repeat(488)}0e00`, /header is truncated/],
  ])('refuses bad cell %#', (text, error) => {
    expect(() => PACKED.unpacker().push(packedBody(text), false)).toThrow(error);
  });
});

describe('circuit-building messages', () => {
  const create2 = create.encodeCreate2({ type: 3, request: Buffer.alloc(20) });
  const target = { address: '10.0.0.1', port: 443, rsaFingerprint: 'ab'.repeat(20), identity: 'cd'.repeat(32) };

  it.each([target, { ...target, address: '2001:db8::1' }, { ...target, identity: undefined }])(
    'carry target %#',
    (target) => {
      expect(create.decodeExtend2(create.encodeExtend2({ target, create2 }))).toEqual({ target, create2 });
    },
  );

  it.each([
    ['CREATE2', create.decodeCreate2, create2],
    ['CREATED2', create.decodeCreated2, create.encodeCreated2(create2)],
    ['EXTEND2', create.decodeExtend2, create.encodeExtend2({ target, create2 })],
  ])('give a typed error for an arbitrary, truncated or overlong %s', (_, decode, valid) => {
    expect(errorsOf(fc.oneof(bytes(100), mutated(valid)), decode)).toEqual([ProtocolError]);
    for (let length = 0; length < valid.length; length++)
      expect(() => decode(valid.subarray(0, length))).toThrow(/truncated/);
    expect(() => decode(Buffer.concat([valid, Buffer.of(0)]))).toThrow(/surplus/);
  });

  it('give a typed error for an arbitrary run of link cells', () => {
    const command = fc.oneof(fc.constantFrom(Command.CREATE2, Command.CREATED2, Command.CONTINUATION), fc.nat(255));
    const cells = fc.array(fc.record({ circuitId: fc.nat(), command, body: mutated(Buffer.alloc(509, 4), 4) }));
    const wire = fc.oneof(
      bytes(3000),
      cells.map((list) => Buffer.concat([VERSIONS, encodeCells(list)])),
    );
    const parse = (chunk) =>
      new CellDecoder().push(chunk).reduce((receiver, cell) => (receiver.push(cell), receiver), new Defragmenter());
    expect(errorsOf(wire, parse)).toEqual([ProtocolError]);
  });
});
