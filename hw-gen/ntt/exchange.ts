/**
 * An exchange trades the lowest bit of each coefficient's index for a layer's bit, which brings the two inputs of a
 * butterfly side by side. A second one, after the butterflies, trades them back.
 *
 * - A bit of the lane is traded within one word.
 * - A bit of the word address is traded between two successive words: (A0, A1), (B0, B1) become (A0, B0), (A1, B1).
 *
 * The same registers also shift, which takes words from and to the streams at no further cost in flip-flops.
 */
import { COEFFICIENT, fromWord, toWord, wordOf } from '../arith/coefficient.ts';
import { firstOf, times } from '../hdl/logic.ts';
import { type Body, type Module, defineModule } from '../hdl/module.ts';
import { BIT, type Range, bits } from '../hdl/range.ts';
import { repeated } from '../hdl/repeater.ts';
import type { Signal } from '../hdl/signal.ts';
import type { Geometry } from './geometry.ts';

type Input = 'word' | 'layer' | 'swap' | 'hold' | 'shift' | 'advance';

function ports({ lanes, laneBits }: Geometry): Record<Input, [Range, string]> {
  return {
    word: [wordOf(2 * lanes), 'layer, swap and hold come with it'],
    layer: [bits(laneBits), 'one-hot: trade this bit of the lane'],
    swap: [BIT, 'this word and the next trade coefficients'],
    hold: [BIT, 'the even coefficients wait a cycle'],
    shift: [BIT, 'move coefficients down by one beat instead'],
    advance: [BIT, 'clock enable'],
  };
}

/** Returns the stored word, and what leaves in this cycle. `incoming` enters at the top when shifting. */
function exchange(
  m: Body,
  prefix: string,
  geometry: Geometry,
  inputs: Record<Input, Signal>,
  incoming: Signal[],
): Record<'stored' | 'traded' | 'hold', Signal[]> {
  const { word, shift, advance } = inputs;
  const forEach = (name: 'layer' | 'swap' | 'hold'): Signal[] => {
    const copies = repeated(m, prefix, `${name}_now`, inputs[name], geometry.regions);
    return times(2 * geometry.lanes, (i) => copies[Math.floor((i * geometry.regions) / (2 * geometry.lanes))]!);
  };
  const [layer, swap, hold] = [forEach('layer'), forEach('swap'), forEach('hold')];
  const arriving = fromWord(word);
  const stored = arriving.map((_, i) => m.state(`stored${i}`, COEFFICIENT));
  stored.forEach((register, i) => {
    const above = [...stored, ...incoming][i + geometry.beat];
    const isEven = i % 2 === 0;
    const cases = [
      ...(above ? [[shift, above] as const] : []),
      ...(isEven ? [[swap[i]!, stored[i + 1]!] as const] : []),
    ];
    m.update(register, firstOf(cases, arriving[i]!), { enable: isEven ? advance.and(hold[i]!.not()) : advance });
  });

  const traded = stored.map((own, i) => {
    const withinWord = times(geometry.laneBits, (bit) => bit)
      .filter((bit) => ((i >> (bit + 1)) & 1) !== (i & 1))
      .map((bit) => [layer[i]!.bit(bit), stored[i ^ (2 << bit) ^ 1]!] as const);
    return firstOf([...withinWord, ...(i % 2 === 1 ? [[swap[i]!, arriving[i - 1]!] as const] : [])], own);
  });
  return { stored, traded, hold };
}

export function readExchange(prefix: string, geometry: Geometry): Module<Input, 'pairs' | 'beat'> {
  const spec = {
    name: `${prefix}_read_exchange`,
    doc: 'Brings the two inputs of each butterfly together, in 2 cycles. It also takes a word apart for the output stream.',
    inputs: ports(geometry),
    outputs: { pairs: '', beat: 'the lowest stored coefficients' },
  };
  return defineModule(spec, (m, inputs) => {
    const { stored, traded, hold } = exchange(m, prefix, geometry, inputs, []);
    const pairs = traded.map((value, i) =>
      m.register(`traded${i}`, value, i % 2 === 0 ? { enable: hold[i]!.not() } : {}),
    );
    return { pairs: toWord(pairs), beat: toWord(stored.slice(0, geometry.beat)) };
  });
}

export function writeExchange(prefix: string, geometry: Geometry): Module<Input | 'beat', 'ordered'> {
  const spec = {
    name: `${prefix}_write_exchange`,
    doc: "Puts the butterflies' results back in order, in 1 cycle. It also gathers a word from the input stream.",
    inputs: { ...ports(geometry), beat: [wordOf(geometry.beat), 'enters at the top when shifting'] as const },
    outputs: { ordered: '' },
  };
  return defineModule(spec, (m, inputs) => {
    const { traded } = exchange(m, prefix, geometry, inputs, fromWord(inputs.beat));
    return { ordered: toWord(traded.map((value, i) => m.wire(`traded${i}`, value))) };
  });
}
