/** Takes a command, has the machine run its programs, ends it with a status, and has the machine erase itself. */
import { all, any, firstOf } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT } from '../hdl/range.ts';
import { between } from '../hdl/sequential.ts';
import { type Signal, signal } from '../hdl/signal.ts';
import { stateMachine } from '../hdl/state-machine.ts';
import type { Microcode } from '../machine/assemble.ts';
import { dispatch } from './dispatch.ts';
import type { KemFeatures, Status } from './interface.ts';
import { keySlots } from './key-slots.ts';
import {
  ABORT_INPUT,
  type Inputs,
  SLOT_OUTPUTS,
  commandCodes,
  commandFields,
  commandInputs,
  statusCodes,
  statusOutputs,
} from './ports.ts';
import { CHECKS, type Check } from './program/byte-steps.ts';
import type { Programs } from './program/programs.ts';

/** Reset leads to `stopping`, so the core erases itself before it takes a command. */
const PHASES = ['stopping', 'erasing', 'closing', 'idle', 'decoding', 'launching', 'running'] as const;

const INPUTS = {
  in_valid: [BIT, 'the input port offers a word'],
  in_last: [BIT, "it is its packet's last"],
  writer_ready: [BIT, 'the machine wants a word of the packet'],
  last_is_due: [BIT, 'that word must be the last'],
  finished: [BIT, "the machine's program has ended"],
  beat_waiting: [BIT, 'an output port still offers a beat'],
} as const;

type Outcome = readonly [condition: Signal, status: Status];

