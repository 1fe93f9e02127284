/** Gives data its place in a memory of two banks, and hands out like resources in turn. */
import { HdlError } from '../hdl/signal.ts';

export type Bank = 0 | 1;

export interface Request {
  readonly size: number;
  /** `both` gives it a twin: the same addresses in the other bank, where the two can be compared or chosen between. */
  readonly bank: Bank | 'both';
}

/** The addresses from `start` on, in one bank. */
export interface Extent {
  readonly bank: Bank;
  readonly start: number;
  readonly size: number;
}

/** Each request, in order, gets the lowest addresses that are free in its banks. A twinned one is given in bank 0. */
export function allocate<Name extends string>(
  requests: Readonly<Record<Name, Request>>,
  capacity: number,
): Record<Name, Extent> {
  const taken: Extent[] = [];
  const entries = Object.entries<Request>(requests).map(([name, { size, bank }]) => {
    const banks: Bank[] = bank === 'both' ? [0, 1] : [bank];
    const others = taken.filter((extent) => banks.includes(extent.bank));
    const start = [0, ...others.map((extent) => extent.start + extent.size)]
      .toSorted((a, b) => a - b)
      .find((at) => others.every((extent) => at + size <= extent.start || at >= extent.start + extent.size))!;
    if (start + size > capacity)
      throw new HdlError(`${name} does not fit: it would end at ${start + size}, in a bank of ${capacity}`);
    taken.push(...banks.map((each) => ({ bank: each, start, size })));
    return [name, { bank: banks[0]!, start, size }];
  });
  return Object.fromEntries(entries) as Record<Name, Extent>;
}

/** The steps that use an item keep their order, so any schedule finds it free. */
export class Pool<Item> {
  readonly items: readonly Item[];
  #taken = 0;

  constructor(items: readonly Item[]) {
    this.items = items;
  }

  take(): Item {
    return this.items[this.#taken++ % this.items.length]!;
  }
}
