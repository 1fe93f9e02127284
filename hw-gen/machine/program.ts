/** Collects a program's steps, checks them against the machine, and works out what each must wait for. */
import { HdlError } from '../hdl/signal.ts';
import { type Fields, checkFields } from './fields.ts';
import type { Event, Instruction, Place, Step } from './step.ts';
import type { Kinds, Port, Topology, Unit } from './topology.ts';
import type { Programmable } from './unit.ts';

interface Uses {
  readonly reads?: readonly Place[];
  readonly writes?: readonly Place[];
}

/** One unit's share of a step. */
export interface Part extends Uses {
  readonly unit: Unit;
  readonly fields: Fields;
}

export type Transfer = readonly [from: Port, to: Port];

export function part<Kind extends Programmable>(unit: Unit<Kind>, fields: Fields<Kind['fields']>, uses?: Uses): Part {
  return { unit, fields, ...uses };
}

/** Something that is true in some of the situations in which a program runs. */
export interface Condition<Situation> {
  readonly name: string;
  readonly holds: (situation: Situation) => boolean;
}

export function not<Situation>({ name, holds }: Condition<Situation>): Condition<Situation> {
  return { name: `not_${name}`, holds: (situation) => !holds(situation) };
}

export class Program<Units extends Kinds = Kinds, Situation = unknown> {
  readonly topology: Topology<Units>;
  readonly steps: Step[] = [];
  /** What the machine's inputs of these names must say. */
  readonly conditions = new Map<string, Condition<Situation>['holds']>();
  /** Those in which the steps that are being added will run. */
  #situations: readonly Situation[];
  #guard?: Condition<Situation>;

  constructor(topology: Topology<Units>, situations: readonly Situation[]) {
    this.topology = topology;
    this.#situations = situations;
  }

  /** A condition that is the same in all of the program's situations is decided here, and takes no hardware. */
  when(condition: Condition<Situation>, then: () => void, otherwise?: () => void): void {
    const [situations, outer] = [this.#situations, this.#guard];
    this.#situations = situations.filter(condition.holds);
    if (this.#situations.length < situations.length) {
      this.#guard = outer
        ? { name: `${outer.name}_and_${condition.name}`, holds: (each) => outer.holds(each) && condition.holds(each) }
        : condition;
    }
    if (this.#situations.length > 0) then();
    [this.#situations, this.#guard] = [situations, outer];
    if (otherwise) this.when(not(condition), otherwise);
  }

  /** The parts are in the order of `Step.instructions`. */
  add(doc: string, parts: readonly Part[], transfers: readonly Transfer[] = [], drains?: Event): Step {
    const units = parts.map(({ unit }) => unit);
    const turns = new Map<Port, Unit>();
    for (const [from, to] of transfers) {
      if (!from.peers.includes(to)) throw new HdlError(`"${doc}" sends from ${from.id} to ${to.id}, with no link`);
      for (const [own, other] of [
        [from, to],
        [to, from],
      ] as const) {
        if (own.passive) turns.set(own, other.unit!);
        else if (own.unit && !units.includes(own.unit))
          throw new HdlError(`"${doc}" uses ${own.id}, but gives ${own.unit.name} no instruction`);
      }
    }
    const instructions = parts.map(({ unit, fields }): Instruction => {
      checkFields(unit.name, unit.kind.fields, fields);
      const ports = this.topology.portsOf(unit);
      for (const port of ports.filter(({ exclusive }) => exclusive)) {
        if ((turns.get(port) ?? unit) !== unit)
          throw new HdlError(`"${doc}" uses ${port.id} while ${unit.name} works, which that port excludes`);
        turns.set(port, unit);
      }
      const open = (port: Port): Port[] =>
        port.peers.filter((peer) => transfers.some((ends) => ends.includes(port) && ends.includes(peer)));
      const routes = Object.fromEntries(ports.filter(({ routed }) => routed).map((port) => [port.name, open(port)]));
      return { unit, fields, routes };
    });
    return this.#push({ doc, instructions, turns, drains }, parts);
  }

  /** Pulses the machine's output of this name, once the earlier uses of these places are over. */
  signal(name: string, uses: Uses): void {
    this.#push({ doc: name.replaceAll('_', ' '), signal: name, instructions: [], turns: new Map() }, [uses]);
  }

  /** Gives every unit the instructions that overwrite its memories. */
  eraseUnits(): void {
    for (const unit of this.topology.units) {
      for (const fields of unit.kind.secrets.erasedBy) this.add('erase', [{ unit, fields }]);
    }
  }

  #push(draft: Omit<Step, 'after' | 'follows' | 'when'>, users: readonly (Uses & { unit?: Unit })[]): Step {
    const earlier = new Set(
      users.flatMap(({ reads = [], writes = [] }) => [
        ...reads.flatMap((place) => place.beforeReading),
        ...writes.flatMap((place) => place.beforeWriting),
      ]),
    );
    const step: Step = {
      ...draft,
      after: [...earlier].filter((use): use is Event => use.unit !== undefined),
      follows: [...earlier].filter(({ unit }) => !unit).map((use) => use.step),
      when: this.#guard?.name,
    };
    for (const { unit, reads = [], writes = [] } of users) {
      const use = { step, unit };
      for (const place of reads) place.read(use);
      for (const place of writes) place.write(use);
    }
    if (this.#guard) this.conditions.set(this.#guard.name, this.#guard.holds);
    this.steps.push(step);
    return step;
  }
}
