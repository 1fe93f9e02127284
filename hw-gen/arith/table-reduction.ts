/** Reduction by small tables: each group of high bits is replaced by its residue. It is wider than Barrett, and shorter. */
import { mod } from '../../src/mlkem/model/field.ts';
import { Q } from '../../src/mlkem/params.ts';
import { tighten } from '../hdl/evaluate.ts';
import { times } from '../../src/times.ts';
import type { Pipeline } from '../hdl/pipeline.ts';
import { type Signal, table } from '../hdl/signal.ts';
import { COEFFICIENT_BITS } from './coefficient.ts';

/** The inputs of one LUT. */
const GROUP_BITS = 4;

/** group · 2^position modulo q, plus `offset`. */
function residue(group: Signal, position: number, offset = 0): Signal {
  const residues = times(2 ** group.width, (pattern) => {
    const value = group.signed ? Number(BigInt.asIntN(group.width, BigInt(pattern))) : pattern;
    return mod(value * 2 ** position) + offset;
  });
  return table(group.low(group.width), residues);
}

export function tableReduce(pipe: Pipeline, value: Signal): Signal {
  const [first, second, third] = [COEFFICIENT_BITS, COEFFICIENT_BITS + GROUP_BITS, COEFFICIENT_BITS + 2 * GROUP_BITS];
  pipe.m.comment(
    `Replace each group of ${GROUP_BITS} high bits by its residue: a table holds group * 2^position mod ${Q}.`,
  );
  const lower = pipe.register('lower', value.low(first).add(residue(value.slice(first, GROUP_BITS), first)));
  const upper = pipe.register(
    'upper',
    residue(value.slice(second, GROUP_BITS), second).add(residue(value.shiftRight(third), third)),
  );
  const sum = pipe.cut('folded', lower.add(upper));

  pipe.m.comment('Once more, with a negative residue, which leaves the sum within one q of zero.');
  const kept = COEFFICIENT_BITS - 1;
  return pipe.register('remainder', tighten(sum.low(kept).add(residue(sum.shiftRight(kept), kept, -Q))));
}
