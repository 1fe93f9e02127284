import type { Block } from '../block.ts';
import { HASH_DIAGRAM } from '../docs/diagrams.ts';
import { hashExample, hashUsage } from '../docs/hash.ts';
import { sponge } from './sponge.ts';

export const LENGTH_BITS = 16;

export function keccakBlock(name: string, slices: number): Block {
  const keccak = sponge(name, slices, { lengthBits: LENGTH_BITS, concealed: true });
  const description = { kind: 'hash', wordBytes: keccak.wordBits / 8 } as const;
  return {
    module: keccak.module,
    interface: description,
    diagram: HASH_DIAGRAM,
    usage: hashUsage(description, keccak.cycles),
    example: hashExample(description),
  };
}
