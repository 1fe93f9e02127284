/** Scenarios for key slots, the random port and the sideload port. The model knows what must come of each request. */
import {
  ALL_COMMANDS,
  type KemCommand,
  RANDOM_STUCK_BITS,
  RANDOM_TIMEOUT_CYCLES,
  SEED_BYTES,
  SLOT_COMMANDS,
  type SlotCommand,
  commandsOf,
} from '../../hw-gen/mlkem/interface.ts';
import { KEM_NAMES, type KemName } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import { flipped } from '../kem-program.ts';
import type { Answer } from '../packet-log.ts';
import { type Random, pick, randomBytes } from '../random.ts';
import { canCheck } from './model.ts';
import type { KemProgram, Scenario } from './program.ts';
import { type Key, type Request, isFill, randomKey, request } from './request.ts';
import { HELD_COMMANDS } from './timing.ts';

const SLOT_COMMAND_NAMES = Object.keys(SLOT_COMMANDS) as SlotCommand[];
const OPCODES = 16;
const MIXED_REQUESTS = 12;

/** Runs commands on one key and slot. */
function inSlot(program: KemProgram, key: Key, slot: number): (command: KemCommand, rest?: Partial<Request>) => void {
  return (command, rest) => void program.run(request(command, key, { slot, ...rest }));
}

/** Fills every slot, with keys of each set in turn. */
function fillAll(program: KemProgram, random: Random): Key[] {
  const { keySlots, sets } = program.core;
  return times(keySlots, (slot) => {
    const key = randomKey(sets[slot % sets.length]!, random);
    inSlot(program, key, slot)('slot_load');
    return key;
  });
}

export const heldSample: Scenario = (program, random) => {
  const run = inSlot(program, randomKey(program.core.sets[0]!, random), program.core.keySlots - 1);
  for (const command of Object.values(HELD_COMMANDS))
    run(command, { singleUse: true, sideload: command === 'slot_decaps' });
};

/** Every command and flag, with stalls on all four streams. */
export function slotCommands(set: KemName): Scenario {
  return (program, random) => {
    for (const [i, fill] of (['slot_keygen', 'slot_load'] as const).entries()) {
      const run = inSlot(program, randomKey(set, random), random(program.core.keySlots));
      const sideload = i > 0;
      program.stalls(sideload ? 10 : 75, sideload ? 75 : 10);
      run(fill, { check: canCheck(program.core) && random(2) > 0 });
      for (const command of ['random_encaps', 'slot_decaps', 'slot_ek'] as const) run(command, { sideload });
      if (sideload) for (const command of ['encaps', 'decaps'] as const) run(command, { sideload });
    }
  };
}

/** The pairwise test takes time, and changes nothing else. */
export function pairwiseTest(set: KemName): Scenario {
  return (program, random) => {
    const key = randomKey(set, random);
    const checked = [request('slot_load', key), request('slot_keygen', key)].map((fill) =>
      program.run({ ...fill, check: true }),
    );
    const decaps = program.run(request('slot_decaps', key));
    const plain = program.run(request('slot_load', key));
    return ({ answers }) => {
      const untilOutput = (number: number): number => answers[number]!.output[0]!.cycle - answers[number]!.takenAt;
      const isTooQuick = checked.some((number) => untilOutput(number) < untilOutput(plain) + untilOutput(decaps) / 2);
      return isTooQuick ? { failure: 'with cmd_check, ek leaves too soon for a pairwise test to have run' } : {};
    };
  };
}

export const locking: Scenario = (program, random) => {
  const { keySlots, sets } = program.core;
  const slot = random(keySlots);
  const [run, runOther] = times(2, () => inSlot(program, randomKey(sets[0]!, random), slot));
  const neighbour = inSlot(program, randomKey(sets[0]!, random), (slot + 1) % keySlots);
  for (const command of ['slot_lock', 'slot_load', 'slot_lock', 'slot_lock'] as const) run!(command);
  for (const command of ['slot_load', 'slot_keygen', 'slot_erase'] as const) runOther!(command, { singleUse: true });
  neighbour('slot_load');
  neighbour('slot_erase');
  for (const command of ['slot_decaps', 'slot_ek', 'zeroize', 'slot_ek'] as const) run!(command);
  runOther!('slot_load');
  runOther!('slot_lock', { interruption: { by: 'reset', at: { share: 0, cycles: 5000 } } });
  for (const command of ['slot_decaps', 'slot_load'] as const) runOther!(command);
};

/** One Decaps spends the slot, however it ends. Reading ek does not. */
export const singleUse: Scenario = (program, random) => {
  const { keySlots, sets, wordBytes } = program.core;
  const key = randomKey(sets[0]!, random);
  const run = inSlot(program, key, random(keySlots));
  const endings: Partial<Request>[] = [
    { sideload: true },
    { input: flipped(key.c, 0, 0) },
    { input: key.c.subarray(wordBytes), fault: 'short' },
    { input: Buffer.concat([key.c, key.m]), fault: 'long' },
    { interruption: { by: 'abort', at: { share: 0, cycles: random(1000) } } },
    {},
  ];
  for (const [i, ending] of endings.entries()) {
    run(i % 2 ? 'slot_load' : 'slot_keygen', { singleUse: true, check: i === 0 && canCheck(program.core) });
    if (i === 0) run('slot_ek');
    if (i === endings.length - 1) run('slot_lock');
    run('slot_decaps', ending);
    run('slot_decaps');
    run('slot_ek');
  }
  run('slot_load');
};

