/** The cases for a complete core. Commands and cases follow each other with no reset. */
import type { KemInterface } from '../hw-gen/block.ts';
import { times } from '../src/times.ts';
import type { StateElement } from '../hw-gen/hdl/state.ts';
import { KEM_OPERATIONS, type KemOperation, SEED_BYTES } from '../hw-gen/mlkem/interface.ts';
import { KEM_NAMES, type KemName, N, PARAMETER_SETS, Q } from '../src/mlkem/params.ts';
import {
  type KemVector,
  ZEROIZE,
  decapsulation,
  exchange,
  flipped,
  randomRoundTrip,
  withPublicSeed,
} from './kem-program.ts';
import { type PacketScenario, QUEUE_BEATS, logStateTask, packetCase } from './packet-program.ts';
import { type Random, pick, randomBytes, seededRandom } from './random.ts';
import { STALL_PERCENTAGES, streamConnections } from './script.ts';
import { type Case, type Suite, TIMING_CASE, benchHeaders } from './suite.ts';

const VECTORS_IN_EVERY_SIMULATOR = 6;
const SAMPLE_CASE = 'sample';
/** Odd, so that a median is one of them. */
const TIMED_KEYS = 5;

function shuffled<Item>(random: Random, items: readonly Item[]): Item[] {
  return items
    .map((item) => ({ item, rank: random(2 ** 30) }))
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

function timing({ sets, operations }: KemInterface): PacketScenario {
  return (program, random) => {
    const numbers = sets.map((set) =>
      times(TIMED_KEYS, () => randomRoundTrip(set, random)).map((trip) =>
        operations.map((operation) => program.send(exchange(set, operation, trip[operation]))),
      ),
    );
    return (answers) => {
      const median = (s: number, o: number): number =>
        numbers[s]!.map((trip) => answers[trip[o]!]!.cycles.at(-1)!).toSorted((a, b) => a - b)[TIMED_KEYS >> 1]!;
      const ofSet = (s: number): Record<string, number> =>
        Object.fromEntries(operations.map((operation, o) => [operation, median(s, o)]));
      return { cycles: Object.fromEntries(sets.map((set, s) => [set, ofSet(s)])) };
    };
  };
}

/** A new key for each set, its operations mixed with the other sets'. Every other ciphertext has a bit flipped. */
function mixed({ sets, operations }: KemInterface): PacketScenario {
  return (program, random) => {
    const exchanges = sets.flatMap((set) => {
      const trip = randomRoundTrip(set, random);
      const { secretKey, cipherText } = PARAMETER_SETS[set].lengths;
      if (random(2))
        trip.decaps = decapsulation(set, flipped(trip.decaps.input, secretKey + random(cipherText), random(8)));
      return operations.map((operation) => exchange(set, operation, trip[operation]));
    });
    for (const each of shuffled(random, exchanges)) {
      program.stalls(pick(random, STALL_PERCENTAGES), pick(random, STALL_PERCENTAGES));
      program.send(each);
    }
  };
}

function wrongLengths(set: KemName, operation: KemOperation, wordBytes: number): PacketScenario {
  return (program, random) => {
    program.stalls(10, 10);
    const packets = randomRoundTrip(set, random)[operation];
    const { length } = packets.input;
    for (const bytes of [wordBytes, length / 2, length - wordBytes, length + wordBytes, 2 * length]) {
      const input = Buffer.concat([packets.input, randomBytes(random, length)]).subarray(0, bytes);
      program.send(exchange(set, operation, { input }, bytes < length ? 'short' : 'long'));
    }
    program.send(exchange(set, operation, packets));
  };
}

function withCoefficient(bytes: Uint8Array, index: number, value: number): Uint8Array {
  const copy = Buffer.from(bytes);
  const [at, shift] = [3 * (index >> 1), 12 * (index & 1)];
  copy.writeUIntLE((copy.readUIntLE(at, 3) & ~(0xfff << shift)) | (value << shift), at, 3);
  return copy;
}

/** The first and the last coefficient, and one in each lane. */
function badModulus(set: KemName): PacketScenario {
  return (program, random) => {
    const { encaps } = randomRoundTrip(set, random);
    const count = N * PARAMETER_SETS[set].k;
    for (const [i, index] of [0, 4 * random(count / 4) + 1, 4 * random(count / 4) + 2, count - 1].entries()) {
      const input = withCoefficient(encaps.input, index, i === 1 ? 0xfff : Q);
      program.send(exchange(set, 'encaps', { input }, 'modulus'));
    }
    program.send(exchange(set, 'encaps', encaps));
  };
}

function badHash(set: KemName): PacketScenario {
  return (program, random) => {
    const { decaps } = randomRoundTrip(set, random);
    const { secretKey, publicKey } = PARAMETER_SETS[set].lengths;
    const h = secretKey - 2 * SEED_BYTES;
    for (const index of [h - publicKey, h - 1, h, h + SEED_BYTES - 1]) {
      program.send(exchange(set, 'decaps', { input: flipped(decaps.input, index, random(8)) }, 'hash'));
    }
    // Section 7.3 does not check ŝ: ByteDecode reduces it.
    program.send(exchange(set, 'decaps', decapsulation(set, withCoefficient(decaps.input, random(N), 0xfff))));
    program.send(exchange(set, 'decaps', decaps));
  };
}

/**
 * Flips the lowest bit of a coefficient, which leaves the decrypted message as it was, so that only comparing that
 * byte shows the change: at both ends of each polynomial, and in each part of a word.
 */
function rejections(set: KemName): PacketScenario {
  return (program, random) => {
    const { decaps } = randomRoundTrip(set, random);
    const { k, du, dv, lengths } = PARAMETER_SETS[set];
    const ends = times(k + 1, (i) => [i * N * du, i * N * du + (N - 1) * (i < k ? du : dv)]).flat();
    for (const bit of [...ends, ...times(4, (i) => (2 * i + 1) * du)]) {
      program.send(
        exchange(set, 'decaps', decapsulation(set, flipped(decaps.input, lengths.secretKey + (bit >> 3), bit & 7))),
      );
    }
  };
}

/** With ρ fixed, every beat comes on the same cycle: for other secrets, and for a valid and a wrong ciphertext. */
function constantTime(set: KemName, operations: readonly KemOperation[]): PacketScenario {
  return (program, random) => {
    const d = randomBytes(random, SEED_BYTES);
    const [one, other] = [randomRoundTrip(set, random, d), randomRoundTrip(set, random, d)];
    const { publicKey, secretKey } = PARAMETER_SETS[set].lengths;
    const stranger = withPublicSeed(set, random, one.keygen.output.subarray(publicKey - SEED_BYTES, publicKey));
    const variants = {
      keygen: [one.keygen, other.keygen],
      encaps: [one.encaps, stranger.encaps],
      decaps: [one.decaps, stranger.decaps, decapsulation(set, flipped(other.decaps.input, secretKey, 0))],
    };
    const groups = operations.map((operation) =>
      variants[operation].map((packets) => program.send(exchange(set, operation, packets))),
    );
    return (answers) => {
      const leak = groups.findIndex((group) => new Set(group.map((number) => answers[number]!.cycles.join())).size > 1);
      return leak < 0 ? {} : { failure: `the time of ${operations[leak]} depends on more than the public seed` };
    };
  };
}

/** Two histories, each with keys of its own, one of them cut short by reset. */
function zeroized({ sets, operations }: KemInterface, longest: number): PacketScenario {
  return (program, random) => {
    const set = sets.at(-1)!;
    for (const interrupted of [true, false]) {
      const trip = randomRoundTrip(set, random);
      for (const operation of shuffled(random, operations)) program.send(exchange(set, operation, trip[operation]));
      if (interrupted) {
        program.idle(random(longest));
        program.reset();
      }
      program.send(ZEROIZE);
      program.logState();
    }
    return (_, log) => {
      const lines = log.match(/^state .*/gm) ?? [];
      const half = lines.length / 2;
      const at = lines.slice(0, half).findIndex((line, i) => line !== lines[half + i]);
      if (half === 0) return { failure: 'the bench logged no state' };
      return at < 0
        ? {}
        : {
            failure: `after zeroize, the ${lines[at]} with one key and ${lines[half + at]!.split(' ')[2]} with another`,
          };
    };
  };
}

function unsupported({ sets, operations }: KemInterface): PacketScenario {
  return (program, random) => {
    const input = randomBytes(random, 2 * SEED_BYTES);
    program.send({ label: 'no such set', command: [0, KEM_NAMES.length], input, status: 'unsupported' });
    for (const set of KEM_NAMES) {
      const absent = KEM_OPERATIONS.filter((operation) => !sets.includes(set) || !operations.includes(operation));
      for (const operation of absent) program.send(exchange(set, operation, { input }, 'unsupported'));
    }
    program.send(ZEROIZE);
  };
}

export function kemSuite(
  top: string,
  face: KemInterface,
  state: readonly StateElement[],
  randomCases: number,
  vectors: readonly KemVector[],
): Suite {
  const { wordBytes, sets, operations } = face;
  const longest = wordBytes < 8 ? 100_000 : 3000;
  const long = (name: string, scenario: PacketScenario, needs?: Partial<Case>): Case =>
    packetCase(name, wordBytes, scenario, { long: true, ...needs });
  const sample: PacketScenario = (program, random) => {
    const trip = randomRoundTrip(sets[0]!, random);
    program.stalls(10, 10);
    for (const operation of operations) program.send(exchange(sets[0]!, operation, trip[operation]));
  };
  const reset: PacketScenario = (program, random) => {
    const [set, operation] = [pick(random, sets), pick(random, operations)];
    program.send(exchange(set, operation, randomRoundTrip(set, random)[operation]));
    program.idle(random(longest));
    program.reset();
    sample(program, random);
  };
  const settings = { BEAT_BITS: 8 * wordBytes, QUEUE: QUEUE_BEATS, PATIENCE: 10 * longest };
  const connections = streamConnections({ cmd_op: 2, cmd_set: 2 }, 'in_data', 'in_last', 'done', 'status');
  return {
    bench: 'packet_bench.v',
    headers: benchHeaders(top, settings, connections, logStateTask(state)),
    sample: SAMPLE_CASE,
    cases: [
      long(TIMING_CASE, timing(face)),
      packetCase(SAMPLE_CASE, wordBytes, sample),
      packetCase('unsupported', wordBytes, unsupported(face)),
      long('reset', reset),
      long('zeroize', zeroized(face, longest), { needsRtl: true }),
      ...sets.flatMap((set) => [
        ...operations.map((operation) => long(`${set}-${operation}-length`, wrongLengths(set, operation, wordBytes))),
        ...(operations.includes('encaps') ? [long(`${set}-modulus`, badModulus(set))] : []),
        ...(operations.includes('decaps')
          ? [long(`${set}-hash`, badHash(set)), long(`${set}-rejection`, rejections(set))]
          : []),
        long(`${set}-constant-time`, constantTime(set, operations)),
      ]),
      ...times(randomCases, (i) => long(`random-${i + 1}`, mixed(face))),
      ...shuffled(seededRandom(0, 'vectors'), vectors).map(
        ({ name, set, operation, input, output, status, anyBytes }, i) =>
          packetCase(
            name,
            wordBytes,
            (program, random) => {
              program.stalls(pick(random, STALL_PERCENTAGES), pick(random, STALL_PERCENTAGES));
              program.send({ ...exchange(set, operation, { input, output }, status), anyBytes });
            },
            { bulk: i >= VECTORS_IN_EVERY_SIMULATOR },
          ),
      ),
    ],
  };
}
