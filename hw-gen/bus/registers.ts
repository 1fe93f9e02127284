/** The registers, for any bus. An access is decoded in one cycle, and carried out and answered in the next. */
import { constant } from '../hdl/constant.ts';
import { all, any, firstOf, isAllOnes, oneOf, pack } from '../hdl/logic.ts';
import { type Body, type Instance, type Module, type ModuleSpec, type Streams, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { type Operand, type Signal, mux, signal } from '../hdl/signal.ts';
import { type StreamPorts, link } from '../hdl/stream.ts';
import { MASTER_SINKS, MASTER_SOURCES, acceptsAddress, acceptsLength, dmaEngine } from './dma.ts';
import { type Peripheral, sidePorts } from './peripheral.ts';
import {
  ADDRESS_BITS,
  DMA_REGISTERS,
  ERRORS,
  OWN_RESULTS,
  type Register,
  type RegisterName,
  WORD_BITS,
  WORD_BYTES,
  fieldsOf,
  numberOf,
  offsetOf,
  resultOf,
  wordOf,
} from './register-map.ts';
import { transfer } from './transfer.ts';

export const IRQ_DOC = 'high while an event of STATUS is set and enabled';

const ACCESS = {
  write: [BIT, 'a write begins'],
  read: [BIT, 'a read begins; never with write'],
  write_address: [bits(ADDRESS_BITS), 'of the write, in bytes'],
  read_address: [bits(ADDRESS_BITS), 'of the read, in bytes'],
  data: [bits(WORD_BITS), 'the word to write'],
  offered: [BIT, 'data is valid: high with write, and known earlier in the cycle'],
  strobes: [bits(WORD_BYTES), 'the bytes to write'],
} as const;
export type Access = Record<keyof typeof ACCESS, Signal>;

/** The access of the cycle before. */
interface Decoded {
  readonly word: Signal;
  /** A well-formed access to that register. */
  readonly writes: (name: RegisterName) => Signal;
  readonly reads: (name: RegisterName) => Signal;
  readonly malformed: readonly (readonly [Signal, (typeof ERRORS.names)[number]])[];
}

function decode(m: Body, { map, acceptsCommand, acceptsWord, dma }: Peripheral, access: Access): Decoded {
  const { write, read, write_address, read_address, data } = access;
  const list = Object.values(map);
  const [readable, writable] = [list.filter((each) => each.readable), list.filter((each) => each.writable)];
  const whole = m.wire('whole', isAllOnes(access.strobes));
  const fits = new Map<RegisterName, Signal>([
    ['COMMAND', m.wire('is_command', acceptsCommand(fieldsOf(map.COMMAND, data)))],
    ['DATA_IN', m.wire('is_input', acceptsWord(data))],
  ]);
  if (dma) {
    const [isAddress, isLength] = [
      m.wire('is_address', acceptsAddress(data)),
      m.wire('is_length', acceptsLength(data)),
    ];
    for (const name of DMA_REGISTERS) fits.set(name, name.endsWith('ADDRESS') ? isAddress : isLength);
  }

  const noted = (name: string, ...conditions: Signal[]): Signal => m.register(name, all(...conditions), { reset: 0 });
  const decoded = (
    kind: string,
    address: Signal,
    some: Register[],
    when: (name: RegisterName) => Signal,
  ): Map<RegisterName, Signal> =>
    new Map(
      some.map((register) => {
        const label = register.name.toLowerCase();
        const isAt = m.wire(`${kind}_at_${label}`, address.equals(offsetOf(register)));
        return [register.name, noted(`${kind}s_${label}`, isAt, when(register.name))];
      }),
    );
  const writes = decoded('write', write_address, writable, (name) => all(write, whole, fits.get(name) ?? signal(1)));
  const reads = decoded('read', read_address, readable, () => read);

  const isAt = (address: Signal, some: Register[]): Signal =>
    any(...some.map((each) => address.equals(offsetOf(each))));
  const aimsAt = (name: string, written: Register[], fetched: Register[]): Signal =>
    noted(name, any(write.and(isAt(write_address, written)), read.and(isAt(read_address, fetched))));
  const except = (some: Register[]): Register[] => list.filter((each) => !some.includes(each));
  return {
    word: m.register('word', mux(access.offered, data, 0)),
    writes: (name) => writes.get(name) ?? signal(0),
    reads: (name) => reads.get(name) ?? signal(0),
    malformed: [
      [noted('accessed', write.or(read)).and(aimsAt('mapped', list, list).not()), 'address'],
      [aimsAt('misdirected', except(writable), except(readable)), 'direction'],
      [noted('partial', write, whole.not()), 'partial'],
      [
        aimsAt(
          'checked',
          list.filter(({ name }) => fits.has(name)),
          [],
        ).and(any(...[...fits.keys()].map((name) => writes.get(name)!)).not()),
        'value',
      ],
    ],
  };
}

/** Who moves the words, when it may be the DMA as well as the host. */
interface Movers {
  /** The DMA has taken that direction over. */
  readonly feeds: Signal;
  readonly drains: Signal;
  /** The inputs of the transfer, given the host's own. */
  readonly merge: (host: Record<'push' | 'pop', Signal>) => Record<string, Signal>;
}

function attachDma(
  m: Body,
  peripheral: Peripheral,
  { word, writes }: Decoded,
  { outputs: state }: Instance,
  { start, abort, zeroize }: Record<'start' | 'abort' | 'zeroize', Signal>,
  { sinks, sources }: Streams,
): Movers {
  const dma = m.instance('dma', dmaEngine(peripheral));
  const { busy, launch, misfit, bus_error, feeds, drains, push, pop } = dma.outputs;
  const cancel = m.register('cancel', any(abort, misfit, bus_error), { reset: 0 });
  const reasons = [
    [misfit, resultOf(OWN_RESULTS.dma_buffer)],
    [bus_error, resultOf(OWN_RESULTS.dma_bus)],
  ] as const;
  const reason = m.register('reason', firstOf(reasons, resultOf(OWN_RESULTS.aborted)));
  const idle = state['busy']!.not();
  link(sinks['response']!, dma.sinks.response);
  link(dma.sources.request, sources['request']!);
  dma.connect({
    writes: m.wire(
      'dma_writes',
      pack(
        DMA_REGISTERS.map((name) => writes(name).and(idle)),
        1,
      ),
    ),
    word,
    start,
    discard: cancel.or(zeroize),
    spent: state['spent']!,
    level: state['level']!,
    has_output: state['has_output']!,
    head: state['head']!,
  });
  return {
    feeds,
    drains,
    merge: (host) => ({
      push: host.push.or(push.and(state['wants_input']!)),
      pop: host.pop.or(pop),
      data: mux(feeds, sinks['response']!.payload['data']!, word),
      cancel,
      reason,
      launch,
      dma_busy: busy,
    }),
  };
}

function hostAlone(m: Body, data: Signal, abort: Signal): Movers {
  const cancel = m.register('cancel', abort, { reset: 0 });
  const reason = resultOf(OWN_RESULTS.aborted);
  return { feeds: signal(0), drains: signal(0), merge: (host) => ({ ...host, data, cancel, reason }) };
}

export function registers(peripheral: Peripheral): Module {
  const { core, map, dma } = peripheral;
  const side = sidePorts(peripheral);
  const spec: ModuleSpec<string, string, StreamPorts, StreamPorts> = {
    name: `${core.name}_bus_registers`,
    doc: `The registers of ${core.name}, which README.md lists. Every access is answered in the next cycle, and one that is refused changes nothing but STATUS.ERROR.`,
    inputs: { ...ACCESS, ...side.inputs },
    outputs: {
      refused: "the last cycle's access is an error",
      answer: 'what it read; zero otherwise',
      irq: IRQ_DOC,
      ...side.outputs,
    },
    ...(dma && { sinks: MASTER_SINKS, sources: MASTER_SOURCES }),
  };

  return defineModule(spec, (m, inputs, streams) => {
    m.comment('Decode. A word stays for only one cycle longer than it is on the bus.');
    const decoded = decode(m, peripheral, inputs as Access);
    const { word, writes, reads } = decoded;

    m.comment('Act. Reset is a zeroize too, and reaches the core through this register.');
    const asked = (action: string): Signal => writes('CONTROL').and(fieldsOf(map.CONTROL, word)[action] ?? signal(0));
    const zeroize = m.register('zeroize', asked('ZEROIZE'), { reset: 1 });
    const mover = m.instance('transfer', transfer(peripheral), zeroize);
    const { busy, finished, zeroizing, result, head, level, held } = mover.outputs;
    const start = m.wire('start', writes('COMMAND').and(busy!.not()));
    const abort = asked('ABORT');
    const movers = dma
      ? attachDma(m, peripheral, decoded, mover, { start, abort, zeroize }, streams)
      : hostAlone(m, word, abort);
    const wantsInput = m.wire('wants_input', mover.outputs['wants_input']!.and(movers.feeds.not()));
    const hasOutput = m.wire('has_output', mover.outputs['has_output']!.and(movers.drains.not()));
    const [push, pop] = [
      m.wire('push', writes('DATA_IN').and(wantsInput)),
      m.wire('pop', reads('DATA_OUT').and(movers.drains.not())),
    ];
    mover.connect({ ...inputs, start, command: word, ...movers.merge({ push, pop }) });
    const refusals = [
      ...decoded.malformed,
      [any(writes('COMMAND'), ...DMA_REGISTERS.map(writes)).and(busy!), 'busy'],
      [writes('DATA_IN').and(wantsInput.not()), 'overflow'],
      [reads('DATA_OUT').and(hasOutput.not()), 'underflow'],
    ] as const;
    const refused = m.wire('refused', any(...refusals.map(([condition]) => condition)));
    const refusal = firstOf(
      refusals.map(([condition, name]) => [condition, ERRORS.of(name)]),
      ERRORS.of('none'),
    );

    m.comment('Events.');
    const [done, error] = [m.state('done', BIT), m.state('error', ERRORS.range)];
    const kept = done.and(asked('CLEAR_DONE').or(start).not());
    m.update(done, finished!.or(kept).and(zeroize.not()), { reset: 0 });
    const noError = m.wire('no_error', ERRORS.is(error, 'none'));
    m.update(error, refusal, { reset: 0, enable: noError.or(asked('CLEAR_ERROR')) });
    const events: Record<string, Signal> = { DONE: done, REFUSED: noError.not(), INPUT: wantsInput, OUTPUT: hasOutput };
    const enabled = m.register('enabled', wordOf(map.IRQ_ENABLE, fieldsOf(map.IRQ_ENABLE, word)), {
      reset: 0,
      enable: writes('IRQ_ENABLE'),
    });
    const pending = Object.entries(fieldsOf(map.IRQ_ENABLE, enabled)).map(([name, on]) => on.and(events[name]!));
    const irq = m.register('irq', any(...pending), { reset: 0 });

    m.comment('Answer. The FIFO is visible only while it holds output.');
    const room = constant('fifo_words', peripheral.fifo.depth).subtract(level!).low(level!.width);
    const words = oneOf([
      [wantsInput, room],
      [hasOutput, held!],
    ]);
    const state = { BUSY: busy!, ZEROIZING: zeroizing!, RESULT: result!, ERROR: error, WORDS: m.wire('words', words) };
    const fixed = (register: Register): Signal => constant(`${register.name}_VALUE`, numberOf(register));
    const { slot_filled: FILLED, slot_locked: LOCKED, slot_single_use: SINGLE_USE } = mover.outputs;
    const slots: Operand = map.SLOTS
      ? m.wire('slots', wordOf(map.SLOTS, { FILLED: FILLED!, LOCKED: LOCKED!, SINGLE_USE: SINGLE_USE! }))
      : 0;
    const answer = oneOf([
      [reads('ID'), fixed(map.ID)],
      [reads('FEATURES'), fixed(map.FEATURES)],
      [reads('STATUS'), m.wire('status', wordOf(map.STATUS, { ...events, ...state }))],
      [reads('IRQ_ENABLE'), enabled],
      [reads('SLOTS'), slots],
      [m.wire('delivers', reads('DATA_OUT').and(hasOutput)), head!],
    ]);
    return { ...mover.outputs, refused, answer, irq };
  });
}
