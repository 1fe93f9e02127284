/** The sponge: pads a message, and steps the state through absorbing and squeezing. */
import { times } from '../../src/times.ts';
import { all, firstOf, implies, next, pack } from '../hdl/logic.ts';
import { type Module, defineModule, withPlainPorts } from '../hdl/module.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { concat, mux, signal } from '../hdl/signal.ts';
import { stateMachine } from '../hdl/state-machine.ts';
import { streamType } from '../hdl/stream.ts';
import { MODE, MODES } from './modes.ts';
import { LANE_BITS } from './round.ts';
import { slicedState } from './sliced-state.ts';
import { type KeccakState, STEP, outputStream } from './state.ts';
import { wideState } from './wide-state.ts';

type Input = 'cmd_valid' | 'cmd_mode' | 'cmd_beats' | 'in_valid' | 'in_data' | 'in_keep' | 'in_last' | 'out_ready';
type Output = 'cmd_ready' | 'in_ready' | 'out_valid' | 'out_data' | 'out_last';

export interface Sponge extends Omit<KeccakState, 'module'> {
  readonly module: Module<Input, Output>;
}

/** `suffix` is a word of padding alone, after a message that filled its last word. `closing` is the block's last bit. */
const PHASES = ['idle', 'clear', 'message', 'suffix', 'closing', 'permute', 'emit'] as const;

export interface SpongeOptions {
  /** The width of cmd_beats. */
  readonly lengthBits: number;
  /** Whether out_data is zero while it is not valid. */
  readonly concealed: boolean;
}

/** `slices` is how many bits of each lane a cycle works on. */
export function sponge(name: string, slices: number, { lengthBits, concealed }: SpongeOptions): Sponge {
  const state = slices === LANE_BITS ? wideState(name) : slicedState(name, slices);
  const { wordBits } = state;
  const wordBytes = wordBits / 8;
  const command = streamType(
    {
      mode: [MODE.range, MODE.doc],
      beats: [bits(lengthBits), 'SHAKE: the beats of output, or 0 to go on until reset'],
    },
    { stalls: true },
  );
  const message = streamType(
    {
      data: [bits(wordBits), 'the first byte lowest'],
      keep: [bits(wordBytes), 'in the last beat: a one for each byte, from bit 0 up'],
      last: [BIT, "the message's last beat"],
    },
    { stalls: true },
  );
  const spec = {
    name,
    doc: `${MODE.names.join(', ')}, with padding, on streams of ${wordBits} bits.`,
    sinks: { cmd: [command, 'command'], in: [message, 'message'] },
    sources: outputStream(wordBits),
  } as const;

  const module = defineModule(spec, (m, _, { sinks: { cmd, in: input }, sources: { out } }) => {
    const {
      sinks: { step },
      sources: { out: squeezed },
    } = m.instance('state', state.module);
    const { is, transitions } = stateMachine(m, 'phase', PHASES);
    const { keep, last } = input.payload;
    const start = m.wire('start', is('idle').and(cmd.valid));
    const mode = m.register('mode', cmd.payload.mode, { enable: start });
    const offered = m.wire('offered', mux(is('message'), input.valid, is('idle').not()));
    const taken = m.wire('taken', offered.and(step.ready));
    cmd.accept(is('idle'));
    input.accept(is('message').and(step.ready));

    m.comment(`A block's last word is its rate in bytes / ${wordBytes} - 1.`);
    const lastWord = MODE.table(cmd.payload.mode, (each) => MODES[each].rate / wordBytes - 1);
    const lastIndex = m.register('last_index', lastWord, { enable: start });

    m.comment('Padding: the suffix stands in the first byte after the message, and the block ends with a one.');
    const index = m.state('index', bits(lastIndex.width));
    const atEnd = m.wire('at_end', index.equals(lastIndex));
    const kept = times(wordBytes, (i) => m.wire(`kept${i}`, is('message').and(keep.bit(i).or(last.not()))));
    const closes = m.wire('closes', kept.at(-1)!.not());
    const suffix = m.wire(
      'suffix',
      MODE.table(mode, (each) => MODES[each].suffix),
    );
    const bytes = kept.map((isKept, i) =>
      mux(isKept, input.payload.data.slice(8 * i, 8), mux(kept[i - 1] ?? is('closing').not(), suffix, 0)),
    );
    const data = m.wire('data', pack(bytes, 8).or(concat(closes.and(atEnd), signal(0).low(wordBits - 1))));
    m.assert(
      'keep_has_no_gap',
      implies(all(taken, is('message'), last), keep.and(next(keep)).equals(0)),
      'in_keep has a zero below a one',
    );

    m.comment(`The output: how many beats are still wanted after the next one. A digest has its bytes / ${wordBytes}.`);
    const wanted = m.state('wanted', bits(lengthBits));
    const isShake = MODE.is(cmd.payload.mode, 'SHAKE128', 'SHAKE256');
    const endless = m.register('endless', isShake.and(cmd.payload.beats.equals(0)), { enable: start });
    const digestBeats = MODE.table(cmd.payload.mode, (each) => (MODES[each].digest ?? 0) / wordBytes);
    const beats = mux(isShake, cmd.payload.beats, digestBeats);
    const rest = m.wire('rest', wanted.subtract(lastIndex).subtract(1));
    m.update(wanted, mux(start, beats.subtract(1), rest).low(lengthBits), { enable: start.or(taken.and(is('emit'))) });
    const final = m.register('final_block', rest.isNegative().and(endless.not()));

    m.comment('Each phase offers the state one step, and ends when that is taken.');
    const absorbing = m.wire('absorbing', is('message', 'suffix', 'closing'));
    const absorbed = m.wire('absorbed', taken.and(absorbing));
    const ended = m.register('ended', last.or(is('message').not()), { enable: absorbed });
    const closed = m.register('closed', closes, { enable: absorbed });
    const always = signal(1);
    transitions(
      {
        idle: [[always, 'clear']],
        clear: [[always, 'message']],
        message: [
          [atEnd, 'permute'],
          [closes, 'closing'],
          [last, 'suffix'],
        ],
        suffix: [
          [atEnd, 'permute'],
          [always, 'closing'],
        ],
        closing: [[always, 'permute']],
        permute: [
          [closed, 'emit'],
          [ended, 'suffix'],
          [always, 'message'],
        ],
        emit: [
          [final, 'idle'],
          [always, 'permute'],
        ],
      },
      { enable: m.wire('advance', start.or(taken)) },
    );
    m.update(index, mux(absorbing.not().or(atEnd), 0, mux(closes, lastIndex, next(index))), { enable: taken });

    const kinds = [
      [is('emit'), STEP.of('emit')],
      [is('permute'), STEP.of('permute')],
      [absorbing, STEP.of('absorb')],
    ] as const;
    // Neither the index nor the last block's length passes lastIndex.
    const word = mux(is('emit'), mux(final, wanted.low(index.width), lastIndex), index);
    step.send(offered, {
      kind: firstOf(kinds, STEP.of('clear')),
      index: word.assume(below(Number(lastIndex.range.max) + 1), absorbing.or(is('emit'))),
      data,
      final,
    });
    const { valid, payload } = squeezed;
    out.send(valid, { ...payload, data: concealed ? mux(valid, payload.data, 0) : payload.data });
    squeezed.accept(out.ready);
  });
  return { ...state, module: withPlainPorts(module) };
}
