/** The top modules that put a core on a bus. */
import type { Block } from '../block.ts';
import type { Module } from '../hdl/module.ts';
import type { Technology } from '../tech/technology.ts';
import { axiLite } from './axi-lite.ts';
import { enginePeripheral } from './engine-peripheral.ts';
import type { FifoShape } from './fifo.ts';
import { kemPeripheral } from './kem-peripheral.ts';
import type { Peripheral } from './peripheral.ts';
import { MAX_FIFO_WORDS } from './register-map.ts';
import { registers } from './registers.ts';
import { wishbone } from './wishbone.ts';

export interface FrontEnds {
  readonly peripheral: Peripheral;
  readonly axil: Module;
  readonly wishbone: Module;
}

type Core = Pick<Block, 'module' | 'interface'>;

function peripheralOf(
  { module, interface: ports }: Core,
  technology: Technology,
  dma: boolean,
): Peripheral | undefined {
  if (ports.kind === 'kem') return kemPeripheral(module, ports, dma);
  if (ports.kind !== 'engine') return undefined;
  // A block RAM with no output register takes most of a fast engine's cycle to give its word.
  const fifo: Omit<FifoShape, 'erases'> = technology.blockRam.slowOutput
    ? { depth: 16, style: 'distributed' }
    : { depth: MAX_FIFO_WORDS, style: 'block' };
  return enginePeripheral(module, ports, { ...fifo, erases: false });
}

/** Undefined for the blocks that have none. */
export function frontEnds(core: Core, technology: Technology, dma: boolean): FrontEnds | undefined {
  const peripheral = peripheralOf(core, technology, dma);
  if (!peripheral) return undefined;
  const file = registers(peripheral);
  return { peripheral, axil: axiLite(peripheral, file), wishbone: wishbone(peripheral, file) };
}
