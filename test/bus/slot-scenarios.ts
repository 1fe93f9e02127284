/** What a front end of a core with key slots must do. */
import { sha3_512 } from '@noble/hashes/sha3.js';
import { bytesToHex, concatBytes } from '@noble/hashes/utils.js';
import { expect, test } from 'vitest';
import type { KemInterface } from '../../hw-gen/block.ts';
import { numberOf } from '../../hw-gen/bus/register-map.ts';
import type { Core } from '../../hw-gen/generate.ts';
import { ALL_COMMANDS } from '../../hw-gen/mlkem/interface.ts';
import { ORACLES } from '../../sim/kem-program.ts';
import { randomKey } from '../../sim/kem/request.ts';
import { randomBytes, seededRandom } from '../../sim/random.ts';
import { KEM_NAMES, PARAMETER_SETS } from '../../src/mlkem/params.ts';
import { expectToFailClosed } from './faults.ts';
import {
  BAD_ARGUMENT,
  type Bus,
  type Host,
  NO_EMPTY_SLOT,
  expectFailure,
  expectOutput,
  expectRefusal,
  send,
  startHost,
  wordsOf,
} from './host.ts';

const SET = KEM_NAMES[0];
const [EMPTY, FILLED, LOCKED, SINGLE_USE] = [0, 1, 2, 4];
const op = (name: (typeof ALL_COMMANDS)[number]) => ALL_COMMANDS.indexOf(name);

function keyFor(core: Core, label: string) {
  const key = randomKey(SET, seededRandom(6, core.top + label));
  return { ...key, K: ORACLES[SET].decapsulate(key.c, key.dk) };
}

const expectState = (host: Host, slot: number, state: number) =>
  expectOutput(host.call('slot_state', [slot]), Uint8Array.of(state, 0, 0, 0));

