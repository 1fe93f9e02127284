/** What every front end must do. The quick and the slow tests run these on different cores and buses. */
import { bytesToHex } from '@noble/hashes/utils.js';
import { describe, expect, test } from 'vitest';
import type { EngineInterface } from '../../hw-gen/block.ts';
import { ADDRESS_BITS } from '../../hw-gen/bus/register-map.ts';
import type { Core } from '../../hw-gen/generate.ts';
import { times } from '../../src/times.ts';
import { KEM_OPERATIONS, STATUS_NAMES } from '../../hw-gen/mlkem/interface.ts';
import { decapsulation, flipped, randomRoundTrip, withPublicSeed } from '../../sim/kem-program.ts';
import { type Random, seededRandom } from '../../sim/random.ts';
import { readVectors } from '../../sim/vectors/read.ts';
import { add, inverseNtt, multiplyNtts, ntt, subtract } from '../../src/mlkem/model/poly.ts';
import { KEM_NAMES, N, PARAMETER_SETS, Q } from '../../src/mlkem/params.ts';
import { needsVectors, vectorPath } from '../support/vectors.ts';
import { expectToFailClosed } from './faults.ts';
import {
  ABANDONED,
  BAD_ARGUMENT,
  type Bus,
  FAULTS,
  type Host,
  type Settings,
  expectFailure,
  expectOutput,
  expectRefusal,
  send,
  startHost,
  wordsOf,
} from './host.ts';

const SET = KEM_NAMES[0];

const bytesOf = (poly: readonly number[]) => new Uint8Array(Uint16Array.from(poly).buffer);
const randomPoly = (random: Random) => times(N, () => random(Q));

interface Work {
  /** A command that takes `input`, and then one that gives `output`, if that is another. */
  commands: Record<string, number>[];
  input: Uint8Array;
  output: Uint8Array;
}

interface Kind {
  work: (random: Random) => Work;
  /** Runs every operation on secrets of its own through the driver, and checks the answers. */
  expectToWork: (host: Host, random: Random) => Promise<void>;
  badCommands: Record<string, number>[];
}

