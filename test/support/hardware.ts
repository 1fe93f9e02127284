import { expect } from 'vitest';
import { type VerifyOptions, verify } from '../../flow/verify.ts';
import type { Core } from '../../hw-gen/generate.ts';
import { type Edit, edited } from '../../hw-gen/hdl/variant.ts';
import { writeVerilog } from '../../hw-gen/hdl/verilog.ts';
import type { SimulatorName } from '../../sim/simulators.ts';
import { requireTool } from '../../tools/toolchain.ts';

export const quiet = () => {};

export async function simulate(core: Core, simulator: SimulatorName, options: Partial<VerifyOptions> = {}) {
  return verify(core, { simulators: [await requireTool(simulator)], seed: 1, progress: quiet, ...options });
}

export async function expectToPass(core: Core, simulator: SimulatorName, options: Partial<VerifyOptions> = {}) {
  const result = await simulate(core, simulator, options);
  expect(result.failures).toEqual([]);
  expect(result.passed).toBeGreaterThan(0);
  return result;
}

/** The core with some changes in its netlist. */
export function broken(core: Core, ...edits: Edit[]): Core {
  const module = edited(core.module, edits);
  const verilog = writeVerilog(module, '');
  expect(verilog).not.toEqual(writeVerilog(core.module, ''));
  return { ...core, module, verilog };
}
