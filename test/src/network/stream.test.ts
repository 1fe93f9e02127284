import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { addressPolicy } from '../../../src/network/address.ts';
import { Exit } from '../../../src/network/exit.ts';
import { ECHO } from '../../../src/network/index.ts';
import { echoThrough } from '../../../src/network/probe.ts';
import { IDLE, newClient, newPath, newServer } from './rig.ts';

const DATA = randomBytes(1_200_000);
const HOST = '127.0.0.1';

async function exitCircuit(exitOptions, clientOptions) {
  const { relays, path } = await newPath({}, { exitTo: [HOST], ...exitOptions });
  const client = newClient({ policy: 'some-hop', ...clientOptions });
  return { client, exit: relays[1], circuit: await client.build(path) };
}

describe.each([true, false])('with fragments %s', (fragments) => {
  it('a download of several windows arrives whole', async () => {
    const { circuit, exit } = await exitCircuit({ fragments });
    const stream = await circuit.connect(HOST, await newServer((socket) => socket.end(DATA)));
    expect((await buffer(stream)).equals(DATA)).toBe(true);
    await expect.poll(() => exit.load().streams).toBe(0);
  });

  it('an upload arrives whole, though the client closes at once', async () => {
    const { client, circuit } = await exitCircuit({ fragments });
    let upload: Promise<Buffer>;
    const stream = await circuit.connect(HOST, await newServer((socket) => (upload = buffer(socket))));
    await once(stream.end(DATA), 'finish');
    await client.close();
    expect((await upload).equals(DATA)).toBe(true);
  });

  it('a reader that stops holds back its own writer and no other stream', async () => {
    const { circuit } = await exitCircuit({ fragments });
    const [held, ...others] = await Promise.all([1, 2, 3, 4].map(() => circuit.connect(ECHO.host, ECHO.port)));
    held.write(DATA);
    await Promise.all(others.map((stream) => echoThrough(stream, DATA.subarray(0, 400_000))));
    await sleep(100);
    expect(held.writableLength).toBe(DATA.length);
    expect(held.readableLength).toBeLessThan(500 * 498 + 2 * 65_536);
    const chunks = [];
    held.on('data', (chunk) => chunks.push(chunk));
    await vi.waitUntil(() => Buffer.concat(chunks).equals(DATA), 20_000);
  });
});

describe('the end of a stream', () => {
  it('leaves a late reader everything, even after the circuit has gone', async () => {
    const { circuit, exit } = await exitCircuit();
    const stream = await circuit.connect(HOST, await newServer((socket) => socket.end('last words')));
    await expect.poll(() => exit.load().streams).toBe(0);
    await echoThrough(await circuit.connect(ECHO.host, ECHO.port), Buffer.of(1));
    circuit.close();
    expect(await text(stream)).toBe('last words');
  });

  it('is an error when the circuit breaks', async () => {
    const { circuit, exit } = await exitCircuit();
    const reading = buffer(await circuit.connect(ECHO.host, ECHO.port));
    await Promise.all([expect(reading).rejects.toThrow(/CHANNEL_CLOSED/), exit.close()]);
    expect((await circuit.closed).message).toMatch(/CHANNEL_CLOSED/);
    await expect(circuit.connect(ECHO.host, ECHO.port)).rejects.toThrow('the circuit is closed');
  });

  it('is an error when the destination resets, or takes no more', async () => {
    const { circuit } = await exitCircuit();
    const reset = await circuit.connect(
      HOST,
      await newServer((socket) => socket.once('data', () => socket.resetAndDestroy())),
    );
    reset.write('x');
    await expect(buffer(reset)).rejects.toThrow(/CONNRESET/);
    const closed = await circuit.connect(HOST, await newServer((socket) => socket.once('data', () => socket.end())));
    closed.write(Buffer.alloc(50_000_000));
    expect((await once(closed, 'error'))[0].message).toMatch(/before all data was sent/);
  });

  it("closes the exit's socket, whether the stream or the circuit goes", async () => {
    const { circuit, exit } = await exitCircuit();
    let open = 0;
    const port = await newServer((socket) => (open++, socket.resume().on('close', () => open--)));
    const [stream] = [await circuit.connect(HOST, port), await circuit.connect(HOST, port)];
    await expect.poll(() => open).toBe(2);
    stream.destroy();
    await expect.poll(() => open).toBe(1);
    circuit.close();
    await expect.poll(() => ({ ...exit.load(), open })).toMatchObject({ ...IDLE, open: 0 });
  });
});

describe('opening a stream', () => {
  it('needs a rule that allows it', async () => {
    const connected = vi.fn<() => void>();
    const [port, other] = [await newServer(connected), await newServer(() => {})];
    for (const exitTo of [undefined, [`${HOST}:${other}`]]) {
      const { circuit } = await exitCircuit({ exitTo });
      await expect(circuit.connect(HOST, port)).rejects.toThrow(/EXITPOLICY/);
      await expect(circuit.connect('LocalHost', port)).rejects.toThrow(/EXITPOLICY/);
    }
    expect(connected).not.toHaveBeenCalled();
  });

  it('fails cleanly on a bad place, past the limit, and on silence', async () => {
    const { circuit } = await exitCircuit({ limits: { streams: 1 } }, { limits: { timeoutMs: 1500 } });
    await expect(circuit.connect('a\0b', 80)).rejects.toThrow(/not a host and a port/);
    await circuit.connect(ECHO.host, ECHO.port);
    await expect(circuit.connect(ECHO.host, ECHO.port)).rejects.toThrow(/RESOURCELIMIT/);
    vi.spyOn(Exit.prototype, 'begin').mockImplementationOnce(() => {});
    await expect(circuit.connect(ECHO.host, ECHO.port)).rejects.toThrow(/no answer came/);
  });
});

describe('address rules', () => {
  it.each([
    ['10.0.0.0/8', '10.9.9.9', 1, true],
    ['10.0.0.0/8', '11.0.0.1', 1, false],
    ['10.0.0.0/8:443', '10.0.0.1', 443, true],
    ['10.0.0.0/8:443', '10.0.0.1', 80, false],
    ['::1', '0:0:0:0:0:0:0:1', 80, true],
    ['[fd00::/8]:80', 'fd00::5', 80, true],
    ['::/0', '::ffff:127.0.0.1', 80, false],
    ['127.0.0.0/8', '0.0.0.0', 80, false],
  ])('%s says of %s, port %i: %s', (rule, address, port, allowed) => {
    expect(addressPolicy([rule])(address, port)).toBe(allowed);
  });

  it.each(['', 'example.invalid', '10.0.0.0/33', '10.1', '10.0.0.1:99999'])('refuse "%s"', (rule) => {
    expect(() => addressPolicy([rule])).toThrow(/is no address rule/);
  });
});
