/** Follows the sequencer through steps in a given order: what each instruction waits for, and roughly when. */
import type { Event, Instruction, Step } from './step.ts';
import type { Port, Unit } from './topology.ts';
import type { Timing } from './unit.ts';

/** Estimates for a step, in cycles from the moment when its data starts to flow. */
export interface Cost {
  /** Until each of its units is idle. */
  readonly ends: ReadonlyMap<Unit, number>;
  /** How long the sequencer is held, because a unit has a second instruction in the step. */
  readonly blocks: number;
  /** Until the results that a later step drains are there. */
  readonly results?: NonNullable<Timing['results']>;
  /** Until the unit that it drains is idle. */
  readonly drained: number;
}

export type Costs = ReadonlyMap<Step, Cost>;

/** The slowest unit of a step sets the pace of all, and each ends later by the latencies before it. */
export function costsOf(steps: readonly Step[], timingOf: (of: Instruction, incoming: number) => Timing): Costs {
  const costs = new Map<Step, Cost>();
  for (const step of steps) {
    const source = step.drains && costs.get(step.drains.step)!.results!;
    const chain = new Map<Unit, { work: number; lastWork: number; timing: Timing }>();
    let pace = source?.work ?? 0;
    for (const instruction of step.instructions.toReversed()) {
      const timing = timingOf(instruction, pace);
      const later = chain.get(instruction.unit);
      // A unit's pipeline drains between two of its instructions.
      const work = timing.work + (later ? later.work + (timing.latency ?? 0) : 0);
      chain.set(instruction.unit, { work, lastWork: later?.lastWork ?? work, timing });
      pace = Math.max(pace, work);
    }
    const ends = new Map<Unit, number>();
    let [upstream, blocks, results]: [number, number, Cost['results']] = [0, 0, undefined];
    for (const [unit, { work, lastWork, timing }] of chain) {
      const { latency = 0, tail = latency } = timing;
      ends.set(unit, upstream + pace + tail);
      if (lastWork < work) blocks = Math.max(blocks, Math.round(((work - lastWork) / work) * pace));
      if (timing.results) results = { ...timing.results, wait: upstream + pace + timing.results.wait };
      upstream += latency;
    }
    costs.set(step, { ends, blocks, results, drained: source ? source.busy + (source.endless ? pace : 0) : 0 });
  }
  return costs;
}

/** A step as the sequencer issues it. */
export interface Issued {
  readonly step: Step;
  /** The units that must be idle before its first instruction. Each instruction also waits for its own. */
  readonly waits: readonly Unit[];
  /** Estimates of when its data starts to flow, and of when all its units are idle. */
  readonly flow: number;
  readonly end: number;
}

export class Timeline {
  readonly issued: Issued[] = [];
  readonly #costs: Costs;
  readonly #runs: (step: Step) => boolean;
  readonly #flows = new Map<Step, number>();
  readonly #idleAt = new Map<Unit, number>();
  /** The step that each unit may still be busy with. */
  readonly #current = new Map<Unit, Step>();
  readonly #lastTurn = new Map<Port, Event>();
  #now = 0;

  /** A step that does not run takes no time but its waits. */
  constructor(costs: Costs, runs: (step: Step) => boolean) {
    this.#costs = costs;
    this.#runs = runs;
  }

  get end(): number {
    return Math.max(this.#now, ...this.#idleAt.values());
  }

  /** A unit that has been seen idle since an event has passed that event. */
  #waits(step: Step): Unit[] {
    const waits: Unit[] = [];
    const consider = (event?: Event): void => {
      if (event && this.#current.get(event.unit) === event.step) waits.push(event.unit);
    };
    step.after.forEach(consider);
    for (const port of step.turns.keys()) consider(this.#lastTurn.get(port));
    return waits;
  }

  /** When the last unit of a step would get its instruction, and when the step's data would start to flow. */
  preview(step: Step, waits = this.#waits(step)): Record<'issue' | 'flow', number> {
    let issue = Math.max(this.#now, ...waits.map((unit) => this.#idleAt.get(unit) ?? 0));
    let i = 0;
    for (const unit of new Set(step.instructions.map((instruction) => instruction.unit))) {
      issue = Math.max(issue + Math.min(i++, 1), this.#idleAt.get(unit) ?? 0);
    }
    const source = this.#runs(step) && step.drains?.step;
    const ready = source ? this.#flows.get(source)! + this.#costs.get(source)!.results!.wait : 0;
    return { issue, flow: Math.max(issue, ready) };
  }

  issue(step: Step): void {
    const waits = this.#waits(step);
    const { issue, flow } = this.preview(step, waits);
    const { ends, blocks, drained } = this.#costs.get(step)!;
    const runs = this.#runs(step);
    for (const unit of waits) this.#current.delete(unit);
    for (const [unit, end] of ends) {
      this.#current.set(unit, step);
      if (runs) this.#idleAt.set(unit, flow + end);
    }
    if (runs && step.drains) this.#idleAt.set(step.drains.unit, flow + drained);
    for (const [port, unit] of step.turns) this.#lastTurn.set(port, { step, unit });
    this.#flows.set(step, flow);
    this.#now = issue + 1 + (runs ? blocks : step.instructions.length - ends.size);
    this.issued.push({
      step,
      waits: [...new Set(waits)],
      flow,
      end: flow + (runs ? Math.max(0, ...ends.values()) : 0),
    });
  }
}
