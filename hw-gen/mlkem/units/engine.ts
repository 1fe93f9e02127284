/** An NTT engine as a unit: one instruction loads a polynomial and transforms it, and another unloads it. */
import type { Arithmetic } from '../../arith/modular-multiplier.ts';
import { firstOf } from '../../hdl/logic.ts';
import { BIT } from '../../hdl/range.ts';
import { between } from '../../hdl/sequential.ts';
import { signal } from '../../hdl/signal.ts';
import { type ChoiceField, type NumberField, choice, numberBelow } from '../../machine/fields.ts';
import { type Programmable, defineUnit } from '../../machine/unit.ts';
import { COMMAND_NAMES, type Command } from '../../ntt/commands.ts';
import { engine as nttEngine } from '../../ntt/engine.ts';
import { geometryOf } from '../../ntt/geometry.ts';
import { type Shape, polynomialStream, slottedStream } from '../shape.ts';

type EngineFields = { action: ChoiceField<'ntt' | 'intt' | 'unload' | 'erase'>; slot: NumberField };
const fieldsOf = (vectorSlots: number): EngineFields => ({
  action: choice(['ntt', 'intt', 'unload', 'erase'], 'load and transform; unload; or load zeros and transform them'),
  slot: numberBelow(vectorSlots, 'of the vector memory, if the result goes there'),
});
export type Engine = Programmable<EngineFields>;

export function engine(arithmetic: Arithmetic, shape: Shape, butterflies: number, vectorSlots: number): Engine {
  const { module, timing } = nttEngine(
    { ...arithmetic, prefix: `${arithmetic.prefix}_ntt` },
    geometryOf({ butterflies, polynomials: 1, streamWidth: shape.lanes }),
    'An NTT engine for one polynomial, with only the transforms.',
    ['load', 'unload', 'ntt', 'intt'],
  );
  const code = (command: Command): number => COMMAND_NAMES.indexOf(command);

  return defineUnit({
    doc: 'Loads and transforms a polynomial, or unloads it.',
    fields: fieldsOf(vectorSlots),
    sinks: { in: { type: polynomialStream(shape), doc: 'the polynomial to transform; zero during erasure' } },
    sources: { out: { type: slottedStream(shape, vectorSlots), doc: 'the result; zero between beats', routed: true } },
    secrets: { heldIn: 'one polynomial', erasedBy: [{ action: 'erase' }] },
    build(m, { start, given, held, sinks, sources }) {
      const instance = m.instance('ntt', module);
      const { cmd_ready, done, in_ready, out_valid, out_data } = instance.outputs;
      const loads = m.wire('loads', start.and(given.is('action', 'unload').not()));
      const offerLoad = between(m, m.state('offer_load', BIT), loads, cmd_ready!);
      const offer = between(m, m.state('offer', BIT), start, cmd_ready!.and(offerLoad.not()));
      const loading = between(m, m.state('loading', BIT), loads, done!);
      const zero = signal(0);
      sinks.in.accept(in_ready!);
      instance.connect({
        cmd_valid: offer,
        cmd_op: firstOf(
          [
            [offerLoad, code('load')],
            [held.is('action', 'unload'), code('unload')],
            [held.is('action', 'intt'), code('intt')],
          ],
          code('ntt'),
        ),
        cmd_dst: zero,
        cmd_a: zero,
        cmd_b: zero,
        in_valid: sinks.in.valid.or(held.is('action', 'erase')),
        in_data: sinks.in.payload.data,
        out_ready: signal(1),
      });
      sources.out.send(out_valid!, { data: out_data!, slot: held.value('slot') });
      const ramp = timing.load.done - shape.beats;
      return {
        busy: between(m, m.state('busy', BIT), start, done!.and(loading.not())),
        timing: ({ action }) =>
          action === 'unload'
            ? { work: timing.unload.done - ramp, latency: ramp + 1, tail: ramp + 2 }
            : { work: shape.beats, tail: timing[action === 'intt' ? 'intt' : 'ntt'].done + 4 },
      };
    },
  });
}
