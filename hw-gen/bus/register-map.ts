/** The one description of the registers, from which the RTL, the datasheet's tables and the C header are made. */
import { times } from '../../src/times.ts';
import { constant, field } from '../hdl/constant.ts';
import { defineEnum } from '../hdl/enum.ts';
import { shiftLeft } from '../hdl/logic.ts';
import { type Operand, type Signal, concat, signal } from '../hdl/signal.ts';

export const WORD_BITS = 32;
export const WORD_BYTES = WORD_BITS / 8;
/** A 4 KiB page is decoded in full, so that no register has an alias in it. */
export const ADDRESS_BITS = 12;
export const MAX_FIFO_WORDS = 256;
/** A DMA buffer is shorter than a page and does not start in the last one, so its addresses cannot wrap round. */
export const DMA_PAGE_BITS = 12;
/** Rises when a driver for the earlier layout would no longer work. */
const LAYOUT_VERSION = 1;

export interface Code {
  readonly name: string;
  readonly value: number;
  readonly doc?: string;
}

export interface Field {
  readonly name: string;
  readonly from: number;
  readonly width: number;
  readonly doc: string;
  readonly codes?: readonly Code[];
  /** For a field that never changes. */
  readonly value?: number;
}

export interface Register {
  readonly name: RegisterName;
  readonly offset: number;
  readonly readable: boolean;
  readonly writable: boolean;
  readonly doc: string;
  /** From the lowest up. */
  readonly fields: readonly Field[];
}

/** In the order in which the DMA works through them. No packet has more than two byte strings. */
export const DMA_BUFFERS = ['IN0', 'IN1', 'OUT0', 'OUT1'] as const;
export const DMA_REGISTERS = DMA_BUFFERS.flatMap((name) => [`DMA_${name}_ADDRESS`, `DMA_${name}_BYTES`] as const);

type CommonRegister = 'ID' | 'FEATURES' | 'STATUS' | 'CONTROL' | 'IRQ_ENABLE' | 'COMMAND' | 'DATA_IN' | 'DATA_OUT';
type OptionalRegister = 'SLOTS' | (typeof DMA_REGISTERS)[number];
export type RegisterName = CommonRegister | OptionalRegister;
export type RegisterMap = Readonly<Record<CommonRegister, Register> & Partial<Record<OptionalRegister, Register>>>;

const ERROR_DOCS = {
  none: 'no access was refused',
  address: 'no register has that address',
  direction: 'a write to a register that is only read, or the reverse',
  partial: 'a write of fewer than four bytes',
  value: 'a value that the register does not take, such as a command that this core does not have',
  busy: 'a write to COMMAND, or to a DMA register, while BUSY is set',
  overflow: 'a write to DATA_IN while INPUT is clear',
  underflow: 'a read of DATA_OUT while OUTPUT is clear',
} as const;
/** Why an access is refused. */
export const ERRORS = defineEnum('error', Object.keys(ERROR_DOCS) as (keyof typeof ERROR_DOCS)[]);

/** The results that the front end gives by itself. They share RESULT with the core's statuses. */
export const OWN_RESULTS = {
  aborted: { name: 'aborted', value: 6, doc: 'CONTROL.ABORT abandoned the command' },
  zeroized: { name: 'zeroized', value: 7, doc: 'no command has ended since the last zeroize' },
  dma_bus: { name: 'dma_bus', value: 12, doc: 'a DMA access got a bus error, so the command was abandoned' },
  dma_buffer: {
    name: 'dma_buffer',
    value: 13,
    doc: "the DMA buffers' lengths are not the packets', or one has no address; nothing was started",
  },
} as const satisfies Record<string, Code>;

export const EVENTS = {
  DONE: 'BUSY has fallen; a command, a zeroize or CLEAR_DONE clears this',
  REFUSED: 'ERROR is not zero',
  INPUT: 'the command needs more input, and there is room for it',
  OUTPUT: 'there is output to read',
};

/** Fields of one bit, side by side from `first` up. */
export function flagFields(docs: Record<string, string>, first = 0): Field[] {
  return Object.entries(docs).map(([name, doc], i) => ({ name, from: first + i, width: 1, doc }));
}

export function byteField(name: string, byte: number, doc: string, codes?: readonly Code[]): Field {
  return { name, from: 8 * byte, width: 8, doc, codes };
}

/** What differs from one core's registers to another's. */
export interface MapOptions {
  readonly kind: number;
  readonly features: readonly Field[];
  readonly command: readonly Field[];
  readonly results: readonly Code[];
  /** What a word of data holds. */
  readonly word: string;
  readonly keySlots?: number;
  readonly dma?: boolean;
}

function register(
  name: RegisterName,
  offset: number,
  access: 'r' | 'w' | 'rw',
  doc: string,
  fields: readonly Field[] = [],
): Register {
  return { name, offset, readable: access !== 'w', writable: access !== 'r', doc, fields };
}

