import type { Arithmetic } from '../arith/modular-multiplier.ts';
import type { Block } from '../block.ts';
import { ENGINE_DIAGRAM } from '../docs/diagrams.ts';
import { engineExample, engineUsage } from '../docs/engine.ts';
import { commandsOf } from './commands.ts';
import { engine } from './engine.ts';
import type { Geometry } from './geometry.ts';

export function engineBlock(arithmetic: Arithmetic, geometry: Geometry): Block {
  const { lanes, slots } = geometry;
  const doc = `An ML-KEM polynomial engine with ${lanes} ${lanes === 1 ? 'butterfly' : 'butterflies'} and room for ${slots} polynomials: NTT, inverse NTT, multiply, multiply-accumulate, add and subtract.`;
  const commands = commandsOf(lanes);
  const { module, timing } = engine(arithmetic, geometry, doc, commands);
  const description = { kind: 'engine', geometry, commands, timing } as const;
  return {
    module,
    interface: description,
    diagram: ENGINE_DIAGRAM,
    usage: engineUsage(description),
    example: engineExample(description),
  };
}
