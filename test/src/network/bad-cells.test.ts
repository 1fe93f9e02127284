import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Command } from '../../../src/cells/cell.ts';
import { encodeCreate2, encodeExtend2 } from '../../../src/cells/create.ts';
import { PACKED } from '../../../src/cells/packed-layout.ts';
import { RelayCommand } from '../../../src/cells/relay-message.ts';
import { issueCredentials } from '../../../src/network/certificates.ts';
import { ECHO } from '../../../src/network/index.ts';
import { generateRelayKeys } from '../../../src/network/keys.ts';
import { bytes } from '../cells/arbitraries.ts';
import { handshakeWith, rawLink } from './raw-link.ts';
import { IDLE, newClient, newPath, newRelay } from './rig.ts';

const { BEGIN, CONNECTED, DATA, DROP, EXTEND2, SENDME } = RelayCommand;
const { CONTINUATION, CREATE2, CREATED2, DESTROY, PADDING, RELAY, RELAY_EARLY } = Command;
const TO_ECHO = 'echo.invalid:7\0';
const cell = (circuitId, command, body = Buffer.alloc(0)) => ({ circuitId, command, body });
const bodiesOf = (command, data) => PACKED.pack([{ command, streamId: 0, data }]).map(({ body }) => body);

async function setUp(limits, credentials) {
  const relay = await newRelay({ limits });
  const open = async () => {
    const link = await rawLink(relay.descriptor, credentials);
    onTestFinished(() => link.socket.destroy());
    return link;
  };
  return { relay, open, link: await open() };
}

/** Runs `misbehave`, which returns a circuit id, beside an honest circuit on the same link. */
async function outcome(misbehave, credentials) {
  const { relay, link } = await setUp({ reassemblyMs: 300 }, credentials);
  const bystander = await link.circuit();
  const id = await misbehave(link, relay.descriptor);
  const [destroyed, reason] = await link.destroyed();
  expect(destroyed).toBe(id);
  expect(relay.load()).toMatchObject({ ...IDLE, circuits: 1 });
  bystander.send(BEGIN, 1, TO_ECHO);
  expect(await bystander.receive()).toMatchObject([{ command: CONNECTED }]);
  return `${reason}: ${relay.log.join()}`;
}

describe('a bad CREATE2 closes its own circuit only', () => {
  it.each([
    ['truncated', ([a, b]) => [a, b, cell(a.circuitId, RELAY)], /^PROTOCOL.*came between/],
    [
      'oversized',
      ([a, b, c]) => [cell(a.circuitId, CREATE2, Buffer.from('ff0307fd', 'hex')), b, c],
      /^PROTOCOL.*2049 bytes/,
    ],
    ['interleaved', ([a, b, c]) => [a, a, b, c], /^PROTOCOL.*came between/],
    ['reordered', ([a, b, c]) => [a, { ...b, body: Buffer.from(b.body).reverse() }, c], /^PROTOCOL.*authenticate/],
    ['surplus', ([a, b, c]) => [a, b, c, c], /^PROTOCOL.*continues no message/],
    ['never finished', ([a, b]) => [a, b], /^TIMEOUT.*never finished/],
    ['repeated', (cells) => [...cells, ...cells], /^PROTOCOL.*out of place/],
    ['followed by CREATED2', (cells) => [...cells, cell(cells[0].circuitId, CREATED2)], /^PROTOCOL.*out of place/],
  ])('%s', async (_, spoil, expected) => {
    const misbehave = async (link) => {
      const { id, cells } = await link.request();
      link.send(...spoil(cells));
      return id;
    };
    expect(await outcome(misbehave)).toMatch(expected);
  });

  it('with the wrong top bit', async () => {
    expect(await outcome(async (link) => (link.send(...(await link.request(5)).cells), 5))).toMatch(/^PROTOCOL/);
  });
});

