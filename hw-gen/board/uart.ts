/** A UART with 8 data bits, no parity and one stop bit. */
import { constant } from '../hdl/constant.ts';
import { any, next } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { concat, mux, signal } from '../hdl/signal.ts';
import { type StreamType, streamType } from '../hdl/stream.ts';
import { timer } from './timer.ts';

const BYTE = { data: [bits(8), 'the byte'] } as const;
export const RECEIVED_BYTES = streamType(BYTE, { stalls: false });
export const BYTES = streamType(BYTE, { stalls: true });

/** A module's streams of bytes, by name. */
export type ByteStreams<Name extends string> = Record<Name, readonly [StreamType<'data'>, string]>;

const STOP_BIT = constant('stop bit', 9, 'after the start bit, which is number 0, and 8 data bits');

export function uartReceiver(
  prefix: string,
  cyclesPerBit: number,
): Module<'rx', never, ByteStreams<never>, ByteStreams<'out'>> {
  const spec = {
    name: `${prefix}_receiver`,
    doc: `Receives bytes at ${cyclesPerBit} cycles a bit. A wrong stop bit is left for the frame's checksum to find.`,
    inputs: { rx: [BIT, 'from the pin, in no clock domain'] },
    sources: { out: [RECEIVED_BYTES, 'the received bytes'] },
  } as const;
  return defineModule(spec, (m, { rx }, { sources }) => {
    const line = m.register('line', m.register('line_unsafe', rx));
    const falling = m.wire('falling', m.register('line_before', line).and(line.not()));
    const busy = m.state('busy', BIT);
    const sample = timer(m, 'sample', busy, cyclesPerBit, cyclesPerBit >> 1);
    const index = m.state('bit_index', bits(4));
    m.update(index, mux(busy, next(index), 0), { enable: sample.or(busy.not()) });
    const complete = m.wire('complete', sample.and(index.equals(STOP_BIT)));
    const glitch = m.wire('glitch', sample.and(index.equals(0)).and(line));
    m.update(busy, mux(busy, any(complete, glitch).not(), falling), { reset: 0 });
    const data = m.state('data', bits(8));
    m.update(data, concat(line, data.shiftRight(1)), { reset: 0, enable: sample.and(complete.not()) });
    sources.out.send(m.register('valid', complete, { reset: 0 }), { data });
  });
}

export function uartTransmitter(prefix: string, cyclesPerBit: number): Module<never, 'tx', ByteStreams<'in'>> {
  const spec = {
    name: `${prefix}_transmitter`,
    doc: `Sends bytes at ${cyclesPerBit} cycles a bit.`,
    sinks: { in: [BYTES, 'the bytes to send'] },
    outputs: { tx: 'to the pin' },
  } as const;
  return defineModule(spec, (m, _, { sinks }) => {
    const busy = m.state('busy', BIT);
    const enable = m.wire('shift', mux(busy, timer(m, 'bit_end', busy, cyclesPerBit), sinks.in.valid));
    const index = m.state('bit_index', bits(4));
    m.update(index, mux(busy, next(index), 0), { enable });
    m.update(busy, busy.and(index.equals(STOP_BIT)).not(), { reset: 0, enable });
    m.comment('Inverted, so that the line is idle from power-on, when every register is zero.');
    const frame = concat(sinks.in.payload.data.invert(), signal(1));
    const shifter = m.state('shifter', bits(frame.width));
    m.update(shifter, mux(busy, shifter.shiftRight(1), frame), { reset: 0, enable });
    sinks.in.accept(busy.not());
    return { tx: shifter.bit(0).not() };
  });
}
