import { KEM_NAMES } from '../../src/mlkem/params.ts';
import type { Arithmetic } from '../arith/modular-multiplier.ts';
import type { Block } from '../block.ts';
import { kemExample, kemUsage } from '../docs/kem.ts';
import { machineDiagram } from '../docs/machine.ts';
import { kemCore } from './core.ts';
import type { KemConfig, KemDescription } from './descriptions.ts';
import { KEM_OPERATIONS } from './interface.ts';

export function kemBlock(arithmetic: Arithmetic, config: KemConfig, description: KemDescription): Block {
  const sets = KEM_NAMES.filter((name) => config.sets.includes(name));
  const operations = KEM_OPERATIONS.filter((name) => config.operations.includes(name));
  const features = { sets, operations, keySlots: config.keySlots };
  const doc = `ML-KEM (FIPS 203), bytes in and bytes out: ${operations.join(', ')} for ${sets.join(', ')}.`;
  const core = kemCore(arithmetic, description, features, doc);
  const ports = { kind: 'kem', wordBytes: description.store.shape.wordBits / 8, ...features } as const;
  return {
    module: core.module,
    interface: ports,
    diagram: machineDiagram(core.machine),
    usage: kemUsage(ports, core),
    example: kemExample(ports),
  };
}
