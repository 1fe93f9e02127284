/** The attributes from which Vivado's IP integrator learns a top module's interfaces. */
import type { Attributes } from '../hdl/module.ts';
import { clockAndReset } from '../tech/vivado.ts';
import type { PortSpecs } from './peripheral.ts';
import { ADDRESS_BITS, WORD_BITS } from './register-map.ts';

const memoryMapped = (addressBits: number): string =>
  `PROTOCOL AXI4LITE, DATA_WIDTH ${WORD_BITS}, ADDR_WIDTH ${addressBits}`;

/** By the stem of their ports' names. Vivado knows no Wishbone, and leaves its ports loose. */
const INTERFACES: Record<string, { type: string; signalPrefix: string; parameters?: string }> = {
  s_axil: { type: 'aximm', signalPrefix: '', parameters: memoryMapped(ADDRESS_BITS) },
  m_axil: { type: 'aximm', signalPrefix: '', parameters: memoryMapped(WORD_BITS) },
  random: { type: 'axis', signalPrefix: 'T' },
  sideload: { type: 'axis', signalPrefix: 'T' },
};

export function vivadoAttributes({ inputs, outputs }: PortSpecs): Record<string, Attributes> {
  const names = Object.keys({ ...inputs, ...outputs });
  const portsOf = (stem: string): string[] => names.filter((name) => name.startsWith(`${stem}_`));
  const present = Object.entries(INTERFACES).filter(([stem]) => portsOf(stem).length > 0);
  const members = present.flatMap(([stem, { type, signalPrefix, parameters }]) =>
    portsOf(stem).map((name, i) => {
      const role = signalPrefix + name.slice(stem.length + 1).toUpperCase();
      const X_INTERFACE_INFO = `xilinx.com:interface:${type}:1.0 ${stem} ${role}`;
      return [name, { X_INTERFACE_INFO, ...(i === 0 && parameters && { X_INTERFACE_PARAMETER: parameters }) }];
    }),
  );
  return {
    ...clockAndReset(...present.map(([stem]) => stem)),
    irq: {
      X_INTERFACE_INFO: 'xilinx.com:signal:interrupt:1.0 irq INTERRUPT',
      X_INTERFACE_PARAMETER: 'SENSITIVITY LEVEL_HIGH',
    },
    ...Object.fromEntries(members),
  };
}
