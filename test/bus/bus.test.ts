import { describe } from 'vitest';
import { PRESETS, generate } from '../../hw-gen/index.ts';
import { dmaTests } from './dma-scenarios.ts';
import { acvpTests, engineTests, kemTests } from './scenarios.ts';
import { slotTests } from './slot-scenarios.ts';

describe('mlkem-small on AXI4-Lite', () => {
  const core = generate('mlkem-small');
  kemTests(core, 'axil');
  acvpTests(core, 'axil', 7);
});

describe('mlkem-small with key slots and DMA on Wishbone', () => {
  const core = generate({
    ...PRESETS['mlkem-small'],
    generator: 'mlkem',
    sets: ['ML-KEM-512'],
    keySlots: 2,
    dma: true,
  });
  dmaTests(core, 'wishbone');
  slotTests(core, 'wishbone');
});

describe('ntt-8 on Wishbone', () => {
  engineTests(generate('ntt-8'), 'wishbone', 32);
});