function commonTests(core: Core, bus: Bus, { work, expectToWork, badCommands }: Kind) {
  const registers = Object.values(core.buses!.peripheral.map);
  const random = seededRandom(1, core.top);
  const idleHost = async () => {
    const host = await startHost(core, bus);
    await host.until('BUSY', 0);
    return host;
  };

  test('the driver finds the core, and works straight after reset', async () => {
    const host = await startHost(core, bus);
    expect(await host.status()).toMatchObject({ BUSY: 1, ZEROIZING: 1, RESULT: 'zeroized' });
    await expectOutput(host.call('probe'));
    await expectToWork(host, random);
  });

  const step = core.interface.kind === 'kem' ? 1 : 2;
  test.each<Partial<Settings>>([
    ...times(4 / step - 1, (i) => ({ inputSkew: step * (i + 1), outputSkew: step * (i + 1) })),
    { inputSkew: 2 },
    { outputSkew: 2 },
    { portable: true, dma: false },
    { portable: true, dma: false, inputSkew: step, outputSkew: step },
    { asleep: true },
    { asleep: true, dma: false },
  ])('the driver works with %j', async (settings) => {
    await expectToWork(await startHost(core, bus, settings), random);
  });

  test('the driver works under a handler that clears DONE', async () => {
    const host = await startHost(core, bus, { clearsDone: true });
    await host.set('IRQ_ENABLE', { DONE: 1 });
    await expectToWork(host, random);
  });

  test('zeroize and probe report a dead bus', async () => {
    const host = await idleHost();
    for (const name of ['dead_zeros', 'dead_ones', 'reads_zeros', 'reads_ones'] as const) {
      await host.configure({ fault: FAULTS.indexOf(name), faultAt: 2 });
      for (const call of ['zeroize', 'probe']) expect((await host.attempt(call)).result).toBeLessThan(0);
    }
  });

  test('amid a command, each wrong access gets its error and does no harm', async () => {
    const host = await idleHost();
    const { commands, input, output } = work(random);
    for (const fields of badCommands) await expectRefusal(host, host.set('COMMAND', fields), 'value');
    await expectRefusal(host, host.write('DATA_IN', 0), 'overflow');
    await expectRefusal(host, host.read('DATA_OUT'), 'underflow');

    await host.set('COMMAND', commands[0]!);
    await send(host, wordsOf(input).slice(0, 5));
    const strangers = times(2 ** ADDRESS_BITS, (i) => i).filter((at) => !registers.some(({ offset }) => offset === at));
    const answers = await Promise.all(strangers.flatMap((at) => [host.read(at), host.write(at, 0xffffffff)]));
    expect(answers.filter(({ refused, word }) => !refused || word !== 0)).toEqual([]);
    await expectRefusal(host, host.read('DATA_IN'), 'address');
    for (const { name, readable, writable } of registers) {
      if (!readable) await expectRefusal(host, host.read(name), 'direction');
      await expectRefusal(host, host.write(name, 4, writable ? 0b0111 : 0b1111), writable ? 'partial' : 'direction');
    }
    await expectRefusal(host, host.set('COMMAND', commands[0]!), 'busy');
    await expectRefusal(host, host.read('DATA_OUT'), 'underflow');
    await send(host, wordsOf(input).slice(5));
    await expectRefusal(host, host.write('DATA_IN', 0), 'overflow');

    for (const fields of commands.slice(1)) await host.until('BUSY', 0).then(() => host.set('COMMAND', fields));
    for (const word of wordsOf(output)) {
      await host.until('OUTPUT', 1);
      expect(await host.read('DATA_OUT')).toEqual({ refused: false, word });
    }
    await expectRefusal(host, host.read('DATA_OUT'), 'underflow');
    await host.until('BUSY', 0);
    expect(await host.status()).toMatchObject({ RESULT: 'ok', DONE: 1, ERROR: 'none', WORDS: 0 });
  });

  test('irq follows the events that are enabled', async () => {
    const host = await idleHost();
    const { commands, input } = work(random);
    const irqWith = async (event: string) =>
      (await host.set('IRQ_ENABLE', { [event]: 1 }).then(() => host.idle(3))).irq;
    const pending = async () => {
      const events = [];
      for (const event of ['DONE', 'REFUSED', 'INPUT', 'OUTPUT']) if (await irqWith(event)) events.push(event);
      return events;
    };
    expect((await host.idle(1)).irq).toBe(0);
    expect(await pending()).toEqual(['DONE']);
    await host.set('CONTROL', { CLEAR_DONE: 1 });
    await host.read('DATA_OUT');
    expect(await pending()).toEqual(['REFUSED']);
    await host.set('CONTROL', { CLEAR_ERROR: 1 });
    await host.set('COMMAND', commands[0]!);
    expect(await pending()).toEqual(['INPUT']);
    expect((await host.status()).WORDS).toBe(core.buses!.peripheral.fifo.depth);
    await send(host, wordsOf(input));
    for (const fields of commands.slice(1)) await host.until('BUSY', 0).then(() => host.set('COMMAND', fields));
    await host.until('OUTPUT', 1);
    expect(await pending()).toEqual(['OUTPUT']);
  });

  test.each(['zeroize', 'reset'])('after %s, no register or RAM word depends on what went before', async (ending) => {
    const states = [];
    for (const share of [0.3, 1]) {
      const host = await idleHost();
      const { commands, input } = work(random);
      await expectToWork(host, random);
      await host.set('COMMAND', commands[0]!);
      await send(host, wordsOf(input).slice(0, (share * input.length) / 4));
      await host.idle(random(2000));
      const before = await host.state();
      await (ending === 'reset' ? host.reset() : host.set('CONTROL', { ZEROIZE: 1 }));
      await host.idle(100_000);
      expect(await host.status()).toMatchObject({ BUSY: 0, ZEROIZING: 0, RESULT: 'zeroized' });
      states.push({ before, after: await host.state() });
    }
    const [one, other] = states;
    const differing = (when: 'before' | 'after') => one![when].filter((line, i) => line !== other![when][i]);
    expect(differing('before').length).toBeGreaterThan(N / 4);
    expect(differing('after')).toEqual([]);
  });
}

