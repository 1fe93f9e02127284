/** What the sponge asks of the module that holds Keccak's state, whichever way that is built. */
import { defineEnum } from '../hdl/enum.ts';
import { type Builder, type Module, defineModule } from '../hdl/module.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { type StreamType, streamType } from '../hdl/stream.ts';
import { MAX_RATE } from './modes.ts';

/** A word is absorbed at most once between two permutations. */
export const STEP = defineEnum('step', ['clear', 'absorb', 'permute', 'emit']);

type Sinks = { readonly step: readonly [StreamType<'kind' | 'index' | 'data' | 'final'>, string] };
type Sources = { readonly out: readonly [StreamType<'data' | 'last'>, string] };

export interface KeccakState {
  readonly module: Module<never, never, Sinks, Sources>;
  readonly wordBits: number;
  /** Estimates, for whoever schedules work on it. */
  readonly cycles: { readonly word: number; readonly permutation: number; readonly overlapsOutput: boolean };
}

export function outputStream(wordBits: number): Sources {
  const payload = { data: [bits(wordBits), 'the first byte lowest'], last: [BIT, "the output's last beat"] } as const;
  return { out: [streamType(payload, { stalls: true }), 'output'] };
}

export function defineState(
  prefix: string,
  wordBits: number,
  doc: string,
  build: Builder<never, never, Sinks, Sources>,
): KeccakState['module'] {
  const step = streamType(
    {
      kind: [STEP.range, STEP.doc],
      index: [below((8 * MAX_RATE) / wordBits), 'absorb: the word to change; emit: the last word to send'],
      data: [bits(wordBits), 'absorb: what to add to that word'],
      final: [BIT, 'emit: the output ends with this block'],
    },
    { stalls: true },
  );
  const sinks: Sinks = { step: [step, 'steps'] };
  return defineModule({ name: `${prefix}_state`, doc, sinks, sources: outputStream(wordBits) }, build);
}
