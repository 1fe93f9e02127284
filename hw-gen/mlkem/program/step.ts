/** A step moves one byte string or polynomial through a chain of units. It gives each of them one instruction. */

/** Numbers are stored as they are. Names get codes, and only those that some program uses get hardware. */
export type Fields = Readonly<Record<string, number | boolean | string>>;

export interface Instruction {
  readonly unit: string;
  readonly fields: Fields;
  /** An estimate of how long the unit is busy, from the start of the step. */
  readonly cycles: number;
}

/** A unit has finished its part of a step. */
export interface Event {
  readonly step: Step;
  readonly unit: string;
}

export interface Step {
  readonly doc: string;
  /** A unit that takes data comes before the one that sends it, because coefficients cannot stall. */
  readonly instructions: readonly Instruction[];
  readonly after: readonly Event[];
  /** The wires that it shares with other steps, and for each the unit whose end frees them. */
  readonly shares?: Readonly<Record<string, string>>;
  /** For a step that reads the sponge: the one that fills it. No other hash may come between the two. */
  readonly squeezes?: {
    readonly step: Step;
    /** Estimates: from the start of that step to the first word, and from there until the sponge is free. */
    readonly wait: number;
    readonly cycles: number;
  };
}

/** Who last wrote a place and who has read it since, so that steps keep their order wherever it matters. */
export class Place {
  #written: Event[] = [];
  #read: Event[] = [];

  get beforeReading(): Event[] {
    return this.#written;
  }

  get beforeWriting(): Event[] {
    return [...this.#written, ...this.#read];
  }

  read(event: Event): void {
    this.#read.push(event);
  }

  write(event: Event): void {
    this.#written = [event];
    this.#read = [];
  }
}
