import { describe } from 'vitest';
import { generate } from '../../hw-gen/index.ts';
import { acvpTests, engineTests, kemTests } from './scenarios.ts';

describe('mlkem-small on AXI4-Lite', () => {
  const core = generate('mlkem-small');
  kemTests(core, 'axil');
  acvpTests(core, 'axil', 7);
});

describe('ntt-8 on Wishbone', () => {
  engineTests(generate('ntt-8'), 'wishbone');
});
