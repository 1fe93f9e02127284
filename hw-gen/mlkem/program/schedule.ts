/**
 * Puts steps in the order in which the sequencer issues them. It issues one instruction at a time, each as soon as the
 * units in its wait mask are idle. So any order that respects the dependencies is correct; estimates only make it quick.
 */
import type { Event, Instruction, Step } from './step.ts';

export interface Issued extends Instruction {
  readonly doc: string;
  readonly waits: readonly string[];
}

export interface Schedule {
  readonly instructions: readonly Issued[];
  /** An estimate. */
  readonly cycles: number;
}

/** How many cycles of waiting a step is worth for each cycle of work that depends on it. Each is tried. */
const URGENCIES = [0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 1, 2];

function cyclesOf({ step, unit }: Event): number {
  return step.instructions.findLast((instruction) => instruction.unit === unit)!.cycles;
}

/** For each step, the longest chain of work from its start to the end. `steps` come in an order that could be issued. */
function chainLengths(steps: readonly Step[]): Map<Step, number> {
  const lengths = new Map(steps.map((step) => [step, Math.max(...step.instructions.map(({ cycles }) => cycles))]));
  for (const step of steps.toReversed()) {
    const extend = (earlier: Step, cycles: number): void => {
      lengths.set(earlier, Math.max(lengths.get(earlier)!, cycles + lengths.get(step)!));
    };
    for (const event of step.after) extend(event.step, cyclesOf(event));
    if (step.squeezes) extend(step.squeezes.step, step.squeezes.wait);
  }
  return lengths;
}

/** The instructions so far, and when each unit is thought to be free. */
class Timeline {
  readonly instructions: Issued[] = [];
  readonly starts = new Map<Step, number>();
  readonly #free = new Map<string, number>();
  /** The step that each unit may still be busy with. */
  readonly #current = new Map<string, Step>();
  readonly #lastShared = new Map<string, Event>();
  #now = 0;

  get end(): number {
    return Math.max(this.#now, ...this.#free.values());
  }

  /** The units that must be idle first. One that has since been seen idle has finished what the step needs. */
  #waits(step: Step): string[] {
    const shared = Object.keys(step.shares ?? {}).flatMap((wires) => this.#lastShared.get(wires) ?? []);
    return [...step.after, ...shared]
      .filter((event) => this.#current.get(event.unit) === event.step)
      .map(({ unit }) => unit);
  }

  earliest(step: Step): number {
    const units = [...this.#waits(step), ...step.instructions.map(({ unit }) => unit)];
    const data = step.squeezes ? this.starts.get(step.squeezes.step)! + step.squeezes.wait : 0;
    return Math.max(this.#now, data, ...units.map((unit) => this.#free.get(unit) ?? 0));
  }

  issue(step: Step): void {
    const start = this.earliest(step);
    const waits = this.#waits(step);
    for (const unit of waits) this.#current.delete(unit);
    step.instructions.forEach((instruction, i) => {
      this.instructions.push({ ...instruction, doc: step.doc, waits: [instruction.unit, ...(i === 0 ? waits : [])] });
      this.#current.set(instruction.unit, step);
      this.#free.set(instruction.unit, start + instruction.cycles);
    });
    if (step.squeezes) this.#free.set('sponge', start + step.squeezes.cycles);
    for (const [wires, unit] of Object.entries(step.shares ?? {})) this.#lastShared.set(wires, { step, unit });
    this.starts.set(step, start);
    this.#now = start + step.instructions.length;
  }
}

function listSchedule(steps: readonly Step[], lengths: Map<Step, number>, urgency: number): Timeline {
  const squeezeOf = new Map(steps.flatMap((step) => (step.squeezes ? [[step.squeezes.step, step] as const] : [])));
  const timeline = new Timeline();
  const pending = new Set(steps);
  /** The hash that is in the sponge. */
  let absorbed: Step | undefined;
  const isUnblocked = (step: Step): boolean =>
    step.after.every((event) => !pending.has(event.step) || event.step === step.squeezes?.step);
  const isReady = (step: Step): boolean => {
    const squeeze = squeezeOf.get(step);
    // A hash starts only once its output can leave, or it might block the sponge for good.
    if (squeeze) return !absorbed && isUnblocked(step) && isUnblocked(squeeze);
    return step.squeezes ? step.squeezes.step === absorbed : isUnblocked(step);
  };
  while (pending.size > 0) {
    let [best, bestScore]: [Step | undefined, number] = [undefined, Infinity];
    for (const step of pending) {
      const score = isReady(step) ? timeline.earliest(step) - urgency * lengths.get(step)! : Infinity;
      if (score < bestScore) [best, bestScore] = [step, score];
    }
    timeline.issue(best!);
    pending.delete(best!);
    if (squeezeOf.has(best!)) absorbed = best;
    else if (best!.squeezes) absorbed = undefined;
  }
  return timeline;
}

export function schedule(steps: readonly Step[], units: readonly string[]): Schedule {
  const lengths = chainLengths(steps);
  const best = URGENCIES.map((urgency) => listSchedule(steps, lengths, urgency)).reduce((a, b) =>
    b.end < a.end ? b : a,
  );
  const end = { unit: 'control', fields: { action: 'end' }, cycles: 1, doc: 'end', waits: units };
  return { instructions: [...best.instructions, end], cycles: best.end };
}
