/** A pipelined multiplier: in one DSP block, or in LUTs. */
import { onHighBits } from '../hdl/logic.ts';
import type { Body } from '../hdl/module.ts';
import { type Pipeline, type Pipelined, definePipeline } from '../hdl/pipeline.ts';
import type { Range } from '../hdl/range.ts';
import { HdlError, type Signal, mux, requireWithin } from '../hdl/signal.ts';
import type { Platform } from './platform.ts';
import type { Dsp, Operands } from './technology.ts';

type Product = Record<'p', Signal>;

function vendorDsp({ cell, operands, build }: Dsp, m: Body, given: Operands): Product {
  const limits = operands(given.a.signed);
  for (const name of ['a', 'b'] as const) {
    requireWithin(given[name], limits[name], `${m.moduleName}: operand ${name} of ${cell}`);
  }
  return { p: build(m, given) };
}

function inferredDsp(pipe: Pipeline, { a, b }: Operands): Product {
  const product = pipe.register('a_in', a).multiply(pipe.register('b_in', b));
  // Without "keep", Yosys deletes a multiplier on iCE40 if another register follows this one.
  return { p: pipe.register('product', product, { keep: true }) };
}

/** One row for each bit of b, added in a tree. */
function adderTree(pipe: Pipeline, { a, b }: Operands): Product {
  const rows = (from: number, count: number): Signal => {
    if (count === 1) return mux(b.bit(from), a, 0);
    const half = 2 ** (Math.ceil(Math.log2(count)) - 1);
    const [low, high] = [rows(from, half), rows(from + half, count - half)];
    const sum = onHighBits(low, half, (upper) => upper.add(high));
    const name = `rows_${from}_to_${from + count - 1}`;
    return half === 2 ? pipe.cut(name, sum) : pipe.register(name, sum);
  };
  // The rows sum to a·b, so the product's own range holds, and is tighter than theirs.
  return { p: rows(0, b.width).assume(a.multiply(b).range, pipe.inRange('operands_in_range', a, b)) };
}

/** p = a·b. Only a may be negative. */
export function multiplier(platform: Platform, a: Range, b: Range): Pipelined<'a' | 'b', 'p'> {
  if (b.min < 0n) throw new HdlError(`operand b of ${platform.prefix}_multiplier must not be negative`);
  const spec = {
    name: `${platform.prefix}_multiplier`,
    doc: `A multiplier in ${platform.multiplier === 'dsp' ? 'one DSP block' : 'LUTs'}.`,
    inputs: { a: [a, a.min < 0n ? "two's complement" : 'unsigned'], b: [b, 'unsigned'] },
    outputs: { p: 'a * b' },
  } as const;
  if (platform.multiplier === 'lut') return definePipeline(spec, platform, adderTree);
  const { dsp } = platform.technology;
  return definePipeline(spec, platform, inferredDsp, dsp && ((m, operands) => vendorDsp(dsp, m, operands)));
}