describe('a bad relay message closes its own circuit only', () => {
  const keys = generateRelayKeys();
  const create2 = encodeCreate2({ type: 0xff03, request: Buffer.alloc(1313) });
  const early = (circuit, bodies) => bodies.forEach((body, i) => circuit.sendBody(body, i ? RELAY : RELAY_EARLY));
  const fragments = (target, change = (data) => data) => bodiesOf(EXTEND2, change(encodeExtend2({ target, create2 })));
  const times = (count, action) => Array.from({ length: count }, action);

  it.each([
    [
      'truncated',
      (c, to) =>
        early(
          c,
          fragments(to, (data) => data.subarray(0, -1)),
        ),
      /^PROTOCOL.*truncated/,
    ],
    ['oversized', (c, to) => early(c, [fragments(to)[0].fill(9, 17, 18)]), /^PROTOCOL.*over the limit of 2048/],
    [
      'interleaved',
      (c, to) =>
        early(
          c,
          fragments(to).toSpliced(1, 1, ...bodiesOf(DROP, Buffer.of()), ...bodiesOf(DROP, Buffer.alloc(490, 99))),
        ),
      /^PROTOCOL.*unknown/,
    ],
    [
      'surplus',
      (c, to) =>
        early(
          c,
          fragments(to, (data) => Buffer.concat([data, Buffer.of(1)])),
        ),
      /^PROTOCOL.*surplus/,
    ],
    ['never finished', (c, to) => early(c, fragments(to).slice(0, 2)), /^TIMEOUT.*never finished/],
    ['not early', (c, to) => fragments(to).forEach((body) => c.sendBody(body)), /^PROTOCOL.*needs a RELAY_EARLY/],
    ['to the relay itself', (c, to) => early(c, fragments(to)), /^PROTOCOL.*this relay or the previous/],
    ['a ninth early cell', (c) => times(9, () => c.send(DROP, 0, '', RELAY_EARLY)), /^PROTOCOL.*too many RELAY_EARLY/],
    ['an unearned SENDME', (c) => c.send(SENDME, 0, Buffer.of(1, 0, 20, ...Buffer.alloc(20))), /^PROTOCOL.*not sent/],
    ['an unearned stream SENDME', (c) => [c.send(BEGIN, 1, TO_ECHO), c.send(SENDME, 1, '')], /^PROTOCOL.*not sent/],
    ['a stream id in use', (c) => times(2, () => c.send(BEGIN, 1, TO_ECHO)), /^PROTOCOL.*no fresh stream id/],
    [
      'an overrun window',
      (c) => [c.send(BEGIN, 1, TO_ECHO), times(2500, () => c.send(DATA, 1, Buffer.alloc(488)))],
      /^PROTOCOL.*overrun/,
    ],
  ])('%s', async (_, misbehave, expected) => {
    const run = async (link, descriptor) => {
      const circuit = await link.circuit();
      misbehave(circuit, descriptor);
      return circuit.id;
    };
    expect(await outcome(run)).toMatch(expected);
  });

  it('a SENDME that quotes the wrong digest', async () => {
    const run = async (link) => {
      const circuit = await link.circuit();
      circuit.send(BEGIN, 1, TO_ECHO);
      times(110, () => circuit.send(DATA, 1, Buffer.alloc(488)));
      for (let seen = 0; seen < 100;)
        seen += (await circuit.receive()).filter(({ command }) => command === DATA).length;
      circuit.send(SENDME, 0, Buffer.of(1, 0, 20, ...Buffer.alloc(20)));
      return circuit.id;
    };
    expect(await outcome(run)).toMatch(/^PROTOCOL.*not sent/);
  });

  it('back to the relay that it came from', async () => {
    const { descriptor } = await newRelay({ keys });
    const run = async (link) => {
      const circuit = await link.circuit();
      early(circuit, fragments(descriptor));
      return circuit.id;
    };
    expect(await outcome(run, issueCredentials(keys))).toMatch(/^PROTOCOL.*this relay or the previous/);
  });
});

