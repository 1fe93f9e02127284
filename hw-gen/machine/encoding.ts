/** Where the fields of a group's instructions lie in an argument. There is room for just what the programs use. */
import { field } from '../hdl/constant.ts';
import { defineEnum } from '../hdl/enum.ts';
import { any, pack } from '../hdl/logic.ts';
import { HdlError, type Signal, signal } from '../hdl/signal.ts';
import { type Decoder, type FieldSpecs, type Fields, type Option, numberOf, specOf } from './fields.ts';
import { type Port, identifier, routeField } from './topology.ts';

export const MAX_ARGUMENT_BITS = 32;

/** The links that an instruction opens, for each routed port by its name. */
export type Routes = Readonly<Record<string, readonly Port[]>>;

export interface Operands {
  readonly fields: Fields;
  readonly routes: Routes;
}

interface Slot {
  readonly name: string;
  readonly doc: string;
  readonly offset: number;
  readonly width: number;
  /** For a choice or a route. */
  readonly options?: readonly Option[];
  readonly valueIn: (operands: Operands) => Option;
}

/** A route as a word of a name: its open links, or `none`. */
export function routeName(peers: readonly Port[] = []): string {
  return peers.map(identifier).join('_and_') || 'none';
}

function bitsFor(largest: number): number {
  return largest === 0 ? 0 : largest.toString(2).length;
}

export class Layout {
  readonly width: number;
  readonly #group: string;
  readonly #specs: FieldSpecs;
  readonly #routed: readonly Port[];
  readonly #used: readonly Operands[];
  readonly #slots: Slot[] = [];

  /** `routed` are the ports of any one unit of the group, and `used` every instruction that any of them is given. */
  constructor(group: string, specs: FieldSpecs, routed: readonly Port[], used: readonly Operands[]) {
    this.#group = group;
    this.#specs = specs;
    this.#routed = routed;
    this.#used = used;
    let offset = 0;
    const place = (name: string, doc: string, valueIn: Slot['valueIn'], order?: readonly Option[]): void => {
      const values = new Set(used.map(valueIn));
      const options = order?.filter((option) => values.has(option));
      const width = bitsFor(options ? Math.max(0, options.length - 1) : Math.max(0, ...(values as Set<number>)));
      this.#slots.push({ name, doc, offset, width, options, valueIn });
      offset += width;
    };
    for (const [name, spec] of Object.entries(specs)) {
      if (spec.kind === 'choice') place(name, spec.doc, ({ fields }) => fields[name] as Option, spec.options);
      else place(name, spec.doc, ({ fields }) => numberOf(fields[name]));
    }
    for (const port of routed) {
      const valueIn = ({ routes }: Operands): string => routeName(routes[port.name]);
      place(routeField(port), `the open links of ${port.name}`, valueIn, [...new Set(used.map(valueIn))].toSorted());
    }
    if (offset > MAX_ARGUMENT_BITS)
      throw new HdlError(`the argument of ${group} needs ${offset} bits, and may have ${MAX_ARGUMENT_BITS}`);
    this.width = Math.max(1, offset);
  }

  /** The fields that take any bits, from bit 0 up. */
  get fields(): Omit<Slot, 'valueIn'>[] {
    return this.#slots.filter(({ width }) => width > 0);
  }

  encode(operands: Operands): number {
    return this.#slots.reduce((word, { offset, options, valueIn }) => {
      const value = valueIn(operands);
      return word + (options ? options.indexOf(value) : Number(value)) * 2 ** offset;
    }, 0);
  }

  #slot(name: string): Slot {
    return this.#slots.find((slot) => slot.name === name)!;
  }

  /** `keep` may put each signal, by a name that suits it, into a register. */
  decoder(argument: Signal, keep: (name: string, value: Signal) => Signal = (_, value) => value): Decoder {
    const bitsOf = ({ name, offset, width }: Slot): Signal =>
      width === 0 ? signal(0) : field(argument, name, offset, width);
    const isOneOf = (slot: Slot, some: readonly Option[]): Signal => {
      const used = some.filter((option) => slot.options!.includes(option));
      if (used.length === 0 || used.length === slot.options!.length) return signal(Number(used.length > 0));
      const codes = defineEnum(slot.name, slot.options!.map(String));
      return any(...used.map((option) => codes.is(bitsOf(slot), String(option))));
    };
    const declared = (name: string, options: readonly Option[] = []): Slot => {
      const spec = specOf(this.#group, this.#specs, name);
      const unknown = options.find((option) => spec.kind !== 'choice' || !spec.options.includes(option));
      if (unknown !== undefined) throw new HdlError(`${this.#group}.${name} has no option "${unknown}"`);
      return this.#slot(name);
    };
    return {
      value: (name) => keep(name, bitsOf(declared(name))),
      is: (name, ...options) => keep(`${name}_is_${options.join('_or_')}`, isOneOf(declared(name, options), options)),
      options: (name) => [...(declared(name).options ?? [])],
      route: (name) => {
        const port = this.#routed.find((each) => each.name === name);
        if (!port) throw new HdlError(`${this.#group} has no routed port "${name}"`);
        const open = port.peers.map((peer) => {
          const routes = this.#used.map((operands) => operands.routes[name] ?? []).filter((to) => to.includes(peer));
          const opens = isOneOf(this.#slot(routeField(port)), [...new Set(routes.map(routeName))]);
          return keep(`${routeField(port)}_${identifier(peer)}`, opens);
        });
        return pack(open, 1);
      },
    };
  }
}
