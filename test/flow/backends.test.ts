import { Duplex } from 'node:stream';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openChosenBackend } from '../../cli/backend.ts';
import { openRtl, openSerial } from '../../flow/backends.ts';
import { deviceKem } from '../../flow/hardware-kem.ts';
import { BoardLink } from '../../fpga/link.ts';
import { readFpgaResults } from '../../fpga/results.ts';
import { ROUTED_CLOCKS } from '../../fpga/routed-clocks.ts';
import { serialWire } from '../../fpga/serial.ts';
import { type PowerUp, simulatedBoard } from '../../sim/board.ts';
import { ORACLES } from '../../sim/kem-program.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { SLOT_CORE, answersOf, cableTo, expectToDecapsulate, topFor } from '../support/board.ts';
import { kemforge, kemforgeJson, scratchFolder } from '../support/cli.ts';
import { quiet } from '../support/hardware.ts';

const SEED = new Uint8Array(64).fill(7);
const KEYS = ORACLES['ML-KEM-512'].keygen(SEED);
const M = new Uint8Array(32).fill(9);

describe('rtl', () => {
  test.each(KEM_NAMES)('%s agrees with noble', async (name) => {
    expect(await answersOf(name, (await openRtl({ target: 'ice40-up5k' })).kems[name])).toEqual(await answersOf(name));
  });

  test('its clocks are the published ones', async () => {
    const cores = (await readFpgaResults()).filter(({ design }) => design.startsWith('mlkem'));
    expect(ROUTED_CLOCKS).toEqual(cores.map(({ design, target, fmaxMHz }) => ({ design, target, mhz: fmaxMHz })));
  });

  test('bad keys and lengths are refused', async () => {
    const kem = (await openRtl({ target: 'ice40-up5k' })).kems['ML-KEM-512'];
    await expect(kem.encapsulate(new Uint8Array(800).fill(255))).rejects.toThrow('not below q');
    await expect(kem.decapsulate(new Uint8Array(768), new Uint8Array(1632))).rejects.toThrow('does not match the hash');
    await expect(kem.keygen(new Uint8Array(63))).rejects.toThrow('seed has 63 bytes, not 64');
  });

  test('a 3-hop circuit whose relays are RTL carries data', async () => {
    const { hops, data, hardware } = await kemforgeJson(['circuit', '--backend', 'rtl', '--bytes', '50000']);
    expect(hops.map(({ kem }) => kem)).toEqual(Array(3).fill('ML-KEM-768'));
    expect(data.echoed).toBe(50_000);
    expect(hardware.operations.map(({ operation }) => operation)).toEqual(Array(3).fill('encaps'));
    const { target, fmaxMHz } = (await readFpgaResults()).find(({ design }) => design === 'mlkem-small');
    expect(hardware.clock).toEqual({ target, mhz: fmaxMHz });
    for (const { cycles, microseconds } of hardware.operations) expect(microseconds).toBeCloseTo(cycles / fmaxMHz, 0);
  });

  test('a core with slots serves more single-use keys than it has slots, and ordinary keys beside them', async () => {
    const slots = [];
    const backend = await openRtl({ design: SLOT_CORE, onOperation: ({ slot }) => slots.push(slot) });
    onTestFinished(backend.close);
    const kem = backend.kems['ML-KEM-512'];
    const keys = await Promise.all([SEED, undefined, undefined].map((seed) => kem.keygenSingleUse(seed)));
    expect([keys[0].publicKey, await kem.keygen(SEED)]).toEqual([KEYS.publicKey, KEYS]);
    for (const key of keys.toReversed()) await expectToDecapsulate(kem.name, key);
    expect(slots).toEqual([0, 1, 0, undefined, 0, 1, 0, 0]);
  });

  test("a handshake's client keeps its key in a slot", async () => {
    const cwd = scratchFolder({ 'core.json': JSON.stringify(SLOT_CORE) });
    const args = ['handshake', '--kem', 'mlkem512', '--backend', 'rtl', '--config', 'core.json', '--side', 'client'];
    expect((await kemforgeJson(args, { cwd })).hardware.operations).toMatchObject([
      { operation: 'keygen', slot: 0 },
      { operation: 'decaps', slot: 0 },
    ]);
  });

  test.each([
    [{ backend: 'rtl', design: 'ntt-4' }, 'not a complete ML-KEM core'],
    [{ backend: 'rtl', kem: 'none' }, 'has no ML-KEM'],
    [{ backend: 'serial' }, 'needs --device'],
    [{ backend: 'serial', device: 'no such port' }, 'cannot open no such port: No such file'],
    [{ backend: 'software', deviceTimeout: 1 }, '--device-timeout goes with --backend serial'],
  ] as const)('%j is bad usage', async (options, message) => {
    await expect(openChosenBackend(options, {})).rejects.toMatchObject({
      name: 'UsageError',
      message: expect.stringContaining(message),
    });
  });
});

