/**
 * Runs one command at a time on the core. A command's input is all taken before its output begins, so one FIFO
 * serves both directions:
 *
 *     data -> FIFO -> gearbox -> core      while `inbound`
 *     core -> gearbox -> FIFO -> head      otherwise
 *
 * A flush sends an endless input of zeros the same way. Once the FIFO is full, every word of it has been overwritten,
 * and a reset of the path drops the zeros. Reset starts a zeroize, which is a flush during which the core is erased.
 * A cancelled command is followed by a flush too.
 */
import { all, any, next, oneOf } from '../hdl/logic.ts';
import { type Body, type Module, type ModuleSpec, defineModule } from '../hdl/module.ts';
import { BIT, below, bits, widthOf } from '../hdl/range.ts';
import { between } from '../hdl/sequential.ts';
import { type Signal, mux, signal, table } from '../hdl/signal.ts';
import type { Incoming } from '../hdl/stream.ts';
import { fifo } from './fifo.ts';
import { gearbox } from './gearbox.ts';
import { type Peripheral, canAbort, sidePorts } from './peripheral.ts';
import { OWN_RESULTS, WORD_BITS, fieldsOf } from './register-map.ts';

export const SLOT_PORTS = ['slot_filled', 'slot_locked', 'slot_single_use'] as const;

function specOf(peripheral: Peripheral): ModuleSpec<string, string> {
  const { core, map, dma } = peripheral;
  const side = sidePorts(peripheral);
  const resultBits = map.STATUS.fields.find(({ name }) => name === 'RESULT')!.width;
  const slots = core.outputs.filter(({ name }) => SLOT_PORTS.some((port) => port === name));
  return {
    name: `${core.name}_bus_transfer`,
    doc: `Runs commands on ${core.name}, with one FIFO for their input and then their output. Reset starts a zeroize.`,
    inputs: {
      start: [BIT, 'a command begins; never while busy'],
      command: [bits(WORD_BITS), 'with start, the word that was written to COMMAND'],
      push: [BIT, 'data is the next word of input; only with wants_input'],
      data: [bits(WORD_BITS), 'a word of input'],
      pop: [BIT, 'head is read, if it is output'],
      ...(canAbort(peripheral) && {
        cancel: [BIT, 'abandons the command, if there is one'],
        reason: [bits(resultBits), 'with cancel, the result to report'],
      }),
      ...(dma && {
        launch: [BIT, "the DMA's buffers suit the command, so the core can have it"],
        dma_busy: [BIT, 'the DMA has work left, or an access under way'],
      }),
      ...side.inputs,
    },
    outputs: {
      busy: 'a command or a flush is under way',
      finished: 'busy is about to fall',
      zeroizing: 'the flush is that of a zeroize',
      result: 'how the last command ended',
      wants_input: 'a word can be pushed',
      has_output: 'head is a word of output',
      head: "the FIFO's oldest word",
      level: 'how many words of the FIFO are taken',
      held: 'how many words wait, counting head',
      ...(dma && { spent: 'the command takes and gives no more words' }),
      ...Object.fromEntries(slots.map(({ name, doc }) => [name, doc])),
      ...side.outputs,
    },
  };
}

/** A flag that reset raises. */
function raised(m: Body, flag: Signal, set: Signal, clear: Signal): void {
  m.update(flag, set.or(flag.and(clear.not())), { reset: 1 });
}

/** The same module with each stream as loose ports, since the cores differ in which streams they declare. */
function withLoosePorts(module: Module): Module {
  return { ...module, plainInputs: module.inputs, sinks: {}, sources: {} };
}

/** The FIFO's oldest word. */
interface Head extends Pick<Incoming, 'valid' | 'accept'> {
  readonly data: Signal;
  /** It is valid, and no longer counts in the FIFO's level. */
  readonly apart: Signal;
}

