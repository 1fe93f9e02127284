/**
 * Puts steps in the order in which the sequencer issues them. It issues one instruction at a time, each as soon as the
 * units in its wait mask are idle. So any order that respects the dependencies is correct; estimates only make it quick.
 */
import { HdlError } from '../hdl/signal.ts';
import type { Step } from './step.ts';
import { type Costs, Timeline } from './timeline.ts';
import type { Unit } from './topology.ts';

/** How many cycles of waiting a step is worth for each cycle of work that depends on it. Each is tried. */
const URGENCIES = [0.01, 0.02, 0.03, 0.045, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 1, 2];

/** For each step, the longest chain of work from its start to the end. `steps` come in an order that could be issued. */
function chainLengths(steps: readonly Step[], costs: Costs, runs: (step: Step) => boolean): Map<Step, number> {
  const ifRun = (step: Step, cycles: number): number => (runs(step) ? cycles : 0);
  const lengths = new Map(steps.map((step) => [step, ifRun(step, Math.max(1, ...costs.get(step)!.ends.values()))]));
  for (const step of steps.toReversed()) {
    const extend = (earlier: Step, cycles: number): void => {
      lengths.set(earlier, Math.max(lengths.get(earlier)!, ifRun(earlier, cycles) + lengths.get(step)!));
    };
    for (const event of step.after) extend(event.step, costs.get(event.step)!.ends.get(event.unit)!);
    for (const signal of step.follows) extend(signal, 1);
    if (step.drains) extend(step.drains.step, costs.get(step.drains.step)!.results!.wait);
  }
  return lengths;
}

function listSchedule(steps: readonly Step[], timeline: Timeline, priorities: (step: Step) => number): Timeline {
  const drainOf = new Map(steps.flatMap((step) => (step.drains ? [[step.drains.step, step] as const] : [])));
  const pending = new Set(steps);
  /** The units whose results no step has been issued for yet. */
  const filled = new Set<Unit>();
  const isUnblocked = ({ after, follows, drains }: Step): boolean =>
    after.every(({ step }) => !pending.has(step) || step === drains?.step) &&
    !follows.some((step) => pending.has(step));
  const isReady = (step: Step): boolean => {
    if (step.drains) return !pending.has(step.drains.step);
    if (!isUnblocked(step) || step.instructions.some(({ unit }) => filled.has(unit))) return false;
    // A unit is filled only once its results can leave, or they might block it for good.
    return !drainOf.has(step) || isUnblocked(drainOf.get(step)!);
  };
  while (pending.size > 0) {
    let [best, bestScore]: [Step | undefined, number] = [undefined, Infinity];
    for (const step of pending) {
      const score = isReady(step) ? timeline.preview(step).flow - priorities(step) : Infinity;
      if (score < bestScore) [best, bestScore] = [step, score];
    }
    if (!best) throw new HdlError(`no order of the steps reaches "${[...pending][0]!.doc}"`);
    timeline.issue(best);
    pending.delete(best);
    if (drainOf.has(best)) filled.add(drainOf.get(best)!.drains!.unit);
    if (best.drains) filled.delete(best.drains.unit);
  }
  return timeline;
}

/** The order is tuned for the situation in which just the steps of `runs` run. */
export function schedule(steps: readonly Step[], costs: Costs, runs: (step: Step) => boolean): Timeline {
  const lengths = chainLengths(steps, costs, runs);
  return URGENCIES.map((urgency) =>
    listSchedule(steps, new Timeline(costs, runs), (step) => urgency * lengths.get(step)!),
  ).reduce((best, other) => (other.end < best.end ? other : best));
}