export function kemTests(core: Core, bus: Bus) {
  const random = seededRandom(2, core.top);
  const expectToWork = async (host: Host, dice: Random, set = SET as (typeof KEM_NAMES)[number]) => {
    const trip = randomRoundTrip(set, dice);
    for (const name of KEM_OPERATIONS)
      await expectOutput(host.call(name, [KEM_NAMES.indexOf(set)], trip[name].input), trip[name].output);
  };
  commonTests(core, bus, {
    work: (dice) => ({ commands: [{ OP: 1, SET: 0 }], ...randomRoundTrip(SET, dice).encaps }),
    expectToWork,
    badCommands: [{ OP: 3 }, { OP: core.buses!.peripheral.map.SLOTS ? 11 : 4 }, { OP: 16 }, { SET: 3 }, { SET: 128 }],
  });

  test.each(KEM_NAMES)("the driver gives the model's answers for %s, and reports bad keys", async (set) => {
    const host = await startHost(core, bus, { dawdling: false });
    const code = [KEM_NAMES.indexOf(set)];
    const { encaps, decaps } = randomRoundTrip(set, random);
    const { secretKey } = PARAMETER_SETS[set].lengths;
    await expectFailure(core, host.call('encaps', code, encaps.input.with(0, 255).with(1, 255)), 'modulus');
    await expectFailure(core, host.call('decaps', code, flipped(decaps.input, secretKey - 40, 0)), 'hash');
    const rejected = decapsulation(set, flipped(decaps.input, secretKey, 0));
    await expectOutput(host.call('decaps', code, rejected.input), rejected.output);
    await expectToWork(host, random, set);
    expect((await host.call('self_test', code)).result).toBe(0);
  });

  test.each([true, false])('when BUSY falls, the front end holds nothing of the command (DMA: %s)', async (dma) => {
    const [one, other] = [await startHost(core, bus, { dma }), await startHost(core, bus, { dma })];
    const [first, second] = [randomRoundTrip(SET, random), randomRoundTrip(SET, random)];
    const frontEnd = async (host: Host) => (await host.state()).filter((line) => !line.includes('.core.'));
    for (const name of KEM_OPERATIONS) {
      await expectOutput(one.call(name, [0], first[name].input), first[name].output);
      await expectOutput(other.call(name, [0], second[name].input), second[name].output);
      for (const host of [one, other]) await host.write('IRQ_ENABLE', 0);
      const state = await frontEnd(one);
      expect(state.length).toBeGreaterThan(core.buses!.peripheral.fifo.depth);
      expect(await frontEnd(other)).toEqual(state);
    }
  });

  test('the driver refuses an unknown set, and recovers from an abandoned command', async () => {
    const host = await startHost(core, bus);
    await expectFailure(core, host.call('encaps', [3], new Uint8Array(32)), BAD_ARGUMENT);
    for (const sent of [3, 16]) {
      await host.until('BUSY', 0);
      await host.set('COMMAND', { OP: 0, SET: 1 });
      await send(
        host,
        times(sent, (i) => i),
      );
      await expectToWork(host, random);
    }
  });

  test('until K comes, all registers read the same for other secrets, and for a wrong ciphertext', async () => {
    const valid = randomRoundTrip(SET, random);
    const { publicKey, secretKey } = PARAMETER_SETS[SET].lengths;
    const stranger = withPublicSeed(SET, random, valid.keygen.output.subarray(publicKey - 32, publicKey)).decaps.input;
    const watch = async (input: Uint8Array) => {
      const host = await startHost(core, bus, { dawdling: false });
      const seen = [];
      const look = () => Promise.all(times(8, (i) => host.read(4 * i)));
      await host.until('BUSY', 0);
      await host.set('COMMAND', { OP: 2, SET: 0 });
      for (const [i, word] of wordsOf(input).entries()) {
        await send(host, [word]);
        if (i % 16 === 0) seen.push(await look());
      }
      // DATA_OUT is read last, so a look that ends with a word of K is left out.
      for (let words = await look(); words.at(-1).refused; words = await look()) seen.push(words, await host.idle(100));
      return seen;
    };
    const seen = await watch(valid.decaps.input);
    expect(seen.length).toBeGreaterThan(50);
    for (const input of [stranger, flipped(valid.decaps.input, secretKey, 0)]) expect(await watch(input)).toEqual(seen);
  });
}

/** `stride` thins out the accesses that move data. */
export function kemFaultTests(core: Core, bus: Bus, stride = 1) {
  test('no fault of the bus, at any access, makes a Decaps give a wrong K', async () => {
    const host = await startHost(core, bus, { dma: false });
    const { input, output } = randomRoundTrip(SET, seededRandom(3, core.top)).decaps;
    await expectToFailClosed(host, { call: ['decaps', [0], input], output }, stride);
  });
}

/** `every` thins out the cases. */
export function acvpTests(core: Core, bus: Bus, every = 1) {
  describe('public vectors', () => {
    needsVectors();
    test('the driver passes the ACVP cases', async () => {
      const paths = ['keyGen', 'encapDecap'].map((mode) =>
        vectorPath(`mlkem/acvp/v1.1.0.40/ML-KEM-${mode}-FIPS203/internalProjection.json`),
      );
      const { kem: all = [] } = await readVectors(paths, core.interface);
      // A key of the wrong length cannot be put to the driver, whose lengths follow from the set.
      const cases = all.filter(({ status }) => status !== 'short' && status !== 'long');
      expect(cases.length).toBeGreaterThanOrEqual(210);
      const host = await startHost(core, bus, { dawdling: false });
      for (const { name, set, operation, input, output, anyBytes, status = 'ok' } of cases.filter(
        (_, i) => i % every === 0,
      )) {
        expect({ name, ...(await host.call(operation, [KEM_NAMES.indexOf(set)], input)) }).toMatchObject({
          name,
          result: STATUS_NAMES.indexOf(status),
          ...(output && !anyBytes && { output: bytesToHex(output) }),
        });
      }
    });
  });
}

