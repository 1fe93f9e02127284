/** Adds a polynomial to one that it keeps, and then keeps the sum or sends it on: Compress and ByteEncode. */
import { Q } from '../../../src/mlkem/params.ts';
import { times } from '../../../src/times.ts';
import { COEFFICIENT_BITS, addQIfNegative, fromWord, toWord } from '../../arith/coefficient.ts';
import type { Arithmetic } from '../../arith/modular-multiplier.ts';
import { fractionOfQ } from '../../arith/scale.ts';
import { any, oneOf } from '../../hdl/logic.ts';
import { Pipeline } from '../../hdl/pipeline.ts';
import { BIT } from '../../hdl/range.ts';
import { between, counter } from '../../hdl/sequential.ts';
import { type Signal, mux, signal } from '../../hdl/signal.ts';
import { type ChoiceField, type NumberField, choice, numberBelow } from '../../machine/fields.ts';
import { type Programmable, defineUnit } from '../../machine/unit.ts';
import { type Shape, polynomialStream, wordStream } from '../shape.ts';
import { BIT_COUNTS, REPACK_LATENCY, type Widths, repack } from './gearbox.ts';
import { polynomialRam, slotAddress } from './polynomial-memory.ts';

type AdderFields = {
  action: ChoiceField<'take' | 'add' | 'subtract' | 'erase'>;
  slot: NumberField;
  bits: ChoiceField<'keep' | number>;
};
const fieldsOf = (slots: number): AdderFields => ({
  action: choice(
    ['take', 'add', 'subtract', 'erase'],
    "take the polynomial alone; add it to the slot's; subtract it from that; or take zeros",
  ),
  slot: numberBelow(slots, 'of the memory'),
  bits: choice(['keep', ...BIT_COUNTS], 'keep the result in the slot, or encode it with this many bits'),
});
export type Adder = Programmable<AdderFields>;

/** Compress: the top bits of x / q, rounded. */
function compress(pipe: Pipeline, widths: Widths, sums: readonly Signal[]): Signal[] {
  const lossy = widths.filter(([, width]) => width < COEFFICIENT_BITS);
  const halves = lossy.map(([flag, width]) => [flag, 2 ** (COEFFICIENT_BITS - 1 - width)] as const);
  const half = pipe.steady(pipe.m.wire('half', oneOf(halves)));
  const compressing = pipe.steady(pipe.m.wire('compressing', any(...lossy.map(([flag]) => flag))));
  return sums.map((sum, i) => {
    const rounded = lossy.length > 0 ? fractionOfQ(pipe, `fraction${i}_`, sum).add(half) : sum;
    return pipe.register(`field${i}`, mux(compressing, rounded, sum).low(COEFFICIENT_BITS));
  });
}

export function adder(arithmetic: Arithmetic, shape: Shape, slots: number): Adder {
  const memory = polynomialRam(arithmetic, shape, 'addend', slots);
  return defineUnit({
    doc: 'Takes a polynomial alone, adds it to one in its memory, or subtracts it from that. The result goes to the memory, or is compressed and encoded.',
    fields: fieldsOf(slots),
    sinks: { in: { type: polynomialStream(shape), doc: 'the polynomial; zero during erasure' } },
    sources: { out: { type: wordStream(shape, false), doc: 'the encoded result' } },
    secrets: {
      heldIn: 'noise, the message, and sums of them',
      erasedBy: times(slots, (slot) => ({ action: 'erase', slot, bits: 'keep' }) as const),
    },
    build(m, { start, held, sinks, sources }) {
      const pipe = new Pipeline(m, arithmetic);
      const alone = pipe.steady(held.is('action', 'take', 'erase'));
      const subtracting = pipe.steady(held.is('action', 'subtract'));
      const [keeping, slot] = [held.is('bits', 'keep'), held.value('slot')];
      const widths = held
        .options('bits')
        .flatMap((width) => (width === 'keep' ? [] : [[held.is('bits', width), width] as const]));
      const taking = m.state('taking', BIT);
      sinks.in.accept(taking);
      const valid = pipe.control(m.wire('valid', sinks.in.valid.or(taking.and(held.is('action', 'erase')))));
      const { count, last } = counter(m, 'count', shape.beats, valid);
      between(m, taking, start, last);

      const ram = m.instance('memory', memory.module);
      const old = fromWord(pipe.place(ram.outputs.read_data, memory.latency));
      const sums = fromWord(sinks.in.payload.data).map((x, i) => {
        const term = pipe.register(`term${i}`, mux(subtracting, signal(0).subtract(x), x.subtract(Q)));
        const signedSum = pipe.register(`signed_sum${i}`, mux(alone, 0, old[i]!).add(term));
        return pipe.register(`sum${i}`, addQIfNegative(signedSum));
      });
      const write = m.wire('write', pipe.at(valid, pipe.stageOf(...sums)).and(keeping));
      ram.connect({
        read_address: slotAddress(slots, slot, count),
        write_enable: write,
        write_address: slotAddress(slots, slot, counter(m, 'written', shape.beats, write).count),
        write_data: toWord(sums),
      });

      m.comment('Compress and encode.');
      const fields = compress(pipe, widths, sums);
      const inFlight = times(pipe.stageOf(...fields), (stage) => pipe.at(valid, stage + 1));
      const packed = repack(m, widths, fields, inFlight.at(-1)!.and(keeping.not()));
      sources.out.send(packed.valid, { data: packed.word });
      return {
        busy: m.register('busy', any(start, taking, ...inFlight.slice(0, -1), packed.staysBusy), { reset: 0 }),
        timing: ({ bits }) => {
          const latency = inFlight.length + (bits === 'keep' ? 0 : REPACK_LATENCY);
          return { work: shape.beats, latency, tail: latency + 1 };
        },
      };
    },
  });
}
