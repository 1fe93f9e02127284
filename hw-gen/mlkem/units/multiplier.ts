/**
 * MultiplyNTTs, added up along a row. Each coefficient of a product has two terms (FIPS 203, algorithm 12):
 *
 *     c0 = a0·b0 + a1·(γ·b1)        c1 = a0·b1 + a1·b0
 *
 * With whole pairs in a beat, both terms are made at once. A single lane makes one in each of two passes.
 */
import { GAMMAS } from '../../../src/mlkem/model/field.ts';
import { Q } from '../../../src/mlkem/params.ts';
import { times } from '../../../src/times.ts';
import { COEFFICIENT, COEFFICIENT_BITS, fromWord, toWord, wordOf } from '../../arith/coefficient.ts';
import { type Arithmetic, multiplyModQ, reduceModQ } from '../../arith/modular-multiplier.ts';
import { all } from '../../hdl/logic.ts';
import { Pipeline, type Pipelined, definePipeline } from '../../hdl/pipeline.ts';
import { BIT } from '../../hdl/range.ts';
import { between, counter } from '../../hdl/sequential.ts';
import { type Signal, concat, mux, signal } from '../../hdl/signal.ts';
import { type FlagField, type NumberField, flag, numberBelow } from '../../machine/fields.ts';
import type { StreamType } from '../../hdl/stream.ts';
import { type PortSpec, type Programmable, defineUnit } from '../../machine/unit.ts';
import { rom } from '../../tech/memory.ts';
import { multiplier as dsp } from '../../tech/multiplier.ts';
import { type Shape, polynomialStream, slottedStream } from '../shape.ts';
import { polynomialRam, slotAddress } from './polynomial-memory.ts';

/** How many polynomials each memory holds: a power of two. */
export type Capacities = Readonly<Record<'matrix' | 'vector', number>>;

type MultiplierFields = Record<'matrix' | 'vector' | 'erased', NumberField> & Record<'first' | 'erase', FlagField>;
const fieldsOf = ({ matrix, vector }: Capacities): MultiplierFields => ({
  matrix: numberBelow(matrix, 'the slot of one factor'),
  vector: numberBelow(vector, 'the slot of the other'),
  first: flag('the product starts a new sum'),
  erase: flag('write zeros to the sum, and to one slot of each memory'),
  erased: numberBelow(Math.max(matrix, vector), 'that slot'),
});
export type Multiplier = Programmable<MultiplierFields>;

function twister(arithmetic: Arithmetic): Pipelined<'a' | 'b', 'p'> {
  const named = { ...arithmetic, prefix: `${arithmetic.prefix}_twist` };
  const operand = [COEFFICIENT, 'a factor'] as const;
  const spec = {
    name: named.prefix,
    doc: 'Multiplication modulo q.',
    inputs: { a: operand, b: operand },
    outputs: { p: 'a * b mod q' },
  };
  return definePipeline(spec, named, (pipe, { a, b }) => ({ p: multiplyModQ(pipe, named, a, b) }));
}

/** For each lane, the factors of its terms. */
type Terms = (readonly [Signal, Signal])[][];

interface Operands {
  readonly pipe: Pipeline;
  readonly prefix: string;
  readonly count: Signal;
  readonly twist: (name: string, b: Signal, gamma: Signal) => Signal;
  readonly readVector: (beat: Signal) => Signal[];
  /** The beat arrives together with `partner`. */
  readonly readMatrix: (beat: Signal, partner: Signal) => Signal[];
}

