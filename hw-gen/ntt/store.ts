/** The engine's memory: one block RAM, or a small distributed RAM beside each butterfly. */
import { COEFFICIENT_BITS, wordOf } from '../arith/coefficient.ts';
import { pack, times } from '../hdl/logic.ts';
import { type Module, type ModuleSpec, defineModule } from '../hdl/module.ts';
import type { Pipelined } from '../hdl/pipeline.ts';
import { BIT, below } from '../hdl/range.ts';
import { repeated } from '../hdl/repeater.ts';
import type { Platform } from '../primitives/platform.ts';
import { ram } from '../primitives/ram.ts';
import type { Geometry } from './geometry.ts';

type Input = 'write_enable' | 'write_address' | 'write_data' | 'read_address';

export interface Store extends Pipelined<Input, 'read_data'> {
  /** Cycles from a write's data to the first read address that finds it. */
  readonly settling: number;
}

const PAIR_BITS = 2 * COEFFICIENT_BITS;

function inBlocks(platform: Platform, spec: ModuleSpec<Input, 'read_data'>, width: number, depth: number): Store {
  const { module: blocks, latency } = ram(platform, width, depth);
  const module = defineModule(spec, (m, inputs) =>
    m.instance('ram', blocks).connect({
      ...inputs,
      write_enable: m.register('writing', inputs.write_enable, { reset: 0 }),
      write_address: m.register('target', inputs.write_address),
    }),
  );
  return { module, latency, settling: 1 };
}

function inLuts(
  prefix: string,
  spec: ModuleSpec<Input, 'read_data'>,
  lanes: number,
  depth: number,
): Module<Input, 'read_data'> {
  return defineModule(spec, (m, inputs) => {
    const writing = repeated(m, prefix, 'writing', inputs.write_enable, lanes);
    const target = repeated(m, prefix, 'target', inputs.write_address, lanes);
    const source = repeated(m, prefix, 'source', inputs.read_address, lanes);
    const pairs = times(lanes, (i) =>
      m.memory(`pairs${i}`, {
        depth,
        style: 'distributed',
        write: { enable: writing[i]!, address: target[i]!, data: inputs.write_data.slice(i * PAIR_BITS, PAIR_BITS) },
        readAddress: source[i]!,
      }),
    );
    return { read_data: pack(pairs, PAIR_BITS) };
  });
}

export function store(platform: Platform, { lanes, words, slots, memory }: Geometry): Store {
  const depth = (slots + 1) * words;
  const spec = {
    name: `${platform.prefix}_store`,
    doc: 'Holds the polynomials, and one more as scratch space.',
    inputs: {
      write_enable: [BIT, 'one cycle before the data'],
      write_address: [below(depth), 'likewise'],
      write_data: [wordOf(2 * lanes), ''],
      read_address: [below(depth), ''],
    },
    outputs: { read_data: '' },
  } as const;
  return memory === 'block'
    ? inBlocks(platform, spec, lanes * PAIR_BITS, depth)
    : { module: inLuts(platform.prefix, spec, lanes, depth), latency: 2, settling: 0 };
}
