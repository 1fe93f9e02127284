/** Scratch memory. Room is used again once its value is dead, which keeps an operation within the first-level cache. */
import type { Region } from '../layout.ts';

/** Room for a value between the start of the task that writes it and the end of the last that uses it. */
export interface Temporary {
  readonly length: number;
  at?: number;
  /** How many unfinished tasks read or write it. */
  users: number;
}

export class Scratch {
  /** The first address that has never been used. */
  end: number;
  readonly #limit: number;
  readonly #dead: Temporary[] = [];

  constructor({ at, length }: Region) {
    [this.end, this.#limit] = [at, at + length];
  }

  /** Room that is never used again. */
  allocate(length: number): Region {
    const at = this.end;
    this.end += 16 * Math.ceil(length / 16);
    if (this.end > this.#limit) throw new RangeError('the scratch memory is full');
    return { at, length };
  }

  /** Finds room the first time that it is asked. */
  addressOf(temporary: Temporary): number {
    if (temporary.at !== undefined) return temporary.at;
    const index = this.#dead.findLastIndex(({ length }) => length === temporary.length);
    return (temporary.at = index < 0 ? this.allocate(temporary.length).at : this.#dead.splice(index, 1)[0]!.at!);
  }

  release(temporary: Temporary): void {
    if (--temporary.users === 0) this.#dead.push(temporary);
  }
}
