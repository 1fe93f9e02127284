/**
 * MultiplyNTTs, added up along a row. Each coefficient of a product has two terms (FIPS 203, algorithm 12):
 *
 *     c0 = a0·b0 + a1·(γ·b1)        c1 = a0·b1 + a1·b0
 *
 * With whole pairs in a beat, both terms are made at once. A single lane makes one in each of two passes.
 */
import { GAMMAS } from '../../../src/mlkem/model/field.ts';
import { COEFFICIENT, COEFFICIENT_BITS, fromWord, toWord, wordOf } from '../../arith/coefficient.ts';
import { type Arithmetic, multiplyModQ, reduceModQ } from '../../arith/modular-multiplier.ts';
import { times } from '../../../src/times.ts';
import { pack } from '../../hdl/logic.ts';
import { type Module, defineModule } from '../../hdl/module.ts';
import { Pipeline, type Pipelined, definePipeline } from '../../hdl/pipeline.ts';
import { BIT, type Range, bits } from '../../hdl/range.ts';
import { type Signal, concat, mux, signal } from '../../hdl/signal.ts';
import { multiplier as dsp } from '../../tech/multiplier.ts';
import {
  Held,
  type UnitContext,
  type UnitInput,
  beatCounter,
  beatPort,
  between,
  polynomialRam,
  slotAddress,
  unitPorts,
} from './unit.ts';
import { rom } from '../../tech/memory.ts';

function twister(arithmetic: Arithmetic): Pipelined<'a' | 'b', 'p'> {
  const named = { ...arithmetic, prefix: `${arithmetic.prefix}_twist` };
  const operand = [COEFFICIENT, ''] as const;
  const spec = {
    name: named.prefix,
    doc: 'Multiplication modulo q.',
    inputs: { a: operand, b: operand },
    outputs: { p: '' },
  };
  return definePipeline(spec, named, (pipe, { a, b }) => ({ p: multiplyModQ(pipe, named, a, b) }));
}

/** For each lane, the factors of its terms. */
type Terms = (readonly [Signal, Signal])[][];

interface Operands {
  readonly pipe: Pipeline;
  readonly count: Signal;
  readonly twist: (name: string, b: Signal, gamma: Signal) => Signal;
  readonly readVector: (beat: Signal) => Signal[];
  /** The beat arrives together with `partner`. */
  readonly readMatrix: (beat: Signal, partner: Signal) => Signal[];
}

function gammaRom({ pipe }: Operands, rows: readonly (readonly number[])[], index: Signal): Signal[] {
  const words = rows.map((row) => ({
    value: row.reduceRight((word, value) => (word << BigInt(COEFFICIENT_BITS)) | BigInt(value), 0n),
    doc: row.join(', '),
  }));
  return fromWord(
    pipe
      .place(rom(pipe.m, { prefix: pipe.m.moduleName }, 'gammas', { doc: 'The gammas.', words, address: index }), 1)
      .reinterpret(wordOf(rows[0]!.length)),
  );
}

function termsInOnePass(operands: Operands, lanes: number): Terms {
  const { count, twist, readVector, readMatrix } = operands;
  const pairs = lanes / 2;
  const gammas = gammaRom(
    operands,
    times(GAMMAS.length / pairs, (beat) => GAMMAS.slice(beat * pairs, (beat + 1) * pairs)),
    count,
  );
  const b = readVector(count);
  const twisted = gammas.map((gamma, pair) => twist(`twist${pair}`, b[2 * pair + 1]!, gamma));
  const a = readMatrix(count, twisted[0]!);
  return times(lanes, (i) => [
    [a[i & ~1]!, b[i]!],
    [a[i | 1]!, i % 2 === 0 ? twisted[i / 2]! : b[i - 1]!],
  ]);
}

function termsInTwoPasses(operands: Operands): Terms {
  const { count, twist, readVector, readMatrix } = operands;
  const [second, pair, odd] = [count.bit(count.width - 1), count.slice(1, count.width - 2), count.bit(0)];
  const [gamma] = gammaRom(
    operands,
    [...GAMMAS, 1].map((value) => [value]),
    mux(second.and(odd.not()), pair, GAMMAS.length),
  );
  const b = twist('twist', readVector(concat(pair, odd.xor(second)))[0]!, gamma!);
  return [[[readMatrix(concat(pair, second), b)[0]!, b]]];
}

type Input = UnitInput | `${'matrix' | 'vector'}_${'valid' | 'slot' | 'data'}`;

