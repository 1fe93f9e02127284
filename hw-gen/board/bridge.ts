/**
 * An ML-KEM core behind a UART. A request is held in a buffer until its checksum is known, so the core sees only good
 * frames, and at full speed. Its output takes the same buffer. Before the reply ends, the buffer and the core are
 * erased, all but the key slots.
 */
import type { KemInterface } from '../block.ts';
import { constant } from '../hdl/constant.ts';
import { all, any, isAllOnes, next, select, shiftLeft } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, below, bits, widthOf } from '../hdl/range.ts';
import { type Signal, concat, mux, signal } from '../hdl/signal.ts';
import { stateMachine } from '../hdl/state-machine.ts';
import { link } from '../hdl/stream.ts';
import { singlePortRam } from '../tech/memory.ts';
import { FAULT_BIT, MAX_PAYLOAD, REPLY_HEADER, SILENCE_MS } from './protocol.ts';
import { bytesOf, replyWriter } from './reply.ts';
import { OP, requestReader } from './request.ts';
import { uartReceiver, uartTransmitter } from './uart.ts';

export interface BridgeSettings extends Pick<KemInterface, 'wordBytes' | 'keySlots'> {
  readonly prefix: string;
  readonly core: Module;
  readonly kilohertz: number;
  readonly cyclesPerBit: number;
  readonly largeRam: boolean;
}

type CoreOutput = 'cmd_ready' | 'done' | 'status' | 'in_ready' | `out_${'valid' | 'data' | 'last'}`;

const STATES = ['listen', 'start', 'feed', 'collect', 'erase', 'send', 'wipe', 'finish'] as const;

/** What a core with key slots has beyond the others, and a board does not use. */
const IDLE_PORTS = ['cmd_check', 'cmd_sideload', 'random_valid', 'random_data', 'sideload_ready', 'abort'];

