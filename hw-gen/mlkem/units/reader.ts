/** A string's twin lies at the same address in the second bank. The reader can compare the two, or choose between them. */
import { times } from '../../../src/times.ts';
import type { Body } from '../../hdl/body.ts';
import { all, any, pack } from '../../hdl/logic.ts';
import { BIT } from '../../hdl/range.ts';
import { between } from '../../hdl/sequential.ts';
import { type Signal, concat, mux, signal } from '../../hdl/signal.ts';
import type { Incoming } from '../../hdl/stream.ts';
import { choice, flag, numberOf } from '../../machine/fields.ts';
import { type Programmable, defineUnit } from '../../machine/unit.ts';
import { ram, singlePortRam } from '../../tech/memory.ts';
import type { Platform } from '../../tech/platform.ts';
import { packetStream } from '../shape.ts';
import { REGION_FIELDS, type Store, bankWords, storeInputs, walk, writeStream } from './store.ts';

const FIELDS = {
  ...REGION_FIELDS,
  second: flag('read the second bank'),
  action: choice(
    ['send', 'finish', 'compare', 'choose'],
    'send the region; send it as the end of a string; compare it with its twin; or finish with the twin in its place, if any comparison has found a difference',
  ),
};
export type Reader = Programmable<typeof FIELDS>;

/** The address, the RAM, and the output register. */
const LATENCY = 3;

interface Access {
  readonly write: Incoming<'address' | 'data' | 'to_first' | 'to_second'>;
  readonly address: Signal;
  readonly advance: Signal;
  readonly second: Signal;
}

/** Returns a word of each bank. A reader that never needs the second bank has no copy of it. */
function readBanks(m: Body, platform: Platform, store: Store, access: Access, banks: number): Signal[] {
  const { valid, payload } = access.write;
  return [payload.to_first, payload.to_second].slice(0, banks).map((chosen, bank) =>
    ram(m, platform, `bank${bank}`, {
      depth: bankWords(store),
      write: { enable: valid.and(chosen), address: payload.address, data: payload.data },
      readAddress: access.address,
      readEnable: access.advance,
    }),
  );
}

function readSinglePort(m: Body, platform: Platform, store: Store, access: Access): Signal {
  const { valid, payload } = access.write;
  return singlePortRam(m, platform, 'banks', {
    depth: 2 * bankWords(store),
    address: mux(valid, concat(payload.to_second, payload.address), concat(access.second, access.address)),
    writeEnable: valid,
    data: payload.data,
    readEnable: access.advance,
  });
}

/** A flag for each byte, so that no path spans a whole word. */
function differingBytes(a: Signal, b: Signal): Signal {
  const byte = (word: Signal, i: number): Signal => word.slice(8 * i, 8);
  return pack(
    times(a.width / 8, (i) => byte(a, i).equals(byte(b, i)).not()),
    1,
  );
}

export function reader(platform: Platform, store: Store): Reader {
  const { shape, singlePort } = store;
  return defineUnit({
    doc: 'Holds a copy of the store, and sends a region of it or compares the region with its twin.',
    fields: FIELDS,
    sinks: { write: { type: writeStream(store), doc: 'from the writer', passive: true, exclusive: singlePort } },
    sources: { out: { type: packetStream(shape), doc: 'the region', routed: true } },
    inputs: storeInputs(store),
    outputs: { different: 'a comparison in this program has found a difference' },
    secrets: { heldIn: 'the store, which the writer erases', erasedBy: [] },
    build(m, context) {
      const { start, given, held, sinks, sources } = context;
      const [active, valid, different] = [m.state('active', BIT), m.state('valid', BIT), m.state('different', BIT)];
      const comparing = held.is('action', 'compare');
      const advance = m.wire('advance', any(sources.out.ready, valid.not(), comparing));

      m.comment('Implicit rejection: after a difference, "choose" takes the twin, in the same number of cycles.');
      const startsInSecond = given.value('second').or(given.is('action', 'choose').and(different));
      const second = singlePort
        ? m.state('second', BIT)
        : m.register('second', startsInSecond, { enable: start, reset: 0 });
      // With one port, a comparison reads each word and then its twin.
      if (singlePort) m.update(second, mux(active, second.xor(comparing), startsInSecond.and(start)));
      const pairRead = singlePort ? second : signal(1);
      const step = m.wire('step', all(active, advance, comparing.not().or(pairRead)));
      const { address, atEnd } = walk(m, store, context, active, step);

      const access = { write: sinks.write, address, advance, second };
      const banks = second.value === 0n && comparing.value === 0n ? 1 : 2;
      const words = singlePort
        ? [readSinglePort(m, platform, store, access)]
        : readBanks(m, platform, store, access, banks);
      if (singlePort)
        m.assert('port_free', active.and(sinks.write.valid).not(), 'the store was read and written at once');
      const stage = (name: string, value: Signal, reset?: number): Signal =>
        m.register(name, value, { enable: advance, reset });
      const answered = stage('answered', active, 0);
      m.update(valid, answered, { enable: advance, reset: 0 });
      const data = stage('data', mux(second, words.at(-1)!, words[0]!));
      const last = stage('last', stage('was_at_end', atEnd.and(held.is('action', 'finish', 'choose'))));
      sources.out.send(valid.and(comparing.not()), { data, last });

      const paired = m.register('paired', all(active, comparing, pairRead), { reset: 0 });
      const differs = m.register(
        'differs',
        mux(paired, differingBytes(singlePort ? data : words[0]!, words.at(-1)!), 0),
        {
          reset: 0,
        },
      );
      return {
        busy: m.register('busy', any(start, active, answered, valid.and(advance.not())), { reset: 0 }),
        outputs: { different: between(m, different, differs.equals(0).not(), signal(0)) },
        timing: ({ extra_blocks, action }) => ({
          work: (numberOf(extra_blocks) + 1) * shape.blockWords * (singlePort && action === 'compare' ? 2 : 1),
          latency: LATENCY - 1,
          tail: LATENCY,
        }),
      };
    },
  });
}
