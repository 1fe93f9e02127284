import { describe } from 'vitest';
import { generate } from '../../hw-gen/index.ts';
import { dmaFaultTests, dmaTests } from './dma-scenarios.ts';
import { acvpTests, engineTests, kemFaultTests, kemTests } from './scenarios.ts';
import { slotFaultTests, slotTests } from './slot-scenarios.ts';

describe('mlkem-small on AXI4-Lite', () => {
  const core = generate('mlkem-small');
  acvpTests(core, 'axil');
  kemFaultTests(core, 'axil', 100);
});

describe('mlkem-vault on AXI4-Lite', () => {
  const core = generate('mlkem-vault', { family: 'ecp5', prefix: 'soc' });
  for (const tests of [kemTests, acvpTests, dmaTests, dmaFaultTests, slotTests, slotFaultTests]) tests(core, 'axil');
});

describe('a fast core with DMA and no key slots on Wishbone', () => {
  const core = generate({ generator: 'mlkem', butterflies: 2, dma: true });
  for (const tests of [kemTests, dmaTests, dmaFaultTests]) tests(core, 'wishbone');
});

describe.each([
  { butterflies: 1, streamWidth: 2, polynomials: 2 },
  { butterflies: 4, streamWidth: 8, polynomials: 16 },
] as const)('an engine with %j on AXI4-Lite', (config) => {
  engineTests(generate({ generator: 'ntt', ...config }, { family: 'ecp5' }), 'axil', config.butterflies === 1 ? 1 : 32);
});