export function slotTests(core: Core, bus: Bus) {
  const { keySlots } = core.interface as KemInterface;
  const { map, dma: hasDma } = core.buses!.peripheral;
  const last = keySlots - 1;
  const flag = (name: string) => numberOf(map.COMMAND, { [name]: 1 });
  const [key, other] = [keyFor(core, 'one'), keyFor(core, 'other')];
  const load = (host: Host, slot = last, flags = 0) =>
    expectOutput(host.call('slot_load', [0, slot, flags], key.seed), key.ek);
  const decapsulates = (host: Host) => expectOutput(host.call('slot_decaps', [0, last], key.c), key.K);

  test.each([{ dma: true, asleep: true }, { dma: false }])("a slot's life, with %j", async (settings) => {
    const host = await startHost(core, bus, settings);
    await expectFailure(core, host.call('slot_decaps', [0, last], key.c), 'empty');
    await host.offerRandom(concatBytes(key.seed, key.m));
    await expectOutput(host.call('slot_keygen', [0, last, flag('CHECK')]), key.ek);
    await expectOutput(host.call('slot_ek', [0, last]), key.ek);
    await expectOutput(host.call('random_encaps', [0], key.ek), concatBytes(key.K, key.c));
    await decapsulates(host);
    await expectState(host, last, FILLED);
    await expectOutput(host.call('slot_erase', [last]));
    await expectState(host, last, EMPTY);

    await load(host, last, flag('SINGLE_USE'));
    await expectState(host, last, FILLED | SINGLE_USE);
    await decapsulates(host);
    await expectFailure(core, host.call('slot_decaps', [0, last], key.c), 'empty');

    await load(host);
    await expectOutput(host.call('slot_lock', [last]));
    await expectState(host, last, FILLED | LOCKED);
    await expectFailure(core, host.call('slot_erase', [last]), 'locked');
    await expectFailure(core, host.call('slot_load', [0, last, 0], other.seed), 'locked');
    await decapsulates(host);
    await expectOutput(host.call('zeroize'));
    await expectState(host, last, EMPTY);
  });

  test('K leaves by the sideload port, and m comes by the random port: neither shows on a bus', async () => {
    const host = await startHost(core, bus);
    await load(host);
    await host.watchFor(concatBytes(key.K, key.m));
    await host.offerRandom(key.m);
    const calls = [
      ['random_encaps', [0], key.ek, key.c],
      ['encaps', [0], concatBytes(key.ek, key.m), key.c],
      ['slot_decaps', [0, last], key.c],
      ['decaps', [0], concatBytes(key.dk, key.c)],
    ] as const;
    for (const [name, numbers, input, output] of calls) {
      const { sideloaded } = await expectOutput(host.call(`${name}_sideload`, [...numbers], input), output);
      expect(sideloaded).toBe(bytesToHex(key.K));
    }
    expect((await host.idle(0)).leaks).toBe(0);
    await decapsulates(host);
    expect((await host.idle(0)).leaks).toBeGreaterThan(0);
  });

  test('a generator that stalls or sticks fails the call, and bad arguments start nothing', async () => {
    const host = await startHost(core, bus);
    for (const bytes of [key.seed.subarray(8), new Uint8Array(64).fill(7)]) {
      await host.offerRandom(bytes);
      await expectFailure(core, host.call('slot_keygen', [0, 0, 0]), 'random');
    }
    await expectFailure(core, host.call('slot_ek', [0, keySlots]), BAD_ARGUMENT);
    await expectFailure(core, host.call('slot_keygen', [0, 0, flag('SIDELOAD')]), BAD_ARGUMENT);
    await expectFailure(core, host.call('slot_state', [keySlots]), BAD_ARGUMENT);
    await expectRefusal(host, host.set('COMMAND', { OP: op('slot_ek'), SLOT: keySlots }), 'value');
  });

  test('the self-test borrows an empty slot, and says so if there is none', async () => {
    const host = await startHost(core, bus, { dawdling: false });
    for (let slot = 0; slot < keySlots; slot++) await load(host, slot);
    expect((await host.call('self_test', [0])).result).toBe(NO_EMPTY_SLOT);
    await decapsulates(host);
    await expectOutput(host.call('slot_erase', [0]));
    expect((await host.call('self_test', [0])).result).toBe(0);
    for (let slot = 0; slot < keySlots; slot++) await expectState(host, slot, slot === 0 ? EMPTY : FILLED);
  });

  test("no command, abort, error or reset shows a slot's secret on a bus, and only a reset loses the key", async () => {
    const host = await startHost(core, bus);
    const random = seededRandom(7, core.top);
    const { k } = PARAMETER_SETS[SET];
    const sigma = sha3_512(concatBytes(key.seed.subarray(0, 32), Uint8Array.of(k))).subarray(32);
    for (const secret of [key.seed, sigma, key.dk.subarray(0, 384 * k)]) await host.watchFor(secret);
    await host.offerRandom(key.seed);
    await expectOutput(host.call('slot_keygen', [0, last, 0]), key.ek);
    await expectOutput(host.call('slot_lock', [last]));

    /** Gives any command random input, and reads every register, until it ends or the rounds are up. */
    const run = async (fields: Record<string, number>, rounds: number) => {
      await host.offerRandom(randomBytes(random, 64));
      await host.set('COMMAND', { SLOT: last, ...fields });
      for (let status = await host.status(); status.BUSY && rounds-- > 0; status = await host.status()) {
        const words = Array.from({ length: status.WORDS }, () => random(2 ** 32) & 0x7777_7777);
        await Promise.all(words.map((word) => (status.INPUT ? host.write('DATA_IN', word) : host.read('DATA_OUT'))));
        await Promise.all(Object.values(map).map(({ offset }) => host.read(offset)));
        await host.idle(random(3000));
      }
      await expectOutput(host.attempt('abort'));
    };
    for (let OP = 0; OP < 16; OP++) {
      await run({ OP, CHECK: random(2), SINGLE_USE: random(2) }, Infinity);
      await run({ OP, SET: random(4), SIDELOAD: random(2) }, 1 + random(6));
    }
    if (hasDma) {
      await run({ OP: op('slot_decaps'), DMA_IN: 1, DMA_OUT: 1 }, Infinity);
      for (const dmaErrorAt of [1, key.c.length / 4 + 1]) {
        await host.configure({ dmaErrorAt });
        await expectFailure(core, host.call('slot_decaps', [0, last], key.c), 'dma_bus');
      }
      await host.configure({ dmaErrorAt: 0 });
    }
    await host.set('COMMAND', { OP: op('slot_decaps'), SLOT: last });
    await send(host, wordsOf(key.c).slice(0, 9));
    await decapsulates(host);

    await host.set('COMMAND', { OP: op('slot_decaps'), SLOT: last });
    await send(host, wordsOf(key.c));
    await host.idle(500);
    await host.reset();
    await expectFailure(core, host.call('slot_ek', [0, last]), 'empty');
    for (const name of ['keygen', 'encaps', 'decaps'] as const) await run({ OP: op(name) }, Infinity);
    expect((await host.idle(0)).leaks).toBe(0);
    // The watch does see these words, when a plain KeyGen gives them out.
    await host.call('keygen', [0], key.seed);
    expect((await host.idle(0)).leaks).toBeGreaterThan(96 * k);
  });
}

/** `stride` thins out the accesses that move data. */
export function slotFaultTests(core: Core, bus: Bus, stride = 1) {
  const key = keyFor(core, 'one');
  test("no fault of the bus, at any access, makes a slot's call succeed wrongly or lose the key", async () => {
    const host = await startHost(core, bus, { dma: false });
    const load = () => expectOutput(host.call('slot_load', [0, 0, 0], key.seed), key.ek);
    await load();
    const failed = () => expectOutput(host.call('abort')).then(() => expectState(host, 0, FILLED));
    await expectToFailClosed(host, { call: ['slot_decaps', [0, 0], key.c], output: key.K, failed }, stride);
    await expectToFailClosed(host, { call: ['slot_state', [0]], output: Uint8Array.of(FILLED, 0, 0, 0) });
    await expectToFailClosed(host, {
      call: ['slot_erase', [0]],
      prepare: load,
      succeeded: () => expectState(host, 0, EMPTY),
    });
  });
}
