/** Adds a polynomial to one that it keeps, and then keeps the sum or sends it on: Compress and ByteEncode. */
import { Q } from '../../../src/mlkem/params.ts';
import { COEFFICIENT_BITS, addQIfNegative, fromWord, toWord } from '../../arith/coefficient.ts';
import { fractionOfQ } from '../../arith/scale.ts';
import { times } from '../../../src/times.ts';
import { any, oneOf } from '../../hdl/logic.ts';
import { type Module, defineModule } from '../../hdl/module.ts';
import { Pipeline } from '../../hdl/pipeline.ts';
import { BIT } from '../../hdl/range.ts';
import { type Signal, mux, signal } from '../../hdl/signal.ts';
import { repack } from './gearbox.ts';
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

export function adder(
  context: UnitContext,
): Module<UnitInput | 'in_valid' | 'in_data', 'busy' | 'out_valid' | 'out_data'> {
  const { arithmetic, layout, shape } = context;
  const spec = {
    name: `${arithmetic.prefix}_adder`,
    doc: 'Takes a polynomial alone, adds it to one in its memory, or subtracts it from that. The result goes to the memory, or is compressed and encoded.',
    inputs: { ...unitPorts(layout), in_valid: [BIT, ''], in_data: beatPort(shape) },
    outputs: { busy: '', out_valid: '', out_data: 'a word for the store' },
  } as const;
  const memory = polynomialRam(context, 'addend', shape.slots.adder);

  return defineModule(spec, (m, inputs) => {
    const held = new Held(m, layout, inputs);
    const pipe = new Pipeline(m, arithmetic);
    const [alone, subtracting] = [pipe.steady(held.is('old', 'none')), pipe.steady(held.is('old', 'subtract'))];
    const [keeping, widths, slot] = [held.is('bits', 'keep'), held.widths(), held.number('slot')];
    const valid = pipe.control(inputs.in_valid);
    const { count, last } = beatCounter(m, 'count', shape.beats, valid);
    const taking = between(m, m.state('taking', BIT), inputs.start, last);
    const ram = m.instance('memory', memory.module);
    const old = fromWord(pipe.place(ram.outputs.read_data, memory.latency));
    const sums = fromWord(inputs.in_data).map((x, i) => {
      const term = pipe.register(`term${i}`, mux(subtracting, signal(0).subtract(x), x.subtract(Q)));
      return pipe.register(
        `sum${i}`,
        addQIfNegative(pipe.register(`signed_sum${i}`, mux(alone, 0, old[i]!).add(term))),
      );
    });
    const write = m.wire('write', pipe.at(valid, pipe.stageOf(...sums)).and(keeping));
    const address = (beat: Signal): Signal => slotAddress(shape.slots.adder, slot, beat);
    ram.connect({
      read_address: address(count),
      write_enable: write,
      write_address: address(beatCounter(m, 'written', shape.beats, write).count),
      write_data: toWord(sums),
    });

    m.comment('Compress: the top bits of x / q, rounded.');
    const lossy = widths.filter(([, width]) => width < COEFFICIENT_BITS);
    const half = pipe.steady(
      m.wire('half', oneOf(lossy.map(([flag, width]) => [flag, 2 ** (COEFFICIENT_BITS - 1 - width)]))),
    );
    const compressing = pipe.steady(m.wire('compressing', any(...lossy.map(([flag]) => flag))));
    const fields = sums.map((sum, i) => {
      const rounded = lossy.length > 0 ? fractionOfQ(pipe, `fraction${i}_`, sum).add(half) : sum;
      return pipe.register(`field${i}`, mux(compressing, rounded, sum).low(COEFFICIENT_BITS));
    });
    const flight = times(pipe.stageOf(...fields), (stage) => pipe.at(valid, stage + 1));
    const packed = repack(m, widths, fields, flight.at(-1)!.and(keeping.not()));
    return { busy: any(taking, ...flight, packed.busy), out_valid: packed.valid, out_data: packed.word };
  });
}
