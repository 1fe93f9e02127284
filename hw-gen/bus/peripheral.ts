/** What the front end must know about the core behind it. */
import type { EngineInterface, KemInterface } from '../block.ts';
import type { Module, Port } from '../hdl/module.ts';
import type { Signal } from '../hdl/signal.ts';
import type { FifoShape } from './fifo.ts';
import type { RegisterMap } from './register-map.ts';

/** A command, by the names of COMMAND's fields. Field X drives the core's port cmd_x, if it has one. */
export type Command<Value> = Readonly<Record<string, Value>>;

export interface Peripheral<Interface = KemInterface | EngineInterface> {
  readonly core: Module;
  readonly interface: Interface;
  readonly map: RegisterMap;
  readonly fifo: FifoShape;
  /** Whether a register stands between the FIFO's RAM and what reads it. */
  readonly retimesFifo: boolean;
  readonly dma: boolean;
  /** A beat of the core's streams, laid out as on the bus. */
  readonly beatBits: number;
  readonly toCore: (beat: Signal) => Signal;
  readonly fromCore: (beat: Signal) => Signal;
  readonly acceptsCommand: (command: Command<Signal>) => Signal;
  readonly acceptsWord: (word: Signal) => Signal;
  /** The length of a command's packet. */
  readonly wordsOf: (packet: 'input' | 'output', command: Command<Signal>) => Signal;
  /**
   * The commands that erase the core, when all their input is zero. Fields that are left out are zero. A core that
   * erases itself after reset needs none.
   */
  readonly erasure: readonly Command<number>[];
}

export function canAbort({ map }: Peripheral): boolean {
  return map.CONTROL.fields.some(({ name }) => name === 'ABORT');
}

/** Ports as a module's spec lists them. */
export interface PortSpecs {
  readonly inputs: Record<string, readonly [Port['range'], string]>;
  readonly outputs: Record<string, string>;
}

/** The random and sideload streams go straight between the core and the top module's ports. */
export function sidePorts({ core }: Peripheral): PortSpecs {
  const isSide = ({ name }: Port): boolean => /^(random|sideload)_/.test(name);
  return {
    inputs: Object.fromEntries(core.inputs.filter(isSide).map(({ name, range, doc }) => [name, [range, doc]])),
    outputs: Object.fromEntries(core.outputs.filter(isSide).map(({ name, doc }) => [name, doc])),
  };
}
