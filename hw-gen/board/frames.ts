/** The board's end of protocol.ts: requests in and replies out, a byte at a time. */
import { times } from '../../src/times.ts';
import { all, any, atLeast, firstOf, isAllOnes, next, pack, select } from '../hdl/logic.ts';
import { type Body, type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { type Signal, concat, mux, signal } from '../hdl/signal.ts';
import { KEM_COMMANDS } from '../mlkem/interface.ts';
import { metronome, phases } from './control.ts';
import {
  CHECKED_CRC,
  CHECKSUM_BYTES,
  FAULT_NAMES,
  FIRST_FAULT,
  type Fault,
  MAX_PAYLOAD,
  PAYLOAD_STEP,
  REPLY_HEADER,
  REPLY_HEADER_BYTES,
  REPLY_MARK,
  REQUEST_MARK,
  type ReplyField,
} from './protocol.ts';

const CRC_POLYNOMIAL = 0xedb88320;
export const ZEROIZE: number = KEM_COMMANDS.indexOf('zeroize');

/** The CRC-32 of the bytes since reset. */
function checksum(m: Body, valid: Signal, data: Signal): Signal {
  m.comment('CRC-32 is linear: each bit of this byte adds a constant to the remainder.');
  const remainder = m.state('remainder', bits(32));
  const leaving = m.wire('leaving', remainder.low(8).xor(data));
  const added = times(8, (i) => times(8, () => 0).reduce((x) => (x >>> 1) ^ (x & 1 ? CRC_POLYNOMIAL : 0), 1 << i));
  const bit = (k: number): Signal =>
    added.reduce((sum, word, i) => ((word >>> k) & 1 ? sum.xor(leaving.bit(i)) : sum), remainder.bit(k + 8));
  m.update(remainder, pack(times(32, bit), 1), { reset: 2 ** 32 - 1, enable: valid });
  return m.wire('checksum', remainder.invert());
}

type RequestOutput = 'started' | 'payload_valid' | 'ended' | 'fault' | 'tag' | 'op' | 'set';

export function requestReader(prefix: string, silenceCycles: number): Module<'valid' | 'data', RequestOutput> {
  const spec = {
    name: `${prefix}_request`,
    doc: `Reads one request after each reset. A good one ends with its last byte. Anything else ends after ${silenceCycles} cycles of silence, so that the rest of it is never taken for a new frame.`,
    inputs: { valid: [BIT, 'a pulse for each byte, at least 3 cycles apart'], data: [bits(8), ''] },
    outputs: {
      started: 'a byte has come',
      payload_valid: 'this byte is payload',
      ended: '',
      fault: `with ended: 0, or ${FAULT_NAMES.map((name, i) => `${FIRST_FAULT + i} ${name}`).join(', ')}`,
      tag: 'these three outlast reset',
      op: '',
      set: '',
    },
  } as const;
  return defineModule(spec, (m, { valid, data }) => {
    const fields = ['mark', 'tag', 'command', 'length_low', 'length_high', 'vet', 'payload', 'checksum'] as const;
    const { at, connect } = phases(m, [...fields, 'verify', 'complete', 'corrupt', 'malformed']);
    const tag = m.register('tag', mux(at.tag, data, 0), { enable: valid.and(at.mark.or(at.tag)) });
    const command = m.register('command', data, { enable: valid.and(at.command) });
    const left = m.state('left', bits(16));
    m.update(left, mux(at.payload, left.subtract(1).low(16), concat(data, left.shiftRight(8))), {
      enable: valid.and(any(at.length_low, at.length_high, at.payload)),
    });
    const checked = m.state('checked', bits(Math.log2(CHECKSUM_BYTES)));
    m.update(checked, next(checked), { reset: 0, enable: valid.and(at.checksum) });

    const empty = m.wire('empty', left.equals(0));
    const possible = m.wire(
      'possible',
      all(
        command.shiftRight(4).equals(0),
        left.low(Math.log2(PAYLOAD_STEP)).equals(0),
        atLeast(left, MAX_PAYLOAD + 1).not(),
        empty.equals(command.low(2).equals(ZEROIZE)),
      ),
    );
    const marked = m.wire('marked', data.equals(REQUEST_MARK));
    const intact = m.wire('intact', checksum(m, valid, data).equals(CHECKED_CRC));
    connect([
      ['mark', valid.and(marked), 'tag'],
      ['mark', valid.and(marked.not()), 'corrupt'],
      ['tag', valid, 'command'],
      ['command', valid, 'length_low'],
      ['length_low', valid, 'length_high'],
      ['length_high', valid, 'vet'],
      ['vet', possible, 'payload'],
      ['vet', possible.not(), 'malformed'],
      ['payload', empty, 'checksum'],
      ['checksum', valid.and(isAllOnes(checked)), 'verify'],
      ['verify', intact, 'complete'],
      ['verify', intact.not(), 'corrupt'],
    ]);

    const waiting = m.register('waiting', at.mark.or(valid).not(), { reset: 0 });
    const silent = m.register('silent', metronome(m, 'silence', waiting, silenceCycles), { reset: 0 });
    const code = (fault: Fault): number => FIRST_FAULT + FAULT_NAMES.indexOf(fault);
    const outcomes = [
      [at.complete, 0],
      [at.corrupt, code('corrupt')],
      [at.malformed, code('malformed')],
    ] as const;
    return {
      started: at.mark.not(),
      payload_valid: valid.and(at.payload),
      ended: at.complete.or(silent),
      fault: firstOf(outcomes, code('abandoned')),
      tag,
      op: command.low(2),
      set: command.slice(2, 2),
    };
  });
}

type ReplyInput = Exclude<ReplyField, 'mark' | 'kilohertz'> | `payload_${'valid' | 'data' | 'over'}` | 'ready';

export function replyWriter(
  prefix: string,
  kilohertz: number,
): Module<ReplyInput, 'valid' | 'data' | 'payload_ready' | 'ended'> {
  const field = (name: ReplyField) => [bits(8 * REPLY_HEADER[name]), ''] as const;
  const spec = {
    name: `${prefix}_reply`,
    doc: 'Writes one reply after each reset.',
    inputs: {
      tag: field('tag'),
      status: field('status'),
      length: field('length'),
      cycles: field('cycles'),
      payload_valid: [BIT, ''],
      payload_data: [bits(8), ''],
      payload_over: [BIT, 'lets the checksum follow'],
      ready: [BIT, ''],
    },
    outputs: { valid: '', data: '', payload_ready: '', ended: '' },
  } as const;
  return defineModule(spec, (m, { payload_valid, payload_data, payload_over, ready, ...given }) => {
    const { at, connect } = phases(m, ['header', 'payload', 'checksum', 'end']);
    const [valid, data, index] = [m.state('valid', BIT), m.state('data', bits(8)), m.state('index', bits(4))];
    const load = m.wire('load', valid.not().and(any(at.header, at.payload.and(payload_valid), at.checksum)));
    const moved = connect([
      ['header', valid.not().and(index.equals(REPLY_HEADER_BYTES - 1)), 'payload'],
      ['payload', payload_over, 'checksum'],
      ['checksum', valid.not().and(index.equals(CHECKSUM_BYTES - 1)), 'end'],
    ]);
    m.update(index, mux(moved, 0, next(index)), { reset: 0, enable: load.or(moved) });
    m.update(valid, load.or(valid.and(ready.not())), { reset: 0 });

    const values = { ...given, mark: signal(REPLY_MARK), kilohertz: signal(kilohertz) };
    const bytesOf = (value: Signal, count: number): Signal[] => times(count, (i) => value.slice(8 * i, 8));
    const header = Object.entries(REPLY_HEADER).flatMap(([name, count]) => bytesOf(values[name as ReplyField], count));
    const sum = checksum(m, m.register('counted', load.and(at.checksum.not()), { reset: 0 }), data);
    const sources = [
      [at.header, m.wire('header_byte', select(index, header))],
      [at.checksum, m.wire('checksum_byte', select(index, bytesOf(sum, CHECKSUM_BYTES)))],
    ] as const;
    m.update(data, firstOf(sources, payload_data), { reset: 0, enable: load });
    return { valid, data, payload_ready: at.payload.and(valid.not()), ended: at.end.and(valid.not()) };
  });
}
