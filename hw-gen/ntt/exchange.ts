/**
 * A butterfly takes two neighbours of a word. The exchanges, one on each side of the butterflies, make neighbours of
 * the coefficients whose indices differ in a layer's bit.
 *
 * - For a bit of the word address, two successive words swap: (A0, A1), (B0, B1) become (A0, B0), (A1, B1), and back.
 * - For the bits within a word, a perfect shuffle rotates the bits of each position by one. The forward transform
 *   shuffles as it writes, and the inverse unshuffles as it reads, until the word is in order again.
 *
 * The same registers also shift, which takes words from and to the streams at no further cost in flip-flops.
 */
import { times } from '../../src/times.ts';
import { COEFFICIENT, fromWord, toWord, wordOf } from '../arith/coefficient.ts';
import { firstOf } from '../hdl/logic.ts';
import { type Body, type Module, defineModule } from '../hdl/module.ts';
import { BIT, type Range } from '../hdl/range.ts';
import { repeated } from '../hdl/repeater.ts';
import { type Signal, mux } from '../hdl/signal.ts';
import type { Geometry } from './geometry.ts';

type Control = 'shuffle' | 'swap' | 'hold';
type Input = Control | 'word' | 'shift' | 'advance';

function ports({ lanes }: Geometry, shuffleDoc: string): Record<Input, [Range, string]> {
  return {
    word: [wordOf(2 * lanes), `${2 * lanes} coefficients, the first one lowest`],
    shuffle: [BIT, shuffleDoc],
    swap: [BIT, 'this word and the next trade coefficients'],
    hold: [BIT, 'the even coefficients wait a cycle'],
    shift: [BIT, 'move coefficients down by one beat instead'],
    advance: [BIT, 'clock enable'],
  };
}

/** A control, one cycle later, for each position in a word. */
function spread(m: Body, prefix: string, { lanes, regions }: Geometry, name: string, control: Signal): Signal[] {
  const copies = repeated(m, prefix, `${name}_now`, control, regions);
  return times(2 * lanes, (i) => copies[Math.floor((i * regions) / (2 * lanes))]!);
}

function registered(
  m: Body,
  prefix: string,
  geometry: Geometry,
  inputs: Record<Control, Signal>,
): Record<Control, Signal[]> {
  const each = (name: Control): Signal[] => spread(m, prefix, geometry, name, inputs[name]);
  return { shuffle: each('shuffle'), swap: each('swap'), hold: each('hold') };
}

/** Where `when` is set, a position takes the coefficient from the one whose bits are its own, rotated left. */
function shuffled(m: Body, word: readonly Signal[], when: readonly Signal[], rotation: number): Signal[] {
  return word.map((own, i) => {
    const rotated = i << rotation;
    const other = word[(rotated % word.length) + Math.floor(rotated / word.length)]!;
    return other === own ? own : m.wire(`shuffled${i}`, mux(when[i]!, other, own));
  });
}

/** Returns the stored word, and what leaves in this cycle. `incoming` enters at the top when shifting. */
function swapper(
  m: Body,
  beat: number,
  arriving: readonly Signal[],
  incoming: readonly Signal[],
  { swap, hold, shift }: Record<Control | 'shift', Signal[]>,
  advance: Signal,
): Record<'stored' | 'swapped', Signal[]> {
  const stored = arriving.map((_, i) => m.state(`stored${i}`, COEFFICIENT));
  stored.forEach((register, i) => {
    const above = [...stored, ...incoming][i + beat];
    const isEven = i % 2 === 0;
    const cases = [
      ...(above ? [[shift[i]!, above] as const] : []),
      ...(isEven ? [[swap[i]!, stored[i + 1]!] as const] : []),
    ];
    m.update(register, firstOf(cases, arriving[i]!), { enable: isEven ? advance.and(hold[i]!.not()) : advance });
  });
  const swapped = stored.map((own, i) =>
    i % 2 === 0 ? own : m.wire(`swapped${i}`, mux(swap[i]!, arriving[i - 1]!, own)),
  );
  return { stored, swapped };
}

export function readExchange(prefix: string, geometry: Geometry): Module<Input, 'pairs' | 'beat'> {
  const spec = {
    name: `${prefix}_read_exchange`,
    doc: 'Brings the two inputs of each butterfly together, in 2 cycles. It also takes a word apart for the output stream.',
    inputs: ports(geometry, 'first unshuffle the word that comes in the next cycle'),
    outputs: { pairs: 'a and b for each butterfly, lane 0 lowest', beat: 'the lowest stored coefficients' },
  };
  return defineModule(spec, (m, inputs) => {
    const controls = registered(m, prefix, geometry, inputs);
    const arriving = shuffled(m, fromWord(inputs.word), controls.shuffle, 1);
    const shift = arriving.map(() => inputs.shift);
    const { stored, swapped } = swapper(m, geometry.beat, arriving, [], { ...controls, shift }, inputs.advance);
    const pairs = swapped.map((value, i) =>
      m.register(`paired${i}`, value, i % 2 === 0 ? { enable: controls.hold[i]!.not() } : {}),
    );
    return { pairs: toWord(pairs), beat: toWord(stored.slice(0, geometry.beat)) };
  });
}

export function writeExchange(prefix: string, geometry: Geometry): Module<Input | 'beat', 'ordered'> {
  const spec = {
    name: `${prefix}_write_exchange`,
    doc: "Orders the butterflies' results for the RAM, in 1 cycle. It also gathers a word from the input stream.",
    inputs: {
      ...ports(geometry, 'shuffle this word as it leaves'),
      beat: [wordOf(geometry.beat), 'enters at the top when shifting'] as const,
    },
    outputs: { ordered: 'the word to write' },
  };
  return defineModule(spec, (m, inputs) => {
    const controls = registered(m, prefix, geometry, inputs);
    const [arriving, incoming] = [fromWord(inputs.word), fromWord(inputs.beat)];
    // A load raises shift two cycles before its first beat, so a wide engine has time to send it round.
    const shift =
      geometry.regions > 1 ? spread(m, prefix, geometry, 'shift', inputs.shift) : arriving.map(() => inputs.shift);
    const { swapped } = swapper(m, geometry.beat, arriving, incoming, { ...controls, shift }, inputs.advance);
    return { ordered: toWord(shuffled(m, swapped, controls.shuffle, geometry.laneBits)) };
  });
}
