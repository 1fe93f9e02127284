/** The twiddle of each lane. Lanes share a table wherever they share a twiddle, so each twiddle is stored once. */
import { ZETAS, inverse, mod } from '../../src/mlkem/model/field.ts';
import { N, Q } from '../../src/mlkem/params.ts';
import { toWord } from '../arith/coefficient.ts';
import { times } from '../../src/times.ts';
import { firstOf } from '../hdl/logic.ts';
import { type Pipelined, definePipeline } from '../hdl/pipeline.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { type Signal, concat, mux, table } from '../hdl/signal.ts';
import type { Platform } from '../tech/platform.ts';
import type { Geometry } from './geometry.ts';

const MINUS_HALF = mod(-inverse(2));

/** The twiddle that a layer applies to a coefficient. The inverse's also halves, and has the butterfly's sign. */
function twiddle(layer: number, coefficient: number, backwards: boolean): number {
  const zeta = ZETAS[(N + (backwards ? N - 1 - coefficient : coefficient)) >> (layer + 1)]!;
  return backwards ? mod(zeta * MINUS_HALF) : zeta;
}

/** `stages` is the most cycles that it may take. */
export function twiddles(
  platform: Platform,
  { lanes, laneBits, words, wordBits, regions }: Geometry,
  stages: number,
): Pipelined<'backwards' | 'layer' | 'index' | 'in_order', 'twiddles'> {
  const spec = {
    name: `${platform.prefix}_twiddles`,
    doc: `The twiddle factors: the values of 17^BitRev7(i) mod ${Q} in FIPS 203's Appendix A. Those of the inverse are multiplied by -1/2, which is ${MINUS_HALF}.`,
    inputs: {
      backwards: [BIT, 'for the inverse transform'],
      layer: [bits(laneBits), 'one-hot, for a layer within words'],
      index: [
        below(words),
        'the word; in a layer across words, its group, then a zero, then a one for each layer below',
      ],
      in_order: [BIT, 'the word is not shuffled'],
    },
    outputs: { twiddles: 'one for each lane, lane 0 lowest' },
  } as const;

  return definePipeline(spec, platform, (pipe, { backwards, layer, index, in_order }) => {
    const lookup = (name: string, entry: (word: number, backwards: boolean) => number): Signal =>
      pipe.register(
        name,
        table(
          concat(backwards, index),
          times(2 * words, (i) => entry(i % words, i >= words)),
        ),
      );

    pipe.m.comment('The layers across words. An index of all ones gives 1, for addition and subtraction.');
    const across = lookup('across', (word, isBackwards) => {
      const pivot = Math.log2((word + 1) & ~word);
      return pivot === wordBits ? 1 : twiddle(pivot + laneBits + 1, word * 2 * lanes, isBackwards);
    });
    if (lanes === 1) return { twiddles: toWord([across]) };

    pipe.m.comment('The layers within a word.');
    const within = times(laneBits, (i) =>
      times(lanes >> (i + 1), (group) =>
        lookup(`layer${i + 1}_group${group}`, (word, isBackwards) =>
          twiddle(i + 1, 2 * (word * lanes + (group << (i + 1))), isBackwards),
        ),
      ),
    );
    const choose = (name: string, from: number, to: number, otherwise: readonly Signal[]): Signal[] =>
      times(within[from]!.length, (group) => {
        const options = within.map((groups, i) => [layer.bit(i), groups[group % groups.length]!] as const);
        return pipe.register(`${name}${group}`, firstOf(options.slice(from, to), otherwise[group % otherwise.length]!));
      });
    // A wide engine chooses in two steps, if it has a cycle to spare for that.
    const fine = regions > 1 && stages > 3 ? 2 : laneBits;
    const pairs = choose('pair', 0, fine, fine < laneBits ? choose('coarse', fine, laneBits, [across]) : [across]);
    const ofLane = times(lanes, (lane) => {
      const [ordered, shuffled] = [pairs[lane >> 1]!, pairs[lane % pairs.length]!];
      const value = ordered === shuffled ? ordered : mux(in_order, ordered, shuffled);
      return regions > 1 ? pipe.register(`lane${lane}`, value) : value;
    });
    return { twiddles: toWord(ofLane) };
  });
}
