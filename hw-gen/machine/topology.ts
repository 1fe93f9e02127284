/** A machine's description, and the units and links that follow from it. */
import { times } from '../../src/times.ts';
import { HdlError } from '../hdl/signal.ts';
import { mismatch } from '../hdl/stream.ts';
import type { PortSpec, PortSpecs, Programmable } from './unit.ts';

export type Kinds = { readonly [group: string]: Programmable | undefined };

export interface Description<Units extends Kinds = Kinds> {
  /** Each name stands for a group of like units, which share one module and one encoding. */
  readonly units: Units;
  /** How many units a group has. Default: one. */
  readonly copies?: { readonly [Group in keyof Units]?: number };
  /**
   * Where the sequencer's path from the busy flags to the starts has its register. Before the decision it costs one
   * flip-flop, and every instruction takes two cycles. After it, an instruction can still be issued in every cycle.
   */
  readonly issueRegister: 'before' | 'after';
  /** The streams that enter and leave the machine. */
  readonly inputs: PortSpecs;
  readonly outputs: PortSpecs;
  /** From a source to its sinks, each `group.port` or a stream of the machine. A link joins every unit of both groups. */
  readonly links: Readonly<Record<string, readonly string[]>>;
}

export interface Unit<Kind extends Programmable = Programmable> {
  readonly name: string;
  readonly group: string;
  readonly kind: Kind;
}

export interface Port extends PortSpec {
  /** `unit.port`, or the name of a stream of the machine. */
  readonly id: string;
  readonly name: string;
  readonly unit?: Unit;
  /** Whether beats leave here. They leave a unit's sources, and the machine's inputs. */
  readonly sends: boolean;
  /** The other ends of its links, in the order of their bits in a route. */
  readonly peers: Port[];
}

function portsOf(specs: PortSpecs, sends: boolean, unit?: Unit): Port[] {
  return Object.entries(specs).map(([name, spec]) => ({
    ...spec,
    id: unit ? `${unit.name}.${name}` : name,
    name,
    unit,
    sends,
    peers: [],
  }));
}

/** A sink may leave out fields of its source. */
function checkLink(from: Port, to: Port): void {
  const sent = from.type.fields.filter(({ name }) => to.type.fields.some((field) => field.name === name));
  const reason = mismatch(sent, to.type.fields);
  if (reason) throw new HdlError(`cannot link ${from.id} to ${to.id}: ${reason}`);
}

export class Topology<Units extends Kinds = Kinds> {
  readonly description: Description<Units>;
  /** In the order of their codes, and of their bits in a wait mask. */
  readonly units: readonly Unit[];
  readonly ports: readonly Port[];

  constructor(description: Description<Units>) {
    this.description = description;
    this.units = Object.entries(description.units).flatMap(([group, kind]) => {
      const copies = description.copies?.[group] ?? 1;
      return kind ? times(copies, (i) => ({ name: copies === 1 ? group : `${group}${i}`, group, kind })) : [];
    });
    this.ports = [
      ...portsOf(description.inputs, true),
      ...portsOf(description.outputs, false),
      ...this.units.flatMap((unit) => [
        ...portsOf(unit.kind.sources, true, unit),
        ...portsOf(unit.kind.sinks, false, unit),
      ]),
    ];
    for (const [source, sinks] of Object.entries(description.links)) {
      for (const from of this.#matching(source, true)) {
        for (const to of sinks.flatMap((sink) => this.#matching(sink, false))) {
          checkLink(from, to);
          from.peers.push(to);
          to.peers.push(from);
        }
      }
    }
    const loose = this.ports.find(({ peers }) => peers.length === 0);
    if (loose) throw new HdlError(`${loose.id} has no link`);
  }

  #matching(pattern: string, sends: boolean): Port[] {
    const found = this.ports.filter(
      (port) => port.sends === sends && (port.unit ? `${port.unit.group}.${port.name}` : port.name) === pattern,
    );
    if (found.length === 0) throw new HdlError(`a link names ${pattern}, which is no ${sends ? 'source' : 'sink'}`);
    return found;
  }

  group<Group extends keyof Units>(group: Group): Unit<NonNullable<Units[Group]>>[] {
    return this.units.filter((unit) => unit.group === group) as Unit<NonNullable<Units[Group]>>[];
  }

  portsOf(unit: Unit): Port[] {
    return this.ports.filter((port) => port.unit === unit);
  }

  /** A port of a unit, or without one a stream of the machine. */
  port(name: string, unit?: Unit): Port {
    const found = this.ports.find((port) => port.unit === unit && port.name === name);
    if (!found) throw new HdlError(`${unit?.name ?? 'the machine'} has no port "${name}"`);
    return found;
  }
}

/** A port as a part of a Verilog name. */
export function identifier({ id }: Port): string {
  return id.replace('.', '_');
}

/** The instruction field, and the unit's output, that holds a routed port's route. */
export function routeField({ name, sends }: Port): string {
  return `${name}_${sends ? 'to' : 'from'}`;
}
