import { createHash } from 'node:crypto';

/** A whole number from 0 to bound - 1. */
export type Random = (bound: number) => number;

/** Each case draws from a stream of its own, so that it is the same when it runs alone. */
export function seededRandom(seed: number, label: string): Random {
  let state = createHash('sha256').update(`${seed} ${label}`).digest().readInt32LE() | 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * bound);
  };
}

export function randomBytes(random: Random, length: number): Uint8Array {
  return Uint8Array.from({ length }, () => random(256));
}

export function pick<Item>(random: Random, items: readonly Item[]): Item {
  return items[random(items.length)]!;
}

export function shuffled<Item>(random: Random, items: readonly Item[]): Item[] {
  return items
    .map((item) => ({ item, rank: random(2 ** 30) }))
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
