import { Q } from '../../src/mlkem/params.ts';
import { type Pipeline, definePipeline } from '../hdl/pipeline.ts';
import { formatRange } from '../hdl/range.ts';
import type { Signal } from '../hdl/signal.ts';
import { multiplier } from '../tech/multiplier.ts';
import type { Platform } from '../tech/platform.ts';
import { barrettReduce } from './barrett.ts';
import { addQIfNegative } from './coefficient.ts';
import { tableReduce } from './table-reduction.ts';

const REDUCERS = { barrett: barrettReduce, table: tableReduce };

export interface Arithmetic extends Platform {
  readonly reduction: keyof typeof REDUCERS;
}

/** Something in [-q, q) that equals `wide` modulo q. */
function remainderModQ(pipe: Pipeline, arithmetic: Arithmetic, name: string, wide: Signal): Signal {
  const spec = {
    name: `${arithmetic.prefix}_reducer`,
    doc: `Reduction modulo ${Q}, but for the last correction.`,
    inputs: { value: [wide.range, `in ${formatRange(wide.range)}`] },
    outputs: { remainder: `value mod ${Q}, or ${Q} less, in two's complement` },
  } as const;
  const reducer = definePipeline(spec, arithmetic, (inner, { value }) => ({
    remainder: REDUCERS[arithmetic.reduction](inner, value),
  }));
  return pipe.through(name, reducer, { value: wide }).remainder;
}

export function reduceModQ(pipe: Pipeline, arithmetic: Arithmetic, name: string, wide: Signal): Signal {
  return pipe.register(`${name}_residue`, addQIfNegative(remainderModQ(pipe, arithmetic, name, wide)));
}

/** a·b modulo q: in [0, q), or a cycle sooner in [-q, q). Only a may be negative. */
export function multiplyModQ(pipe: Pipeline, arithmetic: Arithmetic, a: Signal, b: Signal, corrected = true): Signal {
  const { p } = pipe.through('multiplier', multiplier(arithmetic, a.range, b.range), { a, b });
  return (corrected ? reduceModQ : remainderModQ)(pipe, arithmetic, 'reducer', p);
}
