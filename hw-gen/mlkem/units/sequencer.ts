/** Takes commands, issues their programs' instructions, and ends each with a status. */
import { KEM_NAMES } from '../../../src/mlkem/params.ts';
import { times } from '../../../src/times.ts';
import { all, any, firstOf, next, pack } from '../../hdl/logic.ts';
import { type Module, defineModule } from '../../hdl/module.ts';
import { BIT, type Range, below, bits, widthOf } from '../../hdl/range.ts';
import { type Signal, concat, mux, table } from '../../hdl/signal.ts';
import { KEM_COMMANDS, type Status, statusesOf } from '../interface.ts';
import type { Microcode } from '../program/assemble.ts';
import { between } from './unit.ts';
import { rom } from '../../tech/memory.ts';

const STATUS_NAMES = statusesOf({ keySlots: 0 });
const codes = (names: readonly string[]): string => names.map((name, code) => `${code} ${name}`).join(', ');

export const COMMAND_PORTS: Record<'cmd_valid' | 'cmd_op' | 'cmd_set', readonly [Range, string]> = {
  cmd_valid: [BIT, 'a command is offered'],
  cmd_op: [below(KEM_COMMANDS.length), codes(KEM_COMMANDS)],
  cmd_set: [bits(2), codes(KEM_NAMES)],
};

export const STATUS_PORTS = {
  cmd_ready: 'a command can be taken',
  done: 'one pulse when a command has ended',
  status: `from done to the next command: ${codes(STATUS_NAMES)}`,
} as const;

type Input =
  | keyof typeof COMMAND_PORTS
  | 'busy'
  | 'in_valid'
  | 'in_last'
  | 'writer_ready'
  | 'too_short'
  | 'too_long'
  | 'unreduced'
  | 'different';
type Output = keyof typeof STATUS_PORTS | 'in_ready' | 'writer_valid' | 'halted' | 'start' | 'argument';

export function sequencer(
  prefix: string,
  { units, unitBits, words, entries, layoutOf }: Microcode,
): Module<Input, Output> {
  const spec = {
    name: `${prefix}_sequencer`,
    doc: `Issues each instruction once the units in its wait mask are idle. An instruction is { argument, unit:${unitBits}, mask:${units.length} }, and the units are ${codes([...units, 'the sequencer itself'])}.`,
    inputs: {
      ...COMMAND_PORTS,
      busy: [bits(units.length), 'a bit for each unit'],
      in_valid: [BIT, ''],
      in_last: [BIT, ''],
      writer_ready: [BIT, ''],
      too_short: [BIT, ''],
      too_long: [BIT, ''],
      unreduced: [BIT, ''],
      different: [BIT, ''],
    },
    outputs: {
      ...STATUS_PORTS,
      in_ready: '',
      writer_valid: '',
      halted: 'holds the units in reset',
      start: 'a bit for each unit',
      argument: '',
    },
  } as const;
  const programs = times(4 * KEM_COMMANDS.length, (i) =>
    entries.find(({ command, set = KEM_NAMES[i % 4] }) => command === KEM_COMMANDS[i >> 2] && set === KEM_NAMES[i % 4]),
  );

  return defineModule(spec, (m, inputs) => {
    const { cmd_valid, cmd_op, cmd_set, busy, in_valid, in_last } = inputs;
    const [ready, running, open, valid] = ['cmd_ready', 'running', 'packet_open', 'valid'].map((name) =>
      m.state(name, BIT),
    ) as [Signal, Signal, Signal, Signal];
    const take = m.wire('take', cmd_valid.and(ready));
    const isZeroize = m.wire('is_zeroize', cmd_op.equals(KEM_COMMANDS.indexOf('zeroize')));
    const choice = m.wire('choice', concat(cmd_op, mux(isZeroize, 0, cmd_set).low(2)));
    const supported = m.wire(
      'supported',
      table(
        choice,
        programs.map((entry) => entry !== undefined),
      ),
    );

    m.comment('Fetch, in two stages that stall together.');
    const counter = m.state('counter', bits(widthOf(below(words.length))));
    const advance = m.declare('advance', BIT);
    m.update(
      counter,
      mux(
        ready,
        table(
          choice,
          programs.map((entry) => entry?.address ?? 0),
        ),
        next(counter),
      ),
      { enable: mux(ready, cmd_valid, advance) },
    );
    const instruction = m.register(
      'instruction',
      rom(m, { prefix }, 'microcode', { doc: 'The programs.', words, address: counter, enable: advance }),
      { enable: advance },
    );
    const fetched = m.register('fetched', running, { reset: 0 });
    m.update(valid, all(running, fetched), { reset: 0 });
    const issue = m.wire('issue', all(valid, running, instruction.low(units.length).and(busy).equals(0)));
    m.drive(advance, issue.or(running.and(valid.not())));
    const start = times(units.length + 1, (code) => issue.and(instruction.slice(units.length, unitBits).equals(code)));
    const argument = m.wire('argument', instruction.shiftRight(units.length + unitBits));

    m.comment('Every command but zeroize takes exactly one packet. After an error, the rest of it is dropped.');
    const isAction = (action: string): Signal => start.at(-1)!.and(layoutOf('control').is(argument, 'action', action));
    const errors: [Signal, Status][] = [
      [inputs.too_short, 'short'],
      [inputs.too_long, 'long'],
      [m.wire('bad_modulus', isAction('modulus').and(inputs.unreduced)), 'modulus'],
      [m.wire('bad_hash', isAction('hash').and(inputs.different)), 'hash'],
    ];
    const stop = m.wire('stop', any(isAction('end'), ...errors.map(([condition]) => condition)));
    between(m, running, take.and(supported), stop);
    const inReady = m.wire('in_ready', open.and(inputs.writer_ready.or(running.not())));
    between(m, open, take.and(isZeroize.not()), all(in_valid, inReady, in_last));
    const ended = m.wire('ended', any(ready, running, open).not());
    m.update(ready, ended.or(ready.and(cmd_valid.not())), { reset: 1 });
    const outcomes = [[ready.and(supported.not()), 'unsupported'], ...errors] as const;
    const status = firstOf(
      outcomes.map(([condition, name]) => [condition, STATUS_NAMES.indexOf(name)]),
      0,
    );
    return {
      cmd_ready: ready,
      done: m.register('done', ended, { reset: 0 }),
      status: m.register('status', status.low(widthOf(below(STATUS_NAMES.length))), {
        enable: take.or(stop),
        reset: 0,
      }),
      in_ready: inReady,
      writer_valid: all(in_valid, open, running),
      halted: m.register('halted', running.not(), { reset: 1 }),
      start: pack(start.slice(0, -1), 1),
      argument,
    };
  });
}