/** `sinks` gives the order of the bits of `valid`. */
export function multiplier(context: UnitContext, sinks: readonly string[]): Module<Input, 'busy' | 'valid' | 'data'> {
  const { arithmetic, layout, shape } = context;
  const { lanes, beats, slots } = shape;
  const slotPort = (count: number): readonly [Range, string] => [bits(Math.max(1, Math.log2(count))), ''];
  const spec = {
    name: `${arithmetic.prefix}_multiplier`,
    doc: 'Multiplies a polynomial of the matrix memory by one of the vector memory, and adds the product to a sum. The next instruction may start while this one is still in the pipeline.',
    inputs: {
      ...unitPorts(layout),
      matrix_valid: [BIT, 'write a beat'],
      matrix_slot: slotPort(slots.matrix),
      matrix_data: beatPort(shape),
      vector_valid: [BIT, 'write a beat'],
      vector_slot: slotPort(slots.vector),
      vector_data: beatPort(shape),
    },
    outputs: { busy: '', valid: `from bit 0 up, for ${sinks.join(', ')}`, data: 'the sum so far' },
  } as const;
  const twisting = twister(arithmetic);
  const named = { ...arithmetic, prefix: `${arithmetic.prefix}_term` };
  const product = dsp(named, COEFFICIENT, COEFFICIENT);

  return defineModule(spec, (m, inputs) => {
    const held = new Held(m, layout, inputs);
    const pipe = new Pipeline(m, arithmetic);
    const busy = m.state('busy', BIT);
    const { count, last } = beatCounter(m, 'count', lanes === 1 ? 2 * beats : beats, busy);
    between(m, pipe.control(busy), inputs.start, last);

    const read = (name: 'matrix' | 'vector', beat: Signal, arrival?: number): Signal[] => {
      const memory = polynomialRam(context, name, slots[name]);
      const stage = arrival === undefined ? 0 : arrival - memory.latency;
      const filling = beatCounter(m, `${name}_filled`, beats, inputs[`${name}_valid`]).count;
      const address = pipe.wire(
        `${name}_address`,
        slotAddress(slots[name], held.value(`${name}_operand`, layout.number(inputs.argument, name)), beat),
      );
      const { read_data } = m.instance(name, memory.module).connect({
        write_enable: inputs[`${name}_valid`],
        write_address: slotAddress(slots[name], inputs[`${name}_slot`], filling),
        write_data: inputs[`${name}_data`],
        read_address: pipe.at(address, stage),
      });
      return fromWord(pipe.place(read_data, stage + memory.latency));
    };
    const operands: Operands = {
      pipe,
      count,
      twist: (name, a, b) => pipe.through(name, twisting, { a, b }).p,
      readVector: (beat) => read('vector', beat),
      readMatrix: (beat, partner) => read('matrix', beat, pipe.stageOf(partner)),
    };
    const terms = lanes === 1 ? termsInTwoPasses(operands) : termsInOnePass(operands, lanes);
    const products = terms.map((factors, i) =>
      factors.map(([a, b], t) => pipe.through(`term${i}_${t}`, product, { a, b }).p),
    );

    m.comment('The sums. Each is reduced once, with all its terms.');
    const [inFirstPass, inLastPass] =
      lanes === 1 ? [count.bit(count.width - 1).not(), count.bit(count.width - 1)] : [signal(1), signal(1)];
    const memory = polynomialRam(context, 'sum', 1);
    const ram = m.instance('sums', memory.module);
    const arrival = pipe.stageOf(...products.flat());
    const old = fromWord(pipe.place(ram.outputs.read_data, arrival));
    const fresh = pipe.wire('fresh', held.number('first').and(inFirstPass));
    const sums = products.map((some, i) =>
      reduceModQ(
        pipe,
        named,
        `reducer${i}`,
        pipe.register(
          `total${i}`,
          some.reduce((sum, term) => sum.add(term), mux(fresh, 0, old[i]!)),
        ),
      ),
    );
    const end = pipe.stageOf(...sums);
    const write = pipe.at(busy, end);
    ram.connect({
      read_address: beatCounter(m, 'fetched', beats, pipe.at(busy, arrival - memory.latency)).count,
      write_enable: write,
      write_address: beatCounter(m, 'written', beats, write).count,
      write_data: toWord(sums),
    });
    const sent = mux(
      busy.and(inLastPass),
      pack(
        sinks.map((sink) => held.is('to', sink)),
        1,
      ),
      0,
    ).low(sinks.length);
    return { busy, valid: pipe.at(pipe.control(pipe.wire('sent', sent)), end), data: toWord(sums) };
  });
}
