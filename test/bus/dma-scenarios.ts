/** What a front end with a DMA must do. */
import { expect, test } from 'vitest';
import { BURST_WORDS } from '../../hw-gen/bus/dma.ts';
import { DMA_REGISTERS } from '../../hw-gen/bus/register-map.ts';
import type { Core } from '../../hw-gen/generate.ts';
import { randomRoundTrip } from '../../sim/kem-program.ts';
import { randomBytes, seededRandom } from '../../sim/random.ts';
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { expectToFailClosed } from './faults.ts';
import {
  type Bus,
  type Host,
  MEMORY_BASE,
  MEMORY_BYTES,
  expectFailure,
  expectOutput,
  expectRefusal,
  startHost,
} from './host.ts';

const ENCAPS = { OP: 1, SET: 0, DMA_IN: 1, DMA_OUT: 1 };

type Buffer = [offset: number | undefined, bytes: number];

export function dmaTests(core: Core, bus: Bus) {
  const random = seededRandom(4, core.top);
  const { input, output } = randomRoundTrip(KEM_NAMES[0], random).encaps;
  const [inputWords, words] = [input.length / 4, (input.length + output.length) / 4];
  // The packets are split where no byte string ends, which the DMA allows.
  const buffers: Buffer[] = [
    [0x104, 100],
    [0x1000, input.length - 100],
    [0x2ff8, 12],
    [MEMORY_BYTES - (output.length - 12), output.length - 12],
  ];
  const withPacket = (memory: Uint8Array, packet: Uint8Array, [first, second]: Buffer[]) => {
    const copy = memory.slice();
    copy.set(packet.subarray(0, first![1]), first![0]);
    copy.set(packet.subarray(first![1]), second![0]);
    return copy;
  };
  const image = withPacket(randomBytes(random, MEMORY_BYTES), input, buffers);
  const result = withPacket(image, output, buffers.slice(2));

  async function begin(host: Host, given = buffers, command = ENCAPS) {
    await host.until('BUSY', 0);
    await host.poke(image);
    for (const [i, [offset, bytes]] of given.entries()) {
      if (offset !== undefined) await host.write(DMA_REGISTERS[2 * i]!, MEMORY_BASE + offset);
      await host.write(DMA_REGISTERS[2 * i + 1]!, bytes);
    }
    await host.set('COMMAND', command);
  }
  /** Each byte is as it was, or is the right output. Returns how many words were written. */
  async function expectEnding(host: Host, RESULT: string) {
    await host.until('BUSY', 0);
    expect(await host.status()).toMatchObject({ RESULT, DONE: 1 });
    const { dmaAccesses, dmaWrites } = await host.idle(0);
    const memory = await host.peek();
    expect(memory.findIndex((byte, i) => byte !== result[i] && (RESULT === 'ok' || byte !== image[i]))).toBe(-1);
    expect((await host.idle(100)).dmaAccesses).toBe(dmaAccesses);
    return dmaWrites as number;
  }
  const works = (host: Host) => begin(host).then(() => expectEnding(host, 'ok'));

  test("the driver moves every word by DMA, once, and the DMA's bursts are short", async () => {
    const host = await startHost(core, bus, { dawdling: false });
    const outcome = await expectOutput(host.call('encaps', [0], input), output);
    expect(outcome).toMatchObject({ dmaAccesses: words, accesses: expect.stringMatching(/^-+$/) });
    expect(outcome.longestBurst).toBe(bus === 'wishbone' ? BURST_WORDS : 0);
  });

  test("amid a transfer, the data and DMA registers are refused, and the DMA's words are not the host's", async () => {
    const host = await startHost(core, bus);
    await begin(host);
    for (const accesses of [5, inputWords + 5]) {
      await host.untilAccesses(accesses);
      expect(await host.status()).toMatchObject({ INPUT: 0, OUTPUT: 0, WORDS: 0 });
      await expectRefusal(host, host.write('DATA_IN', 0), 'overflow');
      await expectRefusal(host, host.read('DATA_OUT'), 'underflow');
      await expectRefusal(host, host.write('DMA_OUT1_ADDRESS', MEMORY_BASE), 'busy');
    }
    await expectEnding(host, 'ok');
  });

  test('a bad address or length is refused, or ends the command before any access', async () => {
    const host = await startHost(core, bus);
    await host.until('BUSY', 0);
    for (const address of [1, 2, 0xfffff000, 0xfffffffc])
      await expectRefusal(host, host.write('DMA_OUT0_ADDRESS', address), 'value');
    for (const bytes of [1, 6, 4096, 2 ** 31]) await expectRefusal(host, host.write('DMA_IN0_BYTES', bytes), 'value');
    const misfits = buffers.flatMap(([offset, bytes], i) =>
      (
        [
          [offset, bytes + 4],
          [offset, bytes - 4],
          [offset, 0],
          [undefined, bytes],
        ] as Buffer[]
      ).map((each) => buffers.with(i, each)),
    );
    const trials = [
      ...misfits.map((given) => () => begin(host, given)),
      // The last command's buffers are gone, and buffers are not for a direction that the command keeps for the host.
      () => works(host).then(() => begin(host, [])),
      () => begin(host, buffers, { ...ENCAPS, DMA_OUT: 0 }),
    ];
    for (const trial of trials) {
      await trial();
      await expectEnding(host, 'dma_buffer');
      expect((await host.idle(0)).dmaAccesses).toBe(0);
    }
    await works(host);
  });

  test('a bus error ends the command, and the driver wipes what was written', async () => {
    const host = await startHost(core, bus);
    for (const dmaErrorAt of [1, 25, 26, inputWords, inputWords + 1, inputWords + 3, words - 1, words]) {
      await host.configure({ dmaErrorAt });
      await begin(host);
      expect(await expectEnding(host, 'dma_bus')).toBeLessThan(Math.max(1, dmaErrorAt - inputWords + 4));
    }
    await expectFailure(core, host.call('encaps', [0], input), 'dma_bus');
    await host.configure({ dmaErrorAt: 0 });
    await begin(host, buffers.with(1, [MEMORY_BYTES - 8, buffers[1]![1]]));
    await expectEnding(host, 'dma_bus');
    await works(host);
  });

  test.each([
    ['ZEROIZE', 'zeroized'],
    ['ABORT', 'aborted'],
    ['reset', 'zeroized'],
  ])('%s in mid-transfer ends it, and leaves no word behind', async (ending, RESULT) => {
    const host = await startHost(core, bus);
    // Where the DMA had got to is no secret.
    const frontEnd = async () => (await host.state()).filter((line) => !/\.(core\.|cursor|remaining)/.test(line));
    let blank;
    for (const accesses of [0, 1, 30, inputWords, inputWords + 1, inputWords + 60]) {
      await begin(host);
      await host.untilAccesses(accesses);
      await (ending === 'reset' ? host.reset() : host.set('CONTROL', { [ending]: 1 }));
      expect(await expectEnding(host, RESULT)).toBeLessThan(100);
      blank ??= await frontEnd();
      expect(await frontEnd()).toEqual(blank);
    }
    expect(blank!.length).toBeGreaterThan(core.buses!.peripheral.fifo.depth);
    await works(host);
  });

  test('a slave that never answers times out on Wishbone, and is waited for on AXI', async () => {
    const host = await startHost(core, bus, { dmaSilentFrom: inputWords + 2 });
    await begin(host);
    await host.untilAccesses(inputWords + 1);
    await host.idle(66_000);
    // AXI lets no manager withdraw an access, so there even a zeroize must wait for the answer.
    if (bus === 'axil') await host.set('CONTROL', { ZEROIZE: 1 });
    await host.idle(5000);
    expect((await host.status()).BUSY).toBe(Number(bus === 'axil'));
    await host.configure({ dmaSilentFrom: 0 });
    await expectEnding(host, bus === 'axil' ? 'zeroized' : 'dma_bus');
    await works(host);
  });

  test('a key that fails its check gets no write', async () => {
    const host = await startHost(core, bus);
    const answer = host.call('encaps', [0], input.with(0, 255).with(1, 255));
    await expectFailure(core, answer, 'modulus');
    expect((await answer).dmaWrites).toBe(0);
    await works(host);
  });
}

export function dmaFaultTests(core: Core, bus: Bus) {
  test('no fault of the bus, at any access, makes a call by DMA succeed wrongly or write elsewhere', async () => {
    const host = await startHost(core, bus);
    const { input, output } = randomRoundTrip(KEM_NAMES[0], seededRandom(5, core.top)).encaps;
    // Over a dead bus the driver cannot stop the DMA, which must not run on into the next trial.
    const failed = () => host.set('CONTROL', { ABORT: 1 }).then(() => host.until('BUSY', 0));
    await expectToFailClosed(host, { call: ['encaps', [0], input], output, failed });
  });
}
