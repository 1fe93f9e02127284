import { randomBytes } from 'node:crypto';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { KEMS, ml_kem512, ml_kem768 } from '../../../src/mlkem/index.ts';
import { CircuitError, ECHO, PolicyError, runCircuit, runHandshake } from '../../../src/network/index.ts';
import { echoThrough } from '../../../src/network/probe.ts';
import { relayProcess } from '../../../bench/relay-process.ts';
import { IDLE, newClient, newPath, newServer } from './rig.ts';

const CLASSICAL = { fragments: false };
const never = () => new Promise(() => {});
const CELLS = {
  none: { create2: 1, created2: 1, extend2: 1, extended2: 1 },
  'ML-KEM-512': { create2: 2, created2: 2, extend2: 3, extended2: 2 },
  'ML-KEM-768': { create2: 3, created2: 3, extend2: 3, extended2: 3 },
  'ML-KEM-1024': { create2: 4, created2: 4, extend2: 4, extended2: 4 },
};

describe.each(Object.entries(CELLS))('with %s', (name, cells) => {
  it('one exchange takes the expected cells', async () => {
    expect(await runHandshake({ kem: KEMS[name] ?? null })).toMatchObject({ kem: name, cells });
  });

  it.each([1, 3, 4, 8])('a circuit of %i hops takes the same cells, and carries data', async (path) => {
    const policy = name === 'none' ? 'classical' : undefined;
    const { hops, trace, secrecy } = await runCircuit({ path, kem: KEMS[name], policy, trace: true });
    expect(hops.map(({ kem, cellsSent, cellsReceived }) => [kem, cellsSent, cellsReceived])).toEqual([
      [name, cells.create2, cells.created2],
      ...Array.from({ length: path - 1 }, () => [name, cells.extend2, cells.extended2]),
    ]);
    expect(trace.filter(({ command }) => command === 'RELAY_EARLY')).toHaveLength(path - 1);
    expect(secrecy).toEqual({ content: !policy, path: !policy || path === 1 });
  });
});

it('runs asynchronous back ends on both sides', async () => {
  const calls = [];
  const slow = (side) => {
    const later =
      (method) =>
      async (...args) => {
        await new Promise((resolve) => setTimeout(resolve, 2));
        calls.push(`${side} ${method}`);
        return ml_kem512[method](...args);
      };
    return {
      ...ml_kem512,
      keygen: later('keygen'),
      encapsulate: later('encapsulate'),
      decapsulate: later('decapsulate'),
    };
  };
  await runHandshake({ kem: slow('client'), relayKem: slow('relay') });
  await runCircuit({ path: 2, kem: slow('client'), relay: { kems: [slow('relay')] } });
  expect(calls).toEqual([1, 2, 3].flatMap(() => ['client keygen', 'relay encapsulate', 'client decapsulate']));
});

it('builds many circuits at once on shared links, and frees them', async () => {
  const { relays, path } = await newPath({}, {}, {});
  const client = newClient();
  const circuits = await Promise.all(Array.from({ length: 100 }, () => client.build(path)));
  expect(relays[1].load()).toMatchObject({ links: 2, circuits: 100 });
  circuits.forEach((circuit) => circuit.close());
  for (const relay of relays) await expect.poll(() => relay.load()).toMatchObject(IDLE);
});

describe('padding', () => {
  it.each(Object.keys(CELLS))('gives %s the bytes and cells of ML-KEM-1024', async (name) => {
    const exchange = await runHandshake({ kem: KEMS[name] ?? null, pad: true });
    expect(exchange).toMatchObject({ bytes: { request: 1701, reply: 1637 }, cells: CELLS['ML-KEM-1024'] });
    const { hops } = await runCircuit({ kem: KEMS[name], policy: KEMS[name] ? undefined : 'classical', pad: true });
    const hop = { kem: name, padded: true, cellsSent: 4, cellsReceived: 4 };
    expect(hops).toMatchObject([hop, hop, hop]);
  });

  it('is left out only where no fragment can go', async () => {
    const { path } = await newPath(CLASSICAL, {}, { kems: [] }, {});
    const { hops } = await newClient({ policy: 'last-hop', pad: true }).build(path);
    expect(hops.map(({ cellsSent, cellsReceived }) => cellsSent + cellsReceived)).toEqual([2, 2, 8, 8]);
    expect(hops.map(({ padded }) => padded)).toEqual([false, false, true, true]);
  });

  it('refuses a relay that would not pad, before any connection', async () => {
    const { relays, path } = await newPath({});
    const build = newClient({ pad: true }).build([{ ...path[0], padding: undefined }]);
    await expect(build).rejects.toThrow(/hop 1 .* does not pad its replies/);
    expect(relays[0].load().links).toBe(0);
  });
});

