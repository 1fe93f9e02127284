/** From bytes to coefficients: SampleNTT, SamplePolyCBD, ByteDecode and Decompress. */
import { Q } from '../../../src/mlkem/params.ts';
import { times } from '../../../src/times.ts';
import { COEFFICIENT_BITS, addQIfNegative, toWord } from '../../arith/coefficient.ts';
import type { Arithmetic } from '../../arith/modular-multiplier.ts';
import { timesQ } from '../../arith/scale.ts';
import type { Body } from '../../hdl/body.ts';
import { all, any, atLeast, oneOf } from '../../hdl/logic.ts';
import { Pipeline } from '../../hdl/pipeline.ts';
import { BIT, below } from '../../hdl/range.ts';
import { between, counter } from '../../hdl/sequential.ts';
import { type Signal, concat, mux, signal, table } from '../../hdl/signal.ts';
import { type ChoiceField, type NumberField, choice, numberBelow } from '../../machine/fields.ts';
import { type Programmable, defineUnit } from '../../machine/unit.ts';
import { PULSE, type Shape, packetStream, slottedStream } from '../shape.ts';
import { BIT_COUNTS, type Widths, unpack } from './gearbox.ts';

type DecoderFields = { kind: ChoiceField<'uniform' | 'noise' | 'bytes'>; bits: ChoiceField<number>; slot: NumberField };
const fieldsOf = (matrixSlots: number): DecoderFields => ({
  kind: choice(['uniform', 'noise', 'bytes'], 'sample by rejection; sample binomial noise; or decode and decompress'),
  bits: choice(BIT_COUNTS, 'of input for each coefficient'),
  slot: numberBelow(matrixSlots, 'of the matrix memory, if the result goes there'),
});
export type Decoder = Programmable<DecoderFields>;

/** Candidates for each coefficient that rejection sampling accepts. */
const CANDIDATES = 2 ** COEFFICIENT_BITS / Q;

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
    return mux(
      atLeast(filled, lane + 1),
      m.register(`waiting${lane}`, routed, { enable: any(...hits), reset: 0 }),
      routed,
    );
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

export function decoder(arithmetic: Arithmetic, shape: Shape, matrixSlots: number): Decoder {
  return defineUnit({
    doc: 'Makes a polynomial of bytes: by rejection sampling, by binomial sampling, or by decoding and decompressing.',
    fields: fieldsOf(matrixSlots),
    sinks: { in: { type: packetStream(shape), doc: 'the bytes', routed: true } },
    sources: {
      out: { type: slottedStream(shape, matrixSlots), doc: 'the polynomial; zero between beats', routed: true },
      enough: { type: PULSE, doc: 'rejection sampling has ended', routed: true },
    },
    outputs: { unreduced: 'a coefficient that this program has decoded was not below q' },
    secrets: { heldIn: 'its pipeline', erasedBy: [] },
    build(m, { start, given, held, sinks, sources }) {
      const [uniform, noise, decoding] = [
        held.is('kind', 'uniform'),
        held.is('kind', 'noise'),
        held.is('kind', 'bytes'),
      ];
      const widthsIn = (fields: typeof held): Widths =>
        fields.options('bits').map((width) => [fields.is('bits', width), width]);
      const whole = held.is('bits', COEFFICIENT_BITS);
      const [taking, wantsWords] = [m.state('taking', BIT), m.state('wants_words', BIT)];
      const offered = m.wire('offered', sinks.in.valid.and(wantsWords));
      const { ready, valid, fields } = unpack(
        m,
        taking,
        widthsIn(held),
        widthsIn(given),
        sinks.in.payload.data,
        offered,
      );
      sinks.in.accept(ready.and(wantsWords));
      m.comment("The next hash's output may follow this one's last word at once, and is not ours.");
      between(m, wantsWords, start, all(ready, offered, sinks.in.payload.last));

      m.comment('Rejection.');
      const live = m.wire('live', valid.and(taking));
      const large = fields.map((field, i) => m.wire(`large${i}`, whole.and(atLeast(field, Q))));
      const sawUnreduced = m.register('saw_unreduced', all(live, decoding, any(...large)), { reset: 0 });
      const accepted = large.map((flag, i) =>
        m.register(`accepted${i}`, live.and(flag.and(uniform).not()), { reset: 0 }),
      );
      const candidates = fields.map((field, i) => m.register(`candidate${i}`, field));
      const beat = compact(m, taking, candidates, accepted);
      const complete = m.wire('complete', beat.valid.and(taking));
      const { last } = counter(m, 'count', shape.beats, complete);
      between(m, taking, start, last);
      sources.enough.send(m.register('sampled', last.and(uniform), { reset: 0 }), {});

      m.comment('Arithmetic. The instruction stays until the pipeline is empty, so its flags need no delay.');
      const pipe = new Pipeline(m, arithmetic);
      // Closing the gaps between several lanes takes a cycle of its own.
      const cut = (name: string, value: Signal, reset?: number): Signal =>
        candidates.length > 1 ? pipe.register(name, value, { reset }) : value;
      const passing = cut('passing', pipe.control(complete), 0);
      const compressed = pipe.steady(m.register('compressed', decoding.and(whole.not())));
      const [isNoise, sixBits] = [pipe.steady(noise), pipe.steady(held.is('bits', 6))];
      const values = beat.fields.map((value, i) => {
        const field = cut(`field${i}`, value);
        // Neither a coefficient less q nor the noise is further than q from zero.
        const signed = pipe.register(
          `signed_value${i}`,
          mux(isNoise, binomial(pipe, `noise${i}`, field, sixBits), field.subtract(Q)),
        );
        const decompressed = timesQ(pipe, `scaled${i}_`, field.shiftRight(1));
        return pipe.register(`value${i}`, mux(passing, mux(compressed, decompressed, addQIfNegative(signed)), 0));
      });
      const inFlight = times(pipe.stageOf(...values), (stage) => pipe.at(passing, stage + 1));
      sources.out.send(inFlight.at(-1)!, { data: toWord(values), slot: held.value('slot') });
      const latency = inFlight.length + 2;
      return {
        busy: m.register('busy', any(start, taking, ...inFlight.slice(0, -1)), { reset: 0 }),
        outputs: { unreduced: between(m, m.state('unreduced', BIT), sawUnreduced, signal(0)) },
        timing: ({ kind }) => ({
          work: Math.round(shape.beats * (kind === 'uniform' ? CANDIDATES : 1)),
          latency,
          tail: latency + 1,
        }),
      };
    },
  });
}
