/** The cases for Keccak. The answers are node:crypto's. */
import { createHash } from 'node:crypto';
import type { HashInterface } from '../hw-gen/block.ts';
import { times } from '../src/times.ts';
import { LENGTH_BITS } from '../hw-gen/keccak/block.ts';
import { MODES, MODE_NAMES, type Mode } from '../hw-gen/keccak/modes.ts';
import { type Answer, packetCycles } from './packet-log.ts';
import {
  type FurtherCheck,
  NO_KEY_PORTS,
  PacketProgram,
  QUEUE_BEATS,
  logStateTask,
  maxInputBytes,
  packetMismatch,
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

type Scenario = (program: PacketProgram, random: Random) => FurtherCheck | void;

/** Lengths this far either side of a block's end cover every position in the widest word. */
const AROUND = 9;

/** The most bytes that a case can have. */
export function hashLimits({ wordBytes }: HashInterface): Record<'message' | 'output', number> {
  return { message: maxInputBytes(wordBytes), output: (2 ** LENGTH_BITS - 1) * wordBytes };
}

function send(program: PacketProgram, { mode, message, digest }: Omit<HashVector, 'name'>): number {
  const beats = Math.ceil(digest.length / program.wordBytes);
  const label = `${mode} of ${message.length} bytes`;
  const judge = ({ output }: Answer): string | undefined =>
    packetMismatch('out', output, { bytes: digest }, program.wordBytes);
  return program.send({ label, command: [MODE_NAMES.indexOf(mode), beats], input: message, judge });
}

function sendRandom(program: PacketProgram, random: Random, mode: Mode, length: number, wanted = 32): number {
  const message = randomBytes(random, length);
  const outputLength = MODES[mode].digest ?? wanted;
  return send(program, { mode, message, digest: createHash(mode, { outputLength }).update(message).digest() });
}

/** A block's cycles are those that one more block of message adds. */
const timing: Scenario = (program, random) => {
  const pairs = MODE_NAMES.map((mode) =>
    [0, MODES[mode].rate].map((extra) => {
      program.drain();
      return sendRandom(program, random, mode, MODES[mode].rate + 32 + extra);
    }),
  );
  return ({ answers }) => {
    const [shorter, longer] = [0, 1].map((i) => pairs.map((pair) => packetCycles(answers[pair[i]!]!)));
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
  const caseOf = (name: string, scenario: Scenario, long = false): Case => ({
    name,
    long,
    build: (random) => {
      const program = new PacketProgram(wordBytes, random);
      return program.finish(scenario(program, random));
    },
  });
  const around = (mode: Mode, blocks: number): Case =>
    caseOf(
      `${mode}-around-${blocks * MODES[mode].rate}`,
      (program, random) => {
        const centre = blocks * MODES[mode].rate;
        for (let length = Math.max(0, centre - AROUND); length <= centre + AROUND; length++) {
          // The output's length walks over a block's end too.
          sendRandom(program, random, mode, length, Math.max(1, length));
        }
      },
      isNarrow && blocks > 0 && (blocks > 1 || mode !== 'SHA3-512'),
    );
  const reset: Scenario = (program, random) => {
    // An endless output ends only by reset.
    const input = randomBytes(random, 200);
    const judge = ({ output }: Answer): string | undefined => {
      const bytes = createHash('SHAKE128', { outputLength: (output.length + 1) * wordBytes })
        .update(input)
        .digest();
      return packetMismatch('out', output, { bytes, isCutOff: true }, wordBytes);
    };
    program.send({ label: 'endless', command: [MODE_NAMES.indexOf('SHAKE128'), 0], input, judge });
    program.idle(random(isNarrow ? 6000 : 200));
    program.reset();
    sendRandom(program, random, pick(random, MODE_NAMES), random(100));
  };
  const mixed: Scenario = (program, random) => {
    program.stalls(pick(random, STALL_PERCENTAGES), pick(random, STALL_PERCENTAGES));
    for (let i = 0; i < 4; i++) sendRandom(program, random, pick(random, MODE_NAMES), random(300), 1 + random(300));
  };
  const settings = {
    ...NO_KEY_PORTS.settings,
    BEAT_BITS: 8 * wordBytes,
    QUEUE: QUEUE_BEATS,
    PATIENCE: isNarrow ? 4_000_000 : 500_000,
  };
  const connections = streamConnections({ cmd_mode: 2, cmd_beats: LENGTH_BITS }, 'in_data', 'in_keep', 'in_last');
  const ending = `assign done = out_valid && out_ready && out_last;\nassign status = 0;\n${NO_KEY_PORTS.tieOff}${logStateTask([])}`;
  return {
    bench: 'packet_bench.v',
    headers: benchHeaders(top, settings, connections, ending),
    cases: [
      caseOf(TIMING_CASE, timing),
      ...MODE_NAMES.flatMap((mode) => times(3, (blocks) => around(mode, blocks))),
      caseOf('reset', reset),
      ...times(randomCases, (i) => caseOf(`random-${i + 1}`, mixed)),
      ...vectors.map((vector) => caseOf(vector.name, (program) => void send(program, vector))),
    ],
  };
}
