import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openSerial } from '../../flow/backends.ts';
import { deviceKem } from '../../flow/hardware-kem.ts';
import { type Reply, coreStatusOf, decodeReply, encodeRequest, faultOf, withChecksum } from '../../fpga/frames.ts';
import { BoardLink } from '../../fpga/link.ts';
import { stateOf } from '../../hw-gen/hdl/state.ts';
import { type PowerUp, simulatedBoard } from '../../sim/board.ts';
import { randomRoundTrip } from '../../sim/kem-program.ts';
import { seededRandom } from '../../sim/random.ts';
import { answersOf, cableTo, expectToDecapsulate, topFor } from '../support/board.ts';
import { quiet } from '../support/hardware.ts';

const PACKETS = randomRoundTrip('ML-KEM-512', seededRandom(1, 'board'));
const KEYGEN = encodeRequest(1, { command: 'keygen', set: 'ML-KEM-512', input: PACKETS.keygen.input });
/** The slowest clock and the fastest UART, so that little is simulated. */
const BRISK = { oscillatorMHz: 16, clockMHz: 16.25, baud: 2_000_000, pllPad: false };
const VAULT_BRISK = { oscillatorMHz: 10, clockMHz: 10, baud: 1_250_000 };

function closing(board: Duplex) {
  onTestFinished(() => void board.on('error', () => {}).destroy());
  return board;
}

function ask(board: Duplex, request: Uint8Array) {
  let heard = Buffer.alloc(0);
  return new Promise<Reply & { outcome: string }>((resolve, reject) => {
    board.removeAllListeners('data').on('data', (chunk) => {
      const reply = decodeReply((heard = Buffer.concat([heard, chunk])));
      if (reply === 'corrupt') reject(new Error('a corrupt reply'));
      else if (reply)
        resolve({
          ...reply,
          outcome: coreStatusOf(reply) ?? faultOf(reply),
        });
    });
    board.write(request);
  });
}

function linkTo(board: Duplex, timeoutMs = 300_000) {
  return new BoardLink({ name: 'board', open: async () => closing(board), timeoutMs });
}

let powerUp: PowerUp;
beforeAll(async () => {
  const top = await topFor('icebreaker', 'mlkem-small', BRISK);
  // When its input ends, the simulation prints every register and RAM word.
  const dump = stateOf(top.module, top.top).map(({ path, depth }) =>
    depth
      ? `for (i = 0; i < ${depth}; i = i + 1) $display("${path}[%0d] %h", i, ${path}[i]);`
      : `$display("${path} %h", ${path});`,
  );
  const file = `${top.top}.v`;
  const text = top.verilog[file].replace(
    'endmodule',
    () => `integer i;\nfinal begin\n${dump.join('\n')}\nend\nendmodule`,
  );
  powerUp = await simulatedBoard({ ...top, verilog: { ...top.verilog, [file]: text } }, { progress: quiet });
}, 600_000);

const header = (command: number, length: number) => Uint8Array.of(0x4b, 1, command, length, length >> 8);
const framed = (command: number, length: number) => withChecksum(header(command, length), new Uint8Array(length));

test.each([
  ['noise', Uint8Array.of(0, 255, 85), 'corrupt'],
  ['noise before a good frame', Buffer.concat([Uint8Array.of(0), KEYGEN]), 'corrupt'],
  ['a wrong checksum', KEYGEN.with(-1, KEYGEN.at(-1)! ^ 128), 'corrupt'],
  ['a length that became shorter', KEYGEN.with(3, 32), 'corrupt'],
  ['a length that became longer', KEYGEN.with(3, 96), 'abandoned'],
  ['a mark alone', KEYGEN.subarray(0, 1), 'abandoned'],
  ['a frame without its last byte', KEYGEN.subarray(0, -1), 'abandoned'],
  ['a length that no word divides', framed(0, 63), 'malformed'],
  ['a length past the buffer', framed(0, 4744), 'malformed'],
  ['an empty operation', framed(0, 0), 'malformed'],
  ['zeroize with a payload', framed(3, 8), 'malformed'],
  ['an unknown command', framed(0x30, 64), 'malformed'],
  ['a slot command on a core without slots', framed(0x11, 64), 'malformed'],
  ['a slot that does not exist', framed(64, 64), 'malformed'],
  ['a payload too short for its operation', framed(0, 56), 'short'],
  ['a payload too long for its operation', framed(0, 4736), 'long'],
  ['an unknown parameter set', framed(12, 64), 'unsupported'],
])('%s gets an error, and the very next frame succeeds', async (_, request, outcome) => {
  const board = closing(powerUp());
  expect(await ask(board, request)).toMatchObject({ outcome, length: 0 });
  expect(await ask(board, KEYGEN)).toMatchObject({ outcome: 'ok', tag: 1, payload: PACKETS.keygen.output });
});