function headOf(m: Body, oldest: Incoming<'data'>, retimed: boolean, clear: Signal): Head {
  const { valid, payload } = oldest;
  if (!retimed) return { valid, data: payload.data, apart: signal(0), accept: (ready) => oldest.accept(ready) };
  m.comment('The RAM gives its word late in the cycle, so a register takes it before any logic does.');
  const free = m.declare('head_free', BIT);
  const moves = m.wire('head_moves', valid.and(clear.not()));
  const enable = free.or(clear);
  const full = m.register('head_valid', moves, { enable });
  oldest.accept(free);
  return {
    valid: full,
    data: m.register('head', mux(moves, payload.data, 0), { enable }),
    apart: full,
    accept: (ready) => m.drive(free, ready.or(full.not())),
  };
}

export function transfer(peripheral: Peripheral): Module {
  const { core: module, map, beatBits, erasure, dma } = peripheral;
  const prefix = `${module.name}_bus`;
  const portOf = (name: string): Module['inputs'][number] | undefined =>
    module.inputs.find((port) => port.name === name);
  const isKem = peripheral.interface.kind === 'kem';

  return defineModule(specOf(peripheral), (m, inputs) => {
    const [start, push, pop] = [inputs['start']!, inputs['push']!, inputs['pop']!];
    const { cancel = signal(0), reason = signal(0), dma_busy = signal(0) } = inputs;
    const [busy, zeroizing, flushed] = [m.state('busy', BIT), m.state('zeroizing', BIT), m.state('flushed', BIT)];
    const flushing = canAbort(peripheral) ? m.state('flushing', BIT) : zeroizing;
    const [running, inbound, expecting] = [m.state('running', BIT), m.state('inbound', BIT), m.state('expecting', BIT)];
    const cancels = m.wire('cancels', all(cancel, busy, flushing.not()));
    const cancelled = m.register('cancelled', cancels, { reset: 0 });

    m.comment(
      isKem
        ? 'The core erases itself after a reset, or an abort.'
        : 'The engine is reset with the path, to drop its zeros.',
    );
    const pathReset = m.wire('path_rst', any(m.rst, flushed, cancelled));
    // A core without key slots has no abort port, and nothing to lose by a reset.
    const kemReset = portOf('abort') ? m.rst : m.rst.or(cancelled);
    const core = m.instance('core', withLoosePorts(module), m.wire('core_rst', isKem ? kemReset : pathReset));
    const queue = m.instance('fifo', fifo(`${prefix}_fifo`, peripheral.fifo), pathReset);
    const gearReset = peripheral.fifo.erases ? m.wire('gearbox_rst', pathReset.or(busy.not())) : pathReset;
    const toCore = m.instance('to_core', gearbox(`${prefix}_to_core`, WORD_BITS, beatBits), gearReset);
    const fromCore = m.instance('from_core', gearbox(`${prefix}_from_core`, beatBits, WORD_BITS), gearReset);
    const { cmd_ready, done, status = signal(0), in_ready, out_valid, out_data } = core.outputs;
    const { level, erased } = queue.outputs;
    const room = queue.sinks.in.ready;
    const head = headOf(m, queue.sources.out, peripheral.retimesFifo, pathReset);
    const held = m.wire('held', level.add(head.apart).low(level.width));

    m.comment(`The command is the host's${erasure.length > 0 ? ', or the next step of a zeroize' : ''}.`);
    let [step, stepsDone, nextStep] = [signal(0), signal(1), signal(0)];
    if (erasure.length > 0) {
      step = m.state('step', bits(widthOf(below(erasure.length + 1))));
      stepsDone = m.wire('steps_done', step.equals(erasure.length));
      nextStep = m.wire('next_step', all(zeroizing, running.not(), stepsDone.not()));
      m.update(step, next(step), { reset: 0, enable: nextStep });
    }
    const launch = dma ? all(inputs['launch']!, flushing.not(), cancels.not()) : start;
    const offered = between(m, m.state('cmd_valid', BIT), launch.or(nextStep), cmd_ready!.or(cancels));
    between(m, running, start.or(nextStep), done!.or(cancels));
    const given = fieldsOf(map.COMMAND, inputs['command']!);
    const command = Object.entries(given).flatMap(([name, value]) => {
      const port = portOf(`cmd_${name.toLowerCase()}`);
      if (!port) return [];
      // The registers refuse a command with a field outside its port's range.
      const checked = value.assume(port.range, start);
      const steps = erasure.map((each) => each[name] ?? 0);
      const chosen = erasure.length > 0 ? mux(zeroizing, table(step, steps), checked) : checked;
      return [[port.name, m.register(port.name, chosen, { enable: running.not() })]];
    });

    m.comment('A flush ends when the FIFO is full of zeros, and the core is erased.');
    const coreErased = all(stepsDone, running.not(), isKem ? cmd_ready! : signal(1));
    m.update(flushed, all(flushing, coreErased, any(room, dma_busy, cancelled, flushed).not()), { reset: 0 });
    raised(m, zeroizing, signal(0), flushed);
    if (flushing !== zeroizing) raised(m, flushing, cancels, flushed);

    m.comment('The command takes a fixed number of words: the length of its input packet.');
    const due = m.wire('due', peripheral.wordsOf('input', given));
    const missing = m.state('missing', bits(due.width));
    const fewer = missing.subtract(1).low(missing.width);
    m.update(missing, mux(busy, fewer, due), { reset: 0, enable: push.or(busy.not()) });
    const opening = m.wire('opening', start.and(due.equals(0).not()));
    between(m, expecting, opening, push.and(m.wire('final_word', missing.equals(1))).or(cancels));
    const complete = m.wire('complete', expecting.or(flushing).not());
    const beat = toCore.sources.out;
    const empty = m.wire('empty', level.equals(0).and(head.apart.or(beat.valid).not()));
    raised(m, inbound, opening.or(cancels), complete.and(empty));

    m.comment('The streams. What the core sends during a flush is dropped.');
    const outbound = m.wire('outbound', inbound.not());
    const sent = fromCore.sources.out;
    fromCore.sinks.in.send(out_valid!, { data: peripheral.fromCore(out_data!), last: signal(0) });
    sent.accept(mux(inbound, flushing, room));
    queue.sinks.in.send(any(push, flushing, sent.valid.and(outbound)), {
      data: oneOf([
        [expecting, inputs['data']!],
        [outbound, sent.payload.data],
      ]),
    });
    head.accept(mux(inbound, toCore.sinks.in.ready, pop));
    toCore.sinks.in.send(head.valid.and(inbound), {
      data: head.data,
      last: complete.and(level.equals(peripheral.retimesFifo ? 0 : 1)),
    });
    beat.accept(in_ready!);
    core.connect({
      ...inputs,
      ...Object.fromEntries(command),
      cmd_valid: offered,
      abort: cancelled,
      in_valid: beat.valid,
      // The registers also refuse a word that is no coefficient.
      in_data: peripheral.toCore(beat.payload.data).assume(portOf('in_data')!.range, beat.valid),
      in_last: beat.payload.last,
      out_ready: fromCore.sinks.in.ready,
    });

    m.comment('A command ends when its last word has left, and no copy of one remains.');
    const drained = m.wire('drained', all(busy, any(running, inbound, sent.valid).not(), empty));
    const finished = m.wire('finished', all(drained, erased, dma_busy.or(cancels).not()));
    raised(m, busy, start, finished);
    const result = m.register('result', mux(cancels, reason, status), {
      reset: OWN_RESULTS.zeroized.value,
      enable: done!.and(flushing.not()).or(cancels),
    });
    return {
      ...core.outputs,
      busy,
      finished,
      zeroizing,
      result,
      wants_input: expecting.and(room),
      has_output: head.valid.and(outbound),
      head: head.data,
      level,
      held,
      spent: drained.or(flushing),
    };
  });
}
