import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { constant, field } from '../../hw-gen/hdl/constant.ts';
import { defineEnum } from '../../hw-gen/hdl/enum.ts';
import { atLeast } from '../../hw-gen/hdl/logic.ts';
import { Body, type Module, defineModule, portsOf } from '../../hw-gen/hdl/module.ts';
import { BIT, below, bits } from '../../hw-gen/hdl/range.ts';
import { counter } from '../../hw-gen/hdl/sequential.ts';
import { mux, signal } from '../../hw-gen/hdl/signal.ts';
import { stateMachine } from '../../hw-gen/hdl/state-machine.ts';
import { type StreamType, link, streamType } from '../../hw-gen/hdl/stream.ts';
import { type Edit, edited, partOf, redefine, stuck, withoutReset } from '../../hw-gen/hdl/variant.ts';
import { writeVerilog } from '../../hw-gen/hdl/verilog.ts';
import { scratchFolder } from '../support/cli.ts';
import { SPEC, play } from '../support/hdl.ts';

const textOf = (module: Module) => writeVerilog(module, '')['top.v']!;

async function expectCleanLint(module: Module) {
  const files = writeVerilog(module, '');
  const cwd = scratchFolder(files);
  for (const defines of [[], ['-DSYNTHESIS']]) {
    await execa({ cwd })`verilator --lint-only -Wall --default-language 1364-2005 ${defines} ${Object.keys(files)}`;
  }
}

describe('names', () => {
  const op = defineEnum('op', ['idle', 'add', 'SHA3-256']);

  test('constants, members and fields keep their names, at any width', async () => {
    const module = defineModule(SPEC, (_, { a }) => ({
      y: mux(op.is(field(a, 'op', 1, 2), 'add', 'SHA3-256'), a.add(constant('step', 5, '2 + 3')), constant('low', -2))
        .add(a.add(constant('wide', 257)).low(3))
        .reinterpret(bits(6)),
    }));
    const text = textOf(module);
    expect(text).toContain("localparam [2:0] STEP = 3'd5;  // 2 + 3");
    expect(text).toContain('a[OP_LSB +: OP_BITS] == OP_ADD');
    await expectCleanLint(module);
    const registered = defineModule(SPEC, (m, inputs) => ({
      y: m.register('y', m.instance('inner', { ...module, name: 'inner' }).connect(inputs).y, { reset: 0 }),
    }));
    expect((await play(registered, [0, 0, 2, 4, 6])).stdout).toBe('63 0 10 14 5 ');
  });

  test('an unknown member, a field past its word and two constants of one name are refused', () => {
    expect(() => op.of('sub' as 'add')).toThrow('op has no "sub": it has idle, add, SHA3-256');
    expect(() => field(new Body('top').net('a', bits(4)), 'op', 3, 2)).toThrow('does not fit a word of 4 bits');
    const twice = defineModule(SPEC, (_, { a }) => ({ y: a.add(constant('k', 1)).add(constant('k', 2)) }));
    expect(() => textOf(twice)).toThrow('top has two constants named K');
  });
});

test.each<[string, (m: Body) => unknown]>([
  ['top.w is never driven', (m) => [m.declare('w', BIT), m.finish({})]],
  ['top.w has two drivers', (m) => [m.declare('w', BIT)].map((w) => [m.drive(w, m.rst), m.drive(w, m.rst)])],
  ['top.w has two drivers', (m) => m.drive(m.wire('w', m.rst), m.rst)],
  ['top.w has two drivers', (m) => m.cell('c', { type: 'C', inputs: {}, outputs: { O: m.wire('w', m.rst) } })],
  ['top.r is a reg, so it takes `update`', (m) => m.drive(m.state('r', BIT), m.rst)],
  ['under reset, top.r holds [0, 1], but is given [2, 2]', (m) => m.update(m.state('r', BIT), m.rst, { reset: 2 })],
  ['top.table has the name of a Verilog keyword', (m) => m.wire('table', m.rst)],
  ['top.logic has the name of a Verilog keyword', (m) => m.wire('logic', m.rst)],
  ['atLeast cannot compare a signal in [0, 15] with 16', (m) => atLeast(m.net('a', bits(4)), 16)],
  ['top.never can never hold: why', (m) => m.assert('never', signal(0), 'why')],
  ['no transition of top.fsm leads to "b"', (m) => stateMachine(m, 'fsm', ['a', 'b']).transitions({})],
])('%s', (message, mistake) => expect(() => mistake(new Body('top'))).toThrow(message));

describe('assertions', () => {
  const module = defineModule(SPEC, (m, { a }) => {
    m.assert('no_repeat', a.equals(m.register('previous', a)).not(), '100% "new" values');
    return { y: mux(a.bit(0), a.assume(below(8)), 0) };
  });

  test('are silent before reset, in it, on X and where the value is not chosen', async () => {
    expect(await play(module, [9, 9, "'bx", 3, 10])).toMatchObject({ exitCode: 0 });
  });

  test.each([
    [[0, 0, 3, 3], 'Assertion failed in bench.dut: 100% "new" values'],
    [[0, 0, 9], 'Assertion failed in bench.dut: a value for y is outside [0, 7]'],
  ])('fail the run on %j', async (values, message) => {
    expect(await play(module, values)).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(message) });
  });

  test('are hidden from synthesis, with all that only they need', async () => {
    expect(textOf(module).split('`ifdef SYNTHESIS')[0]).not.toMatch(/previous|always/);
    await expectCleanLint(module);
  });
});

