/** What the sponge asks of the module that holds Keccak's state, whichever way that is built. */
import type { Module, ModuleSpec } from '../hdl/module.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { MAX_RATE } from './modes.ts';

/** A step's code is its position here. A word is absorbed at most once between two permutations. */
export const STEPS = ['clear', 'absorb', 'permute', 'emit'] as const;

type Input = 'step_valid' | 'step' | 'index' | 'data' | 'final_block' | 'out_ready';
type Output = 'step_ready' | 'out_valid' | 'out_data' | 'out_last';

export interface KeccakState {
  readonly module: Module<Input, Output>;
  readonly wordBits: number;
  /** Estimates, for whoever schedules work on it. */
  readonly cycles: { readonly word: number; readonly permutation: number; readonly overlapsOutput: boolean };
}

export function stateSpec(prefix: string, wordBits: number, doc: string): ModuleSpec<Input, Output> {
  return {
    name: `${prefix}_state`,
    doc,
    inputs: {
      step_valid: [BIT, ''],
      step: [below(STEPS.length), STEPS.map((name, code) => `${code} ${name}`).join(', ')],
      index: [below((8 * MAX_RATE) / wordBits), 'absorb: the word to change; emit: the last word to send'],
      data: [bits(wordBits), 'absorb: what to add to that word'],
      final_block: [BIT, 'emit: the output ends with this block'],
      out_ready: [BIT, ''],
    },
    outputs: { step_ready: '', out_valid: '', out_data: '', out_last: '' },
  };
}
