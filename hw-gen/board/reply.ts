/** The board's writer of replies. */
import { times } from '../../src/times.ts';
import { constant } from '../hdl/constant.ts';
import { any, firstOf, next, select } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { between } from '../hdl/sequential.ts';
import { type Signal, mux } from '../hdl/signal.ts';
import { stateMachine } from '../hdl/state-machine.ts';
import { crc32 } from './crc.ts';
import { CHECKSUM_BYTES, REPLY_HEADER, REPLY_HEADER_BYTES, REPLY_MARK, type ReplyField } from './protocol.ts';
import { BYTES, type ByteStreams } from './uart.ts';

export const bytesOf = (value: Signal, count: number): Signal[] => times(count, (i) => value.slice(8 * i, 8));

type Input = 'tag' | 'status' | 'length' | 'cycles' | 'finish';
type ReplyWriter = Module<Input, 'ended', ByteStreams<'payload'>, ByteStreams<'out'>>;

export function replyWriter(prefix: string, kilohertz: number): ReplyWriter {
  const headerField = (name: ReplyField, doc: string) => [bits(8 * REPLY_HEADER[name]), doc] as const;
  const spec = {
    name: `${prefix}_reply`,
    doc: "Writes one reply after each reset. The header's fields must hold until the payload is taken.",
    inputs: {
      tag: headerField('tag', "the request's tag"),
      status: headerField('status', "the core's status, or the request's fault"),
      length: headerField('length', "the payload's bytes"),
      cycles: headerField('cycles', "the operation's cycles"),
      finish: [BIT, 'the payload is over, and the checksum may follow'],
    },
    sinks: { payload: [BYTES, "the payload's bytes"] },
    sources: { out: [BYTES, "the reply's bytes"] },
    outputs: { ended: 'the last byte has been taken' },
  } as const;
  return defineModule(spec, (m, { finish, ...given }, { sinks, sources }) => {
    const { is, transitions } = stateMachine(m, 'at', ['header', 'payload', 'checksum', 'end']);
    const [valid, data, index] = [m.state('valid', BIT), m.state('data', bits(8)), m.state('byte_index', bits(4))];
    const free = valid.not();
    const load = m.wire('load', free.and(is('header', 'checksum').or(is('payload').and(sinks.payload.valid))));
    transitions({
      header: [[free.and(index.equals(REPLY_HEADER_BYTES - 1)), 'payload']],
      payload: [[finish, 'checksum']],
      checksum: [[free.and(index.equals(CHECKSUM_BYTES - 1)), 'end']],
    });
    m.update(index, mux(is('payload'), 0, next(index)), { reset: 0, enable: any(load, is('payload')) });
    between(m, valid, load, sources.out.ready);

    const fixed = { mark: constant('reply mark', REPLY_MARK), kilohertz: constant('clock khz', kilohertz) };
    const values = { ...given, ...fixed };
    const header = Object.entries(REPLY_HEADER).flatMap(([name, count]) => bytesOf(values[name as ReplyField], count));
    const checksum = crc32(m, m.register('summed', load.and(is('checksum').not()), { reset: 0 }), data);
    const choices = [
      [is('header'), m.wire('header_byte', select(index, header))],
      [is('checksum'), m.wire('checksum_byte', select(index, bytesOf(checksum, CHECKSUM_BYTES)))],
    ] as const;
    m.update(data, firstOf(choices, sinks.payload.payload.data), { reset: 0, enable: load });
    sinks.payload.accept(is('payload').and(free));
    sources.out.send(valid, { data });
    return { ended: is('end').and(free) };
  });
}