/** `stride` thins out the faults in accesses that move data. */
export function engineTests(core: Core, bus: Bus, stride = 1) {
  const { commands, geometry } = core.interface as EngineInterface;
  const code = (name: string) => commands.indexOf(name as never);
  const pairs = commands.includes('ntt2');
  const last = geometry.slots - 1;
  const expectToWork = async (host: Host, random: Random) => {
    const slots: (readonly number[])[] = times(geometry.slots, () => randomPoly(random));
    for (const [i, poly] of slots.entries()) await expectOutput(host.call('load', [i], bytesOf(poly)));
    const steps = {
      ntt: () => ntt(slots[0]!),
      mac: () => add(slots[last]!, multiplyNtts(slots[0]!, slots[last]!)),
      basemul: () => multiplyNtts(slots[0]!, slots[last]!),
      add: () => add(slots[0]!, slots[last]!),
      sub: () => subtract(slots[0]!, slots[last]!),
      intt: () => inverseNtt(slots[0]!),
    };
    if (pairs) {
      await expectOutput(host.call('compute', [code('ntt2'), 0, 0, last]));
      for (const i of [0, last]) slots[i] = ntt(slots[i]!);
    }
    for (const [name, model] of Object.entries(steps)) {
      await expectOutput(host.call('compute', [code(name), last, 0, last]));
      slots[last] = model();
      await expectOutput(host.call('unload', [last]), bytesOf(slots[last]));
    }
  };
  commonTests(core, bus, {
    work(random) {
      const poly = bytesOf(randomPoly(random));
      return { commands: [{ OP: code('load') }, { OP: code('unload') }], input: poly, output: poly };
    },
    expectToWork,
    badCommands: [
      { OP: commands.length },
      ...['DST', 'A', 'B'].map((field) => ({ [field]: geometry.slots })),
      ...(pairs ? [{ OP: code('ntt2'), A: 1, B: 1 }] : []),
    ],
  });

  test('no fault of the bus, at any access, makes a call succeed wrongly', async () => {
    const host = await startHost(core, bus);
    const random = seededRandom(3, core.top);
    const [poly, other] = [randomPoly(random), randomPoly(random)];
    const holds = (slot: number, values: readonly number[]) => () =>
      expectOutput(host.call('unload', [slot]), bytesOf(values));
    const recover = () => expectOutput(host.call('zeroize'));
    const load = (values: number[]) => () => expectOutput(host.call('load', [0], bytesOf(values)));
    await expectToFailClosed(
      host,
      {
        call: ['load', [0], bytesOf(poly)],
        succeeded: () => holds(0, poly)().then(load(other)),
        failed: recover,
      },
      stride,
    );
    await expectToFailClosed(
      host,
      {
        call: ['unload', [0]],
        output: bytesOf(poly),
        prepare: load(poly),
        failed: recover,
      },
      stride,
    );
    const doubled = add(poly, poly);
    await expectToFailClosed(
      host,
      {
        call: ['compute', [code('add')]],
        prepare: load(poly),
        succeeded: holds(0, doubled),
        failed: recover,
      },
      stride,
    );
  });

  test('bad arguments and coefficients are refused, and an abandoned load is reported', async () => {
    const host = await startHost(core, bus);
    const zeros = times(N, () => 0);
    const calls: Parameters<Host['call']>[] = [
      ['load', [0], bytesOf(zeros.with(N - 1, Q))],
      ['load', [geometry.slots], bytesOf(zeros)],
      ['compute', [code('load')]],
      ['compute', [commands.length]],
      ['compute', [pairs ? code('ntt2') : commands.length, 0, 1, 1]],
    ];
    for (const call of calls) expect((await host.call(...call)).result).toBe(BAD_ARGUMENT);
    for (const settings of [{ inputSkew: 0 }, { inputSkew: 2 }, { portable: true }]) {
      await host.configure(settings);
      for (const [i, value] of times(2 * N, (k) => [k % N, k < N ? Q : 0xffff - (k % 3)] as const))
        expect((await host.call('load', [0], bytesOf(zeros.with(i, value)))).result).toBe(BAD_ARGUMENT);
    }
    await expectOutput(host.call('load', [0], bytesOf(zeros.map(() => Q - 1))));
    await host.until('BUSY', 0);
    await host.set('COMMAND', { OP: code('load') });
    for (const word of [Q, Q * 2 ** 16, 0x8000]) await expectRefusal(host, host.write('DATA_IN', word), 'value');
    await send(host, [(Q - 1) * 0x10001]);
    expect((await host.call('unload', [0])).result).toBe(ABANDONED);
    await expectOutput(host.call('zeroize'));
    await expectOutput(host.call('unload', [0]), bytesOf(zeros));
  });
}
