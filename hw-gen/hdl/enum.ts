import { constant } from './constant.ts';
import { any } from './logic.ts';
import { type Range, below, widthOf } from './range.ts';
import { HdlError, type Signal, type TableEntry, table } from './signal.ts';

/** A set of names, each coded by its position. */
export interface Enum<Member extends string = string> {
  readonly name: string;
  readonly names: readonly Member[];
  readonly range: Range;
  /** The codes and their names, for a port's description. */
  readonly doc: string;
  code(member: Member): number;
  /** The constant `NAME_MEMBER`. */
  of(member: Member): Signal;
  is(value: Signal, ...members: Member[]): Signal;
  /** A constant for each member, as a `case` over their names. */
  table(value: Signal, entry: (member: Member, code: number) => TableEntry): Signal;
}

export function defineEnum<const Member extends string>(name: string, names: readonly Member[]): Enum<Member> {
  const repeated = names.find((member, i) => names.indexOf(member) !== i);
  if (repeated !== undefined) throw new HdlError(`${name} has "${repeated}" twice`);
  const range = below(names.length);
  const code = (member: Member): number => {
    if (!names.includes(member)) throw new HdlError(`${name} has no "${member}": it has ${names.join(', ')}`);
    return names.indexOf(member);
  };
  const of = (member: Member): Signal => constant(`${name}_${member}`, code(member), undefined, widthOf(range));
  return {
    name,
    names,
    range,
    doc: names.map((member, i) => `${i} ${member}`).join(', '),
    code,
    of,
    is: (value, ...members) => any(...members.map((member) => value.equals(of(member)))),
    table: (value, entry) => table(value, names.map(entry), names.map(of)),
  };
}
