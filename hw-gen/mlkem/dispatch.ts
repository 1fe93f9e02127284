/** From a command to its programs, and to the conditions under which their instructions run. */
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import type { Body } from '../hdl/body.ts';
import { defineEnum } from '../hdl/enum.ts';
import { bits } from '../hdl/range.ts';
import { type Signal, concat, mux, signal, table } from '../hdl/signal.ts';
import type { Microcode } from '../machine/assemble.ts';
import { ALL_COMMANDS, COMMANDS_WITHOUT_SET, type KemFeatures, packetBytes, packetsOf } from './interface.ts';
import { ERASE_PROGRAM, type Programs, programName } from './program/programs.ts';
import { type Request, TESTS_KEY, requestOf } from './program/requests.ts';

export interface Dispatch {
  readonly supported: Signal;
  readonly takesPacket: Signal;
  readonly hasProgram: Signal;
  /** The routine that is running is the command's last. */
  readonly atLastRoutine: Signal;
  /** Where the current routine starts, or with `erasing` the erase program. */
  readonly entry: (erasing: Signal) => Signal;
  readonly conditions: Record<string, Signal>;
}

/** The routine is the command's first after `restart`, and moves on with `advance`. */
export function dispatch(
  m: Body,
  features: KemFeatures,
  programs: Programs,
  { entries }: Microcode,
  command: Readonly<Record<string, Signal>>,
  { restart, advance }: Record<'restart' | 'advance', Signal>,
): Dispatch {
  const { op, set, check, sideload } = command as Record<'op' | 'set', Signal> & Partial<Record<string, Signal>>;
  const codes = times(2 ** op.width, (code) => ALL_COMMANDS[code]);
  const byCommand = (name: string, value: (request: Request) => number | boolean): Signal =>
    m.wire(
      name,
      table(
        op,
        codes.map((each) => (each ? value(requestOf(each)) : 0)),
      ),
    );
  const byRequest = (holds: (request: Request) => boolean): Signal => {
    if (!check || !sideload)
      return table(
        op,
        codes.map((each) => holds(requestOf(each!))),
      );
    const requests = codes.flatMap((each) => times(4, (flags) => each && requestOf(each, flags >= 2, flags % 2 === 1)));
    return table(
      concat(op, check, sideload),
      requests.map((each) => each !== undefined && holds(each)),
    );
  };

  const isKnown = (request: Request): boolean =>
    programs.requests.some((each) => each.command === request.command && each.check === request.check);
  const hasSet = table(
    set,
    times(2 ** set.width, (code) => features.sets.includes(KEM_NAMES[code]!)),
  );
  const needsNoSet = byCommand('needs_no_set', (request) => COMMANDS_WITHOUT_SET.includes(request.command));
  const supported = m.wire('supported', byRequest(isKnown).and(hasSet.or(needsNoSet)));

  const routines = defineEnum('routine', [...new Set(programs.requests.flatMap(programs.routinesFor))]);
  m.comment(`The routines are ${routines.doc}.`);
  const first = byCommand('first_routine', (request) =>
    Math.max(0, routines.names.indexOf(programs.routinesFor(request)[0]!)),
  );
  const test = programs.requests.find(TESTS_KEY.holds);
  let [routine, atLastRoutine] = [first, signal(1)];
  if (test) {
    const chain = programs.routinesFor(test);
    routine = m.state('routine', bits(first.width));
    const following = routines.names.map((name) => routines.code(chain[chain.indexOf(name) + 1] ?? name));
    m.update(routine, mux(restart, first, table(routine, following)), { enable: restart.or(advance), reset: 0 });
    atLastRoutine = m.register(
      'at_last_routine',
      byRequest(TESTS_KEY.holds)
        .not()
        .or(routines.is(routine, chain.at(-1)!)),
    );
  }
  const addresses = routines.names.flatMap((name) =>
    times(2 ** set.width, (code) => entries.get(programName(KEM_NAMES[code]!, name)) ?? 0),
  );
  return {
    supported,
    takesPacket: byCommand(
      'takes_packet',
      (request) => packetBytes(packetsOf(request.command, KEM_NAMES[0]).input) > 0,
    ),
    hasProgram: byCommand('has_program', (request) => programs.routinesFor(request).length > 0),
    atLastRoutine,
    entry: (erasing) => mux(erasing, entries.get(ERASE_PROGRAM)!, table(concat(routine, set), addresses)),
    conditions: Object.fromEntries(
      [...programs.conditions].map(([name, holds]) => [name, m.register(name, byRequest(holds))]),
    ),
  };
}
