/** The sponge: pads a message, and steps the state through absorbing and squeezing. */
import { times } from '../../src/times.ts';
import { all, any, firstOf, isOneOf, next, pack } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { type Signal, concat, mux, signal, table } from '../hdl/signal.ts';
import { MODES, MODE_NAMES } from './modes.ts';
import { slicedState } from './sliced-state.ts';
import { type KeccakState, STEPS } from './state.ts';
import { LANE_BITS } from './round.ts';
import { wideState } from './wide-state.ts';

type Input = 'cmd_valid' | 'cmd_mode' | 'cmd_beats' | 'in_valid' | 'in_data' | 'in_keep' | 'in_last' | 'out_ready';
type Output = 'cmd_ready' | 'in_ready' | 'out_valid' | 'out_data' | 'out_last';

export interface Sponge extends Omit<KeccakState, 'module'> {
  readonly module: Module<Input, Output>;
}

/** `suffix` is a word of padding alone, after a message that filled its last word. `closing` is the block's last bit. */
const PHASES = ['idle', 'clear', 'message', 'suffix', 'closing', 'permute', 'emit'] as const;
type Phase = (typeof PHASES)[number];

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
  const modes = MODE_NAMES.map((mode) => MODES[mode]);
  const spec = {
    name,
    doc: `${MODE_NAMES.join(', ')}, with padding, on streams of ${wordBits} bits.`,
    inputs: {
      cmd_valid: [BIT, 'a hash is asked for'],
      cmd_mode: [below(modes.length), MODE_NAMES.map((mode, code) => `${code} ${mode}`).join(', ')],
      cmd_beats: [bits(lengthBits), 'SHAKE: the beats of output, or 0 to go on until reset'],
      in_valid: [BIT, 'message: a beat is offered'],
      in_data: [bits(wordBits), 'the first byte lowest'],
      in_keep: [bits(wordBytes), 'in the last beat: a one for each byte, from bit 0 up'],
      in_last: [BIT, "the message's last beat"],
      out_ready: [BIT, 'output: a beat can be taken'],
    },
    outputs: {
      cmd_ready: 'a command can be taken',
      in_ready: 'message: a beat can be taken',
      out_valid: 'output: a beat is offered',
      out_data: 'the first byte lowest',
      out_last: "the output's last beat",
    },
  } as const;

  const module = defineModule(
    spec,
    (m, { cmd_valid, cmd_mode, cmd_beats, in_valid, in_data, in_keep, in_last, out_ready }) => {
      const held = m.instance('state', state.module);
      const phases = PHASES.map((phase) => m.state(phase === 'idle' ? 'cmd_ready' : `in_${phase}`, BIT));
      const is = (phase: Phase): Signal => phases[PHASES.indexOf(phase)]!;
      const start = m.wire('start', is('idle').and(cmd_valid));
      const mode = m.register('mode', cmd_mode, { enable: start });
      const lastIndex = m.register(
        'last_index',
        table(
          cmd_mode,
          modes.map(({ rate }) => rate / wordBytes - 1),
        ),
        { enable: start },
      );
      const offered = m.wire('offered', mux(is('message'), in_valid, is('idle').not()));
      const taken = m.wire('taken', offered.and(held.outputs.step_ready));

      m.comment('Padding: the suffix stands in the first byte after the message, and the block ends with a one.');
      const index = m.state('index', bits(lastIndex.width));
      const atEnd = m.wire('at_end', index.equals(lastIndex));
      const kept = times(wordBytes, (i) => m.wire(`kept${i}`, is('message').and(in_keep.bit(i).or(in_last.not()))));
      const closes = m.wire('closes', kept.at(-1)!.not());
      const suffix = m.wire(
        'suffix',
        table(
          mode,
          modes.map((each) => each.suffix),
        ),
      );
      const bytes = kept.map((isKept, i) =>
        firstOf(
          [
            [isKept, in_data.slice(8 * i, 8)],
            [kept[i - 1] ?? is('closing').not(), suffix],
          ],
          0,
        ),
      );
      const data = m.wire('data', pack(bytes, 8).or(concat(closes.and(atEnd), signal(0).low(wordBits - 1))));

      m.comment('The output: how many beats are still wanted after the next one.');
      const wanted = m.state('wanted', bits(lengthBits));
      const isShake = (code: Signal): Signal => isOneOf(code, MODE_NAMES, 'SHAKE128', 'SHAKE256');
      const endless = m.register('endless', isShake(cmd_mode).and(cmd_beats.equals(0)), { enable: start });
      const beats = mux(
        isShake(cmd_mode),
        cmd_beats,
        table(
          cmd_mode,
          modes.map(({ digest = 0 }) => digest / wordBytes),
        ),
      );
      const rest = m.wire('rest', wanted.subtract(lastIndex).subtract(1));
      m.update(wanted, mux(start, beats.subtract(1), rest).low(lengthBits), {
        enable: start.or(taken.and(is('emit'))),
      });
      const final = m.register('final_block', rest.isNegative().and(endless.not()));

      m.comment('The phases, one-hot.');
      const absorbing = m.wire('absorbing', any(is('message'), is('suffix'), is('closing')));
      const absorbed = m.wire('absorbed', taken.and(absorbing));
      const ended = m.register('ended', in_last.or(is('message').not()), { enable: absorbed });
      const closed = m.register('closed', closes, { enable: absorbed });
      const within = (...conditions: Signal[]): Signal => all(absorbing, atEnd.not(), ...conditions);
      const following: Record<Phase, Signal> = {
        idle: is('emit').and(final),
        clear: is('idle'),
        message: any(is('clear'), within(closes.not(), in_last.not()), is('permute').and(ended.not())),
        suffix: within(closes.not(), in_last).or(all(is('permute'), ended, closed.not())),
        closing: within(closes),
        permute: absorbing.and(atEnd).or(is('emit').and(final.not())),
        emit: is('permute').and(closed),
      };
      const advance = m.wire('advance', start.or(taken));
      for (const phase of PHASES)
        m.update(is(phase), following[phase], { enable: advance, reset: Number(phase === 'idle') });
      m.update(
        index,
        firstOf(
          [
            [absorbing.not().or(atEnd), 0],
            [closes, lastIndex],
          ],
          next(index),
        ),
        { enable: taken },
      );

      const { out_valid, out_data, out_last, step_ready } = held.connect({
        step_valid: offered,
        step: firstOf(
          [
            [is('emit'), STEPS.indexOf('emit')],
            [is('permute'), STEPS.indexOf('permute')],
            [absorbing, STEPS.indexOf('absorb')],
          ],
          STEPS.indexOf('clear'),
        ),
        // Neither the index nor the last block's length passes lastIndex.
        index: mux(is('emit'), mux(final, wanted.low(index.width), lastIndex), index).reinterpret(
          below(Number(lastIndex.range.max) + 1),
        ),
        data,
        final_block: final,
        out_ready,
      });
      return {
        cmd_ready: is('idle'),
        in_ready: is('message').and(step_ready),
        out_valid,
        out_data: concealed ? mux(out_valid, out_data, 0) : out_data,
        out_last,
      };
    },
  );
  return { ...state, module };
}