test('a state machine takes the first way out that is open, and otherwise stays', async () => {
  const module = defineModule(SPEC, (m, { a }) => {
    const { is, transitions } = stateMachine(m, 'fsm', ['idle', 'left', 'right']);
    transitions({
      idle: [
        [a.bit(0), 'left'],
        [a.bit(1), 'right'],
      ],
      left: [[a.bit(2), 'idle']],
      right: [[signal(1), 'left']],
    });
    return {
      y: mux(is('idle'), 1, 0)
        .add(mux(is('left'), 2, 0))
        .add(mux(is('right'), 4, 0)),
    };
  });
  expect((await play(module, [0, 0, 0, 3, 3, 4, 2, 0])).stdout).toMatch(/ 1 1 2 2 1 4 2 $/);
});

test.each([
  [3, / 0 1 2 2 0 1 $/],
  [4, / 0 1 2 2 3 0 $/],
])('a counter wraps at %i', async (period, counts) => {
  const module = defineModule(SPEC, (m, { a }) => ({ y: counter(m, 'count', period, a.bit(0)).count }));
  expect((await play(module, [0, 0, 1, 1, 0, 1, 1])).stdout).toMatch(counts);
});

describe('streams', () => {
  const nibbles = streamType({ data: [bits(4), 'a nibble'] }, { stalls: true });
  const eager = streamType({ data: [bits(4), 'a nibble'] }, { stalls: false });
  const through = (from: StreamType, to: StreamType) =>
    defineModule(
      { name: 'pipe', doc: 'A test.', sinks: { in: [from, 'input'] }, sources: { out: [to, 'output'] } },
      (_m, _inputs, { sinks, sources }) => link(sinks.in, sources.out),
    );

  test('flatten to described ports, with a ready only where they stall', () => {
    expect(portsOf(through(nibbles, eager)).map(({ direction, name, doc }) => `${direction} ${name}: ${doc}`)).toEqual([
      'input in_valid: input: a beat is offered',
      'input in_data: a nibble',
      'output in_ready: input: a beat can be taken',
      'output out_valid: output: a beat moves; it cannot wait',
      'output out_data: a nibble',
    ]);
  });

  test.each([
    [{ data: [bits(3), 'a field'] }, '"data" holds [0, 7], but is given [0, 15]'],
    [{ data: [bits(4), 'a field'], last: [BIT, 'a field'] }, 'the sender has no "last"'],
    [{}, 'the receiver has no "data"'],
  ] as const)('a link to %o is refused', (payload, reason) => {
    const other = streamType<string>(payload, { stalls: true });
    expect(() => through(nibbles, other)).toThrow(`cannot link pipe.in to pipe.out: ${reason}`);
  });

  test('an end that is left open, or connected twice, is refused', () => {
    const withChild = (connections: number) =>
      defineModule(SPEC, (m, { a }) => {
        const { sinks, sources } = m.instance('child', through(nibbles, nibbles));
        sinks.in.send(a.bit(0), { data: a });
        for (let i = 0; i < connections; i++) sources.out.accept(a.bit(1));
        return { y: a };
      });
    expect(() => withChild(0)).toThrow('top.child.out is never connected');
    expect(() => withChild(2)).toThrow('top.child.out is connected twice');
  });

  test('a beat that cannot wait must be taken', async () => {
    const module = defineModule(SPEC, (m, { a }) => {
      const { sinks, sources } = m.instance('child', through(eager, nibbles));
      sinks.in.send(a.bit(0), { data: a });
      sources.out.accept(a.bit(1));
      return { y: sources.out.payload.data };
    });
    await expectCleanLint(module);
    expect((await play(module, [0, 0, 3, 2, 0])).exitCode).toBe(0);
    expect((await play(module, [0, 0, 1])).stdout).toContain('bench.dut.child: a beat of in was lost');
  });
});

describe('variants', () => {
  const child = defineModule({ ...SPEC, name: 'top_child' }, (m, { a }) => ({
    y: m.register('held', m.wire('sum', a.add(1)), { reset: 0 }),
  }));
  const top = defineModule(SPEC, (m, inputs) => m.instance('child', child).connect(inputs));

  test.each<[string, Edit[], string]>([
    ['nothing', [], '3 0 5 '],
    ['a wire', [redefine(child, 'sum', (old, net) => old.add(net('a')))], '5 0 9 '],
    ["a register's next value", [stuck(child, 'held', 7)], '7 0 7 '],
    ['a reset', [withoutReset(child, 'held')], '3 4 5 '],
    ['an input', [stuck(child, 'a', 1)], '2 0 2 '],
    ["an instance's output", [redefine(top, 'child_y', (old) => old.add(1))], '4 1 6 '],
    ['an output', [redefine(top, 'y', (old, _, m) => m.register('late', old))], 'x 3 0 '],
  ])('change %s, and leave the original alone', async (_, edits, values) => {
    const before = writeVerilog(top, '');
    expect((await play(edited(top, edits), [2, 3, 4])).stdout).toBe(values);
    expect(writeVerilog(edited(top, []), '')).toEqual(before);
  });

  test('refuse a net or a module that is not there', () => {
    expect(() => edited(top, [stuck(child, 'sun', 0)])).toThrow('top_child has no net sun');
    expect(() => partOf(top, '_orphan')).toThrow('there is no module top_orphan');
  });
});
