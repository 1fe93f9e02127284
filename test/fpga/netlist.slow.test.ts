import { expect, test } from 'vitest';
import { kemforgeJson } from '../support/cli.ts';

test.each(['ice40-up5k', 'ecp5-25k'])("ntt-4's netlist for %s passes every case", async (target) => {
  const result = await kemforgeJson(['verify', 'ntt-4', '--netlist', target, '--seed', '1']);
  expect(result).toMatchObject({ failed: 0, level: `${target} netlist` });
  expect(result.passed).toBeGreaterThan(20);
});

test.each(['ice40-hx8k', 'ecp5-45k', 'ecp5-85k'])('butterfly is routed on %s', async (target) => {
  const result = await kemforgeJson(['pnr', 'butterfly', '--target', target, '--seeds', '1']);
  expect(result).toMatchObject({ target, dsps: target === 'ice40-hx8k' ? 0 : 1 });
  expect(result.fmaxMHz).toBeGreaterThan(0);
});
