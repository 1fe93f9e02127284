/** State machines and timers. */
import { any } from '../hdl/logic.ts';
import type { Body } from '../hdl/module.ts';
import { BIT, below } from '../hdl/range.ts';
import { type Signal, mux } from '../hdl/signal.ts';

export type Move<Name> = readonly [from: Name, when: Signal, to: Name];

export interface Phases<Name extends string> {
  readonly at: Record<Name, Signal>;
  /** The moves from one phase must exclude each other. Returns whether the phase changes at this edge. */
  readonly connect: (moves: readonly Move<Name>[]) => Signal;
}

/** A state machine with a register for each phase. Reset puts it in the first. */
export function phases<const Name extends string>(m: Body, names: readonly Name[]): Phases<Name> {
  const at = Object.fromEntries(names.map((name) => [name, m.state(`at_${name}`, BIT)])) as Record<Name, Signal>;
  const connect = (moves: readonly Move<Name>[]): Signal => {
    const taken = moves.map(([from, when, to]) => ({ from, to, now: m.wire(`${from}_to_${to}`, at[from].and(when)) }));
    names.forEach((name, i) => {
      const moving = (end: 'from' | 'to'): Signal =>
        any(...taken.flatMap((move) => (move[end] === name ? move.now : [])));
      m.update(at[name], moving('to').or(at[name].and(moving('from').not())), { reset: Number(i === 0) });
    });
    return any(...taken.map(({ now }) => now));
  };
  return { at, connect };
}

/** Counts the cycles for which `running` has been high, and pulses at the end of every `period` of them. */
export function metronome(m: Body, name: string, running: Signal, period: number, first = period): Signal {
  const left = m.state(`${name}_left`, below(period));
  const tick = m.wire(name, running.and(left.equals(0)));
  // It is reloaded at zero, so it never goes below.
  const counted = mux(tick, period - 1, left.subtract(1).assume(left.range));
  m.update(left, mux(running, counted, first - 1));
  return tick;
}
