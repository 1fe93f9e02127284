import { expect, test } from 'vitest';
import { COEFFICIENT } from '../../hw-gen/arith/coefficient.ts';
import { fractionOfQ, timesQ } from '../../hw-gen/arith/scale.ts';
import { evaluate } from '../../hw-gen/hdl/evaluate.ts';
import { times } from '../../src/times.ts';
import { Body } from '../../hw-gen/hdl/module.ts';
import { Pipeline } from '../../hw-gen/hdl/pipeline.ts';
import { type Range, bits } from '../../hw-gen/hdl/range.ts';
import type { Signal } from '../../hw-gen/hdl/signal.ts';
import { compress, decompress } from '../../src/mlkem/model/field.ts';
import { Q } from '../../src/mlkem/params.ts';

/** What a pipeline settles to while its input stands still. */
function settled(values: Range, build: typeof timesQ) {
  const m = new Body('top');
  const x = m.net('x', values);
  const result = build(new Pipeline(m, { depth: 'shallow' }), 'y', x);
  const drivers = new Map(m.statements.flatMap((s) => ('value' in s ? [[s.net, s.value] as const] : [])));
  return (input: number) => {
    const valueOf = (net: Signal): bigint => (net === x ? BigInt(input) : evaluate(drivers.get(net)!, valueOf));
    return Number(evaluate(result, valueOf));
  };
}

test.each([1, 4, 5, 10, 11])('Compress and Decompress to %i bits are exact for every input', (d) => {
  const [fraction, product] = [settled(COEFFICIENT, fractionOfQ), settled(bits(11), timesQ)];
  expect(times(Q, (x) => ((fraction(x) + 2 ** (11 - d)) % 4096) >> (12 - d))).toEqual(times(Q, (x) => compress(d, x)));
  expect(times(2 ** d, (y) => product(y << (11 - d)))).toEqual(times(2 ** d, (y) => decompress(d, y)));
});