function statusFields(results: readonly Code[]): Field[] {
  const errors = ERRORS.names.map((name, value) => ({ name, value, doc: ERROR_DOCS[name] }));
  const resultBits = Math.ceil(Math.log2(Math.max(...results.map(({ value }) => value)) + 1));
  return [
    ...flagFields({
      ...EVENTS,
      BUSY: 'a command or a zeroize is under way, or output is still unread',
      ZEROIZING: 'a zeroize is under way',
    }),
    { name: 'RESULT', from: 8, width: resultBits, doc: 'of the last command, once BUSY is clear', codes: results },
    { name: 'ERROR', from: 12, width: 3, doc: 'the first refusal since CLEAR_ERROR', codes: errors },
    {
      name: 'WORDS',
      from: 16,
      width: Math.log2(MAX_FIFO_WORDS) + 1,
      doc: 'with INPUT, the room in words; with OUTPUT, the words to read; otherwise zero',
    },
  ];
}

function slotRegister(): Register {
  return register('SLOTS', 0x20, 'r', 'The key slots, a bit for each', [
    byteField('FILLED', 0, 'the slot holds a key'),
    byteField('LOCKED', 1, 'the key cannot be replaced or erased, but by a zeroize'),
    byteField('SINGLE_USE', 2, 'the key erases itself after one Decaps'),
  ]);
}

function dmaRegisters(): Register[] {
  const buffers = ['first input', 'second input', 'first output', 'second output'];
  return DMA_REGISTERS.map((name, i) => {
    const doc = name.endsWith('ADDRESS')
      ? `The bus address of the ${buffers[i >> 1]} buffer: a multiple of 4, below the last 4 KiB`
      : `Its length: a multiple of 4, below ${2 ** DMA_PAGE_BITS}, and zero again after each command`;
    return register(name, 0x40 + WORD_BYTES * i, 'w', doc);
  });
}

export function registerMap({ kind, features, command, results, word, keySlots, dma }: MapOptions): RegisterMap {
  const actions = {
    CLEAR_DONE: 'clears STATUS.DONE',
    CLEAR_ERROR: 'clears STATUS.ERROR',
    ZEROIZE: `abandons the command, and erases the core${keySlots ? ', its key slots' : ''} and the FIFO`,
    ...((keySlots || dma) && {
      ABORT: `abandons the command and erases its secrets${keySlots ? ', but keeps the key slots' : ''}`,
    }),
  };
  const enables = Object.keys(EVENTS).map((name) => [name, `irq is high while STATUS.${name} is`]);
  const registers = [
    register('ID', 0x00, 'r', 'What this is', [
      { ...byteField('VERSION', 0, 'of this register layout'), value: LAYOUT_VERSION },
      { ...byteField('KIND', 1, '1 for ML-KEM, 2 for a polynomial engine'), value: kind },
      { name: 'MAGIC', from: 16, width: 16, doc: '"KF"', value: 0x4b46 },
    ]),
    register('FEATURES', 0x04, 'r', 'What it was generated with', features),
    register('STATUS', 0x08, 'r', 'Reading it changes nothing', statusFields(results)),
    register('CONTROL', 0x0c, 'w', 'A one acts, at any time', flagFields(actions)),
    register('IRQ_ENABLE', 0x10, 'rw', 'Zero after reset', flagFields(Object.fromEntries(enables))),
    register('COMMAND', 0x14, 'w', 'Starts a command', command),
    register('DATA_IN', 0x18, 'w', `The next word of input: ${word}`),
    register('DATA_OUT', 0x1c, 'r', 'The next word of output, in the same form; each can be read once'),
    ...(keySlots ? [slotRegister()] : []),
    ...(dma ? dmaRegisters() : []),
  ];
  return Object.fromEntries(registers.map((each) => [each.name, each])) as RegisterMap;
}

export function offsetOf({ name, offset }: Register): Signal {
  return constant(`${name}_OFFSET`, offset, undefined, ADDRESS_BITS);
}

export function resultOf({ name, value, doc }: Code): Signal {
  return constant(`RESULT_${name}`, value, doc);
}

/** A register's fields within a word. */
export function fieldsOf({ name: owner, fields }: Register, word: Signal): Record<string, Signal> {
  return Object.fromEntries(
    fields.map(({ name, from, width }) => [name, field(word, `${owner}_${name}`, from, width)]),
  );
}

/** The word that holds these values in a register's fields. */
export function wordOf({ fields }: Register, values: Readonly<Record<string, Operand>>): Signal {
  const placed = fields.map(({ name, from, width }, i) => {
    const end = i === 0 ? 0 : fields[i - 1]!.from + fields[i - 1]!.width;
    return shiftLeft(signal(values[name]!).low(width), from - end);
  });
  return concat(...placed.toReversed());
}

/** The same as a number. Fields that are not given have their fixed value, or zero. */
export function numberOf({ fields }: Register, values: Readonly<Record<string, number>> = {}): number {
  return fields.reduce((sum, { name, from, value = 0 }) => sum + (values[name] ?? value) * 2 ** from, 0);
}

/** Bytes as the bus carries them: four to a word, the first one lowest. */
export function packWords(bytes: Uint8Array): number[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  return times(bytes.length / WORD_BYTES, (i) => view.getUint32(WORD_BYTES * i, true));
}

export function hexDigits(value: number, digits = WORD_BITS / 4): string {
  return value.toString(16).padStart(digits, '0');
}