describe('serial, through a pseudo-terminal to the UART pins of the simulated iCEBreaker', () => {
  let powerUp: PowerUp;
  beforeAll(async () => {
    powerUp = await simulatedBoard(await topFor('icebreaker'), { progress: quiet });
  }, 240_000);

  async function connect(options = {}) {
    const cable = await cableTo(powerUp());
    const backend = await openSerial({ path: cable.path, timeoutMs: 60_000, ...options });
    onTestFinished(() => backend.close());
    const kem = backend.kems['ML-KEM-512'];
    const encapsulate = async () => kem.encapsulate(KEYS.publicKey, M);
    const expectToWork = async () => {
      cable.damage('toBoard');
      cable.damage('toHost');
      expect(await encapsulate()).toEqual(ORACLES['ML-KEM-512'].encapsulate(KEYS.publicKey, M));
    };
    return { cable, backend, kem, encapsulate, expectToWork };
  }

  test('the board agrees with noble, and counts the cycles that the bare core takes', async () => {
    const [onBoard, bare] = [[], []];
    const { backend, kem } = await connect({ onOperation: ({ cycles }) => onBoard.push(cycles) });
    expect(backend.clock).toEqual({ mhz: 30 });
    expect(await answersOf(kem.name, kem)).toEqual(await answersOf(kem.name));
    await answersOf(
      kem.name,
      (await openRtl({ target: 'ice40-up5k', onOperation: ({ cycles }) => bare.push(cycles) })).kems['ML-KEM-512'],
    );
    expect(onBoard).toHaveLength(4);
    expect(onBoard).toEqual(bare);
  });

  const flip = (at: number) => (byte: number, offset: number) => byte ^ (offset === at ? 16 : 0);

  test.each([
    ['a corrupt request', 'toBoard', flip(400), 'the request was corrupted'],
    ['a short request', 'toBoard', (byte, offset) => (offset === 400 ? [] : byte), 'the request broke off'],
    ['a corrupt reply', 'toHost', flip(400), 'the reply was corrupted'],
    ['a reply with a corrupt start', 'toHost', flip(0), 'the reply was corrupted'],
  ] as const)('%s is an error, and the next operation succeeds', async (_, wire, damage, message) => {
    const { cable, encapsulate, expectToWork } = await connect();
    cable.damage(wire, damage);
    await expect(encapsulate()).rejects.toThrow(message);
    await expectToWork();
  });

  test('a reply that breaks off is an error, and the next operation succeeds', async () => {
    const cable = await cableTo(powerUp());
    const wire = { ...serialWire({ path: cable.path }), timeoutMs: 60_000 };
    const link = new BoardLink(wire);
    onTestFinished(() => link.close());
    const kem = deviceKem(link.device, 'ML-KEM-512');
    await link.greet();
    wire.timeoutMs = 1000;
    cable.damage('toHost', (byte, offset) => (offset < 400 ? byte : []));
    await expect(kem.keygen(SEED)).rejects.toThrow('no whole reply came within 1 s');
    wire.timeoutMs = 60_000;
    cable.damage('toHost');
    expect(await kem.keygen(SEED)).toEqual(KEYS);
  });

  test('a port that is unplugged within a frame is an error, and works once it is back', async () => {
    const { cable, encapsulate, expectToWork } = await connect();
    let pulled: Promise<void> | undefined;
    cable.damage('toBoard', (byte, offset) => {
      if (offset === 400) pulled = cable.unplug();
      return offset < 400 ? byte : [];
    });
    await expect(encapsulate()).rejects.toThrow('unplugged');
    await pulled;
    await expect(encapsulate()).rejects.toThrow('cannot open');
    await cable.plug();
    await expectToWork();
  });

  test('operations that are asked for at once take turns, and a bad key fails alone', async () => {
    const { kem } = await connect();
    const outcomes = await Promise.allSettled([kem.encapsulate(new Uint8Array(800).fill(255)), kem.keygen(SEED)]);
    expect(outcomes).toMatchObject([{ reason: { message: expect.stringContaining('not below q') } }, { value: KEYS }]);
  });

  test('kemforge handshake runs its client on the board', async () => {
    const { path } = await cableTo(powerUp());
    const args = ['--backend', 'serial', '--device', path, '--device-timeout', '60', '--side', 'client'];
    const { stdout, exitCode } = await kemforge(['handshake', '--kem', 'ML-KEM-512', ...args]);
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/the same keys.*keygen.*decaps.*clock of 30 MHz/s);
  });

  test.each([
    ['says nothing', () => {}],
    ['echoes', (port: Duplex, chunk: Buffer) => port.push(chunk)],
  ])('a port that %s is no board', async (_, respond) => {
    const port = new Duplex({ read() {}, write: (chunk, __, done) => done(void respond(port, chunk)) });
    const { path } = await cableTo(port);
    await expect(openSerial({ path, timeoutMs: 400 })).rejects.toThrow('no board answers');
  });
});
