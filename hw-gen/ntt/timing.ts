import type { Command } from './commands.ts';
import type { Geometry } from './geometry.ts';
import type { TimedPass } from './schedule.ts';

/** Cycles from the clock edge that takes a command, with an empty pipeline and streams that never stall. */
export interface CommandTiming {
  /** To the edge that can take the next command. */
  readonly next: number;
  /** To the edge that sees `done`. */
  readonly done: number;
}

export type Timing = Readonly<Record<Command, CommandTiming>>;

/** From a command to its first read: the sequencer's three stages. */
const ISSUE = 3;

/** The datasheet's figures. Verification fails if the hardware disagrees with them. */
export function timingOf(
  passes: readonly TimedPass[],
  { words, beatsPerWord }: Geometry,
  readLatency: number,
  writeStage: number,
): Timing {
  const transfer = (done: number): CommandTiming => ({ next: done + 1, done });
  const timing = (command: Command): CommandTiming => {
    // Into the port, then the beats, then the exchange and the RAM.
    if (command === 'load') return transfer(ISSUE + 1 + words * beatsPerWord + 2);
    // The RAM answers, the words leave, and the last beat passes the exchange and the output register.
    const wordPeriod = Math.max(beatsPerWord, readLatency + 1);
    if (command === 'unload') return transfer(ISSUE + readLatency + (words - 1) * wordPeriod + beatsPerWord + 3);
    const own = passes.filter((pass) => pass.command === command);
    const { length, reads } = own.at(-1)!;
    const total = own.reduce((sum, pass) => sum + pass.length, 0);
    return { next: total + 1, done: ISSUE + total - length + words * reads.length + writeStage };
  };
  return Object.fromEntries(passes.map(({ command }) => [command, timing(command)])) as Timing;
}

/**
 * Two forward transforms, the base-case multiplication and one inverse transform, from slots 0 and 1 to slot 0.
 * `slot` is a step's `dst` and `a`; its `b` is always 1.
 */
export function productSteps(commands: readonly Command[]): { command: Command; slot: number }[] {
  const step = (command: Command, slot = 0): { command: Command; slot: number } => ({ command, slot });
  if (commands.includes('product')) return [step('product')];
  return [
    ...(commands.includes('ntt2') ? [step('ntt2')] : [step('ntt'), step('ntt', 1)]),
    step('basemul'),
    step('intt'),
  ];
}

/** With the commands back to back. */
export function productCycles(commands: readonly Command[], timing: Timing): number {
  return productSteps(commands).reduce(
    (sum, { command }, i, { length }) => sum + timing[command][i === length - 1 ? 'done' : 'next'],
    0,
  );
}
