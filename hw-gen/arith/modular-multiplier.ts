import { Q } from '../../src/mlkem/params.ts';
import { type Pipeline, definePipeline } from '../hdl/pipeline.ts';
import { formatRange } from '../hdl/range.ts';
import type { Signal } from '../hdl/signal.ts';
import { multiplier } from '../primitives/multiplier.ts';
import type { Platform } from '../primitives/platform.ts';
import { barrettReduce } from './barrett.ts';
import { tableReduce } from './table-reduction.ts';

const REDUCERS = { barrett: barrettReduce, table: tableReduce };

export interface Arithmetic extends Platform {
  readonly reduction: keyof typeof REDUCERS;
}

export function reduceModQ(pipe: Pipeline, arithmetic: Arithmetic, name: string, wide: Signal): Signal {
  const spec = {
    name: `${arithmetic.prefix}_reducer`,
    doc: `Reduction modulo ${Q}.`,
    inputs: { value: [wide.range, `in ${formatRange(wide.range)}`] },
    outputs: { residue: `value mod ${Q}` },
  } as const;
  const reducer = definePipeline(spec, arithmetic, (inner, { value }) => ({
    residue: REDUCERS[arithmetic.reduction](inner, value),
  }));
  return pipe.through(name, reducer, { value: wide }).residue;
}

/** a·b modulo q, in [0, q). Only a may be negative. */
export function multiplyModQ(pipe: Pipeline, arithmetic: Arithmetic, a: Signal, b: Signal): Signal {
  const { p } = pipe.through('multiplier', multiplier(arithmetic, a.range, b.range), { a, b });
  return reduceModQ(pipe, arithmetic, 'reducer', p);
}
