import { describe } from 'vitest';
import { generate } from '../../hw-gen/index.ts';
import { acvpTests, engineTests, kemTests } from './scenarios.ts';

describe('mlkem-small on AXI4-Lite', () => {
  acvpTests(generate('mlkem-small'), 'axil');
});

describe('mlkem-fast on Wishbone', () => {
  const core = generate('mlkem-fast', { family: 'ecp5', prefix: 'soc' });
  kemTests(core, 'wishbone');
  acvpTests(core, 'wishbone');
});

describe.each([
  { butterflies: 1, streamWidth: 2, polynomials: 2 },
  { butterflies: 4, streamWidth: 8, polynomials: 16 },
] as const)('an engine with %j on AXI4-Lite', (config) => {
  engineTests(generate({ generator: 'ntt', ...config }, { family: 'ecp5' }), 'axil');
});
