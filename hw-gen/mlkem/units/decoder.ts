/** From bytes to coefficients: SampleNTT, SamplePolyCBD, ByteDecode and Decompress. */
import { Q } from '../../../src/mlkem/params.ts';
import { COEFFICIENT_BITS, addQIfNegative, toWord } from '../../arith/coefficient.ts';
import { timesQ } from '../../arith/scale.ts';
import { times } from '../../../src/times.ts';
import { all, any, atLeast, oneOf, pack } from '../../hdl/logic.ts';
import { type Body, type Module, defineModule } from '../../hdl/module.ts';
import { Pipeline } from '../../hdl/pipeline.ts';
import { BIT, below, bits } from '../../hdl/range.ts';
import { type Signal, concat, mux, signal, table } from '../../hdl/signal.ts';
import { unpack } from './gearbox.ts';
import { Held, type UnitContext, type UnitInput, beatCounter, between, unitPorts } from './unit.ts';

/** Closes the gaps that rejected candidates leave. Each goes to the next free lane, and waits there for a whole beat. */
function compact(
  m: Body,
  run: Signal,
  candidates: readonly Signal[],
  accepted: readonly Signal[],
): { valid: Signal; fields: Signal[] } {
  const lanes = candidates.length;
  if (lanes === 1) return { valid: accepted[0]!, fields: [...candidates] };
  const filled = m.state('filled', below(lanes));
  const ahead = (i: number): Signal => {
    const counts = times(lanes << i, (index) => (index >> i) + ones(index % 2 ** i));
    return m.wire(`ahead${i}`, table(concat(filled, ...accepted.slice(0, i).toReversed()), counts));
  };
  const places = times(lanes + 1, (i) => (i === 0 ? filled : ahead(i)));
  m.update(filled, mux(run, places[lanes]!.low(filled.width), 0));
  const fields = times(lanes, (lane) => {
    const hits = accepted.map((flag, i) =>
      m.wire(`lands${i}_in${lane}`, flag.and(places[i]!.low(filled.width).equals(lane))),
    );
    const routed = m.wire(`routed${lane}`, oneOf(hits.map((hit, i) => [hit, candidates[i]!])));
    if (lane === lanes - 1) return routed;
    return mux(atLeast(filled, lane + 1), m.register(`waiting${lane}`, routed, { enable: any(...hits) }), routed);
  });
  return { valid: places[lanes]!.bit(filled.width), fields };
}

function ones(value: number): number {
  return value.toString(2).replaceAll('0', '').length;
}

/** The ones in the lower half of the field's top 4 or 6 bits, less those in the upper half. */
function binomial(pipe: Pipeline, name: string, field: Signal, sixBits: Signal): Signal {
  const bit = (i: number): Signal => field.bit(COEFFICIENT_BITS - 6 + i);
  const count = (half: string, ...three: Signal[]): Signal =>
    pipe.wire(`${name}_${half}`, table(concat(...three), times(8, ones)));
  const halves = concat(
    count('plus', mux(sixBits, bit(0), bit(3)), bit(1), bit(2)),
    count('minus', sixBits.and(bit(3)), bit(4), bit(5)),
  );
  return pipe.wire(
    name,
    table(
      halves,
      times(16, (both) => (both >> 2) - (both & 3)),
    ),
  );
}

type Input = UnitInput | `${'sponge' | 'store'}_${'valid' | 'data' | 'last'}`;
type Output = 'busy' | 'sponge_ready' | 'store_ready' | 'stop' | 'unreduced' | 'valid' | 'slot' | 'data';

