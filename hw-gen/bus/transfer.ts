/**
 * Runs one command at a time on the core. A command's input is all taken before its output begins, so one FIFO
 * serves both directions:
 *
 *     word -> FIFO -> gearbox -> core      while `inbound`
 *     core -> gearbox -> FIFO -> head      otherwise
 *
 * Reset starts a zeroize, which sends an endless input of zeros the same way. Once the core has run its erasing
 * commands and the FIFO is full, every word of both has been overwritten, and a second reset drops the zeros.
 */
import { all, any, next, oneOf } from '../hdl/logic.ts';
import { type Body, type Module, defineModule } from '../hdl/module.ts';
import { BIT, below, bits, widthOf } from '../hdl/range.ts';
import { type Signal, mux, signal, table } from '../hdl/signal.ts';
import type { Device } from './device.ts';
import { fifo, gearbox } from './fifo.ts';
import { WORD_BITS, ZEROIZED, fieldsOf } from './register-map.ts';

const OUTPUTS = {
  busy: 'start must stay low',
  finished: 'busy is about to fall',
  zeroizing: '',
  result: 'of the last command',
  wants_input: 'a word can be pushed',
  has_output: 'head is a word of output',
  head: '',
  level: 'the words in the FIFO',
} as const;

export type Transfer = Module<'start' | 'push' | 'pop' | 'word', keyof typeof OUTPUTS>;

/** Drives a flag that `set` raises and `clear` lowers. They never come together. */
function flag(m: Body, net: Signal, set: Signal, clear: Signal, reset: number): void {
  m.update(net, set.or(net.and(clear.not())), { reset });
}

export function transfer(device: Device): Transfer {
  const { core: module, map, beatBits, erasure } = device;
  const { depth, style } = device.queue;
  const prefix = `${module.name}_bus`;
  const spec = {
    name: `${prefix}_transfer`,
    doc: `Runs commands on ${module.name}, with one FIFO for their input and then their output. Reset starts a zeroize.`,
    inputs: {
      start: [BIT, 'word is a command'],
      push: [BIT, 'word is input; only with wants_input'],
      pop: [BIT, 'head is read, if it is output'],
      word: [bits(WORD_BITS), ''],
    },
    outputs: OUTPUTS,
  } as const;
  const rangeOf = (port: string): Signal['range'] => module.inputs.find(({ name }) => name === port)!.range;

  return defineModule(spec, (m, { start, push, pop, word }) => {
    const [busy, zeroizing, erased] = [m.state('busy', BIT), m.state('zeroizing', BIT), m.state('erased', BIT)];
    const [running, inbound, owing] = [m.state('running', BIT), m.state('inbound', BIT), m.state('owing', BIT)];
    const reset = m.wire('core_rst', m.rst.or(erased));
    const core = m.instance('core', module, reset);
    const queue = m.instance('fifo', fifo(`${prefix}_fifo`, WORD_BITS, depth, style), reset);
    const toCore = m.instance('to_core', gearbox(`${prefix}_to_core`, WORD_BITS, beatBits), reset);
    const fromCore = m.instance('from_core', gearbox(`${prefix}_from_core`, beatBits, WORD_BITS), reset);
    const { cmd_ready, done, status = signal(0), in_ready, out_valid, out_data } = core.outputs;
    const { level, in_ready: room, out_valid: headValid, out_data: head } = queue.outputs;

    m.comment("The command is the host's, or the next step of a zeroize.");
    const step = m.state('step', bits(widthOf(below(erasure.length + 1))));
    const stepsDone = m.wire('steps_done', step.equals(erasure.length));
    const nextStep = m.wire('next_step', all(zeroizing, running.not(), stepsDone.not()));
    m.update(step, next(step), { reset: 0, enable: nextStep });
    const issue = m.wire('issue', start.or(nextStep));
    const offered = m.state('cmd_valid', BIT);
    flag(m, offered, issue, cmd_ready!, 0);
    flag(m, running, issue, done!, 0);
    const given = fieldsOf(map.COMMAND, word);
    const command = Object.entries(given).map(([name, value]): [string, Signal] => {
      const port = `cmd_${name.toLowerCase()}`;
      const erasing = table(
        step,
        erasure.map((each) => each[name] ?? 0),
      );
      // The registers refuse a command with a field outside its port's range.
      const chosen = mux(zeroizing, erasing, value.reinterpret(rangeOf(port)));
      return [port, m.register(port, chosen, { enable: running.not() })];
    });
    m.update(erased, all(zeroizing, stepsDone, running.not(), room.not(), erased.not()), { reset: 0 });
    flag(m, zeroizing, signal(0), erased, 1);

    m.comment('The host owes the command a fixed number of words.');
    const due = m.wire('due', device.inputWords(given));
    const owed = m.state('owed', bits(due.width));
    m.update(owed, mux(busy, owed.subtract(1).low(owed.width), due), { reset: 0, enable: push.or(busy.not()) });
    const opening = m.wire('opening', start.and(due.equals(0).not()));
    flag(m, owing, opening, push.and(m.wire('final_word', owed.equals(1))), 0);
    const complete = m.wire('complete', owing.or(zeroizing).not());
    const empty = m.wire('empty', any(level.equals(0).not(), toCore.outputs.out_valid).not());
    flag(m, inbound, opening, complete.and(empty), 1);

    m.comment('The streams. What the core sends during a zeroize is dropped.');
    const outbound = m.wire('outbound', inbound.not());
    const { out_valid: sent, out_data: sentWord } = fromCore.connect({
      in_valid: out_valid!,
      in_data: device.fromCore(out_data!),
      in_last: signal(0),
      out_ready: mux(inbound, zeroizing, room),
    });
    queue.connect({
      in_valid: any(push, zeroizing, sent.and(outbound)),
      in_data: oneOf([
        [owing, word],
        [outbound, sentWord],
      ]),
      out_ready: mux(inbound, toCore.outputs.in_ready, pop),
    });
    const beat = toCore.connect({
      in_valid: headValid.and(inbound),
      in_data: head,
      in_last: complete.and(level.equals(1)),
      out_ready: in_ready!,
    });
    core.connect({
      ...Object.fromEntries(command),
      cmd_valid: offered,
      in_valid: beat.out_valid,
      // The registers also refuse a word that is no coefficient.
      in_data: device.toCore(beat.out_data).reinterpret(rangeOf('in_data')),
      in_last: beat.out_last,
      out_ready: fromCore.outputs.in_ready,
    });

    m.comment('A command ends when the host has read its last word.');
    const finished = m.wire('finished', all(busy, any(running, inbound, sent).not(), empty));
    flag(m, busy, start, finished, 1);
    return {
      busy,
      finished,
      zeroizing,
      result: m.register('result', status, { reset: ZEROIZED.value, enable: done!.and(zeroizing.not()) }),
      wants_input: owing.and(room),
      has_output: headValid.and(outbound),
      head,
      level,
    };
  });
}
