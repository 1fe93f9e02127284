/** The top modules that put a core on a bus. */
import type { Block } from '../block.ts';
import type { Module } from '../hdl/module.ts';
import type { Technology } from '../tech/technology.ts';
import { axiLite } from './axi-lite.ts';
import { enginePeripheral } from './engine-peripheral.ts';
import { kemPeripheral } from './kem-peripheral.ts';
import type { Peripheral } from './peripheral.ts';
import { registers } from './registers.ts';
import { wishbone } from './wishbone.ts';

export interface FrontEnds {
  readonly peripheral: Peripheral;
  readonly axil: Module;
  readonly wishbone: Module;
}

type Core = Pick<Block, 'module' | 'interface'>;

/** Undefined for the blocks that have none. */
export function frontEnds(
  { module, interface: ports }: Core,
  technology: Technology,
  dma: boolean,
): FrontEnds | undefined {
  if (ports.kind !== 'kem' && ports.kind !== 'engine') return undefined;
  const peripheral =
    ports.kind === 'kem' ? kemPeripheral(module, ports, technology, dma) : enginePeripheral(module, ports, technology);
  const file = registers(peripheral);
  return { peripheral, axil: axiLite(peripheral, file), wishbone: wishbone(peripheral, file) };
}
