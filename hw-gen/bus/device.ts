/** What the register front end must know about the core behind it. */
import { KEM_NAMES, N, Q } from '../../src/mlkem/params.ts';
import { COEFFICIENT_BITS } from '../arith/coefficient.ts';
import type { Block, EngineInterface, KemInterface } from '../block.ts';
import { times } from '../../src/times.ts';
import { all, atLeast, pack } from '../hdl/logic.ts';
import type { Module } from '../hdl/module.ts';
import { type Signal, concat, mux, signal, table } from '../hdl/signal.ts';
import { KEM_COMMANDS, KEM_OPERATIONS, STATUSES, STATUS_NAMES, packetBytes, packetsOf } from '../mlkem/interface.ts';
import { type Command as Operation, isPaired } from '../ntt/commands.ts';
import { type Family, TECHNOLOGIES } from '../tech/technologies.ts';
import type { FifoShape } from './fifo.ts';
import {
  type Code,
  type Field,
  MAX_FIFO_WORDS,
  type RegisterMap,
  WORD_BITS,
  ZEROIZED,
  registerMap,
} from './register-map.ts';

/** A command, by the names of COMMAND's fields. Field X drives the core's port cmd_x. */
export type Command<Value> = Readonly<Record<string, Value>>;

export interface Device {
  readonly core: Module;
  readonly face: KemInterface | EngineInterface;
  readonly map: RegisterMap;
  readonly queue: FifoShape;
  /** A beat of the core's streams, laid out as on the bus. */
  readonly beatBits: number;
  readonly toCore: (beat: Signal) => Signal;
  readonly fromCore: (beat: Signal) => Signal;
  readonly acceptsCommand: (command: Command<Signal>) => Signal;
  readonly acceptsWord: (word: Signal) => Signal;
  /** How many words a command takes from DATA_IN. */
  readonly inputWords: (command: Command<Signal>) => Signal;
  /** The commands that erase the core, when all their input is zero. Fields that are left out are zero. */
  readonly erasure: readonly Command<number>[];
}

/** A coefficient takes half a word, as in an array of uint16_t. */
const HALF = WORD_BITS / 2;

const byteField = (name: string, byte: number, doc: string, codes?: readonly Code[]): Field => ({
  name,
  from: 8 * byte,
  width: 8,
  doc,
  codes,
});

function isBelow(value: Signal, bound: number): Signal {
  return atLeast(value, bound).not();
}

function kemDevice(core: Module, face: KemInterface): Omit<Device, 'queue'> {
  const { sets, operations, wordBytes } = face;
  const codes = <Name extends string>(every: readonly Name[], some: readonly Name[]): Code[] =>
    some.map((name) => ({ name, value: every.indexOf(name) }));
  const mask = (some: readonly Code[]): number => some.reduce((sum, { value }) => sum + (1 << value), 0);
  const [setCodes, operationCodes] = [codes(KEM_NAMES, sets), codes(KEM_OPERATIONS, operations)];
  const lengths = times(16, (i) => {
    const [operation, set] = [KEM_OPERATIONS[i >> 2]!, KEM_NAMES[i & 3]!];
    const isThere = operations.includes(operation) && sets.includes(set);
    return isThere ? (8 * packetBytes(packetsOf(operation, set).input)) / WORD_BITS : 0;
  });
  const choice = ({ OP, SET }: Command<Signal>): Signal => concat(OP!.low(2), SET!.low(2));
  return {
    core,
    face,
    map: registerMap({
      kind: 1,
      features: [
        { ...byteField('OPS', 0, 'a bit for each value of COMMAND.OP that the core has'), value: mask(operationCodes) },
        { ...byteField('SETS', 1, 'a bit for each value of COMMAND.SET that it has'), value: mask(setCodes) },
      ],
      command: [byteField('OP', 0, 'the operation', operationCodes), byteField('SET', 1, 'the parameters', setCodes)],
      // The front end counts the words and checks the command itself, so the core's other statuses cannot occur.
      results: [
        ...(['ok', 'modulus', 'hash'] as const).map((name) => ({
          name,
          value: STATUS_NAMES.indexOf(name),
          doc: STATUSES[name],
        })),
        ZEROIZED,
      ],
      word: 'four bytes, the first one lowest',
    }),
    beatBits: 8 * wordBytes,
    toCore: (beat) => beat,
    fromCore: (beat) => beat,
    acceptsCommand: (command) =>
      all(isBelow(command['OP']!, 4), isBelow(command['SET']!, 4), table(choice(command), lengths.map(Boolean))),
    acceptsWord: () => signal(1),
    inputWords: (command) => table(choice(command), lengths),
    erasure: [{ OP: KEM_COMMANDS.indexOf('zeroize') }],
  };
}

function engineDevice(core: Module, face: EngineInterface): Omit<Device, 'queue'> {
  const { slots, beat } = face.geometry;
  const code = (name: Operation): number => face.commands.indexOf(name);
  const operations = face.commands.map((name, value) => ({ name, value }));
  const respace = (value: Signal, from: number, to: number): Signal =>
    pack(
      times(beat, (i) => value.slice(i * from, COEFFICIENT_BITS)),
      to,
    );
  return {
    core,
    face,
    map: registerMap({
      kind: 2,
      features: [{ ...byteField('SLOTS', 0, 'how many polynomials the engine holds'), value: slots }],
      command: [
        byteField('OP', 0, 'the operation', operations),
        byteField('DST', 1, 'the slot of the result'),
        byteField('A', 2, 'the slot of the first operand'),
        byteField('B', 3, 'the slot of the second operand'),
      ],
      results: [{ name: 'ok', value: 0, doc: STATUSES.ok }, ZEROIZED],
      word: `two coefficients below ${Q}, of ${HALF} bits each, the first one lowest`,
    }),
    beatBits: beat * HALF,
    toCore: (value) => respace(value, HALF, COEFFICIENT_BITS),
    fromCore: (value) => respace(value, COEFFICIENT_BITS, HALF),
    acceptsCommand: ({ OP, ...places }) =>
      all(
        isBelow(OP!, operations.length),
        ...Object.values(places).map((slot) => isBelow(slot, slots)),
        ...face.commands
          .filter(isPaired)
          .map((name) => OP!.equals(code(name)).and(places['A']!.equals(places['B']!)).not()),
      ),
    acceptsWord: (word) => all(...times(2, (i) => isBelow(word.slice(i * HALF, HALF), Q))),
    inputWords: ({ OP }) => mux(OP!.equals(code('load')), N / 2, 0),
    erasure: [
      ...times(slots, (DST) => ({ OP: code('load'), DST })),
      // Only a product writes the scratch space, and only an unload the registers of the output stream.
      { OP: code('basemul') },
      { OP: code('unload') },
    ],
  };
}

/** Undefined for the blocks that have no front end. */
export function deviceOf(
  { module, interface: face }: Pick<Block, 'module' | 'interface'>,
  family: Family,
): Device | undefined {
  // An ECP5 block RAM takes most of a fast cycle to give its word, and costs more than a short FIFO in LUTs.
  const queue: FifoShape = TECHNOLOGIES[family].blockRam.slowOutput
    ? { depth: 16, style: 'distributed' }
    : { depth: MAX_FIFO_WORDS, style: 'block' };
  if (face.kind === 'kem') return face.keySlots > 0 ? undefined : { ...kemDevice(module, face), queue };
  return face.kind === 'engine' ? { ...engineDevice(module, face), queue } : undefined;
}
