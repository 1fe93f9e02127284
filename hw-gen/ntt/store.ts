/** The engine's memory: block RAM, or a small distributed RAM for each coefficient of a word. */
import { COEFFICIENT_BITS, fromWord, toWord, wordOf } from '../arith/coefficient.ts';
import { type Body, defineModule } from '../hdl/module.ts';
import type { Pipelined } from '../hdl/pipeline.ts';
import { BIT, below } from '../hdl/range.ts';
import { repeated } from '../hdl/repeater.ts';
import type { Signal } from '../hdl/signal.ts';
import type { Platform } from '../tech/platform.ts';
import { pipelinedRam, ram } from '../tech/memory.ts';
import type { Geometry } from './geometry.ts';

type Input = 'write_enable' | 'write_address' | 'write_data' | 'read_address';
type Inputs = Record<Input, Signal>;

export interface Store extends Pipelined<Input, 'read_data'> {
  /** Cycles from a write's data to the first read address that finds it. */
  readonly settling: number;
}

interface Memory extends Omit<Store, 'module'> {
  readonly build: (m: Body, inputs: Inputs) => Signal;
}

function addressLater(m: Body, name: string, inputs: Inputs): Inputs {
  return {
    ...inputs,
    write_enable: m.register(`${name}_enable`, inputs.write_enable, { reset: 0 }),
    write_address: m.register(`${name}_address`, inputs.write_address),
  };
}

function inBlocks(platform: Platform, lanes: number, depth: number): Memory {
  const { module, latency } = pipelinedRam(platform, 2 * lanes * COEFFICIENT_BITS, depth);
  return {
    latency,
    settling: 1,
    build: (m, inputs) => m.instance('ram', module).connect(addressLater(m, 'ram', inputs)).read_data,
  };
}

function inLuts({ prefix }: Platform, lanes: number, depth: number): Memory {
  const build: Memory['build'] = (m, inputs) => {
    const columns = fromWord(inputs.write_data);
    const copies = (name: string, value: Signal): Signal[] => repeated(m, prefix, name, value, 2 * lanes);
    const writing = copies('writing', inputs.write_enable);
    const [target, source] = [copies('target', inputs.write_address), copies('source', inputs.read_address)];
    return toWord(
      columns.map((data, i) =>
        ram(m, { prefix }, `column${i}`, {
          depth,
          style: 'distributed',
          write: { enable: writing[i]!, address: target[i]!, data },
          readAddress: source[i]!,
        }),
      ),
    );
  };
  return { latency: 2, settling: 0, build };
}

export function store(platform: Platform, { lanes, words, slots, memory }: Geometry): Store {
  const depth = (slots + 1) * words;
  const { latency, settling, build } = (memory === 'block' ? inBlocks : inLuts)(platform, lanes, depth);
  const spec = {
    name: `${platform.prefix}_store`,
    doc: 'Holds the polynomials, and one more as scratch space.',
    inputs: {
      write_enable: [BIT, 'write a word; one cycle before its data'],
      write_address: [below(depth), 'the word to write; one cycle before its data'],
      write_data: [wordOf(2 * lanes), `${2 * lanes} coefficients`],
      read_address: [below(depth), `the word to read: slot * ${words} + word`],
    },
    outputs: { read_data: `that word, ${latency} cycle${latency === 1 ? '' : 's'} later` },
  } as const;
  // The way to the RAM is long, and a deep pipeline gives it a cycle of its own.
  const isDeep = platform.depth === 'deep';
  const module = defineModule(spec, (m, inputs) => ({
    read_data: build(
      m,
      isDeep ? { ...addressLater(m, 'sent', inputs), write_data: m.register('sent_data', inputs.write_data) } : inputs,
    ),
  }));
  return { module, latency, settling: settling + Number(isDeep) };
}
