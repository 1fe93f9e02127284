/** Keccak as a unit. It ends each message with the instruction's own bytes, such as a nonce. */
import { times } from '../../../src/times.ts';
import { all, pack } from '../../hdl/logic.ts';
import { BIT } from '../../hdl/range.ts';
import { between } from '../../hdl/sequential.ts';
import { concat, mux, signal, table } from '../../hdl/signal.ts';
import { MODES, MODE_NAMES } from '../../keccak/modes.ts';
import type { Sponge as Keccak } from '../../keccak/sponge.ts';
import { type Fields, choice, flag, numberBelow, numberOf } from '../../machine/fields.ts';
import { type Programmable, type Timing, defineUnit } from '../../machine/unit.ts';
import { BLOCK_BYTES, PULSE, type Shape, packetStream } from '../shape.ts';

/** Enough for the longest output, 192 bytes, in the narrowest words. */
export const SPONGE_LENGTH_BITS = 7;
const MAX_SUFFIX_BYTES = 2;
/** What rejection sampling takes on average, which is all that reads an endless output. */
const SAMPLED_BYTES = 474;
/** From the last word that it takes until the sponge has been stopped. */
const STOP_CYCLES = 5;

const FIELDS = {
  mode: choice(MODE_NAMES, 'the function'),
  blocks: numberBelow(8, `SHAKE: the output's length in blocks of ${BLOCK_BYTES} bytes, or 0 to go on until stopped`),
  suffix_bytes: numberBelow(MAX_SUFFIX_BYTES + 1, 'how many bytes follow the message'),
  first: numberBelow(256, 'the first of them'),
  second: numberBelow(256, 'the second'),
  empty: flag('there is no message'),
};
export type Sponge = Programmable<typeof FIELDS>;

function timingOf({ cycles, wordBits }: Keccak, { mode, blocks }: Fields<typeof FIELDS>, incoming: number): Timing {
  const { word, permutation, overlapsOutput } = cycles;
  const { rate } = MODES[mode!];
  const rateWords = (8 * rate) / wordBits;
  const bytes = numberOf(blocks) * BLOCK_BYTES || SAMPLED_BYTES;
  const permuting = Math.floor((bytes - 1) / rate) * permutation;
  const sending = Math.ceil((8 * bytes) / wordBits) * word;
  const work = overlapsOutput ? sending : permuting + sending;
  return {
    work: incoming * word + Math.floor(incoming / rateWords) * (permutation + 1),
    results: {
      wait: 3 * word + permutation + 1,
      work,
      ...(blocks ? { busy: overlapsOutput ? permuting : work } : { busy: STOP_CYCLES, endless: true }),
    },
  };
}

export function sponge(keccak: Keccak, shape: Shape): Sponge {
  return defineUnit({
    doc: "Hashes a message, followed by up to two bytes of the instruction's. It is free for the next message before the last block of output has left.",
    fields: FIELDS,
    sinks: {
      in: { type: packetStream(shape), doc: 'the message' },
      stop: { type: PULSE, doc: 'ends an endless output', passive: true },
    },
    sources: { out: { type: packetStream(shape), doc: 'the digest', passive: true } },
    secrets: { heldIn: "Keccak's state", erasedBy: [{ mode: 'SHAKE256', blocks: 1, empty: true }] },
    build(m, { start, given, held, sinks, sources }) {
      const keep = table(
        given.value('suffix_bytes'),
        times(MAX_SUFFIX_BYTES + 1, (count) => 2 ** count - 1),
      );
      const suffix = pack([held.value('first'), held.value('second')], 8);
      const instance = m.instance('keccak', keccak.module, m.rst.or(sinks.stop.valid));
      const inSuffix = m.state('in_suffix', BIT);
      const { data, last } = sinks.in.payload;
      const ready = m.wire('takes_message', instance.outputs.in_ready.and(inSuffix.not()));
      sinks.in.accept(ready);
      const messageEnds = all(sinks.in.valid, last, ready).or(start.and(given.value('empty')));
      between(m, inSuffix, messageEnds, instance.outputs.in_ready);
      // Keccak ignores the bytes that are not kept.
      const low = mux(inSuffix, suffix, data.low(suffix.width));
      const { cmd_ready, out_valid, out_data, out_last } = instance.connect({
        cmd_valid: start,
        cmd_mode: table(
          given.value('mode'),
          given.options('mode').map((mode) => MODE_NAMES.indexOf(mode)),
        ),
        cmd_beats: concat(given.value('blocks'), signal(0).low(Math.log2(shape.blockWords))),
        in_valid: sinks.in.valid.or(inSuffix),
        in_data: data.width > suffix.width ? concat(data.shiftRight(suffix.width), low) : low,
        in_keep: m.register('suffix_keep', keep, { enable: start }),
        in_last: inSuffix,
        out_ready: sources.out.ready,
      });
      sources.out.send(out_valid, { data: out_data, last: out_last });
      return { busy: cmd_ready.not(), timing: (fields, incoming) => timingOf(keccak, fields, incoming) };
    },
  });
}
