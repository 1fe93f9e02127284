import { expect, test, vi } from 'vitest';
import { runSoc } from '../../flow/soc.ts';
import { generate } from '../../hw-gen/index.ts';
import { UsageError } from '../../src/errors.ts';
import { requireSocTool } from '../../tools/soc-tools.ts';
import { scratchFolder } from '../support/cli.ts';
import { quiet } from '../support/hardware.ts';

test.each([
  ['barrett', {}, 'kf_barrett has no bus or driver: choose an mlkem-* or ntt-* design'],
  ['ntt-1', { set: 'ML-KEM-512' }, 'kf_ntt1 does not have ML-KEM-512: it has no parameter sets'],
] as const)('soc refuses %s with %j before it needs a tool', async (design, options, message) => {
  await expect(runSoc(generate(design), options, quiet)).rejects.toEqual(new UsageError(message));
});

test.for([
  ['picorv32', 'KEMFORGE_PICORV32', 'package.json', 'names package.json, which is not picorv32.v'],
  ['picorv32', 'KEMFORGE_PICORV32', 'absent.v', 'names absent.v, which is not picorv32.v'],
  ['riscv-gcc', 'KEMFORGE_RISCV_GCC', 'gcc', 'names gcc, which is not a GCC that builds for RV32IM'],
  ['picorv32', 'KEMFORGE_PICORV32', '', 'setup picorv32" installs it; elsewhere, set KEMFORGE_PICORV32'],
] as const)('without %s, and %s=%s, the error names the cure', async ([name, variable, value, cure], context) => {
  context.onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('KEMFORGE_BUILD', scratchFolder()).stubEnv(variable, value);
  await expect(requireSocTool(name)).rejects.toThrow(cure);
});
