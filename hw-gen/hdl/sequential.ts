/** Small idioms with a register. */
import type { Body } from './body.ts';
import { any, next } from './logic.ts';
import { below } from './range.ts';
import { type Signal, mux, signal } from './signal.ts';

/** Drives a flag that is high from the cycle after `set` to that of `clear`. If both are high, `set` wins. */
export function between(m: Body, flag: Signal, set: Signal, clear: Signal): Signal {
  m.update(flag, any(set, flag.and(clear.not())), { reset: 0 });
  return flag;
}

export interface Counter {
  readonly count: Signal;
  /** The count is `period - 1`. */
  readonly atEnd: Signal;
  /** It steps from there back to zero. */
  readonly last: Signal;
}

/** Counts the cycles in which `step` is high, modulo `period`. */
export function counter(m: Body, name: string, period: number, step = signal(1)): Counter {
  if (period === 1) return { count: signal(0), atEnd: signal(1), last: step };
  const count = m.state(name, below(period));
  const atEnd = count.equals(period - 1);
  const following = period === 2 ** count.width ? next(count) : mux(atEnd, 0, count.add(1).assume(count.range));
  m.update(count, following, { reset: 0, enable: step });
  return { count, atEnd, last: step.and(atEnd) };
}
