import { KEM_NAMES } from '../../src/mlkem/params.ts';
import type { Arithmetic } from '../arith/modular-multiplier.ts';
import type { Block } from '../block.ts';
import { kemExample, kemUsage } from '../docs/kem.ts';
import { type KemConfig, kemCore } from './core.ts';
import { KEM_OPERATIONS } from './interface.ts';

export function kemBlock(arithmetic: Arithmetic, config: KemConfig): Block {
  const sets = KEM_NAMES.filter((name) => config.sets.includes(name));
  const operations = KEM_OPERATIONS.filter((name) => config.operations.includes(name));
  const doc = `ML-KEM (FIPS 203), bytes in and bytes out: ${operations.join(', ')} for ${sets.join(', ')}.`;
  const { module, shape } = kemCore(arithmetic, { ...config, sets, operations }, doc);
  const face = { kind: 'kem', wordBytes: shape.wordBits / 8, sets, operations, keySlots: 0 } as const;
  return { module, interface: face, usage: kemUsage(face), example: kemExample(face) };
}
