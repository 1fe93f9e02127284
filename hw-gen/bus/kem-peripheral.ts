/** An ML-KEM core behind the front end. */
import { KEM_NAMES } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import type { KemInterface } from '../block.ts';
import { all, atLeast } from '../hdl/logic.ts';
import type { Module } from '../hdl/module.ts';
import { type Signal, concat, mux, signal, table } from '../hdl/signal.ts';
import {
  ALL_COMMANDS,
  COMMANDS_WITHOUT_SET,
  type KemCommand,
  STATUSES,
  STATUS_NAMES,
  commandsOf,
  packetBytes,
  packetsOf,
  statusesOf,
} from '../mlkem/interface.ts';
import type { Technology } from '../tech/technology.ts';
import type { Command, Peripheral } from './peripheral.ts';
import {
  type Code,
  MAX_FIFO_WORDS,
  OWN_RESULTS,
  type RegisterMap,
  WORD_BYTES,
  byteField,
  flagFields,
  registerMap,
} from './register-map.ts';

const SET_BITS = 2;
const FIRST_FLAG = 24;

/** A zeroize is not a command on the bus: CONTROL starts it, at any time. */
export function busCommands(kem: KemInterface): KemCommand[] {
  return commandsOf(kem).filter((name) => name !== 'zeroize');
}

function codesOf<Name extends string>(every: readonly Name[], some: readonly Name[]): Code[] {
  return some.map((name) => ({ name, value: every.indexOf(name) }));
}

function resultsOf(kem: KemInterface, dma: boolean): Code[] {
  // The front end counts the words and checks the command itself, so the first three cannot occur.
  const own = ['short', 'long', 'unsupported', 'aborted'];
  const statuses = statusesOf(kem).filter((name) => !own.includes(name));
  return [
    ...statuses.map((name) => ({ name, value: STATUS_NAMES.indexOf(name), doc: STATUSES[name] })),
    OWN_RESULTS.zeroized,
    ...(kem.keySlots > 0 || dma ? [OWN_RESULTS.aborted] : []),
    ...(dma ? [OWN_RESULTS.dma_bus, OWN_RESULTS.dma_buffer] : []),
  ].toSorted((a, b) => a.value - b.value);
}

function kemMap(kem: KemInterface, dma: boolean): RegisterMap {
  const { sets, operations, keySlots } = kem;
  const mask = (codes: readonly Code[]): number => codes.reduce((sum, { value }) => sum + (1 << value), 0);
  const setCodes = codesOf(KEM_NAMES, sets);
  const slotFlags = {
    SINGLE_USE: 'slot_keygen, slot_load: the slot erases itself after one slot_decaps',
    CHECK: 'slot_keygen, slot_load: run the pairwise consistency test',
    SIDELOAD: 'K leaves by the sideload port, and not in the output',
  };
  const dmaFlags = {
    DMA_IN: 'the DMA reads the input, in place of DATA_IN',
    DMA_OUT: 'the DMA writes the output, in place of DATA_OUT',
  };
  return registerMap({
    kind: 1,
    features: [
      {
        ...byteField('OPS', 0, 'a bit for each of keygen, encaps and decaps that the core has'),
        value: mask(codesOf(ALL_COMMANDS, operations)),
      },
      { ...byteField('SETS', 1, 'a bit for each value of COMMAND.SET that it has'), value: mask(setCodes) },
      ...(keySlots > 0 ? [{ ...byteField('KEY_SLOTS', 2, 'how many it has'), value: keySlots }] : []),
      ...(dma ? [{ ...byteField('DMA', 3, 'it has a master port'), value: 1 }] : []),
    ],
    command: [
      byteField('OP', 0, 'the operation', codesOf(ALL_COMMANDS, busCommands(kem))),
      byteField('SET', 1, 'the parameters', setCodes),
      ...(keySlots > 0 ? [byteField('SLOT', 2, 'the key slot'), ...flagFields(slotFlags, FIRST_FLAG)] : []),
      ...(dma ? flagFields(dmaFlags, FIRST_FLAG + Object.keys(slotFlags).length) : []),
    ],
    results: resultsOf(kem, dma),
    word: 'four bytes, the first one lowest',
    keySlots,
    dma,
  });
}

export function kemPeripheral(
  core: Module,
  kem: KemInterface,
  { blockRam }: Technology,
  dma: boolean,
): Peripheral<KemInterface> {
  const commands = busCommands(kem);
  const opBits = kem.keySlots > 0 ? 4 : 2;
  /** A table by operation and set, with zero for those that the core does not have. */
  const lookUp = ({ OP, SET }: Command<Signal>, entry: (...args: Parameters<typeof packetsOf>) => number): Signal => {
    const entries = times(2 ** (opBits + SET_BITS), (i) => {
      const command = ALL_COMMANDS[i >> SET_BITS]!;
      const set = COMMANDS_WITHOUT_SET.includes(command) ? kem.sets[0]! : KEM_NAMES[i % 2 ** SET_BITS]!;
      return commands.includes(command) && kem.sets.includes(set) ? entry(command, set) : 0;
    });
    return table(concat(OP!.low(opBits), SET!.low(SET_BITS)), entries);
  };
  return {
    core,
    interface: kem,
    map: kemMap(kem, dma),
    fifo: { depth: MAX_FIFO_WORDS, style: 'block', erases: true },
    retimesFifo: blockRam.slowOutput,
    dma,
    beatBits: 8 * kem.wordBytes,
    toCore: (beat) => beat,
    fromCore: (beat) => beat,
    acceptsCommand: (command) =>
      all(
        atLeast(command['OP']!, 2 ** opBits).not(),
        atLeast(command['SET']!, 2 ** SET_BITS).not(),
        command['SLOT'] ? atLeast(command['SLOT'], kem.keySlots).not() : signal(1),
        lookUp(command, () => 1),
      ),
    acceptsWord: () => signal(1),
    wordsOf: (packet, command) => {
      const words = (sideload: boolean): Signal =>
        lookUp(command, (name, set) => packetBytes(packetsOf(name, set, sideload)[packet]) / WORD_BYTES);
      return packet === 'output' && command['SIDELOAD']
        ? mux(command['SIDELOAD'], words(true), words(false))
        : words(false);
    },
    erasure: [],
  };
}