/** `sinks` gives the order of the bits of `valid`. */
export function decoder({ arithmetic, layout, shape }: UnitContext, sinks: readonly string[]): Module<Input, Output> {
  const word = [bits(shape.wordBits), ''] as const;
  const spec = {
    name: `${arithmetic.prefix}_decoder`,
    doc: 'Makes a polynomial of bytes: by rejection sampling, by binomial sampling, or by decoding and decompressing.',
    inputs: {
      ...unitPorts(layout),
      sponge_valid: [BIT, ''],
      sponge_data: word,
      sponge_last: [BIT, ''],
      store_valid: [BIT, ''],
      store_data: word,
      store_last: [BIT, ''],
    },
    outputs: {
      busy: '',
      sponge_ready: '',
      store_ready: '',
      stop: 'rejection sampling has enough',
      unreduced: 'a coefficient that was decoded since reset was not below q',
      valid: `from bit 0 up, for ${sinks.join(', ')}`,
      slot: 'of the matrix memory',
      data: '',
    },
  } as const;

  return defineModule(spec, (m, inputs) => {
    const held = new Held(m, layout, inputs);
    const [uniform, noise, fromStore] = [
      held.is('kind', 'uniform'),
      held.is('kind', 'noise'),
      held.is('kind', 'bytes'),
    ];
    const widths = held.widths();
    const hasWidth = (width: number): Signal => widths.find(([, each]) => each === width)?.[0] ?? signal(0);
    const source = (what: 'valid' | 'data' | 'last'): Signal =>
      m.wire(`source_${what}`, mux(fromStore, inputs[`store_${what}`], inputs[`sponge_${what}`]));
    const taking = m.state('taking', BIT);
    const hungry = m.state('hungry', BIT);
    const offered = m.wire('offered', source('valid').and(hungry));
    const { ready, valid, fields } = unpack(m, taking, widths, source('data'), offered);
    m.comment("The next hash's output may follow this one's last word at once.");
    m.update(hungry, inputs.start.or(hungry.and(all(ready, offered, source('last')).not())), { reset: 0 });

    m.comment('Rejection.');
    const live = m.wire('live', valid.and(taking));
    const large = fields.map((field, i) => m.wire(`large${i}`, hasWidth(COEFFICIENT_BITS).and(atLeast(field, Q))));
    const unreduced = between(
      m,
      m.state('unreduced', BIT),
      m.register('saw_unreduced', all(live, fromStore, any(...large)), { reset: 0 }),
      signal(0),
    );
    const accepted = large.map((flag, i) =>
      m.register(`accepted${i}`, live.and(flag.and(uniform).not()), { reset: 0 }),
    );
    const whole = compact(
      m,
      taking,
      fields.map((field, i) => m.register(`candidate${i}`, field)),
      accepted,
    );
    const { last } = beatCounter(m, 'count', shape.beats, m.wire('whole', whole.valid.and(taking)));
    between(m, taking, inputs.start, last);

    m.comment('Arithmetic. The instruction stays until the pipeline is empty, so its flags need no delay.');
    const pipe = new Pipeline(m, arithmetic);
    const passing = pipe.control(m.register('passing', whole.valid.and(taking), { reset: 0 }));
    const compressed = m.register('compressed', fromStore.and(hasWidth(COEFFICIENT_BITS).not()));
    const [isNoise, sixBits, isCompressed] = [noise, hasWidth(6), compressed].map((flag) => pipe.steady(flag)) as [
      Signal,
      Signal,
      Signal,
    ];
    const values = whole.fields.map((value, i) => {
      const field = shape.lanes === 1 ? value : m.register(`field${i}`, value);
      // Neither a coefficient less q nor the noise is further than q from zero.
      const offset = pipe.register(
        `offset_value${i}`,
        mux(isNoise, binomial(pipe, `noise${i}`, field, sixBits), field.subtract(Q)),
      );
      const decompressed = timesQ(pipe, `scaled${i}_`, field.shiftRight(1));
      return pipe.register(`value${i}`, mux(isCompressed, decompressed, addQIfNegative(offset)));
    });
    const stages = pipe.stageOf(...values) - (shape.lanes === 1 ? 1 : 0);
    const flight = times(stages + 1, (stage) => pipe.at(passing, stage));
    return {
      busy: any(taking, ...flight),
      sponge_ready: all(ready, hungry, fromStore.not()),
      store_ready: all(ready, hungry),
      stop: m.register('stop', last.and(uniform), { reset: 0 }),
      unreduced,
      valid: mux(
        flight.at(-1)!,
        pack(
          sinks.map((sink) => held.is('to', sink)),
          1,
        ),
        0,
      ).low(sinks.length),
      slot: held.number('slot'),
      data: toWord(values),
    };
  });
}