test.each([0.975, 1.025])('the largest frames pass with a host whose rate is off by a factor of %d', async (factor) => {
  const kem = deviceKem(linkTo(powerUp(BRISK.baud * factor)).device, 'ML-KEM-1024');
  expect(await answersOf(kem.name, kem)).toEqual(await answersOf(kem.name));
});

test.each([
  ['within a request', KEYGEN.subarray(0, 30)],
  ['before a reply', KEYGEN],
])('a new host finds a board that the last one left %s', async (_, left) => {
  const board = powerUp();
  board.write(left);
  const { output } = await linkTo(board).device({ command: 'encaps', set: 'ML-KEM-512', input: PACKETS.encaps.input });
  expect(output).toEqual(PACKETS.encaps.output);
});

test('after a reply, nothing in the FPGA depends on the secrets of the request', async () => {
  const stateAfter = async (seed: number, cut: number | undefined) => {
    const board = closing(powerUp());
    const { decaps } = randomRoundTrip('ML-KEM-512', seededRandom(seed, 'secrets'));
    await ask(board, encodeRequest(1, { command: 'decaps', set: 'ML-KEM-512', input: decaps.input }).subarray(0, cut));
    const chunks = [];
    board.removeAllListeners('data').on('data', (chunk) => chunks.push(chunk));
    await once(board.end(), 'end');
    // The count of cycles follows from the public seed, and the power-on timer runs freely.
    return Buffer.concat(chunks)
      .toString()
      .split('\n')
      .filter((line) => !/main\.cycles |power_on\.elapsed_remaining /.test(line));
  };
  for (const cut of [undefined, 501]) {
    const [first, second] = [await stateAfter(1, cut), await stateAfter(2, cut)];
    expect(first.filter((line) => line.includes('main.buffer.words['))).toHaveLength(2368);
    expect(first.filter((line, i) => line !== second[i])).toEqual([]);
  }
});

describe('mlkem-vault, with its wider words and its key slots, behind the UART of the ULX3S', () => {
  let powerUpVault: PowerUp;
  beforeAll(async () => {
    powerUpVault = await simulatedBoard(await topFor('ulx3s', 'mlkem-vault', VAULT_BRISK), { progress: quiet });
  }, 900_000);

  async function connect() {
    const cable = await cableTo(powerUpVault());
    const backend = await openSerial({ path: cable.path, timeoutMs: 300_000 });
    onTestFinished(backend.close);
    return { cable, kems: backend.kems };
  }

  test('it agrees with noble on keys that the host keeps', async () => {
    const kem = (await connect()).kems['ML-KEM-1024'];
    expect(await answersOf(kem.name, kem)).toEqual(await answersOf(kem.name));
  });

  test("a single-use key's dk is never on the cable", async () => {
    const { cable, kems } = await connect();
    const carried = [];
    for (const wire of ['toBoard', 'toHost'] as const) cable.damage(wire, (byte) => (carried.push(byte), byte));
    await expectToDecapsulate('ML-KEM-768', await kems['ML-KEM-768'].keygenSingleUse());
    // Two requests and two replies, with the seed, ek, c and K.
    expect(carried).toHaveLength(2 * (9 + 15) + 64 + 1184 + 1088 + 32);
  });

  test('keys outlast a lack of slots, and the zeroize that follows a fault on the line', async () => {
    const { cable, kems } = await connect();
    const kem = kems['ML-KEM-512'];
    const keys = await Promise.all(Array.from({ length: 5 }, () => kem.keygenSingleUse()));
    await expectToDecapsulate(kem.name, keys.pop());
    await expectToDecapsulate(kem.name, keys.pop());
    cable.damage('toHost', (byte, offset) => byte ^ Number(offset === 20));
    await expect(kem.keygen()).rejects.toThrow('corrupted');
    cable.damage('toHost');
    for (const key of keys) await expectToDecapsulate(kem.name, key);
  });

  test('a slot is spent by one Decaps or an erase, and commands that need randomness are refused', async () => {
    const board = closing(powerUpVault());
    const outcome = async (command, input = new Uint8Array()) =>
      (await ask(board, encodeRequest(1, { command, set: 'ML-KEM-512', input, slot: 3 }))).outcome;
    const [seed, c] = [new Uint8Array(64), new Uint8Array(768)];
    const script = [
      ['slot_load', seed, 'ok'],
      ['slot_decaps', c, 'ok'],
      ['slot_decaps', c, 'empty'],
      ['slot_load', seed, 'ok'],
      ['slot_erase', undefined, 'ok'],
      ['slot_decaps', c, 'empty'],
      ['slot_keygen', undefined, 'malformed'],
    ];
    for (const [command, input, due] of script)
      expect([command, await outcome(command, input)]).toEqual([command, due]);
  });
});
