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
import { type Bus, type Host, startHost } from './host.ts';

const [BAD_ARGUMENT, ABANDONED] = [-1, -3];
const SET = KEM_NAMES[0];

const wordsOf = (bytes: Uint8Array) => times(bytes.length / 4, (i) => Buffer.from(bytes).readUInt32LE(4 * i));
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
  exercise: (host: Host, random: Random) => Promise<void>;
  badCommands: Record<string, number>[];
}

async function expectOutput(answer: ReturnType<Host['call']>, output: Uint8Array = new Uint8Array()) {
  expect(await answer).toMatchObject({ result: 0, output: bytesToHex(output) });
}

async function send(host: Host, words: number[]) {
  for (const word of words) {
    await host.until('INPUT', 1);
    expect((await host.write('DATA_IN', word)).refused).toBe(false);
  }
}

/** Makes an access that must be refused, read as zero, and be recorded. */
async function expectRefusal(host: Host, access: Promise<unknown>, error: string) {
  expect(await access).toEqual({ refused: true, word: 0 });
  expect(await host.status()).toMatchObject({ ERROR: error, REFUSED: 1 });
  await host.set('CONTROL', { CLEAR_ERROR: 1 });
}

function commonTests(core: Core, bus: Bus, { work, exercise, badCommands }: Kind) {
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
    await exercise(host, random);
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
      await exercise(host, random);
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
  const exercise = async (host: Host, dice: Random, set = SET as (typeof KEM_NAMES)[number]) => {
    const trip = randomRoundTrip(set, dice);
    for (const name of KEM_OPERATIONS)
      await expectOutput(host.call(name, [KEM_NAMES.indexOf(set)], trip[name].input), trip[name].output);
  };
  commonTests(core, bus, {
    work: (dice) => ({ commands: [{ OP: 1, SET: 0 }], ...randomRoundTrip(SET, dice).encaps }),
    exercise,
    badCommands: [{ OP: 3 }, { OP: 4 }, { SET: 3 }, { SET: 128 }],
  });

  test.each(KEM_NAMES)("the driver gives the model's answers for %s, and reports bad keys", async (set) => {
    const host = await startHost(core, bus, false);
    const code = [KEM_NAMES.indexOf(set)];
    const { encaps, decaps } = randomRoundTrip(set, random);
    const { secretKey } = PARAMETER_SETS[set].lengths;
    const failure = (status: string) => ({
      result: STATUS_NAMES.indexOf(status as never),
      output: expect.stringMatching(/^0+$/),
    });
    expect(await host.call('encaps', code, encaps.input.with(0, 255).with(1, 255))).toMatchObject(failure('modulus'));
    expect(await host.call('decaps', code, flipped(decaps.input, secretKey - 40, 0))).toMatchObject(failure('hash'));
    const rejected = decapsulation(set, flipped(decaps.input, secretKey, 0));
    await expectOutput(host.call('decaps', code, rejected.input), rejected.output);
    await exercise(host, random, set);
  });

  test('the driver refuses an unknown set, and recovers from an abandoned command', async () => {
    const host = await startHost(core, bus);
    expect((await host.call('keygen', [3], new Uint8Array(64))).result).toBe(BAD_ARGUMENT);
    for (const sent of [3, 16]) {
      await host.until('BUSY', 0);
      await host.set('COMMAND', { OP: 0, SET: 1 });
      await send(
        host,
        times(sent, (i) => i),
      );
      await exercise(host, random);
    }
  });

  test('until K comes, all registers read the same for other secrets, and for a wrong ciphertext', async () => {
    const valid = randomRoundTrip(SET, random);
    const { publicKey, secretKey } = PARAMETER_SETS[SET].lengths;
    const stranger = withPublicSeed(SET, random, valid.keygen.output.subarray(publicKey - 32, publicKey)).decaps.input;
    const watch = async (input: Uint8Array) => {
      const host = await startHost(core, bus, false);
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
      const host = await startHost(core, bus, false);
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

export function engineTests(core: Core, bus: Bus) {
  const { commands, geometry } = core.interface as EngineInterface;
  const code = (name: string) => commands.indexOf(name as never);
  const pairs = commands.includes('ntt2');
  const last = geometry.slots - 1;
  const exercise = async (host: Host, random: Random) => {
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
    exercise,
    badCommands: [
      { OP: commands.length },
      ...['DST', 'A', 'B'].map((field) => ({ [field]: geometry.slots })),
      ...(pairs ? [{ OP: code('ntt2'), A: 1, B: 1 }] : []),
    ],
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
    await host.until('BUSY', 0);
    await host.set('COMMAND', { OP: code('load') });
    for (const word of [Q, Q * 2 ** 16, 0x8000]) await expectRefusal(host, host.write('DATA_IN', word), 'value');
    await send(host, [(Q - 1) * 0x10001]);
    expect((await host.call('unload', [0])).result).toBe(ABANDONED);
    await expectOutput(host.call('zeroize'));
    await expectOutput(host.call('unload', [0]), bytesOf(zeros));
  });
}
