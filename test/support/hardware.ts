import { expect } from 'vitest';
import { type VerifyOptions, verify } from '../../flow/verify.ts';
import type { Core } from '../../hw-gen/generate.ts';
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

/** The core with one change in the Verilog of the module `TOP_suffix`. */
export function broken(core: Core, suffix: string, from: string | RegExp, to: string): Core {
  const name = `${core.top}${suffix}.v`;
  const text = core.verilog[name]!.replace(from, to);
  if (text === core.verilog[name]) throw new Error(`${name} has no ${String(from)}`);
  return { ...core, verilog: { ...core.verilog, [name]: text } };
}
