/** The cases for Keccak. The answers are node:crypto's. */
import { createHash } from 'node:crypto';
import type { HashInterface } from '../hw-gen/block.ts';
import { times } from '../src/times.ts';
import { LENGTH_BITS } from '../hw-gen/keccak/block.ts';
import { MODES, MODE_NAMES, type Mode } from '../hw-gen/keccak/modes.ts';
import {
  type PacketProgram,
  type PacketScenario,
  QUEUE_BEATS,
  logStateTask,
  maxInputBytes,
  packetCase,
} from './packet-program.ts';
import { type Random, pick, randomBytes } from './random.ts';
import { STALL_PERCENTAGES, streamConnections } from './script.ts';
import { type Case, type Suite, TIMING_CASE, benchHeaders } from './suite.ts';

export interface HashVector {
  readonly name: string;
  readonly mode: Mode;
  readonly message: Uint8Array;
  readonly digest: Uint8Array;
}

/** Lengths this far either side of a block's end cover every position in the widest word. */
const AROUND = 9;

/** The most bytes that a case can have. */
export function hashLimits({ wordBytes }: HashInterface): Record<'message' | 'output', number> {
  return { message: maxInputBytes(wordBytes), output: (2 ** LENGTH_BITS - 1) * wordBytes };
}

function send(program: PacketProgram, { mode, message, digest }: Omit<HashVector, 'name'>): number {
  const beats = Math.ceil(digest.length / program.wordBytes);
  const label = `${mode} of ${message.length} bytes`;
  return program.send({ label, command: [MODE_NAMES.indexOf(mode), beats], input: message, output: digest });
}

function sendRandom(program: PacketProgram, random: Random, mode: Mode, length: number, wanted = 32): number {
  const message = randomBytes(random, length);
  const outputLength = MODES[mode].digest ?? wanted;
  return send(program, { mode, message, digest: createHash(mode, { outputLength }).update(message).digest() });
}

/** A block's cycles are those that one more block of message adds. */
const timing: PacketScenario = (program, random) => {
  const pairs = MODE_NAMES.map((mode) =>
    [0, MODES[mode].rate].map((more) => {
      program.drain();
      return sendRandom(program, random, mode, MODES[mode].rate + 32 + more);
    }),
  );
  return (answers) => {
    const [shorter, longer] = [0, 1].map((i) => pairs.map((pair) => answers[pair[i]!]!.cycles.at(-1)!));
    return { cycles: Object.fromEntries(MODE_NAMES.map((mode, i) => [`${mode} block`, longer![i]! - shorter![i]!])) };
  };
};

export function hashSuite(
  top: string,
  { wordBytes }: HashInterface,
  randomCases: number,
  vectors: readonly HashVector[],
): Suite {
  const isNarrow = wordBytes < 8;
  const around = (mode: Mode, blocks: number): Case =>
    packetCase(
      `${mode}-around-${blocks * MODES[mode].rate}`,
      wordBytes,
      (program, random) => {
        const centre = blocks * MODES[mode].rate;
        for (let length = Math.max(0, centre - AROUND); length <= centre + AROUND; length++) {
          // The output's length walks over a block's end too.
          sendRandom(program, random, mode, length, Math.max(1, length));
        }
      },
      { long: isNarrow && blocks > 0 && (blocks > 1 || mode !== 'SHA3-512') },
    );
  const reset: PacketScenario = (program, random) => {
    // An endless output ends only by reset.
    program.send({ label: 'endless', command: [MODE_NAMES.indexOf('SHAKE128'), 0], input: randomBytes(random, 200) });
    program.idle(random(isNarrow ? 6000 : 200));
    program.reset();
    sendRandom(program, random, pick(random, MODE_NAMES), random(100));
  };
  const mixed: PacketScenario = (program, random) => {
    program.stalls(pick(random, STALL_PERCENTAGES), pick(random, STALL_PERCENTAGES));
    for (let i = 0; i < 4; i++) sendRandom(program, random, pick(random, MODE_NAMES), random(300), 1 + random(300));
  };
  const settings = { BEAT_BITS: 8 * wordBytes, QUEUE: QUEUE_BEATS, PATIENCE: isNarrow ? 4_000_000 : 500_000 };
  const connections = streamConnections({ cmd_mode: 2, cmd_beats: LENGTH_BITS }, 'in_data', 'in_keep', 'in_last');
  const ending = `assign done = out_valid && out_ready && out_last;\nassign status = 0;\n${logStateTask([])}`;
  return {
    bench: 'packet_bench.v',
    headers: benchHeaders(top, settings, connections, ending),
    cases: [
      packetCase(TIMING_CASE, wordBytes, timing),
      ...MODE_NAMES.flatMap((mode) => times(3, (blocks) => around(mode, blocks))),
      packetCase('reset', wordBytes, reset),
      ...times(randomCases, (i) => packetCase(`random-${i + 1}`, wordBytes, mixed)),
      ...vectors.map((vector) => packetCase(vector.name, wordBytes, (program) => void send(program, vector))),
    ],
  };
}
