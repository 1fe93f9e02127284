/**
 * Moves a command's packets between memory and the FIFO, for any bus. It works through four buffers in turn, and
 * makes one request for each of their words, so it touches no other address.
 */
import { all, any, atLeast, isAllOnes, next, select, shiftLeft } from '../hdl/logic.ts';
import { type Body, type Instance, type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { type Signal, mux, signal } from '../hdl/signal.ts';
import { stateMachine } from '../hdl/state-machine.ts';
import { type IncomingEnds, type OutgoingEnds, streamType } from '../hdl/stream.ts';
import type { Peripheral } from './peripheral.ts';
import { DMA_BUFFERS, DMA_PAGE_BITS, DMA_REGISTERS, WORD_BITS, fieldsOf } from './register-map.ts';

/** The bits of an address that pick a byte of a word. */
const BYTE_BITS = 2;
const COUNT_BITS = DMA_PAGE_BITS - BYTE_BITS;
/** How many requests may await their responses. A power of two. */
export const MAX_OUTSTANDING = 4;
/** The requests pause for a cycle at each multiple of this many words, so that an arbiter can serve others. */
export const BURST_WORDS = 16;

const WORD = bits(WORD_BITS);
const REQUESTS = streamType(
  {
    write: [BIT, 'a write; otherwise a read'],
    address: [WORD, 'in bytes, a multiple of 4'],
    data: [WORD, 'the word to write; otherwise zero'],
  },
  { stalls: true },
);
const RESPONSES = streamType(
  { error: [BIT, 'the access failed'], data: [WORD, 'the word that was read'] },
  { stalls: false },
);
/** What a bus's master port serves. */
export const MASTER_SOURCES = { request: [REQUESTS, 'accesses to memory'] } as const;
export const MASTER_SINKS = { response: [RESPONSES, 'their outcomes, in order'] } as const;

type MasterStreams = IncomingEnds<typeof MASTER_SOURCES> & OutgoingEnds<typeof MASTER_SINKS>;

/** Those two streams, of an instance that has them. */
export function masterStreams({ sinks, sources }: Instance): MasterStreams {
  return { ...sources, ...sinks } as unknown as MasterStreams;
}

const OUTPUTS = {
  busy: 'from start until the last response',
  launch: 'one pulse: the buffers suit the command',
  misfit: 'one pulse: they do not',
  bus_error: 'an access has failed',
  feeds: "the command's input is the DMA's to give",
  drains: "the command's output is the DMA's to take",
  push: 'response_data is the next word of input',
  pop: 'head is taken',
} as const;
type Input = 'writes' | 'word' | 'start' | 'discard' | 'spent' | 'level' | 'has_output' | 'head';

export type Dma = Module<Input, keyof typeof OUTPUTS, typeof MASTER_SINKS, typeof MASTER_SOURCES>;

export function acceptsAddress(word: Signal): Signal {
  return word
    .low(BYTE_BITS)
    .equals(0)
    .and(isAllOnes(word.shiftRight(DMA_PAGE_BITS)).not());
}

export function acceptsLength(word: Signal): Signal {
  return word.low(BYTE_BITS).equals(0).and(word.shiftRight(DMA_PAGE_BITS).equals(0));
}

interface Buffer {
  /** Both count words. */
  readonly address: Signal;
  readonly length: Signal;
  /** It is empty, or has an address. */
  readonly isComplete: Signal;
}

function buffers(m: Body, writes: Signal, word: Signal, clear: Signal): Buffer[] {
  const held = (name: string, written: Signal, value: Signal): Signal =>
    m.register(name, mux(clear, 0, value), { reset: 0, enable: written.or(clear) });
  return DMA_BUFFERS.map((buffer, i) => {
    const name = buffer.toLowerCase();
    const length = held(`${name}_length`, writes.bit(2 * i + 1), word.slice(BYTE_BITS, COUNT_BITS));
    const address = held(`${name}_address`, writes.bit(2 * i), word.shiftRight(BYTE_BITS));
    const placed = held(`${name}_placed`, writes.bit(2 * i), signal(1));
    return { address, length, isComplete: placed.or(length.equals(0)) };
  });
}

export function dmaEngine({ core, map, fifo, wordsOf }: Peripheral): Dma {
  const spec = {
    name: `${core.name}_bus_dma`,
    doc: "Reads a command's input from memory, and writes its output there. Each word of each buffer gets one request, and no other address gets any.",
    inputs: {
      writes: [bits(DMA_REGISTERS.length), `word is written to a register; a bit each, from ${DMA_REGISTERS[0]} up`],
      word: [WORD, 'the word on the bus'],
      start: [BIT, 'word is a command; never while busy'],
      discard: [BIT, 'forgets the buffers'],
      spent: [BIT, 'the command takes and gives no more words'],
      level: [bits(Math.log2(fifo.depth) + 1), 'how many words the FIFO holds'],
      has_output: [BIT, 'head is a word of output'],
      head: [WORD, "the FIFO's oldest word"],
    },
    outputs: OUTPUTS,
    sinks: MASTER_SINKS,
    sources: MASTER_SOURCES,
  } as const;

  return defineModule(spec, (m, inputs, { sinks: { response }, sources: { request } }) => {
    const { word, start } = inputs;
    const phase = stateMachine(m, 'phase', ['idle', 'checking', 'loading', 'priming', 'moving', 'stopping']);

    m.comment('A buffer serves one command only, so a write that was lost cannot leave an older address in force.');
    const list = buffers(m, inputs.writes, word, m.wire('clear', inputs.discard.or(phase.is('stopping'))));

    m.comment("The buffers of a direction that uses the DMA add up to its packet, and the other's are empty.");
    const command = fieldsOf(map.COMMAND, word);
    const direction = (packet: 'input' | 'output', flag: Signal, [first, second]: Buffer[]): Signal[] => {
      const due = m.register(`${packet}_due`, mux(flag, wordsOf(packet, command), 0));
      const total = m.register(`${packet}_total`, first!.length.add(second!.length));
      const chosen = m.register(`${packet}_by_dma`, flag.and(start), { reset: 0, enable: phase.is('idle') });
      return [chosen, total.equals(due)];
    };
    const [feeds, inputFits] = direction('input', command['DMA_IN']!, list.slice(0, 2));
    const [drains, outputFits] = direction('output', command['DMA_OUT']!, list.slice(2));
    const complete = m.register('complete', all(...list.map(({ isComplete }) => isComplete)));
    const fits = m.wire('fits', all(complete, inputFits!, outputFits!));

    m.comment('Responses. One that no request awaits is left over from before a reset.');
    const outstanding = m.state('outstanding', bits(Math.log2(MAX_OUTSTANDING) + 1));
    const quiet = m.wire('quiet', outstanding.equals(0));
    const answered = m.wire('answered', response.valid.and(quiet.not()));
    const failed = m.wire('failed', answered.and(response.payload.error));

    m.comment('A read is requested only when the FIFO has room for it and for all that are outstanding.');
    const index = m.state('index', bits(Math.log2(DMA_BUFFERS.length)));
    const writing = m.wire('writing', index.bit(1));
    const room = m.register('room', atLeast(inputs.level, fifo.depth - 2 * MAX_OUTSTANDING).not());
    const [valid, cursor] = [m.state('request_valid', BIT), m.state('cursor', bits(WORD_BITS - BYTE_BITS))];
    const remaining = m.state('remaining', bits(COUNT_BITS + 1));
    const exhausted = m.wire('exhausted', remaining.bit(COUNT_BITS));
    const burstEnds = m.wire('burst_ends', isAllOnes(cursor.low(Math.log2(BURST_WORDS))));
    const blocked = any(exhausted, outstanding.bit(outstanding.width - 1), failed, valid.and(burstEnds));
    const wanted = m.wire('wanted', all(phase.is('moving'), mux(writing, inputs.has_output, room), blocked.not()));
    const free = m.wire('free', request.ready.or(valid.not()));
    const issue = m.wire('issue', wanted.and(free));
    m.update(valid, wanted, { reset: 0, enable: free });
    const data = m.register('request_data', mux(wanted.and(writing), inputs.head, 0), { reset: 0, enable: free });
    const stepped = mux(issue, next(outstanding), outstanding.subtract(1).low(outstanding.width));
    m.update(outstanding, stepped, { reset: 0, enable: issue.xor(answered) });
    request.send(valid, { write: writing, address: shiftLeft(cursor, BYTE_BITS), data });

    m.comment('Priming takes one from the count, so that its sign says when the buffer is exhausted.');
    const loading = phase.is('loading');
    const chosen = (part: 'address' | 'length'): Signal =>
      select(
        index,
        list.map((buffer) => buffer[part]),
      );
    m.update(cursor, mux(loading, chosen('address'), next(cursor)), {
      reset: 0,
      enable: loading.or(valid.and(request.ready)),
    });
    m.update(remaining, mux(loading, chosen('length'), remaining.subtract(1).low(remaining.width)), {
      reset: 0,
      enable: any(loading, phase.is('priming'), issue),
    });
    const bufferEnds = m.wire('buffer_ends', all(phase.is('moving'), exhausted, quiet));
    m.update(index, mux(phase.is('idle'), 0, next(index)), { reset: 0, enable: phase.is('idle').or(bufferEnds) });

    const spent = m.register('was_spent', inputs.spent, { reset: 0 });
    phase.transitions({
      idle: [[start, 'checking']],
      checking: [
        [fits, 'loading'],
        [signal(1), 'stopping'],
      ],
      loading: [[signal(1), 'priming']],
      priming: [[signal(1), 'moving']],
      moving: [
        [any(failed, spent, bufferEnds.and(isAllOnes(index))), 'stopping'],
        [bufferEnds, 'loading'],
      ],
      stopping: [[quiet, 'idle']],
    });
    return {
      busy: phase.is('idle').not(),
      launch: m.register('launch', phase.is('checking').and(fits), { reset: 0 }),
      misfit: phase.is('checking').and(fits.not()),
      bus_error: failed,
      feeds: feeds!,
      drains: drains!,
      push: all(answered, response.payload.error.not(), writing.not()),
      pop: issue.and(writing),
    };
  });
}
