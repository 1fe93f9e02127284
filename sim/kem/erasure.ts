/** Scenarios that play one history twice, with other secrets, and compare every register and RAM word. */
import type { KemCommand } from '../../hw-gen/mlkem/interface.ts';
import { type KemName, Q } from '../../src/mlkem/params.ts';
import { flipped } from '../kem-program.ts';
import { type Random, seededRandom, shuffled } from '../random.ts';
import { spreadMoments } from './interruptions.ts';
import { canCheck } from './model.ts';
import { withCoefficient } from './operations.ts';
import type { KemProgram, Scenario } from './program.ts';
import { type Key, type Request, isFill, randomKey, request } from './request.ts';

/**
 * - `clean`: nothing may differ.
 * - `holding`: a slot holds the secret key, so that slot's own words may differ.
 * - `baseline`: shows which words those are. It follows work that is the same in both histories.
 */
type Expectation = 'clean' | 'holding' | 'baseline';

interface History {
  /** Draws the same numbers in both histories, where `secrets` draws others. */
  readonly shared: Random;
  readonly secrets: Random;
  readonly isFirst: boolean;
  readonly compare: (after: string, expectation?: Expectation) => void;
}

function twoHistories(play: (program: KemProgram, history: History) => void): Scenario {
  return (program, secrets) => {
    const seed = secrets(2 ** 30);
    const [points] = [true, false].map((isFirst) => {
      const own: { after: string; expectation: Expectation }[] = [];
      const compare: History['compare'] = (after, expectation = 'clean') => {
        // Otherwise a register that follows a ready input could differ.
        program.drain();
        program.stalls(0, 0);
        program.snapshot();
        own.push({ after, expectation });
      };
      if (program.core.keySlots > 0) program.run({ command: 'zeroize' });
      play(program, { shared: seededRandom(seed, 'shared'), secrets, isFirst, compare });
      return own;
    });
    return ({ snapshots }) => {
      if (!snapshots[0]?.length) return { failure: 'the bench logged no state' };
      const pair = (p: number): (readonly string[])[] => [snapshots[p]!, snapshots[points!.length + p]!];
      const differences = points!.map((_, p) => {
        const [one, other] = pair(p);
        return [...one!.keys()].filter((i) => one![i] !== other![i]);
      });
      const ownWords = new Set(differences[points!.findIndex(({ expectation }) => expectation === 'baseline')]);
      for (const [p, { after, expectation }] of points!.entries()) {
        const left = differences[p]!.filter((i) => expectation === 'clean' || !ownWords.has(i));
        if (left.length === 0) continue;
        const [one, other] = pair(p).map((lines) => lines[left[0]!]!.split(' '));
        const rest = left.length > 1 ? `, and ${left.length - 1} more differ` : '';
        return {
          failure: `after ${after}, the state ${one![0]} is ${one![1]} with one secret and ${other![1]} with another${rest}`,
        };
      }
      return {};
    };
  };
}

/** The ways for a command to fail after it has taken its secrets. */
function failures(command: KemCommand, key: Key, wordBytes: number): Request[] {
  const good = request(command, key);
  const { input, random } = good;
  const failing: (Request | false | undefined)[] = [
    input && { ...good, input: input.subarray(0, -wordBytes), fault: 'short' },
    input && { ...good, input: Buffer.concat([input, key.m]), fault: 'long' },
    input && { ...good, set: undefined },
    random && { ...good, random: Buffer.from(random).fill(random.at(-1)!, random.length / 2), fault: 'random' },
    command.endsWith('encaps') &&
      request(command, { ...key, ek: withCoefficient(key.ek, 300, Q) }, { fault: 'modulus' }),
    command === 'decaps' && request(command, { ...key, dk: flipped(key.dk, key.dk.length - 40, 0) }, { fault: 'hash' }),
  ];
  return failing.filter((each) => !!each);
}

const interruptionsOf = ({ core }: KemProgram): ('abort' | 'reset')[] =>
  core.keySlots > 0 ? ['abort', 'reset'] : ['reset'];

export const erasedByZeroize: Scenario = twoHistories((program, { secrets, compare }) => {
  const key = randomKey(program.core.sets.at(-1)!, secrets);
  for (const operation of shuffled(secrets, program.core.operations)) program.run(request(operation, key));
  for (let slot = 0; slot < program.core.keySlots; slot++) program.run(request('slot_load', key, { slot }));
  program.run({ command: 'zeroize' });
  compare('zeroize');
});

/** After a command that keeps no key, however it ends. A Decaps from a slot spends a single-use one. */
export function erasedAfter(command: KemCommand, moments: number): Scenario {
  return twoHistories((program, { shared, secrets, isFirst, compare }) => {
    const { sets, wordBytes, keySlots } = program.core;
    const check = keySlots > 0 && canCheck(program.core) && shared(2) > 0;
    const run = (each: Request, key: Key, label: string): void => {
      if (command === 'slot_decaps') program.run(request('slot_load', key, { singleUse: true }));
      program.stalls(10, 50);
      program.run({ ...each, check, sideload: keySlots > 0 && shared(2) > 0 });
      const succeeds = each.set && !each.fault && !each.interruption;
      if (succeeds) program.rememberDuration();
      // A fill that succeeds, and a refusal that leaves the slot unspent, leave a key.
      if (isFill(command) ? succeeds : command === 'slot_decaps' && !each.set) program.run({ command: 'slot_erase' });
      compare(`${command} (${label})`);
    };
    const keys = shuffled(shared, sets).map((set) => randomKey(set, secrets));
    for (const key of keys) run(request(command, key), key, key.set);

    const key = keys.at(-1)!;
    const c = isFirst ? flipped(key.c, 0, 0) : key.c;
    if (command.endsWith('decaps'))
      run(request(command, { ...key, c }), key, 'rejected in one history, and not in the other');
    for (const each of failures(command, key, wordBytes)) run(each, key, `status ${each.fault ?? 'unsupported'}`);
    for (const by of interruptionsOf(program)) {
      // An abort near the end could come too late in one history, which would then keep its key.
      for (const at of spreadMoments(shared, moments, by === 'abort' && isFill(command) ? 0.8 : 1))
        run(request(command, key, { interruption: { by, at } }), key, `cut short by ${by}`);
    }
  });
}

/** While a slot holds a key, no other word depends on it. Afterwards none does, though a neighbour is still filled. */
export function erasedAroundSlot(set: KemName): Scenario {
  return twoHistories((program, { shared, secrets, compare }) => {
    const { keySlots, operations } = program.core;
    const slot = shared(keySlots);
    const [key, common] = [randomKey(set, secrets), randomKey(set, shared)];
    const neighbour = { slot: (slot + 1) % keySlots };
    const run = (command: KemCommand, rest: Partial<Request> = {}, expectation: Expectation = 'holding'): void => {
      program.run(request(command, key, { slot, ...rest }));
      compare(`${command}${rest.interruption ? ` and ${rest.interruption.by}` : ''}`, expectation);
    };
    if (keySlots > 1) program.run(request('slot_load', common, neighbour));
    run('slot_load', { check: canCheck(program.core) });
    run('slot_keygen');
    run('slot_ek');
    run('slot_decaps');
    program.rememberDuration();
    run('slot_decaps', { interruption: { by: 'abort', at: spreadMoments(shared, 1)[0]! } });
    for (const operation of operations) program.run(request(operation, common));
    compare('other work', 'baseline');
    run('slot_erase', {}, 'clean');
    run('slot_keygen', { interruption: { by: 'reset', at: { share: 3, cycles: 0 } } }, 'clean');
  });
}
