import { execa } from 'execa';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { evaluate, tighten } from '../../hw-gen/hdl/evaluate.ts';
import { times } from '../../src/times.ts';
import { Body, defineModule } from '../../hw-gen/hdl/module.ts';
import { Pipeline, definePipeline } from '../../hw-gen/hdl/pipeline.ts';
import { below, bits, range, widthOf } from '../../hw-gen/hdl/range.ts';
import { type Signal, concat, mux, signal, table } from '../../hw-gen/hdl/signal.ts';
import { writeVerilog } from '../../hw-gen/hdl/verilog.ts';
import { scratchFolder } from '../support/cli.ts';

const STYLE = { depth: 'deep' as const };

describe('ranges', () => {
  test.each([
    [0, 0, 1],
    [0, 255, 8],
    [0, 256, 9],
    [-128, 127, 8],
    [-129, 0, 9],
    [-1, 128, 9],
  ])('[%i, %i] takes %i bits', (min, max, width) => expect(widthOf(range(min, max))).toBe(width));

  test('a narrowing that can lose a bit names the signal', () => {
    const m = new Body('top');
    const count = m.state('count', below(16));
    expect(() => m.update(count, count.add(1))).toThrow('top.count holds [0, 15], but is given [1, 16]');
  });

  test('tighten sees what intervals cannot', () => {
    const x = new Body('top').net('x', range(-7, 6));
    expect(tighten(x.add(mux(x.isNegative(), 7, 0))).range).toEqual(below(7));
  });
});

describe('modules', () => {
  const spec = { name: 'top', doc: '', inputs: { a: [bits(4), 'in'] }, outputs: { y: 'out' } } as const;

  test('a register without a driver, with two, or with a taken name is refused', () => {
    expect(() => defineModule(spec, (m) => ({ y: m.state('r', bits(4)) }))).toThrow('top.r is never driven');
    expect(() => defineModule(spec, (m, { a }) => ({ y: m.register('a', a) }))).toThrow('top.a is defined twice');
    const m = new Body('top');
    expect(() => m.update(m.register('r', m.net('a', bits(4))), signal(0))).toThrow('top.r has two drivers');
  });

  test('a port without a description is refused', () => {
    expect(() => defineModule({ ...spec, outputs: { y: '' } }, (_, { a }) => ({ y: a }))).toThrow(
      'the port top.y has no description',
    );
  });

  test('a pipeline delays the early operand, and refuses one that is late', () => {
    const { module, latency } = definePipeline(spec, STYLE, (pipe, { a }) => ({
      y: pipe.register('sum', pipe.register('twice', pipe.register('once', a)).add(a)),
    }));
    expect(latency).toBe(3);
    expect(writeVerilog(module, '')['top.v']).toContain("sum <= {1'b0, twice} + {1'b0, a_d2}");
    const pipe = new Pipeline(new Body('top'), STYLE);
    const late = pipe.register('late', pipe.m.net('a', bits(4)));
    expect(() => pipe.at(late, 0)).toThrow('top.late is ready in stage 1, but is needed in stage 0');
  });
});

test('the Verilog of random expressions means what they do, for every input', async () => {
  const steps: ((x: Signal, y: Signal, n: number) => Signal)[] = [
    (x, y) => x.add(y),
    (x, y) => x.subtract(y),
    (x, y) => x.low(5).multiply(y.reinterpret(range(-8, 7))),
    (x, y, n) => x.low(n + 1).xor(y.low(3)),
    (x, y, n) => x.low(n + 1).and(y.low(3).or(x.bit(n))),
    (x, y) => x.equals(y),
    (x, y, n) => mux(x.bit(n), x, y),
    (x, y, n) => concat(x, y.low(n + 1)),
    (x, _, n) => x.shiftRight(n),
    (x, _, n) => x.subtract(5 * n),
    (x, _, n) => table(x.low(2), [n, -3, 9, n]),
    (x, _, n) => table(x.bit(0), [n, 5, 6, 7, n]),
  ];
  const recipe = fc.array(fc.tuple(fc.nat(steps.length - 1), fc.nat(), fc.nat(), fc.nat(3)), {
    minLength: 3,
    maxLength: 6,
  });
  let results: Signal[] = [];
  const inputs = { a: [range(-8, 7), 'signed'], b: [bits(3), 'unsigned'] } as const;
  const recipes = fc.sample(recipe, { seed: 203, numRuns: 200 });
  const outputs = Object.fromEntries(recipes.map((_, i) => [`y${i}`, 'a result']));
  const module = defineModule({ name: 'top', doc: '', inputs, outputs }, (_, { a, b }) => {
    results = recipes.map((choices) => {
      const pool = [a, b];
      for (const [step, x, y, n] of choices) pool.push(steps[step]!(pool.at(-1 - (x % 2))!, pool[y % pool.length]!, n));
      return pool.at(-1)!;
    });
    return Object.fromEntries(results.map((value, i) => [`y${i}`, value]));
  });
  const shown = results.map(({ signed }, i) => `$display("%0d", ${signed ? `$signed(top.y${i})` : `top.y${i}`});`);
  const bench = `module bench; reg [7:0] i; top top (.a(i[6:3]), .b(i[2:0]));
    initial for (i = 0; i < 128; i = i + 1) begin #1; ${shown.join('\n')} end endmodule`;
  const cwd = scratchFolder({ ...writeVerilog(module, ''), 'bench.v': bench });
  await execa({ cwd })`iverilog -g2005 -o run bench.v top.v`;
  const expected = times(128, (i) =>
    results.map((value) => evaluate(value, (net) => (net.signed ? BigInt.asIntN(4, BigInt(i >> 3)) : BigInt(i & 7)))),
  );
  expect((await execa({ cwd, lines: true })`vvp run`).stdout).toEqual(expected.flat().map(String));
});
