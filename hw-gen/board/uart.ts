/** A UART with 8 data bits, no parity and one stop bit. */
import { any, next } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { concat, mux, signal } from '../hdl/signal.ts';
import { metronome } from './control.ts';

/** The start bit is number 0. */
const STOP_BIT = 9;

export function uartReceiver(prefix: string, cyclesPerBit: number): Module<'rx', 'valid' | 'data'> {
  const spec = {
    name: `${prefix}_receiver`,
    doc: `Receives bytes at ${cyclesPerBit} cycles a bit. A wrong stop bit is left for the frame's checksum to find.`,
    inputs: { rx: [BIT, 'from the pin, in no clock domain'] },
    outputs: { valid: 'one pulse for each byte', data: '' },
  } as const;
  return defineModule(spec, (m, { rx }) => {
    const line = m.register('line', m.register('caught', rx));
    const falling = m.wire('falling', m.register('line_before', line).and(line.not()));
    const busy = m.state('busy', BIT);
    const middle = metronome(m, 'middle', busy, cyclesPerBit, cyclesPerBit >> 1);
    const index = m.state('index', bits(4));
    m.update(index, mux(busy, next(index), 0), { enable: middle.or(busy.not()) });
    const complete = m.wire('complete', middle.and(index.equals(STOP_BIT)));
    const glitch = m.wire('glitch', middle.and(index.equals(0)).and(line));
    m.update(busy, mux(busy, any(complete, glitch).not(), falling), { reset: 0 });
    const data = m.state('data', bits(8));
    m.update(data, concat(line, data.shiftRight(1)), { reset: 0, enable: middle.and(complete.not()) });
    return { valid: m.register('valid', complete, { reset: 0 }), data };
  });
}

export function uartTransmitter(prefix: string, cyclesPerBit: number): Module<'valid' | 'data', 'ready' | 'tx'> {
  const spec = {
    name: `${prefix}_transmitter`,
    doc: `Sends bytes at ${cyclesPerBit} cycles a bit.`,
    inputs: { valid: [BIT, ''], data: [bits(8), ''] },
    outputs: { ready: '', tx: 'to the pin' },
  } as const;
  return defineModule(spec, (m, { valid, data }) => {
    const busy = m.state('busy', BIT);
    const over = metronome(m, 'bit_over', busy, cyclesPerBit);
    const enable = m.wire('shift', mux(busy, over, valid));
    const index = m.state('index', bits(4));
    m.update(index, mux(busy, next(index), 0), { enable });
    m.update(busy, busy.and(index.equals(STOP_BIT)).not(), { reset: 0, enable });
    m.comment('Inverted, so that the line is idle from power-on, when every register is zero.');
    const queue = m.state('queue', bits(STOP_BIT));
    m.update(queue, mux(busy, queue.shiftRight(1), concat(data.invert(), signal(1))), { reset: 0, enable });
    return { ready: busy.not(), tx: queue.bit(0).not() };
  });
}