it('reports the TLS group of each link that it can see, which is the hybrid if Node has it', async () => {
  const [major, minor] = process.versions.openssl.split('.').map(Number);
  const group = major > 3 || minor >= 5 ? 'X25519MLKEM768' : 'X25519';
  const groups = async (path) => (await runCircuit({ path })).hops.map(({ tlsGroup }) => tlsGroup);
  expect(await groups(3)).toEqual([group, group, group]);
  expect(await groups((await newPath({}, {})).path)).toEqual([group, null]);
});

describe('policies', () => {
  it('refuse a classical hop by default, before any connection', async () => {
    const { relays, path } = await newPath({}, CLASSICAL, {});
    const error = await newClient()
      .build(path)
      .catch((error) => error);
    expect(error).toBeInstanceOf(PolicyError);
    expect(error.message).toMatch(
      /hop 2 \(127.0.0.1:\d+\) does not offer ntor3-mlkem768; hop 3 .* cannot pass on fragments/,
    );
    await expect(newClient({ policy: 'some-hop' }).build(path.slice(1))).rejects.toThrow(/at least one hop/);
    expect(relays.map((relay) => relay.load().links)).toEqual([0, 0, 0]);
  });

  it.each([
    [[CLASSICAL, {}, {}], ['none', 'none', 'ML-KEM-768'], { content: true, path: false }],
    [[{}, { kems: [ml_kem512] }, {}], ['ML-KEM-768', 'none', 'ML-KEM-768'], { content: true, path: false }],
    [[{}, {}, CLASSICAL], ['ML-KEM-768', 'ML-KEM-768', 'none'], { content: false, path: true }],
  ])('use the hybrid wherever mixed path %# allows it', async (options, kems, secrecy) => {
    const circuit = await newClient({ policy: 'some-hop' }).build((await newPath(...options)).path);
    expect([circuit.hops.map(({ kem }) => kem), circuit.secrecy]).toEqual([kems, secrecy]);
    await echoThrough(await circuit.connect(ECHO.host, ECHO.port), randomBytes(5000));
  });

  it('last-hop refuses a classical exit, which some-hop accepts', async () => {
    const { relays, path } = await newPath(CLASSICAL, {}, {});
    const client = newClient({ policy: 'last-hop' });
    await expect(client.build(path.toReversed())).rejects.toThrow(/with the last hop, but hop 3 .* does not offer/);
    await expect(client.build(path.slice(0, 2))).rejects.toThrow(/with the last hop, but hop 2 .* cannot pass on/);
    expect(relays.map((relay) => relay.load().links)).toEqual([0, 0, 0]);
    expect((await client.build(path)).hops.map(({ kem }) => kem)).toEqual(['none', 'none', 'ML-KEM-768']);
  });

  it('never fall back after a failure', async () => {
    const { relays, path } = await newPath(CLASSICAL);
    const lying = { ...path[0], handshakes: ['ntor3', 'ntor3-mlkem768'], fragments: true };
    await expect(newClient({ policy: 'some-hop' }).build([lying])).rejects.toThrow(/hop 1 .*reason PROTOCOL/);
    expect(relays[0].log).toEqual(['a circuit ended: handshake type 65283 is not offered here']);
    await expect(newClient({ policy: 'classical' }).build([lying])).rejects.toThrow(/disagree on whether it fragments/);
  });

  it('refuse paths that cannot be built', async () => {
    const [a, b] = (await newPath({}, {})).path;
    await expect(newClient().build([])).rejects.toThrow('1 to 8 hops, not 0');
    await expect(newClient().build(Array(9).fill(a))).rejects.toThrow('1 to 8 hops, not 9');
    await expect(newClient().build([a, b, a])).rejects.toThrow(/hop 3 .* repeats a relay/);
    await expect(newClient({ policy: 'hybrid' }).build([a])).rejects.toThrow(/must be one of/);
  });
});