/** Erasing or replacing one slot leaves the others. */
export const separateSlots: Scenario = (program, random) => {
  const keys = fillAll(program, random);
  const chosen = random(keys.length);
  const useAll = (command: KemCommand): void => keys.forEach((key, slot) => inSlot(program, key, slot)(command));
  program.run({ command: 'slot_erase', slot: chosen });
  useAll('slot_decaps');
  keys[chosen] = randomKey(program.core.sets.at(-1)!, random);
  inSlot(program, keys[chosen], chosen)('slot_keygen');
  useAll('slot_ek');
  useAll('slot_decaps');
};

/** Abort does not stop a command that only locks or erases. */
export const unstoppable: Scenario = (program, random) => {
  const run = inSlot(program, randomKey(program.core.sets[0]!, random), random(program.core.keySlots));
  for (const cycles of [0, 1, 2 + random(300)]) {
    const interruption = { by: 'abort', at: { share: 0, cycles } } as const;
    run('slot_load');
    run('slot_erase', { interruption });
    run('slot_load');
    for (const command of ['slot_lock', 'zeroize'] as const) run(command, { interruption });
  }
};

/** Empty and absent slots, another set than the slot's, and commands that do not exist. */
export const refusals: Scenario = (program, random) => {
  const { core } = program;
  const keys = KEM_NAMES.map((set) => randomKey(set, random));
  const own = keys.find(({ set }) => set === core.sets[0])!;
  const tryAll = (commands: readonly KemCommand[], key: Key, rest: Partial<Request> = {}): void =>
    commands.forEach((command) => program.run(request(command, key, rest)));

  tryAll(['slot_ek', 'slot_decaps', 'slot_lock', 'slot_erase', 'slot_load'], own);
  for (const key of keys.filter((each) => each !== own))
    tryAll(
      core.sets.includes(key.set)
        ? ['slot_ek', 'slot_decaps']
        : ['slot_keygen', 'slot_load', 'slot_decaps', 'random_encaps'],
      key,
    );
  tryAll(['slot_keygen', 'slot_load', 'slot_ek', 'slot_decaps', 'random_encaps'], own, { set: undefined });
  tryAll(
    SLOT_COMMAND_NAMES.filter((command) => !commandsOf(core).includes(command)),
    own,
  );
  if (!canCheck(core)) tryAll(['slot_keygen', 'slot_load'], own, { check: true });
  if (core.keySlots === 1) tryAll(SLOT_COMMAND_NAMES, own, { slot: 1 });
  const judge = ({ status, output, sideload }: Answer): string | undefined =>
    status === 'unsupported' && output.length + sideload.length === 0
      ? undefined
      : `the status is ${status}, expected unsupported and no output`;
  for (let code = ALL_COMMANDS.length; code < OPCODES; code++)
    program.send({ label: `cmd_op ${code}`, command: [code, 0], judge });
  tryAll(['slot_ek'], own);
};

/** A source that stops or sticks fails the command. One that is slow, or repeats less than the limit, does not. */
export function randomPort(command: KemCommand): Scenario {
  return (program, random) => {
    const { wordBytes, sets } = program.core;
    const good = request(command, randomKey(sets[0]!, random));
    const { length } = good.random!;
    const repeating = (from: number, bytes: number, word = randomBytes(random, wordBytes)): Uint8Array =>
      Buffer.from(good.random!).fill(word, from, from + bytes);
    const stuckBytes = wordBytes + RANDOM_STUCK_BITS / 8;
    const failing = [
      new Uint8Array(),
      good.random!.subarray(0, -wordBytes),
      repeating(0, length, Uint8Array.of(0)),
      repeating(0, length, Uint8Array.of(0xff)),
      repeating(0, stuckBytes),
      repeating(length - stuckBytes, stuckBytes),
      ...(length > SEED_BYTES ? [repeating(SEED_BYTES - wordBytes, stuckBytes)] : []),
    ];
    program.run({ ...good, randomDelay: RANDOM_TIMEOUT_CYCLES - 100 });
    for (const bytes of failing) program.run({ ...good, random: bytes, fault: 'random', sideload: random(2) > 0 });
    // A first word of zero repeats nothing.
    const zeros = stuckBytes - wordBytes;
    program.run({ ...good, random: repeating(0, zeros, Uint8Array.of(0)).fill(1, zeros, zeros + 1) });
  };
}

/** Any command with any flags, on any slot. Some are aborted, and all are offered random words. */
export function mixedSlots(longest: number): Scenario {
  return (program, random) => {
    const { keySlots, sets } = program.core;
    const keys = times(keySlots, () => randomKey(pick(random, sets), random));
    const commands = [...commandsOf(program.core), 'slot_keygen', 'slot_load', 'slot_decaps', 'slot_decaps'] as const;
    for (let i = 0; i < MIXED_REQUESTS; i++) {
      const [command, slot] = [i === 0 ? 'slot_load' : pick(random, commands), random(keySlots)];
      if (isFill(command)) keys[slot] = randomKey(pick(random, sets), random);
      const flags = { slot, singleUse: random(3) === 0, check: random(4) === 0, sideload: random(2) === 0 };
      const each = request(command, keys[slot]!, flags);
      const isAborted = random(4) === 0;
      program.randomStalls();
      program.run({
        random: randomBytes(random, SEED_BYTES),
        ...each,
        interruption: isAborted ? { by: 'abort', at: { share: 0, cycles: random(longest) } } : undefined,
      });
    }
  };
}
