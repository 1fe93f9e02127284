/** The sponge as a unit. It ends each message with the instruction's own bytes, such as a nonce. */
import { times } from '../../../src/times.ts';
import { pack } from '../../hdl/logic.ts';
import { type Module, defineModule } from '../../hdl/module.ts';
import { BIT, bits } from '../../hdl/range.ts';
import { concat, mux, signal, table } from '../../hdl/signal.ts';
import { MODE_NAMES, type Mode } from '../../keccak/modes.ts';
import type { Sponge } from '../../keccak/sponge.ts';
import { Held, type UnitContext, type UnitInput, between, unitPorts } from './unit.ts';

type Input = UnitInput | 'in_valid' | 'in_data' | 'in_last' | 'out_ready' | 'stop';

export function hasher(
  { arithmetic, layout, shape }: UnitContext,
  sponge: Sponge,
): Module<Input, 'busy' | 'in_ready' | 'out_valid' | 'out_data' | 'out_last'> {
  const spec = {
    name: `${arithmetic.prefix}_hasher`,
    doc: "Hashes a message from the store, followed by up to two bytes of the instruction's. It is free for the next message before the last block of output has left.",
    inputs: {
      ...unitPorts(layout),
      in_valid: [BIT, ''],
      in_data: [bits(shape.wordBits), ''],
      in_last: [BIT, ''],
      out_ready: [BIT, ''],
      stop: [BIT, 'ends an endless output'],
    },
    outputs: { busy: '', in_ready: '', out_valid: '', out_data: '', out_last: '' },
  } as const;

  return defineModule(spec, (m, inputs) => {
    const { start, argument, in_valid, in_data, in_last, out_ready, stop } = inputs;
    const held = new Held(m, layout, inputs);
    const extra = held.value(
      'extra_keep',
      table(
        layout.number(argument, 'extra'),
        times(4, (count) => 2 ** Math.min(count, 2) - 1),
      ),
    );
    const bytes = pack([held.number('first'), held.number('second')], 8);
    const instance = m.instance('sponge', sponge.module, m.rst.or(stop));
    const inSuffix = m.state('in_suffix', BIT);
    const ready = m.wire('in_ready', instance.outputs.in_ready.and(inSuffix.not()));
    between(m, inSuffix, in_valid.and(in_last).and(ready), instance.outputs.in_ready);
    const { cmd_ready, out_valid, out_data, out_last } = instance.connect({
      cmd_valid: start,
      cmd_mode: table(
        layout.number(argument, 'mode'),
        layout.names('mode').map((name) => MODE_NAMES.indexOf(name as Mode)),
      ),
      cmd_beats: concat(layout.number(argument, 'blocks'), signal(0).low(Math.log2(shape.blockWords))),
      in_valid: in_valid.or(inSuffix),
      // The sponge ignores the bytes that are not kept.
      in_data:
        in_data.width > 16
          ? concat(in_data.shiftRight(16), mux(inSuffix, bytes, in_data.low(16)))
          : mux(inSuffix, bytes, in_data),
      in_keep: extra,
      in_last: inSuffix,
      out_ready,
    });
    return { busy: cmd_ready.not(), in_ready: ready, out_valid, out_data, out_last };
  });
}
