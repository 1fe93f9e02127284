/** Scenarios that count cycles. */
import { type KemCommand, type KemOperation, SEED_BYTES } from '../../hw-gen/mlkem/interface.ts';
import type { KemName } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import { flipped, withPublicSeed } from '../kem-program.ts';
import { type Answer, packetCycles } from '../packet-log.ts';
import { type Random, randomBytes } from '../random.ts';
import type { Cycles } from '../suite.ts';
import type { KemProgram, Scenario } from './program.ts';
import { type Key, type Request, isFill, randomKey, request } from './request.ts';

/** Odd, so that a median is one of them. */
const TIMED_KEYS = 5;

/** Each operation, with its secrets kept in the core. */
export const HELD_COMMANDS = {
  keygen: 'slot_keygen',
  encaps: 'random_encaps',
  decaps: 'slot_decaps',
} as const satisfies Record<KemOperation, KemCommand>;

/** Runs each command on several keys of each set. The function that it returns gives the medians. */
function medians(
  program: KemProgram,
  random: Random,
  commands: readonly (readonly [KemOperation, KemCommand])[],
  cyclesOf: (answer: Answer) => number,
): (answers: readonly Answer[]) => Cycles {
  const { sets } = program.core;
  const numbers = sets.map((set) =>
    times(TIMED_KEYS, () => randomKey(set, random)).map((key) =>
      commands.map(([, command]) => program.run(request(command, key))),
    ),
  );
  return (answers) => {
    const median = (s: number, c: number): number =>
      numbers[s]!.map((trip) => cyclesOf(answers[trip[c]!]!)).toSorted((a, b) => a - b)[TIMED_KEYS >> 1]!;
    const ofSet = (s: number): Record<string, number> =>
      Object.fromEntries(commands.map(([name], c) => [name, median(s, c)]));
    return Object.fromEntries(sets.map((set, s) => [set, ofSet(s)]));
  };
}

export const timing: Scenario = (program, random) => {
  const commands = program.core.operations.map((operation) => [operation, operation] as const);
  const cyclesIn = medians(program, random, commands, packetCycles);
  return ({ answers }) => ({ cycles: cyclesIn(answers) });
};

/** From the cycle in which the command is taken to that of the last output word, both counted. */
export const heldTiming: Scenario = (program, random) => {
  const commands = program.core.operations.map((operation) => [operation, HELD_COMMANDS[operation]] as const);
  const cyclesIn = medians(program, random, commands, ({ takenAt, output }) => output.at(-1)!.cycle - takenAt + 1);
  return ({ answers }) => ({ heldCycles: cyclesIn(answers) });
};

/** No seed gives it, so it cannot go into a slot. */
function withSameRho(key: Key, random: Random): Key {
  const { encaps, decaps } = withPublicSeed(key.set, random, key.ek.subarray(-SEED_BYTES));
  const [ek, m] = [encaps.input.subarray(0, key.ek.length), encaps.input.subarray(key.ek.length)];
  return { ...key, ek, m, dk: decaps.input.subarray(0, key.dk.length), c: decaps.input.subarray(key.dk.length) };
}

/** The cycles of all that the ports show, counted from the command. */
function eventTimes({ takenAt, output, sideload, doneAt, readyAt }: Answer): string {
  return [...[...output, ...sideload].map(({ cycle }) => cycle), doneAt!, readyAt!]
    .map((cycle) => cycle - takenAt)
    .join();
}

/** With ρ fixed, all happens on the same cycles: for other secrets, and for a valid and a wrong ciphertext. */
export function constantTime(
  set: KemName,
  kinds: readonly Pick<Request, 'command' | 'check' | 'sideload'>[],
): Scenario {
  return (program, random) => {
    const d = randomBytes(random, SEED_BYTES);
    const [one, other] = [randomKey(set, random, d), randomKey(set, random, d)];
    const [stranger, rejected] = [withSameRho(one, random), { ...other, c: flipped(other.c, 0, 0) }];
    const garbage = { ...other, c: randomBytes(random, other.c.length) };
    const keys: Partial<Record<KemCommand, Key[]>> = {
      encaps: [one, stranger],
      random_encaps: [one, stranger],
      decaps: [one, stranger, rejected],
      slot_decaps: [one, rejected, garbage],
    };
    const groups = kinds.map(({ command, ...flags }) =>
      (keys[command] ?? [one, other]).map((key, i) => {
        if (command.startsWith('slot_') && (i === 0 || !isFill(command))) program.run(request('slot_load', key));
        program.settle();
        return program.run(request(command, key, flags));
      }),
    );
    return ({ answers }) => {
      const leak = groups.findIndex((group) => new Set(group.map((number) => eventTimes(answers[number]!))).size > 1);
      return leak < 0 ? {} : { failure: `the time of ${kinds[leak]!.command} depends on more than the public seed` };
    };
  };
}
