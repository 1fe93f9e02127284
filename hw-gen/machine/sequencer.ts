/** Runs a program from the ROM. */
import { field } from '../hdl/constant.ts';
import { all, next, pack, select } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, type Range, bits, range, widthOf } from '../hdl/range.ts';
import { between } from '../hdl/sequential.ts';
import { type Signal, mux, signal } from '../hdl/signal.ts';
import { pagedRom } from '../tech/memory.ts';
import type { Platform } from '../tech/platform.ts';
import { END, type Microcode, SEQUENCER, WORD_FIELDS, type WordField } from './assemble.ts';
import type { Description } from './topology.ts';

export interface ControlPorts {
  readonly inputs: Record<string, readonly [Range, string]>;
  readonly outputs: Record<string, string>;
}

/** The sequencer's ports that are the machine's too. */
export function controlPorts({ words, conditions, signals }: Microcode): ControlPorts {
  const conditionPorts = conditions.names
    .slice(1)
    .map((name) => [name, [BIT, 'a condition of some instructions; steady while a program runs']]);
  const signalPorts = signals.names.slice(1).map((name) => [name, 'one pulse, where the program says so']);
  return {
    inputs: {
      launch: [BIT, 'abandon any program, reset the units, and run the one at entry'],
      entry: [bits(widthOf(range(0, words.length - 1))), 'with launch: an address in the microcode'],
      ...Object.fromEntries(conditionPorts),
    },
    outputs: { finished: 'the program has ended, and every unit is idle', ...Object.fromEntries(signalPorts) },
  };
}

export function sequencer(
  platform: Platform,
  microcode: Microcode,
  issueRegister: Description['issueRegister'],
): Module {
  const { units, conditions, signals, format, words } = microcode;
  const control = controlPorts(microcode);
  const started = units.names.filter((name) => name !== SEQUENCER);
  const spec = {
    name: `${platform.prefix}_sequencer`,
    doc: 'Issues each instruction once the units in its wait mask are idle, so no result rests on a count of cycles.',
    inputs: {
      ...control.inputs,
      busy: [bits(started.length), `from bit 0 up: ${started.join(', ')}`] as const,
    },
    outputs: {
      ...control.outputs,
      units_rst: 'holds the units in reset between programs',
      start: 'a bit for each unit, as in busy',
      argument: 'for the unit that is started',
    },
  };
  const layout = Object.entries(WORD_FIELDS)
    .filter(([name]) => format[name as WordField].width > 0)
    .map(([name, doc]) => `${name} (${format[name as WordField].width} bits), ${doc}`);

  return defineModule<string, string>(spec, (m, inputs) => {
    const { launch, entry, busy } = inputs as Record<'launch' | 'entry' | 'busy', Signal>;
    m.comment('Fetch and decode, in two stages that stall together.');
    const [running, valid] = [m.state('running', BIT), m.state('valid', BIT)];
    const advance = m.declare('advance', BIT);
    const counter = m.state('counter', entry.range);
    m.update(counter, mux(launch, entry, next(counter)), { enable: launch.or(advance) });
    const fetchedWord = pagedRom(m, platform, 'microcode', {
      doc: `The programs. An instruction has, from bit 0 up: ${layout.join('; ')}.`,
      words,
      width: format.argument.offset + format.argument.width,
      address: counter,
      enable: advance,
    });
    const word = m.wire('word', fetchedWord);
    const part = (name: WordField): Signal => field(word, name, format[name].offset, format[name].width);
    const decoded = (name: string, value: Signal): Signal => m.register(name, value, { enable: advance });
    const holds = [signal(1), ...conditions.names.slice(1).map((name) => inputs[name]!)];
    const wanted = holds.length === 1 ? holds[0]! : decoded('wanted', select(part('condition'), holds));
    const waits = decoded('waits', part('wait'));
    const targets = units.names.map((name) => decoded(`is_${name}`, units.is(part('unit'), name)));
    const operands = decoded('operands', part('argument'));

    m.comment('Issue.');
    const isAfter = issueRegister === 'after';
    const starting = isAfter ? m.state('start', busy.range) : signal(0);
    const unblocked = valid.and(waits.and(busy.or(starting)).equals(0));
    const issue = isAfter ? m.wire('issue', unblocked) : m.state('issue', BIT);
    if (!isAfter) m.update(issue, all(unblocked, issue.not(), launch.not()), { reset: 0 });
    m.drive(advance, issue.or(running.and(valid.not())));
    const issued = targets.map((target) => all(issue, wanted, target));
    const starts = pack(issued.slice(0, -1), 1);
    if (isAfter) m.update(starting, mux(launch, 0, starts), { reset: 0 });
    const signalled = (name: string): Signal =>
      all(issued.at(-1)!, launch.not(), signals.is(operands.low(widthOf(signals.range)), name));
    const ending = m.wire('ending', signalled(END));
    between(m, running, launch, ending);
    const goesOn = m.wire('goes_on', launch.or(ending).not());
    const fetched = m.register('fetched', running.and(goesOn), { reset: 0 });
    m.update(valid, fetched.and(goesOn), { reset: 0 });
    return {
      ...Object.fromEntries(
        signals.names.slice(1).map((name) => [name, m.register(name, signalled(name), { reset: 0 })]),
      ),
      finished: running.not(),
      units_rst: m.register('units_rst', launch.or(fetched.not()), { reset: 1 }),
      start: isAfter ? starting : starts,
      argument: isAfter ? m.register('argument', operands) : operands,
    };
  });
}