describe('a failure names the hop', () => {
  it.each([
    ['identity', 0, /^cannot reach hop 1 .*another relay answered/],
    ['rsaFingerprint', 0, /^cannot reach hop 1 .*another relay answered/],
    ['identity', 1, /^cannot extend from hop 1 .* to hop 2 .*OR_IDENTITY/],
    ['onionKey', 0, /^cannot reach hop 1 .*PROTOCOL/],
    ['onionKey', 2, /^cannot extend from hop 2 .* to hop 3 .*DESTROYED/],
  ])('with a wrong %s at index %i', async (field, index, message) => {
    const { path } = await newPath({}, {}, {}, {});
    path[index] = { ...path[index], [field]: path.pop()[field] };
    await expect(newClient().build(path)).rejects.toMatchObject({
      hop: index + 1,
      message: expect.stringMatching(message),
    });
  });

  it('when a relay is killed in the middle of an extension', async () => {
    const [{ relays, path }, doomed] = await Promise.all([
      newPath({}, { kems: [{ ...ml_kem768, encapsulate: () => (doomed.kill(), never()) }] }),
      relayProcess(),
    ]);
    onTestFinished(doomed.kill);
    const error = await newClient()
      .build([path[0], doomed.descriptor, path[1]])
      .catch((error) => error);
    expect(error).toBeInstanceOf(CircuitError);
    expect(error.message).toContain(`from hop 2 (127.0.0.1:${doomed.descriptor.port}) to hop 3`);
    expect(error.message).toContain('CHANNEL_CLOSED');
    for (const relay of relays) await expect.poll(() => relay.load()).toMatchObject(IDLE);
  });

  it('when the new hop is down, or off limits', async () => {
    const { relays, path } = await newPath({}, {}, { extendTo: [] });
    await expect(newClient().build([path[2], path[0]])).rejects.toThrow(/to hop 2 .*CONNECTFAILED/);
    expect(relays[0].load().links).toBe(0);
    await relays[1].close();
    await expect(newClient().build([path[0], path[1]])).rejects.toThrow(/to hop 2 .*CONNECTFAILED/);
    await expect(newClient().build([path[1]])).rejects.toThrow(/reach hop 1 .*ECONNREFUSED/);
  });
});

describe('every wait ends', () => {
  const limits = { timeoutMs: 400 };
  const stuck = { ...ml_kem768, keygen: never, encapsulate: never };

  it('for a link that never opens', async () => {
    const { path } = await newPath({});
    const silent = { ...path[0], port: await newServer(() => {}) };
    await expect(newClient({ limits }).build([silent])).rejects.toThrow(/hop 1 .*link handshake timed out/);
  });

  it("for a hop, or the client's own back end, that never answers", async () => {
    const { relays, path } = await newPath({}, { kems: [stuck] });
    await expect(newClient({ limits }).build(path)).rejects.toThrow(/no answer came within 0.4 s/);
    await expect(newClient({ limits, kem: stuck }).build(path)).rejects.toThrow(/hop 1 .*no answer came/);
    for (const relay of relays) await expect.poll(() => relay.load()).toMatchObject(IDLE);
  });

  it('at a relay, for its own back end and for the next hop', async () => {
    const { path } = await newPath({ limits }, { kems: [stuck] }, { kems: [stuck], limits });
    await expect(newClient().build(path.slice(0, 2))).rejects.toThrow(/reason TIMEOUT/);
    await expect(newClient().build(path.slice(2))).rejects.toThrow(/reason TIMEOUT/);
  });

  it('for a link without circuits, but not for one with', async () => {
    const { relays, path } = await newPath({ limits: { idleMs: 300 } });
    const circuit = await newClient().build(path);
    await new Promise((resolve) => setTimeout(resolve, 500));
    expect(relays[0].load().links).toBe(1);
    circuit.close();
    await vi.waitUntil(() => relays[0].load().links === 0, 5000);
  });
});