function gammaRom({ pipe, prefix }: Operands, rows: readonly (readonly number[])[], address: Signal): Signal[] {
  const words = rows.map((row) => ({
    value: row.reduceRight((word, value) => (word << BigInt(COEFFICIENT_BITS)) | BigInt(value), 0n),
    doc: row.join(', '),
  }));
  const doc = `For each pair i of coefficients, gamma = 17^(2 BitRev7(i) + 1) mod ${Q}.`;
  const word = rom(pipe.m, { prefix }, 'gammas', { doc, words, address });
  return fromWord(pipe.place(word, 1).reinterpret(wordOf(rows[0]!.length)));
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

export function multiplier(arithmetic: Arithmetic, shape: Shape, capacities: Capacities): Multiplier {
  const { lanes, beats } = shape;
  const passes = lanes % 2 === 0 ? 1 : 2;
  const twisting = twister(arithmetic);
  const named = { ...arithmetic, prefix: `${arithmetic.prefix}_term` };
  const product = dsp(named, COEFFICIENT, COEFFICIENT);
  const memoryPort = (name: keyof Capacities): PortSpec<StreamType<'data' | 'slot'>> => ({
    type: slottedStream(shape, capacities[name]),
    doc: `into the ${name} memory; zero during erasure`,
    passive: true,
  });
  /** Whether a count of beats is in the second of two passes. */
  const inSecondPass = (count: Signal): Signal => (passes === 1 ? signal(0) : count.bit(count.width - 1));

  return defineUnit({
    doc: 'Multiplies a polynomial of the matrix memory by one of the vector memory, and adds the product to a sum. The next instruction may start while this one is still in the pipeline.',
    fields: fieldsOf(capacities),
    sinks: { matrix: memoryPort('matrix'), vector: memoryPort('vector') },
    sources: { out: { type: polynomialStream(shape), doc: 'the sum so far', routed: true } },
    secrets: {
      heldIn: 'the matrix memory, the vector memory and the sum',
      erasedBy: times(Math.max(capacities.matrix, capacities.vector), (erased) => ({ erase: true, erased })),
    },
    build(m, { start, held, sinks, sources, prefix }) {
      const pipe = new Pipeline(m, arithmetic);
      const busy = pipe.control(m.state('busy', BIT));
      const { count, last } = counter(m, 'count', passes * beats, busy);
      between(m, busy, start, last);
      const erasing = pipe.steady(held.value('erase'));

      const read = (name: keyof Capacities, beat: Signal, arrival?: number): Signal[] => {
        const slots = capacities[name];
        const memory = polynomialRam(arithmetic, shape, name, slots);
        const stage = arrival === undefined ? 0 : arrival - memory.latency;
        const { valid, payload } = sinks[name];
        const writing = m.wire(`${name}_writing`, valid.or(busy.and(erasing)));
        const filled = counter(m, `${name}_filled`, beats, writing).count;
        const { read_data } = m.instance(`${name}_memory`, memory.module).connect({
          write_enable: writing,
          write_address: slotAddress(slots, mux(erasing, held.value('erased'), payload.slot), filled),
          write_data: payload.data,
          read_address: pipe.at(pipe.wire(`${name}_address`, slotAddress(slots, held.value(name), beat)), stage),
        });
        return fromWord(pipe.place(read_data, stage + memory.latency));
      };
      const operands: Operands = {
        pipe,
        prefix,
        count,
        twist: (name, a, b) => pipe.through(name, twisting, { a, b }).p,
        readVector: (beat) => read('vector', beat),
        readMatrix: (beat, partner) => read('matrix', beat, pipe.stageOf(partner)),
      };
      const terms = passes === 1 ? termsInOnePass(operands, lanes) : termsInTwoPasses(operands);
      const products = terms.map((factors, i) =>
        factors.map(([a, b], t) => pipe.through(`term${i}_${t}`, product, { a, b }).p),
      );

      m.comment('The sums. Each is reduced once, with all its terms.');
      const memory = polynomialRam(arithmetic, shape, 'sum', 1);
      const ram = m.instance('sums', memory.module);
      const arrival = pipe.stageOf(...products.flat());
      const old = fromWord(pipe.place(ram.outputs.read_data, arrival));
      const fresh = pipe.wire('fresh', held.value('first').and(inSecondPass(count).not()));
      const sums = products.map((some, i) => {
        const total = some.reduce((sum, term) => sum.add(term), mux(fresh, 0, old[i]!));
        return reduceModQ(pipe, named, `reducer${i}`, pipe.register(`total${i}`, mux(erasing, 0, total)));
      });
      const latency = pipe.stageOf(...sums);
      const write = pipe.at(busy, latency);
      const written = counter(m, 'written', passes * beats, write).count;
      ram.connect({
        read_address: counter(m, 'fetched', beats, pipe.at(busy, arrival - memory.latency)).count,
        write_enable: write,
        write_address: written.low(Math.log2(beats)),
        write_data: toWord(sums),
      });

      m.comment('The pipeline is shorter than an instruction, so the route can change in the gap between two results.');
      const route = m.register('route', held.route('out'), { enable: write.not() });
      const inLastPass = passes === 1 ? signal(1) : inSecondPass(written);
      sources.out.send(all(write, inLastPass, route.equals(0).not()), { data: toWord(sums) });
      return {
        busy,
        routes: { out: route },
        timing: () => ({ work: passes * beats, latency, tail: 1 }),
      };
    },
  });
}