describe('fragments', () => {
  it('may be mixed with padding and other circuits, and are dropped after DESTROY', async () => {
    const { relay, link } = await setUp();
    const [a, b, dead] = [await link.request(), await link.request(), await link.request()];
    link.send(dead.cells[0], cell(dead.id, DESTROY), dead.cells[1], cell(link.newId(), CONTINUATION));
    for (const i of [0, 1, 2]) link.send(a.cells[i], cell(a.id, PADDING), b.cells[i]);
    for (const { id } of [a, b]) expect(await link.nextMessage()).toMatchObject({ circuitId: id, command: CREATED2 });
    expect(relay.load()).toMatchObject({ ...IDLE, circuits: 2 });
  });

  it('are bounded per link and in total, oldest first, and go with their link', async () => {
    const { relay, link, open } = await setUp({ reassembliesPerLink: 3, reassemblies: 5 });
    const [first] = (await link.request()).cells;
    const start = (on, count) =>
      Array.from({ length: count }, on.newId).map((id) => (on.send({ ...first, circuitId: id }), id));
    const ids = start(link, 4);
    expect(await link.destroyed()).toEqual([ids[0], 'RESOURCELIMIT']);
    const other = await open();
    start(other, 3);
    expect(await link.destroyed()).toEqual([ids[1], 'RESOURCELIMIT']);
    expect(relay.load()).toMatchObject({ reassemblies: 5, circuits: 5 });
    await (await open()).circuit();
    expect(await link.destroyed()).toEqual([ids[2], 'RESOURCELIMIT']);
    other.socket.destroy();
    await expect.poll(() => relay.load()).toMatchObject({ reassemblies: 1, circuits: 2 });
  });
});

describe('a relay', () => {
  it('refuses circuits and links past its limits', async () => {
    const { link, open } = await setUp({ circuits: 1, links: 1 });
    await link.circuit();
    const { id, cells } = await link.request();
    link.send(...cells);
    expect(await link.destroyed()).toEqual([id, 'RESOURCELIMIT']);
    await expect(open()).rejects.toThrow(/closed the link|disconnected|ECONNRESET/);
  });

  it('sheds the circuits of a client that does not read, and keeps the others', async () => {
    const { relay, link } = await setUp({ queuedCells: 500 });
    const honest = await newClient().build([relay.descriptor]);
    const circuit = await link.circuit();
    // Every refused stream earns an END, which no window holds back.
    const asking = Array.from({ length: 98 }, (_, i) => ({
      command: RelayCommand.BEGIN_DIR,
      streamId: i + 1,
      data: Buffer.of(),
    }));
    while (relay.log.length === 0) {
      for (let i = 0; i < 100; i++) circuit.sendBody(PACKED.pack(asking)[0].body);
      await new Promise(setImmediate);
    }
    expect(relay.log).toEqual(['a circuit ended: too many cells are waiting for their links']);
    expect(relay.load()).toMatchObject({ circuits: 1, queuedCells: 1 });
    await honest.connect(ECHO.host, ECHO.port);
  });

  it('answers arbitrary messages in well-formed cells with typed errors only', async () => {
    const { relay, link } = await setUp();
    const message = fc.tuple(
      fc.constantFrom(...Object.values(RelayCommand)),
      fc.oneof(bytes(40), fc.constant(TO_ECHO)),
    );
    const reasons = new Set();
    for (const messages of fc.sample(fc.array(message, { size: 'medium' }), { seed: 3, numRuns: 100 })) {
      const circuit = await link.circuit();
      for (const [command, data] of messages)
        circuit.send(command, [1, 2, 3, 4, 11, 12, 13].includes(command) ? 1 : 0, data);
      link.send(cell(circuit.id, CONTINUATION));
      reasons.add((await link.destroyed())[1]);
    }
    expect([...reasons]).toEqual(['PROTOCOL']);
    await expect.poll(() => relay.load()).toMatchObject(IDLE);
  });

  it('refuses a malformed extension list', async () => {
    const { path } = await newPath({});
    const link = await rawLink(path[0]);
    link.send(cell(link.newId(), CREATE2, (await handshakeWith(path[0], { kem: null, message: Buffer.of() })).create2));
    expect((await link.destroyed())[1]).toBe('PROTOCOL');
    link.socket.destroy();
  });
});