export function control(prefix: string, features: KemFeatures, programs: Programs, microcode: Microcode): Module {
  const slotted = features.keySlots > 0;
  const [ops, statuses] = [commandCodes(features), statusCodes(features)];
  const checks = (Object.keys(CHECKS) as Check[]).filter((name) => microcode.signals.names.includes(`check_${name}`));
  const checkInputs: Inputs = Object.fromEntries(
    checks.map((name) => [`fails_${name}`, [BIT, `the ${name} check has failed`]]),
  );
  const spec = {
    name: `${prefix}_control`,
    doc: 'Takes a command, launches its programs, and ends it with a status. Whatever stops a program, the erase program follows.',
    inputs: {
      ...commandInputs(features),
      ...INPUTS,
      ...checkInputs,
      ...(slotted && { ...ABORT_INPUT, fails_random: [BIT, 'the random port has stalled or stuck'] as const }),
    },
    outputs: {
      ...statusOutputs(features),
      in_ready: 'the input port takes a word',
      writer_valid: 'the machine is offered a word of the packet',
      running: 'a program of the command runs, and its beats may leave',
      launch: 'for the machine',
      entry: 'for the machine',
      ...Object.fromEntries(microcode.conditions.names.slice(1).map((name) => [name, 'a condition, for the machine'])),
      ...(slotted && { key_area: 'for the machine', ...SLOT_OUTPUTS }),
    },
  };

  return defineModule<string, string>(spec, (m, ports) => {
    const { in_valid, in_last, writer_ready, last_is_due, finished, beat_waiting } = ports as Record<
      keyof typeof INPUTS,
      Signal
    >;
    const { cmd_valid, abort = signal(0), fails_random = signal(0) } = ports;
    const phase = stateMachine(m, 'phase', PHASES);
    const take = m.wire('take', cmd_valid!.and(phase.is('idle')));
    const command = Object.fromEntries(
      Object.keys(commandFields(features)).map((name) => [
        name,
        m.register(name, ports[`cmd_${name}`]!, { enable: take, reset: 0 }),
      ]),
    );
    const routineEnded = m.wire('routine_ended', all(phase.is('running'), finished, beat_waiting.not()));
    const program = dispatch(m, features, programs, microcode, command, {
      restart: phase.is('decoding'),
      advance: routineEnded,
    });
    const slots = slotted ? m.instance('slots', keySlots(prefix, features)) : undefined;
    const { absent = signal(0), empty = signal(0), locked = signal(0), erase_again = signal(0) } = slots?.outputs ?? {};
    const refusals: Outcome[] = [
      [program.supported.not().or(absent), 'unsupported'],
      [empty, 'empty'],
      [locked, 'locked'],
    ];
    const refused = m.wire('refused', any(...refusals.map(([condition]) => condition)));

    m.comment('A command takes its whole packet, whatever else happens. After an error, the rest of it is dropped.');
    const open = m.state('packet_open', BIT);
    const aborts = abort.and(phase.is('decoding', 'launching', 'running'));
    const abandoned = slotted ? between(m, m.state('abandoned', BIT), aborts, phase.is('closing')) : signal(0);
    const inReady = m.wire('in_ready', open.and(writer_ready.or(phase.is('launching', 'running').not())));
    const opens = all(phase.is('decoding'), program.takesPacket, abort.not());
    between(m, open, opens, all(in_valid, inReady, in_last).or(abort));
    const written = m.wire('written', all(in_valid, open, writer_ready));
    const errors: Outcome[] = [
      [abandoned, 'aborted'],
      [m.register('too_short', all(written, in_last, last_is_due.not()), { reset: 0 }), 'short'],
      [m.register('too_long', all(written, in_last.not(), last_is_due), { reset: 0 }), 'long'],
      [fails_random, 'random'],
      ...checks.map((name): Outcome => [ports[`fails_${name}`]!, name]),
    ];
    const failed = m.wire('failed', phase.is('running').and(any(...errors.map(([condition]) => condition))));
    const succeeded = m.wire('succeeded', all(routineEnded, program.atLastRoutine, failed.not()));
    const dropped = abort.and(open);
    const outcomes = [
      [dropped, 'aborted'] as const,
      ...refusals.map(([condition, name]): Outcome => [phase.is('decoding').and(condition), name]),
      ...errors,
    ].filter(([condition]) => condition.value !== 0n);
    const status = m.register(
      'status',
      firstOf(
        outcomes.map(([condition, name]) => [condition, statuses.of(name)]),
        statuses.of('ok'),
      ),
      { enable: any(phase.is('decoding'), failed, dropped), reset: 0 },
    );

    m.comment(
      'Erasure follows every program. Only the commands that do nothing else wait for it before they are done.',
    );
    const onlyErases = m.wire(
      'only_erases',
      ops.is(command['op']!, 'zeroize', ...(slotted ? ['slot_erase' as const] : [])),
    );
    const erased = m.wire('erased', phase.is('erasing').and(finished));
    const pending = m.state('pending', BIT);
    const ending = m.wire(
      'ending',
      all(pending, open.not(), phase.is('closing').or(phase.is('erasing').and(onlyErases.not()))),
    );
    between(m, pending, take, ending);
    phase.transitions({
      idle: [[cmd_valid!, 'decoding']],
      decoding: [
        [refused, 'closing'],
        [program.hasProgram, 'launching'],
        [onlyErases, 'stopping'],
        [signal(1), 'closing'],
      ],
      launching: [[signal(1), 'running']],
      running: [
        [failed.or(succeeded), 'stopping'],
        [routineEnded, 'launching'],
      ],
      stopping: [[signal(1), 'erasing']],
      erasing: [
        [finished.and(erase_again), 'stopping'],
        [finished, 'closing'],
      ],
      closing: [[pending.not(), 'idle']],
    });
    const accepted = phase.is('decoding').and(refused.not());
    return {
      ...slots?.connect({ ...command, accepted, succeeded, erased }),
      ...program.conditions,
      cmd_ready: phase.is('idle'),
      done: m.register('done', ending, { reset: 0 }),
      status,
      in_ready: inReady,
      writer_valid: in_valid.and(open),
      running: phase.is('running').and(abandoned.not()),
      launch: phase.is('launching', 'stopping'),
      entry: program.entry(phase.is('stopping')),
    };
  });
}
