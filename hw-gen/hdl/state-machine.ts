import type { Body } from './body.ts';
import { defineEnum } from './enum.ts';
import { all, any } from './logic.ts';
import { BIT } from './range.ts';
import { HdlError, type Signal } from './signal.ts';

/** For each state, its ways out. The first whose condition holds is taken; with none, the state stays. */
export type Transitions<State extends string> = Partial<
  Record<State, readonly (readonly [condition: Signal, next: State])[]>
>;

export interface StateMachine<State extends string> {
  readonly is: (...states: State[]) => Signal;
  /** Called once. With `enable`, the machine moves only in the cycles in which that is high. */
  readonly transitions: (table: Transitions<State>, options?: { readonly enable?: Signal }) => void;
}

/** A one-hot machine, with a register `name_state` for each state. Reset leads to the first. */
export function stateMachine<const State extends string>(
  m: Body,
  name: string,
  states: readonly State[],
): StateMachine<State> {
  const members = defineEnum(`${m.moduleName}.${name}`, states);
  const flags = states.map((state) => m.state(`${name}_${state}`, BIT));
  const is = (...some: State[]): Signal => any(...some.map((state) => flags[members.code(state)]!));

  const transitions: StateMachine<State>['transitions'] = (table, { enable } = {}) => {
    const entries = states.map((): Signal[] => []);
    for (const from of new Set([...states, ...(Object.keys(table) as State[])])) {
      const arcs = table[from] ?? [];
      const notElsewhere = (to: State, earlier: typeof arcs): Signal[] =>
        earlier.filter(([, other]) => other !== to).map(([condition]) => condition.not());
      arcs.forEach(([condition, to], i) =>
        entries[members.code(to)]!.push(all(is(from), condition, ...notElsewhere(to, arcs.slice(0, i)))),
      );
      entries[members.code(from)]!.push(all(is(from), ...notElsewhere(from, arcs)));
    }
    const targets = states.flatMap((state) => table[state] ?? []).map(([, to]) => to);
    const unreached = states.slice(1).find((state) => !targets.includes(state));
    if (unreached) throw new HdlError(`no transition of ${members.name} leads to "${unreached}"`);
    flags.forEach((flag, i) => m.update(flag, any(...entries[i]!), { reset: Number(i === 0), enable }));
  };
  return { is, transitions };
}
