/** The registers, for any bus. An access is decoded in one cycle, and carried out and answered in the next. */
import { all, any, firstOf, isAllOnes, oneOf } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { type Signal, mux, signal } from '../hdl/signal.ts';
import type { Device } from './device.ts';
import { ADDRESS_BITS, ERROR_NAMES, type Register, WORD_BITS, fieldsOf, numberOf, wordOf } from './register-map.ts';
import { transfer } from './transfer.ts';

export type Registers = Module<
  'write' | 'read' | 'write_address' | 'read_address' | 'data' | 'offered' | 'strobes',
  'refused' | 'answer' | 'irq'
>;

export const IRQ_DOC = 'high while an event of STATUS is set and enabled';

export function registers(device: Device): Registers {
  const { map } = device;
  const spec = {
    name: `${device.core.name}_bus_registers`,
    doc: `The registers of ${device.core.name}, which README.md lists. Every access is answered in the next cycle, and one that is refused changes nothing but STATUS.ERROR.`,
    inputs: {
      write: [BIT, 'a write begins'],
      read: [BIT, 'a read begins; never with write'],
      write_address: [bits(ADDRESS_BITS), 'in bytes'],
      read_address: [bits(ADDRESS_BITS), ''],
      data: [bits(WORD_BITS), ''],
      offered: [BIT, 'data is valid: high with write, and known earlier in the cycle'],
      strobes: [bits(WORD_BITS / 8), 'the bytes to write'],
    },
    outputs: {
      refused: "the last cycle's access is an error",
      answer: 'what it read; zero otherwise',
      irq: IRQ_DOC,
    },
  } as const;

  return defineModule(spec, (m, { write, read, write_address, read_address, data, offered, strobes }) => {
    m.comment('Decode. A word stays for only one cycle longer than it is on the bus.');
    const list = Object.values(map);
    const label = ({ name }: Register): string => name.toLowerCase();
    const whole = m.wire('whole', isAllOnes(strobes));
    const fits = new Map([
      [map.COMMAND, m.wire('is_command', device.acceptsCommand(fieldsOf(map.COMMAND, data)))],
      [map.DATA_IN, m.wire('is_input', device.acceptsWord(data))],
    ]);
    const noted = (name: string, ...conditions: Signal[]): Signal => m.register(name, all(...conditions), { reset: 0 });
    const writes = (register: Register): Signal =>
      noted(
        `writes_${label(register)}`,
        write,
        write_address.equals(register.offset),
        whole,
        fits.get(register) ?? signal(1),
      );
    const reads = (register: Register): Signal =>
      noted(`reads_${label(register)}`, read, m.wire(`at_${label(register)}`, read_address.equals(register.offset)));
    const isAt = (address: Signal, some: readonly Register[]): Signal =>
      any(...some.map(({ offset }) => address.equals(offset)));
    const aimsAt = (name: string, written: readonly Register[], fetched: readonly Register[]): Signal =>
      noted(name, any(write.and(isAt(write_address, written)), read.and(isAt(read_address, fetched))));
    const accessed = noted('accessed', write.or(read));
    const mapped = aimsAt('mapped', list, list);
    const misdirected = aimsAt(
      'misdirected',
      list.filter(({ writable }) => !writable),
      list.filter(({ readable }) => !readable),
    );
    const partial = noted('partial', write, whole.not());
    const checked = aimsAt('checked', [...fits.keys()], []);
    const word = m.register('word', mux(offered, data, 0));
    const [controls, commands, pushes] = [writes(map.CONTROL), writes(map.COMMAND), writes(map.DATA_IN)];
    const pops = reads(map.DATA_OUT);

    m.comment('Act.');
    const asked = (action: string): Signal => controls.and(fieldsOf(map.CONTROL, word)[action]!);
    const zeroize = m.register('zeroize', asked('ZEROIZE'), { reset: 0 });
    const mover = m.instance('transfer', transfer(device), m.wire('transfer_rst', m.rst.or(zeroize)));
    const { busy, finished, zeroizing, result, wants_input, has_output, head, level } = mover.outputs;
    const start = m.wire('start', commands.and(busy.not()));
    mover.connect({ start, push: m.wire('push', pushes.and(wants_input)), pop: pops, word });
    const refusals = [
      [accessed.and(mapped.not()), 'address'],
      [misdirected, 'direction'],
      [partial, 'partial'],
      [checked.and(commands.or(pushes).not()), 'value'],
      [commands.and(busy), 'busy'],
      [pushes.and(wants_input.not()), 'overflow'],
      [pops.and(has_output.not()), 'underflow'],
    ] as const;
    const refused = m.wire('refused', any(...refusals.map(([condition]) => condition)));
    const refusal = m.wire(
      'refusal',
      firstOf(
        refusals.map(([condition, name]) => [condition, ERROR_NAMES.indexOf(name)]),
        0,
      ),
    );

    m.comment('Events.');
    const [done, error] = [m.state('done', BIT), m.state('error', below(ERROR_NAMES.length))];
    const kept = done.and(asked('CLEAR_DONE').or(start).not());
    m.update(done, finished.or(kept).and(zeroize.not()), { reset: 0 });
    const noError = m.wire('no_error', error.equals(0));
    m.update(error, refusal, { reset: 0, enable: noError.or(asked('CLEAR_ERROR')) });
    const events: Record<string, Signal> = {
      DONE: done,
      REFUSED: noError.not(),
      INPUT: wants_input,
      OUTPUT: has_output,
    };
    const enabled = m.register('enabled', wordOf(map.IRQ_ENABLE, fieldsOf(map.IRQ_ENABLE, word)), {
      reset: 0,
      enable: writes(map.IRQ_ENABLE),
    });
    const pending = Object.entries(fieldsOf(map.IRQ_ENABLE, enabled)).map(([name, on]) => on.and(events[name]!));
    const irq = m.register('irq', any(...pending), { reset: 0 });

    m.comment('Answer. The FIFO is visible only while it holds output.');
    const words = oneOf([
      [wants_input, signal(device.queue.depth).subtract(level).low(level.width)],
      [has_output, level],
    ]);
    const state = { BUSY: busy, ZEROIZING: zeroizing, RESULT: result, ERROR: error, WORDS: m.wire('words', words) };
    const status = m.wire('status', wordOf(map.STATUS, { ...events, ...state }));
    const delivers = m.wire('delivers', pops.and(has_output));
    const answer = oneOf([
      [reads(map.ID), numberOf(map.ID)],
      [reads(map.FEATURES), numberOf(map.FEATURES)],
      [reads(map.STATUS), status],
      [reads(map.IRQ_ENABLE), enabled],
      [delivers, head],
    ]);
    return { refused, answer, irq };
  });
}
