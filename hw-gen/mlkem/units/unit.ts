/** What the units have in common: each takes an instruction, and is busy from the next cycle until it has carried it out. */
import { COEFFICIENT_BITS, wordOf } from '../../arith/coefficient.ts';
import type { Arithmetic } from '../../arith/modular-multiplier.ts';
import { isAllOnes, next } from '../../hdl/logic.ts';
import type { Body } from '../../hdl/module.ts';
import { BIT, type Range, below, bits } from '../../hdl/range.ts';
import { type Signal, concat } from '../../hdl/signal.ts';
import { pipelinedRam as ram } from '../../tech/memory.ts';
import type { Layout } from '../program/assemble.ts';
import type { Shape } from '../shape.ts';

export interface UnitContext {
  readonly arithmetic: Arithmetic;
  readonly shape: Shape;
  readonly layout: Layout;
}

export type UnitInput = 'start' | 'argument';

export function unitPorts(layout: Layout): Record<UnitInput, readonly [Range, string]> {
  return { start: [BIT, 'take an instruction'], argument: [bits(layout.width), layout.doc] };
}

export function beatPort({ lanes }: Shape): readonly [Range, string] {
  return [wordOf(lanes), ''];
}

/** The fields of the current instruction, each decoded into a register of its own. */
export class Held {
  readonly #m: Body;
  readonly #layout: Layout;
  readonly #inputs: Record<UnitInput, Signal>;

  constructor(m: Body, layout: Layout, inputs: Record<UnitInput, Signal>) {
    this.#m = m;
    this.#layout = layout;
    this.#inputs = inputs;
  }

  value(name: string, value: Signal): Signal {
    return this.#m.register(name, value, { enable: this.#inputs.start });
  }

  number(field: string): Signal {
    return this.value(field, this.#layout.number(this.#inputs.argument, field));
  }

  /** Whether the field is `name`, or one of the `others`. */
  is(field: string, name: string, ...others: string[]): Signal {
    return this.value(`${field}_is_${name}`, this.#layout.is(this.#inputs.argument, field, name, ...others));
  }

  /** One flag for each number of bits that the programs use. */
  widths(): (readonly [Signal, number])[] {
    const names = this.#layout.names('bits').filter((name) => Number(name) > 0);
    return names.map((name) => [this.is('bits', name), Number(name)]);
  }
}

/** Counts beats round and round. `last` marks the one that ends a polynomial. */
export function beatCounter(m: Body, name: string, beats: number, step: Signal): Record<'count' | 'last', Signal> {
  const count = m.state(name, below(beats));
  m.update(count, next(count), { reset: 0, enable: step });
  return { count, last: step.and(isAllOnes(count)) };
}

export { between } from '../../hdl/sequential.ts';

export function polynomialRam({ arithmetic, shape }: UnitContext, name: string, slots: number): ReturnType<typeof ram> {
  const platform = { ...arithmetic, prefix: `${arithmetic.prefix}_${name}` };
  return ram(platform, shape.lanes * COEFFICIENT_BITS, slots * shape.beats);
}

/** Programs name no slot past the last, so the field's spare bits are zero. */
export function slotAddress(slots: number, slot: Signal, beat: Signal): Signal {
  return slots === 1 ? beat : concat(slot.low(Math.log2(slots)), beat);
}
