import fc from 'fast-check';
import { expect, test } from 'vitest';
import { schedule } from '../../../hw-gen/machine/schedule.ts';
import type { Step } from '../../../hw-gen/machine/step.ts';
import type { Issued } from '../../../hw-gen/machine/timeline.ts';
import { toyPrograms } from './toy.ts';

const SETTINGS = { seed: 12, numRuns: 300 };

/** Plays the sequencer, with durations that have nothing to do with the estimates. */
function play(issued: readonly Issued[], durations: Iterator<number>, runs: (step: Step) => boolean) {
  const idleAt = new Map<string, number>();
  const spans = new Map<Step, Map<string | undefined, { from: number; to: number }>>();
  let now = 0;
  for (const { step, waits } of issued) {
    now = Math.max(now, ...waits.map(({ name }) => idleAt.get(name) ?? 0));
    const own = new Map<string | undefined, { from: number; to: number }>([[undefined, { from: now, to: now + 1 }]]);
    for (const { unit } of step.instructions) {
      now = Math.max(now, idleAt.get(unit.name) ?? 0);
      if (runs(step)) idleAt.set(unit.name, now + 1 + durations.next().value);
      own.set(unit.name, { from: now++, to: idleAt.get(unit.name)! });
    }
    now++;
    if (runs(step)) spans.set(step, own);
  }
  return spans;
}

const runs = fc.tuple(toyPrograms, fc.infiniteStream(fc.nat(200)), fc.boolean(), fc.boolean());

test('whatever the units really take, conflicting uses of a place keep their order', () => {
  fc.assert(
    fc.property(runs, ([{ steps, costs, accesses }, durations, tunedFor, wanted]) => {
      const { issued } = schedule(steps, costs, (step) => tunedFor || !step.when);
      expect(issued).toHaveLength(steps.length);
      expect(new Set(issued.map(({ step }) => step))).toEqual(new Set(steps));
      const spans = play(issued, durations, (step) => wanted || !step.when);
      const live = accesses.filter(({ step }) => spans.has(step));
      for (const [i, later] of live.entries()) {
        for (const earlier of live.slice(0, i).filter(({ step }) => step !== later.step)) {
          const conflict =
            earlier.writes.some((place) => [...later.reads, ...later.writes].includes(place)) ||
            earlier.reads.some((place) => later.writes.includes(place));
          if (!conflict) continue;
          expect(spans.get(later.step)!.get(later.unit)!.from).toBeGreaterThanOrEqual(
            spans.get(earlier.step)!.get(earlier.unit)!.to,
          );
        }
      }
    }),
    SETTINGS,
  );
});

test('the steps that share a passive port take turns', () => {
  fc.assert(
    fc.property(runs, ([{ topology, steps, costs }, durations, , wanted]) => {
      const { issued } = schedule(steps, costs, () => true);
      const spans = play(issued, durations, (step) => wanted || !step.when);
      for (const port of topology.ports) {
        const turns = [...spans].flatMap(([step, own]) =>
          step.turns.has(port) ? [own.get(step.turns.get(port)!.name)!] : [],
        );
        for (const [i, turn] of turns.slice(1).entries()) expect(turn.from).toBeGreaterThanOrEqual(turns[i].to);
      }
    }),
    SETTINGS,
  );
});

test('a unit gets no instruction between the step that fills it and the one that drains it', () => {
  fc.assert(
    fc.property(toyPrograms, ({ steps, costs }) => {
      const order = schedule(steps, costs, () => true).issued.map(({ step }) => step);
      for (const [i, { drains }] of order.entries()) {
        if (!drains) continue;
        const users = order.slice(0, i).filter((step) => step.instructions.some(({ unit }) => unit === drains.unit));
        expect(users.at(-1)).toBe(drains.step);
      }
    }),
    SETTINGS,
  );
});
