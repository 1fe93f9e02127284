/** A step moves one piece of data through a chain of units. It gives each of them an instruction. */
import type { Operands } from './encoding.ts';
import type { Port, Unit } from './topology.ts';

export interface Instruction extends Operands {
  readonly unit: Unit;
}

/** A unit has finished its part of a step. */
export interface Event {
  readonly step: Step;
  readonly unit: Unit;
}

export interface Step {
  readonly doc: string;
  /** A unit that takes data comes before the one that sends it, because some streams cannot wait. */
  readonly instructions: readonly Instruction[];
  /** For a step without instructions: the output of the machine that it pulses. */
  readonly signal?: string;
  readonly after: readonly Event[];
  /** Earlier signals that it must not overtake. */
  readonly follows: readonly Step[];
  /** The passive ports that it uses, and for each the unit whose end frees it. */
  readonly turns: ReadonlyMap<Port, Unit>;
  /** The step whose results it takes from a passive port. That unit is given nothing else between the two. */
  readonly drains?: Event;
  /** The input of the machine that must be high for it to run. Otherwise it only waits as it would have. */
  readonly when?: string;
}

/** A step's use of a place, which lasts until the unit's end. A signal has no unit. */
export interface Use {
  readonly step: Step;
  readonly unit?: Unit;
}

/** Who last wrote a place and who has read it since, so that steps keep their order wherever it matters. */
export class Place {
  #written: Use[] = [];
  #read: Use[] = [];

  get beforeReading(): Use[] {
    return this.#written;
  }

  get beforeWriting(): Use[] {
    return [...this.#written, ...this.#read];
  }

  read(use: Use): void {
    this.#read.push(use);
  }

  write(use: Use): void {
    this.#written = [use];
    this.#read = [];
  }
}
