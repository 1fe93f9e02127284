/** The multiplier and the butterfly as cores of their own. */
import { inverse, mod } from '../../src/mlkem/model/field.ts';
import { Q } from '../../src/mlkem/params.ts';
import type { Block, FunctionInterface } from '../block.ts';
import { functionDiagram } from '../docs/diagrams.ts';
import { functionExample, functionUsage } from '../docs/function.ts';
import type { ModuleSpec } from '../hdl/module.ts';
import { type Pipeline, definePipeline } from '../hdl/pipeline.ts';
import { BIT, type Range } from '../hdl/range.ts';
import { type Signal, signal } from '../hdl/signal.ts';
import { butterfly } from './butterfly.ts';
import { COEFFICIENT } from './coefficient.ts';
import { type Arithmetic, multiplyModQ } from './modular-multiplier.ts';

interface FunctionSpec<Operand extends string, Result extends string> extends Omit<
  ModuleSpec<Operand, Result>,
  'name'
> {
  readonly inputs: Record<Operand, readonly [values: Range, doc: string]>;
  readonly outputs: Record<Result, string>;
  readonly build: (pipe: Pipeline, operands: Record<Operand, Signal>) => Record<Result, Signal>;
  readonly model: FunctionInterface['model'];
}

function functionBlock<Operand extends string, Result extends string>(
  arithmetic: Arithmetic,
  spec: FunctionSpec<Operand, Result>,
): Block {
  const { module, latency } = definePipeline<Operand | 'in_valid', Result | 'out_valid'>(
    {
      name: arithmetic.prefix,
      doc: spec.doc,
      inputs: { in_valid: [BIT, 'the operands are valid'], ...spec.inputs },
      outputs: { out_valid: 'the result is valid', ...spec.outputs },
    },
    arithmetic,
    (pipe, inputs) => ({ ...spec.build(pipe, inputs), out_valid: pipe.control(inputs.in_valid) }),
  );
  const operands = module.inputs.slice(1).map(({ name, range }) => ({ name, values: Number(range.max) + 1 }));
  const description = {
    kind: 'function',
    latency,
    operands,
    results: Object.keys(spec.outputs),
    model: spec.model,
  } as const;
  return {
    module,
    interface: description,
    diagram: functionDiagram(description),
    usage: functionUsage(description),
    example: functionExample(description),
  };
}

const IN_RANGE = `in [0, ${Q})`;
const HALF = inverse(2);

export function multiplierBlock(arithmetic: Arithmetic): Block {
  return functionBlock(arithmetic, {
    doc: `Multiplication modulo ${Q}, with ${arithmetic.reduction === 'barrett' ? 'Barrett reduction' : 'reduction by tables'}.`,
    inputs: { a: [COEFFICIENT, IN_RANGE], b: [COEFFICIENT, IN_RANGE] },
    outputs: { p: `a * b mod ${Q}` },
    build: (pipe, { a, b }) => ({ p: multiplyModQ(pipe, arithmetic, a, b) }),
    model: ([a, b]) => [mod(a! * b!)],
  });
}

export function butterflyBlock(arithmetic: Arithmetic): Block {
  return functionBlock(arithmetic, {
    doc: `One butterfly of the ML-KEM NTT, modulo ${Q}, in either direction. The inverse halves x; halve w as well, and seven layers need no final scaling.`,
    inputs: {
      inverse: [BIT, '0 Cooley-Tukey, 1 Gentleman-Sande; may change every cycle'],
      a: [COEFFICIENT, IN_RANGE],
      b: [COEFFICIENT, IN_RANGE],
      w: [COEFFICIENT, `the twiddle, ${IN_RANGE}`],
    },
    outputs: { x: 'forward a + w * b, inverse (a + b) / 2', y: 'forward a - w * b, inverse w * (a - b)' },
    build: (pipe, { inverse: mix, ...operands }) =>
      butterfly(pipe, arithmetic, { ...operands, mix, split: mix, negate: signal(0), dot: signal(0) }),
    model: ([backwards, a = 0, b = 0, w = 0]) =>
      (backwards ? [(a + b) * HALF, w * (a - b)] : [a + w * b, a - w * b]).map(mod),
  });
}
