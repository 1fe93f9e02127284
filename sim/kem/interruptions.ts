/** Scenarios that cut a command short, by abort or by reset. */
import type { KemCommand } from '../../hw-gen/mlkem/interface.ts';
import { times } from '../../src/times.ts';
import { type Random, pick } from '../random.ts';
import type { Moment } from '../script.ts';
import { canCheck } from './model.ts';
import { sample } from './operations.ts';
import type { Scenario } from './program.ts';
import { type Interruption, isFill, randomKey, request } from './request.ts';

/** A random moment in each of `count` equal parts of a command's first `share`. */
export function spreadMoments(random: Random, count: number, share = 1): Moment[] {
  return times(count, (i) => ({ share: (share * (i + random(1000) / 1000)) / count, cycles: random(8) }));
}

/** Those, the first cycles, the last ones, and one in the erasing that follows. A slow core gets few of each. */
function momentsFor(random: Random, isSlow: boolean): Moment[] {
  const some = (offsets: number[]): number[] => (isSlow ? [pick(random, offsets)] : offsets);
  return [
    ...[0, 1, 2, 3, 5 + random(30)].map((cycles) => ({ share: 0, cycles })),
    ...spreadMoments(random, isSlow ? 2 : 12),
    ...some([-12, -6, -4, -3, -2, -1, 0, 1, 2 + random(100)]).map((cycles) => ({ share: 1, cycles })),
  ];
}

/**
 * What came out before the cut is the start of the right answer, and the core works afterwards. Abort leaves a
 * neighbour's key in its slot, and reset leaves none.
 */
export function interrupted(command: KemCommand, by: Interruption['by'], isSlow: boolean): Scenario {
  return (program, random) => {
    const { keySlots, sets } = program.core;
    const set = isSlow ? sets[0]! : pick(random, sets);
    const [key, neighbour] = [randomKey(set, random), randomKey(sets[0]!, random)];
    const hasSlots = keySlots > 0;
    const slot = hasSlots ? random(keySlots) : undefined;
    const other = { slot: ((slot ?? 0) + 1) % keySlots };
    const needsKey = command === 'slot_ek' || command === 'slot_decaps';
    const flags = hasSlots
      ? { slot, check: !isSlow && canCheck(program.core) && random(2) > 0, sideload: random(2) > 0 }
      : {};
    const each = request(command, key, flags);

    if (keySlots > 1) program.run(request('slot_load', neighbour, other));
    if (needsKey) program.run(request('slot_load', key, { slot }));
    // The same stalls each time, so that the command is as long as it was.
    const seed = 1 + random(2 ** 30);
    const stalls = (): void => {
      program.settle();
      program.stalls(10, 50, seed);
    };
    stalls();
    program.run(each);
    program.rememberDuration();
    for (const at of momentsFor(random, isSlow)) {
      stalls();
      program.run({ ...each, interruption: { by, at } });
      if (hasSlots)
        program.run(request('slot_ek', isFill(command) ? key : neighbour, isFill(command) ? { slot } : other));
      if (needsKey && by === 'reset') program.run(request('slot_load', key, { slot }));
    }
    if (hasSlots) program.run(request('slot_decaps', neighbour, other));
    if (needsKey) program.run(each);
    else sample(program, random);
  };
}
