/** An NTT engine as a unit: one instruction loads a polynomial and transforms it, and another unloads it. */
import { firstOf } from '../../hdl/logic.ts';
import { type Module, defineModule } from '../../hdl/module.ts';
import { BIT } from '../../hdl/range.ts';
import { signal } from '../../hdl/signal.ts';
import { COMMAND_NAMES, type Command } from '../../ntt/commands.ts';
import { Held, type UnitContext, type UnitInput, beatPort, between, unitPorts } from './unit.ts';

export function transformer(
  { arithmetic, layout, shape }: UnitContext,
  engine: Module,
): Module<UnitInput | 'in_valid' | 'in_data', 'busy' | 'to_vector' | 'to_adder' | 'slot' | 'data'> {
  const spec = {
    name: `${arithmetic.prefix}_transformer`,
    doc: 'Loads and transforms a polynomial, or unloads it. The engine is ready for the first beat before any other unit can send one.',
    inputs: { ...unitPorts(layout), in_valid: [BIT, ''], in_data: beatPort(shape) },
    outputs: {
      busy: '',
      to_vector: 'data is valid, for the vector memory',
      to_adder: '',
      slot: 'of the vector memory',
      data: '',
    },
  } as const;
  const code = (command: Command): number => COMMAND_NAMES.indexOf(command);

  return defineModule(spec, (m, inputs) => {
    const { start, argument, in_valid, in_data } = inputs;
    const held = new Held(m, layout, inputs);
    const [unloading, inverse] = [held.is('action', 'unload'), held.is('action', 'intt')];
    const instance = m.instance('engine', engine);
    const { cmd_ready, done, out_valid, out_data } = instance.outputs;
    const loads = m.wire('loads', start.and(layout.is(argument, 'action', 'unload').not()));
    const offerLoad = between(m, m.state('offer_load', BIT), loads, cmd_ready!);
    const offer = between(m, m.state('offer', BIT), start, cmd_ready!.and(offerLoad.not()));
    const loading = between(m, m.state('loading', BIT), loads, done!);
    const zero = signal(0);
    instance.connect({
      cmd_valid: offer,
      cmd_op: firstOf(
        [
          [offerLoad, code('load')],
          [unloading, code('unload')],
          [inverse, code('intt')],
        ],
        code('ntt'),
      ),
      cmd_dst: zero,
      cmd_a: zero,
      cmd_b: zero,
      in_valid,
      in_data,
      out_ready: signal(1),
    });
    return {
      busy: between(m, m.state('busy', BIT), start, done!.and(loading.not())),
      to_vector: out_valid!.and(held.is('to', 'vector', 'both')),
      to_adder: out_valid!.and(held.is('to', 'adder', 'both')),
      slot: held.value('vector_slot', layout.number(argument, 'slot')),
      data: out_data!,
    };
  });
}
