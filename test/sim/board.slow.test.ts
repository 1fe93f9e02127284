import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { deviceKem } from '../../flow/hardware-kem.ts';
import { type Reply, coreStatusOf, decodeReply, encodeRequest, faultOf, withChecksum } from '../../fpga/frames.ts';
import { BoardLink } from '../../fpga/link.ts';
import { stateOf } from '../../hw-gen/hdl/state.ts';
import { type PowerUp, simulatedBoard } from '../../sim/board.ts';
import { randomRoundTrip } from '../../sim/kem-program.ts';
import { seededRandom } from '../../sim/random.ts';
import { answersOf, topFor } from '../support/board.ts';
import { quiet } from '../support/hardware.ts';

const PACKETS = randomRoundTrip('ML-KEM-512', seededRandom(1, 'board'));
const KEYGEN = encodeRequest(1, { command: 'keygen', set: 'ML-KEM-512', input: PACKETS.keygen.input });
/** The slowest clock and the fastest UART, so that little is simulated. */
const BRISK = { oscillatorMHz: 16, clockMHz: 16.25, baud: 2_000_000, pllPad: false };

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
  ['an unknown command', framed(16, 64), 'malformed'],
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

test('mlkem-fast, with its wider words, works behind the UART of the ULX3S', async () => {
  const top = await topFor('ulx3s', 'mlkem-fast', { baud: 7_500_000 });
  const link = linkTo((await simulatedBoard(top, { progress: quiet }))());
  const kem = deviceKem(link.device, 'ML-KEM-1024');
  expect(await answersOf(kem.name, kem)).toEqual(await answersOf(kem.name));
});
