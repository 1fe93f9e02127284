/** The board's reader of requests. */
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { constant, field } from '../hdl/constant.ts';
import { defineEnum } from '../hdl/enum.ts';
import { all, any, atLeast, firstOf } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { bits } from '../hdl/range.ts';
import { counter } from '../hdl/sequential.ts';
import { type Signal, concat, mux, signal } from '../hdl/signal.ts';
import { stateMachine } from '../hdl/state-machine.ts';
import { ALL_COMMANDS, packetBytes, packetsOf } from '../mlkem/interface.ts';
import { crc32 } from './crc.ts';
import {
  CHECKSUM_BYTES,
  COMMAND_FIELDS,
  COMMAND_FIELD_BITS,
  CRC_RESIDUE,
  FAULT_NAMES,
  type Fault,
  MAX_PAYLOAD,
  PAYLOAD_STEP,
  REQUEST_MARK,
  boardCommands,
  faultCode,
} from './protocol.ts';
import { timer } from './timer.ts';
import { type ByteStreams, RECEIVED_BYTES } from './uart.ts';

export const OP = defineEnum('op', ALL_COMMANDS);

const FIELDS = ['mark', 'tag', 'command', 'length_low', 'length_high'] as const;
const STATES = [
  ...FIELDS,
  'check_header',
  'payload',
  'checksum',
  'verify',
  'complete',
  'corrupt',
  'malformed',
] as const;

type Output = 'started' | 'ended' | 'fault' | 'tag' | 'op' | 'set' | 'slot';
type RequestReader = Module<never, Output, ByteStreams<'in'>, ByteStreams<'payload'>>;

export function requestReader(prefix: string, silenceCycles: number, keySlots: number): RequestReader {
  const commands = boardCommands(keySlots);
  const withoutPayload = commands.filter((name) => packetBytes(packetsOf(name, KEM_NAMES[0]).input) === 0);
  const spec = {
    name: `${prefix}_request`,
    doc: `Reads one request after each reset. A good one ends with its last byte. Anything else ends after ${silenceCycles} cycles of silence, so that the rest of it is never taken for a new frame.`,
    sinks: { in: [RECEIVED_BYTES, "the request's bytes, at least 3 cycles apart"] },
    sources: { payload: [RECEIVED_BYTES, "the payload's bytes, which are not yet checked"] },
    outputs: {
      started: 'a byte has come',
      ended: 'the request is over',
      fault: `with ended: 0, or ${FAULT_NAMES.map((name) => `${faultCode(name)} ${name}`).join(', ')}`,
      tag: "the request's tag, which outlasts reset",
      op: "the core's cmd_op, which outlasts reset",
      set: "the core's cmd_set, which outlasts reset",
      slot: "the core's cmd_slot, which outlasts reset",
    },
  } as const;
  return defineModule(spec, (m, _, { sinks, sources }) => {
    const { valid, payload } = sinks.in;
    const { data } = payload;
    const { is, transitions } = stateMachine(m, 'at', STATES);
    const tag = m.register('tag', mux(is('tag'), data, 0), { enable: valid.and(is('mark', 'tag')) });
    const command = m.register('command', data, { enable: valid.and(is('command')) });
    const part = (name: keyof typeof COMMAND_FIELDS): Signal =>
      field(command, name, COMMAND_FIELDS[name], COMMAND_FIELD_BITS);
    const op = m.wire('op', concat(part('opHigh'), part('opLow')));
    const remaining = m.state('remaining', bits(16));
    m.update(remaining, mux(is('payload'), remaining.subtract(1).low(16), concat(data, remaining.shiftRight(8))), {
      enable: valid.and(is('length_low', 'length_high', 'payload')),
    });
    const checksumByte = counter(m, 'checksum_index', CHECKSUM_BYTES, valid.and(is('checksum')));

    const empty = m.wire('empty', remaining.equals(0));
    const slots = Math.max(1, keySlots);
    const wellFormed = m.wire(
      'well_formed',
      all(
        OP.is(op, ...commands),
        slots < 2 ** COMMAND_FIELD_BITS ? atLeast(part('slot'), slots).not() : signal(1),
        remaining.low(Math.log2(PAYLOAD_STEP)).equals(0),
        atLeast(remaining, MAX_PAYLOAD + 1).not(),
        empty.equals(OP.is(op, ...withoutPayload)),
      ),
    );
    const marked = m.wire('marked', data.equals(constant('request mark', REQUEST_MARK)));
    const residue = constant('crc residue', CRC_RESIDUE, 'the CRC-32 of any bytes that end in their own', 32);
    const intact = m.wire('intact', crc32(m, valid, data).equals(residue));
    transitions({
      mark: [
        [valid.and(marked), 'tag'],
        [valid, 'corrupt'],
      ],
      tag: [[valid, 'command']],
      command: [[valid, 'length_low']],
      length_low: [[valid, 'length_high']],
      length_high: [[valid, 'check_header']],
      check_header: [
        [wellFormed, 'payload'],
        [signal(1), 'malformed'],
      ],
      payload: [[empty, 'checksum']],
      checksum: [[checksumByte.last, 'verify']],
      verify: [
        [intact, 'complete'],
        [signal(1), 'corrupt'],
      ],
    });

    const waiting = m.register('waiting', any(is('mark'), valid).not(), { reset: 0 });
    const silent = m.register('silent', timer(m, 'silence', waiting, silenceCycles), { reset: 0 });
    const code = (fault: Fault): Signal => constant(`fault ${fault}`, faultCode(fault));
    const outcomes = [
      [is('complete'), 0],
      [is('corrupt'), code('corrupt')],
      [is('malformed'), code('malformed')],
    ] as const;
    sources.payload.send(valid.and(is('payload')), { data });
    return {
      started: is('mark').not(),
      ended: is('complete').or(silent),
      fault: firstOf(outcomes, code('abandoned')),
      tag,
      op,
      set: part('set'),
      slot: part('slot'),
    };
  });
}
