/** Attributes from which Vivado's IP integrator learns what a top's ports are (UG994, "Inferring Control Signals"). */
import type { Attributes } from '../hdl/module.ts';

/** `interfaces` are the names of the buses that the clock drives. The name `rst` alone gives Vivado no polarity. */
export function clockAndReset(...interfaces: string[]): Record<'clk' | 'rst', Attributes> {
  const associated = interfaces.length > 0 ? `ASSOCIATED_BUSIF ${interfaces.join(':')}, ` : '';
  return {
    clk: {
      X_INTERFACE_INFO: 'xilinx.com:signal:clock:1.0 clk CLK',
      X_INTERFACE_PARAMETER: `${associated}ASSOCIATED_RESET rst`,
    },
    rst: { X_INTERFACE_INFO: 'xilinx.com:signal:reset:1.0 rst RST', X_INTERFACE_PARAMETER: 'POLARITY ACTIVE_HIGH' },
  };
}