export function bridge(settings: BridgeSettings): Module<'rx', 'tx' | 'idle'> {
  const { prefix, wordBytes, keySlots, kilohertz, cyclesPerBit } = settings;
  const depth = MAX_PAYLOAD / wordBytes;
  const portWidth = (name: string): number => widthOf(settings.core.inputs.find((port) => port.name === name)!.range);
  const spec = {
    name: `${prefix}_bridge`,
    doc: 'Answers each request on the UART with one reply. It hears nothing while it works or answers.',
    inputs: { rx: [BIT, "from the UART's pin, in no clock domain"] },
    outputs: { tx: "to the UART's pin", idle: 'it waits for a request' },
  } as const;

  return defineModule(spec, (m, { rx }) => {
    const { is, transitions } = stateMachine(m, 'at', STATES);
    m.comment('Each side is held in reset while it is not needed, which also clears the bytes that it held.');
    const requestReset = m.wire('request_rst', m.rst.or(is('listen').not()));
    const replyReset = m.wire('reply_rst', m.rst.or(is('send', 'wipe', 'finish').not()));
    const receiver = m.instance('receiver', uartReceiver(prefix, cyclesPerBit), requestReset);
    const reader = m.instance('request', requestReader(prefix, kilohertz * SILENCE_MS, keySlots), requestReset);
    const writer = m.instance('reply', replyWriter(prefix, kilohertz), replyReset);
    const transmitter = m.instance('transmitter', uartTransmitter(prefix, cyclesPerBit));
    const core = m.instance('core', settings.core as Module<string, CoreOutput>);
    receiver.connect({ rx });
    link(receiver.sources.out, reader.sinks.in);
    link(writer.sources.out, transmitter.sinks.in);
    const request = reader.outputs;
    const received = reader.sources.payload;
    const { cmd_ready, done, status: coreStatus, in_ready, out_valid, out_data, out_last } = core.outputs;

    m.comment('The buffer holds `level` words. Each pass through it starts from address 0.');
    const address = m.state('address', below(depth));
    const level = m.state('level', bits(address.width));
    const byteIndex = m.state('byte_index', below(wordBytes));
    const [inValid, inLast] = [m.state('in_valid', BIT), m.state('in_last', BIT)];
    const empty = m.wire('empty', level.equals(0));
    const heard = m.wire('heard', is('listen').and(request.ended));
    const refused = m.wire('refused', heard.and(request.fault.equals(0).not()));
    const taken = m.wire('taken', inValid.and(in_ready));
    const fed = m.wire('fed', taken.and(inLast));
    const wiped = m.wire('wiped', address.equals(constant('last address', depth - 1)));
    transitions({
      listen: [
        [refused, 'wipe'],
        [heard, 'start'],
      ],
      start: [
        [cmd_ready.and(empty), 'collect'],
        [cmd_ready, 'feed'],
      ],
      feed: [[fed, 'collect']],
      collect: [[done, 'erase']],
      // The core erases itself after each command, and is then ready again.
      erase: [[cmd_ready, 'send']],
      send: [[empty, 'wipe']],
      wipe: [[wiped, 'finish']],
      finish: [[writer.outputs.ended, 'listen']],
    });

    m.comment("Both `word` and the core's output are zero outside their own states.");
    const word = m.state('word', bits(8 * wordBytes));
    m.update(word, mux(request.ended, 0, concat(received.payload.data, word.shiftRight(8))), {
      reset: 0,
      enable: received.valid.or(request.ended),
    });
    const wordComplete = m.register('word_complete', received.valid.and(isAllOnes(byteIndex)), { reset: 0 });
    const push = m.wire('push', any(is('listen').and(wordComplete), is('collect').and(out_valid)));
    const inFree = m.wire('in_free', in_ready.or(inValid.not()));
    const stored = singlePortRam(m, settings, 'buffer', {
      depth,
      address,
      data: word.or(out_data),
      writeEnable: push.or(is('wipe')),
      readEnable: inFree,
    });

    const fetch = m.wire('fetch', all(is('feed'), empty.not(), inFree));
    m.update(inValid, fetch, { reset: 0, enable: inFree });
    m.update(inLast, level.equals(1), { enable: inFree });
    m.comment('A byte is offered once the buffer has had a cycle to read its word.');
    const wordRead = m.state('word_read', BIT);
    const byteOffered = m.wire('byte_offered', all(is('send'), wordRead, empty.not()));
    const byteSent = m.wire('byte_sent', byteOffered.and(writer.sinks.payload.ready));
    m.update(wordRead, is('send').and(byteSent.not()));
    const pop = m.wire('pop', fetch.or(byteSent.and(isAllOnes(byteIndex))));
    const rewind = m.wire('rewind', any(heard, fed, is('erase'), is('send').and(empty), is('wipe').and(wiped)));
    const countInPass = (counter: Signal, step: Signal): void =>
      m.update(counter, mux(rewind, 0, next(counter).reinterpret(counter.range)), {
        reset: 0,
        enable: step.or(rewind),
      });
    // After a full buffer the address is one too high, but nothing is stored there or taken from there.
    countInPass(address, any(push, pop, is('wipe')));
    countInPass(byteIndex, received.valid.or(byteSent));
    const newLevel = mux(is('feed', 'send'), level.subtract(1).low(level.width), next(level));
    m.update(level, mux(refused, 0, newLevel), { reset: 0, enable: any(push, pop, refused) });

    core.connect({
      cmd_valid: is('start'),
      cmd_op: request.op.low(portWidth('cmd_op')),
      cmd_set: request.set,
      in_valid: inValid,
      in_data: stored,
      in_last: inLast,
      out_ready: is('collect'),
      ...(keySlots > 0 && {
        cmd_slot: request.slot.low(portWidth('cmd_slot')),
        cmd_single_use: signal(1),
        ...Object.fromEntries(IDLE_PORTS.map((port) => [port, signal(0)])),
      }),
    });

    m.comment("Cycles run from the core's first input word to its last output word.");
    const counting = m.state('counting', BIT);
    m.update(counting, taken.or(all(counting, out_last.not(), done.not())), { reset: 0 });
    const cycles = m.state('cycles', bits(8 * REPLY_HEADER.cycles));
    const firstCount = keySlots > 0 ? mux(OP.is(request.op, 'zeroize'), constant('key slots', keySlots), 0) : 0;
    m.update(cycles, mux(is('listen'), firstCount, next(cycles)), { enable: any(is('listen'), taken, counting) });
    const aroundFaults = concat(coreStatus.shiftRight(FAULT_BIT), signal(0), coreStatus.low(FAULT_BIT));
    const status = m.register('status', mux(is('listen'), request.fault, aroundFaults), {
      enable: is('listen', 'collect'),
    });
    writer.sinks.payload.send(byteOffered, { data: select(byteIndex, bytesOf(stored, wordBytes)) });
    const length = shiftLeft(level, Math.log2(wordBytes));
    writer.connect({ tag: request.tag, status, length, cycles, finish: is('finish') });
    const idle = m.register('idle', is('listen').and(request.started.not()), { reset: 0 });
    return { tx: transmitter.outputs.tx, idle };
  });
}
