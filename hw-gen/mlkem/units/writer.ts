import { BIT } from '../../hdl/range.ts';
import { choice, flag, numberOf } from '../../machine/fields.ts';
import { type Programmable, defineUnit } from '../../machine/unit.ts';
import { wordStream } from '../shape.ts';
import { REGION_FIELDS, type Store, storeInputs, walk, writeStream } from './store.ts';

const FIELDS = {
  ...REGION_FIELDS,
  bank: choice(['first', 'second', 'both'], 'the bank to write'),
  ends_packet: flag("the region's last word must be the input packet's last"),
};
export type Writer = Programmable<typeof FIELDS>;

export function writer(store: Store): Writer {
  return defineUnit({
    doc: 'Writes a region of the store: with the words of a link, or with zeros if no link is open.',
    fields: FIELDS,
    sinks: { in: { type: wordStream(store.shape), doc: 'the words to write', routed: true } },
    sources: { write: { type: writeStream(store), doc: 'to every copy of the store' } },
    inputs: storeInputs(store),
    outputs: { last_is_due: 'the next word of the input packet must be its last' },
    secrets: { heldIn: 'one word on its way', erasedBy: [] },
    build(m, context) {
      const { start, given, held, sinks, sources } = context;
      const busy = m.state('busy', BIT);
      const clearing = m.register('clearing', given.route('in').equals(0), { enable: start, reset: 0 });
      const step = m.wire('step', busy.and(clearing.or(sinks.in.valid)));
      const { address, atEnd } = walk(m, store, context, busy, step);
      sinks.in.accept(busy);
      sources.write.send(m.register('writing', step, { reset: 0 }), {
        address: m.register('address', address),
        data: m.register('data', sinks.in.payload.data, { enable: step }),
        to_first: held.is('bank', 'first', 'both'),
        to_second: held.is('bank', 'second', 'both'),
      });
      return {
        busy,
        outputs: { last_is_due: busy.and(atEnd).and(held.value('ends_packet')) },
        timing: ({ extra_blocks }) => ({ work: (numberOf(extra_blocks) + 1) * store.shape.blockWords, tail: 1 }),
      };
    },
  });
}
