/** The one description of the registers, from which the RTL, the datasheet's tables and the C header are made. */
import { shiftLeft } from '../hdl/logic.ts';
import { type Operand, type Signal, concat, signal } from '../hdl/signal.ts';

export const WORD_BITS = 32;
/** A 4 KiB page is decoded in full, so that no register has an alias in it. */
export const ADDRESS_BITS = 12;
export const MAX_FIFO_WORDS = 256;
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

export type RegisterName = 'ID' | 'FEATURES' | 'STATUS' | 'CONTROL' | 'IRQ_ENABLE' | 'COMMAND' | 'DATA_IN' | 'DATA_OUT';
export type RegisterMap = Readonly<Record<RegisterName, Register>>;

/** Why an access is refused. A code is a position here. */
const ERRORS = {
  none: 'no access was refused',
  address: 'no register has that address',
  direction: 'a write to a register that is only read, or the reverse',
  partial: 'a write of fewer than four bytes',
  value: 'a command that this core does not have, or a coefficient that is not below q',
  busy: 'a command while BUSY is set',
  overflow: 'a write to DATA_IN while INPUT is clear',
  underflow: 'a read of DATA_OUT while OUTPUT is clear',
} as const;
type AccessError = keyof typeof ERRORS;
export const ERROR_NAMES = Object.keys(ERRORS) as AccessError[];

export const ZEROIZED: Code = { name: 'zeroized', value: 7, doc: 'no command has ended since the last zeroize' };

const EVENTS = {
  DONE: 'BUSY has fallen; a command, a zeroize or CLEAR_DONE clears this',
  REFUSED: 'ERROR is not zero',
  INPUT: 'the command needs more input, and there is room for it',
  OUTPUT: 'there is output to read',
};

function flags(docs: Record<string, string>): Field[] {
  return Object.entries(docs).map(([name, doc], from) => ({ name, from, width: 1, doc }));
}

export interface Particulars {
  readonly kind: number;
  readonly features: readonly Field[];
  readonly command: readonly Field[];
  readonly results: readonly Code[];
  /** What a word of data holds. */
  readonly word: string;
}

export function registerMap({ kind, features, command, results, word }: Particulars): RegisterMap {
  const errors = ERROR_NAMES.map((name, value) => ({ name, value, doc: ERRORS[name] }));
  const rows: [RegisterName, access: 'r' | 'w' | 'rw', doc: string, readonly Field[]][] = [
    [
      'ID',
      'r',
      'What this is',
      [
        { name: 'VERSION', from: 0, width: 8, doc: 'of this register layout', value: LAYOUT_VERSION },
        { name: 'KIND', from: 8, width: 8, doc: '1 for ML-KEM, 2 for a polynomial engine', value: kind },
        { name: 'MAGIC', from: 16, width: 16, doc: '"KF"', value: 0x4b46 },
      ],
    ],
    ['FEATURES', 'r', 'What it was generated with', features],
    [
      'STATUS',
      'r',
      'Reading it changes nothing',
      [
        ...flags({
          ...EVENTS,
          BUSY: 'a command or a zeroize is under way, or output is still unread',
          ZEROIZING: 'a zeroize is under way',
        }),
        { name: 'RESULT', from: 8, width: 3, doc: 'of the last command, once BUSY is clear', codes: results },
        { name: 'ERROR', from: 12, width: 3, doc: 'the first refusal since CLEAR_ERROR', codes: errors },
        {
          name: 'WORDS',
          from: 16,
          width: Math.log2(MAX_FIFO_WORDS) + 1,
          doc: 'with INPUT, the room in words; with OUTPUT, the words to read; otherwise zero',
        },
      ],
    ],
    [
      'CONTROL',
      'w',
      'A one acts, at any time',
      flags({
        CLEAR_DONE: 'clears STATUS.DONE',
        CLEAR_ERROR: 'clears STATUS.ERROR',
        ZEROIZE: 'abandons the command, and erases the core and the FIFO',
      }),
    ],
    [
      'IRQ_ENABLE',
      'rw',
      'Zero after reset',
      flags(Object.fromEntries(Object.keys(EVENTS).map((name) => [name, `irq is high while STATUS.${name} is`]))),
    ],
    ['COMMAND', 'w', 'Starts a command', command],
    ['DATA_IN', 'w', `The next word of input: ${word}`, []],
    ['DATA_OUT', 'r', 'The next word of output, in the same form; each can be read once', []],
  ];
  const registers = rows.map(([name, access, doc, fields], i) => [
    name,
    { name, offset: 4 * i, readable: access !== 'w', writable: access !== 'r', doc, fields },
  ]);
  return Object.fromEntries(registers) as RegisterMap;
}

/** A register's fields within a word. */
export function fieldsOf({ fields }: Register, word: Signal): Record<string, Signal> {
  return Object.fromEntries(fields.map(({ name, from, width }) => [name, word.slice(from, width)]));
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
