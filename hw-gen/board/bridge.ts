/**
 * An ML-KEM core behind a UART. A request is held in a buffer until its checksum is known, so the core sees only good
 * frames, and at full speed. Its output takes the same buffer. Core and buffer are erased before the reply ends.
 */
import { times } from '../../src/times.ts';
import { all, any, isAllOnes, next, select } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { type Signal, concat, mux, signal } from '../hdl/signal.ts';
import { phases } from './control.ts';
import { ZEROIZE, replyWriter, requestReader } from './frames.ts';
import { MAX_PAYLOAD, REPLY_HEADER, SILENCE_MS } from './protocol.ts';
import { uartReceiver, uartTransmitter } from './uart.ts';
import { singlePortRam } from '../tech/memory.ts';

export interface BridgeSettings {
  readonly prefix: string;
  readonly core: Module;
  readonly wordBytes: number;
  readonly kilohertz: number;
  readonly cyclesPerBit: number;
  readonly largeRam: boolean;
}

type CoreOutput = 'cmd_ready' | 'done' | 'status' | 'in_ready' | `out_${'valid' | 'data' | 'last'}`;

export function bridge(settings: BridgeSettings): Module<'rx', 'tx' | 'idle'> {
  const { prefix, wordBytes, kilohertz, cyclesPerBit } = settings;
  const depth = MAX_PAYLOAD / wordBytes;
  const spec = {
    name: `${prefix}_bridge`,
    doc: 'Answers each request on the UART with one reply. It hears nothing while it works or answers.',
    inputs: { rx: [BIT, ''] },
    outputs: { tx: '', idle: 'it waits for a request' },
  } as const;

  return defineModule(spec, (m, { rx }) => {
    const work = ['start', 'feed', 'collect', 'erase', 'erasing'] as const;
    const { at, connect } = phases(m, ['listen', ...work, 'send', 'wipe', 'finish']);
    m.comment('Each side is held in reset while it is not needed, which also clears the bytes that it held.');
    const deaf = m.wire('deaf', m.rst.or(at.listen.not()));
    const mute = m.wire('mute', m.rst.or(any(at.send, at.wipe, at.finish).not()));
    const received = m.instance('receiver', uartReceiver(prefix, cyclesPerBit), deaf).connect({ rx });
    const request = m.instance('request', requestReader(prefix, kilohertz * SILENCE_MS), deaf).connect(received);
    const reply = m.instance('reply', replyWriter(prefix, kilohertz), mute);
    const sent = m.instance('transmitter', uartTransmitter(prefix, cyclesPerBit)).connect(reply.outputs);
    const core = m.instance('core', settings.core as Module<string, CoreOutput>);
    const { cmd_ready, done, in_ready, out_valid, out_data, out_last } = core.outputs;

    m.comment('The buffer holds `level` words. Each phase walks through it from address 0.');
    const address = m.state('address', below(depth));
    const level = m.state('level', bits(address.width));
    const lane = m.state('lane', below(wordBytes));
    const [inValid, inLast] = [m.state('in_valid', BIT), m.state('in_last', BIT)];
    const empty = m.wire('empty', level.equals(0));
    const refused = m.wire('refused', request.fault.equals(0).not());
    const taken = m.wire('taken', inValid.and(in_ready));
    const good = m.wire('good', request.ended.and(refused.not()));
    const moved = m.wire(
      'moved',
      connect([
        ['listen', good.and(empty.not()), 'start'],
        ['listen', good.and(empty), 'erase'],
        ['listen', request.ended.and(refused), 'wipe'],
        ['start', cmd_ready, 'feed'],
        ['feed', taken.and(inLast), 'collect'],
        ['collect', done, 'erase'],
        ['erase', cmd_ready, 'erasing'],
        ['erasing', done, 'send'],
        ['send', empty, 'wipe'],
        ['wipe', address.equals(depth - 1), 'finish'],
        ['finish', reply.outputs.ended, 'listen'],
      ]),
    );

    m.comment("Both `word` and the core's output are zero outside their own phases.");
    const word = m.state('word', bits(8 * wordBytes));
    m.update(word, mux(request.ended, 0, concat(received.data, word.shiftRight(8))), {
      reset: 0,
      enable: request.payload_valid.or(request.ended),
    });
    const wordComplete = m.register('word_complete', request.payload_valid.and(isAllOnes(lane)), { reset: 0 });
    const push = m.wire('push', any(at.listen.and(wordComplete), at.collect.and(out_valid)));
    const free = m.wire('free', in_ready.or(inValid.not()));
    const stored = singlePortRam(m, settings, 'buffer', {
      depth,
      address,
      data: word.or(out_data),
      writeEnable: push.or(at.wipe),
      readEnable: free,
    });

    const fetch = m.wire('fetch', all(at.feed, empty.not(), free));
    m.update(inValid, fetch, { reset: 0, enable: free });
    m.update(inLast, level.equals(1), { enable: free });
    const settled = m.state('settled', BIT);
    const offered = m.wire('offered', all(at.send, settled, empty.not()));
    const byteSent = m.wire('byte_sent', offered.and(reply.outputs.payload_ready));
    m.update(settled, at.send.and(byteSent.not()));
    const pop = m.wire('pop', fetch.or(byteSent.and(isAllOnes(lane))));
    const restarting = (counter: Signal, step: Signal): void =>
      m.update(counter, mux(moved, 0, next(counter).reinterpret(counter.range)), { reset: 0, enable: step.or(moved) });
    // After a full buffer the address is one too high, but nothing is stored there or taken from there.
    restarting(address, any(push, pop, at.wipe));
    restarting(lane, request.payload_valid.or(byteSent));
    const counted = mux(at.feed.or(at.send), level.subtract(1).low(level.width), next(level));
    const dropping = m.wire('dropping', all(at.listen, request.ended, refused));
    m.update(level, mux(dropping, 0, counted), { reset: 0, enable: any(push, pop, dropping) });

    core.connect({
      cmd_valid: at.start.or(at.erase),
      cmd_op: mux(at.erase, ZEROIZE, request.op),
      cmd_set: request.set,
      in_valid: inValid,
      in_data: stored,
      in_last: inLast,
      out_ready: at.collect,
    });

    m.comment("Cycles run from the core's first input word to its last output word.");
    const timing = m.state('timing', BIT);
    m.update(timing, taken.or(all(timing, out_last.not(), done.not())), { reset: 0 });
    const cycles = m.state('cycles', bits(8 * REPLY_HEADER.cycles));
    m.update(cycles, mux(at.listen, 0, next(cycles)), { enable: any(at.listen, taken, timing) });
    const status = m.register('status', mux(at.listen, request.fault, core.outputs.status), {
      enable: at.listen.or(at.collect),
    });
    reply.connect({
      tag: request.tag,
      status,
      length: concat(level, signal(0).low(Math.log2(wordBytes))),
      cycles,
      payload_valid: offered,
      payload_data: select(
        lane,
        times(wordBytes, (i) => stored.slice(8 * i, 8)),
      ),
      payload_over: at.finish,
      ready: sent.ready,
    });
    return { tx: sent.tx, idle: m.register('idle', at.listen.and(request.started.not()), { reset: 0 }) };
  });
}
