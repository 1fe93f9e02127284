/** The polynomial engine: joins the RAM, the exchanges and the butterflies to their controls. See schedule.ts. */
import { butterfly } from '../arith/butterfly.ts';
import { COEFFICIENT, fromWord, toWord } from '../arith/coefficient.ts';
import type { Arithmetic } from '../arith/modular-multiplier.ts';
import { times } from '../../src/times.ts';
import { any } from '../hdl/logic.ts';
import { type Module, defineModule, withPlainPorts } from '../hdl/module.ts';
import { Pipeline, type Pipelined, definePipeline } from '../hdl/pipeline.ts';
import { BIT } from '../hdl/range.ts';
import { repeated } from '../hdl/repeater.ts';
import { type Signal, concat, mux, signal } from '../hdl/signal.ts';
import { link } from '../hdl/stream.ts';
import type { Command } from './commands.ts';
import { readExchange, writeExchange } from './exchange.ts';
import type { Geometry } from './geometry.ts';
import { schedule } from './schedule.ts';
import { commandPorts, sequencer } from './sequencer.ts';
import { store as storeOf } from './store.ts';
import { type Timing, timingOf } from './timing.ts';
import { loader, streamsOf, unloader } from './transfer.ts';
import { twiddles } from './twiddles.ts';

export interface Engine {
  readonly module: Module;
  readonly timing: Timing;
}

const READ_EXCHANGE_LATENCY = 2;
const WRITE_EXCHANGE_LATENCY = 1;

function lane(arithmetic: Arithmetic): Pipelined<'a' | 'b' | 'w' | 'mix' | 'split' | 'negate' | 'dot', 'x' | 'y'> {
  const spec = {
    name: `${arithmetic.prefix}_butterfly`,
    doc: 'One butterfly, modulo q. With every mode bit clear, x = a + w * b and y = a - w * b.',
    inputs: {
      a: [COEFFICIENT, 'the coefficient with the lower index'],
      b: [COEFFICIENT, 'its partner'],
      w: [COEFFICIENT, 'the twiddle'],
      mix: [BIT, 'first replace (a, b) by ((a + b) / 2, b - a)'],
      split: [BIT, 'x = a and y = -w * b'],
      negate: [BIT, 'first replace b by -b'],
      dot: [BIT, 'x = a * b + the a * b of the cycle before'],
    },
    outputs: { x: 'takes the place of a', y: 'takes the place of b' },
  } as const;
  return definePipeline(spec, arithmetic, (pipe, inputs) => butterfly(pipe, arithmetic, inputs));
}

export function engine(arithmetic: Arithmetic, geometry: Geometry, doc: string, commands: readonly Command[]): Engine {
  const { prefix } = arithmetic;
  const { lanes, regions } = geometry;
  const memory = storeOf(arithmetic, geometry);
  const butterflies = lane(arithmetic);

  // Stages count from the cycle in which the RAM is given a read address.
  const butterflyStage = memory.latency + READ_EXCHANGE_LATENCY;
  const factors = twiddles(arithmetic, geometry, butterflyStage);
  const writeStage = butterflyStage + butterflies.latency + WRITE_EXCHANGE_LATENCY;
  const passes = schedule(geometry, commands, writeStage + memory.settling);

  const spec = {
    name: prefix,
    doc,
    inputs: commandPorts(geometry, passes),
    outputs: { cmd_ready: 'a command can be taken', done: 'one pulse for each command, in order, once it is complete' },
    ...streamsOf(geometry),
  } as const;

  const module = defineModule(spec, (m, command, { sinks, sources }) => {
    m.notes.push(
      `Latency: ${writeStage} cycles from reading a word to writing its result. README.md gives the cycles of each command.`,
    );
    const pipe = new Pipeline(m, arithmetic);
    const sequence = m.instance('control', sequencer(prefix, geometry, passes));
    const load = m.instance('loader', loader(prefix, geometry));
    const unload = m.instance('unloader', unloader(prefix, geometry, memory.latency));
    const store = m.instance('store', memory.module);
    const control = sequence.outputs;

    m.comment('Control. A transfer borrows an exchange and a RAM port, so it waits until the pipeline is empty.');
    const transferred = m.register('transferred', load.outputs.finishing.or(unload.outputs.finishing), { reset: 0 });
    sequence.connect({ ...command, transferred });
    const finishing = times(writeStage + 1, (stage) => pipe.at(pipe.control(control.finish), stage));
    const inFlight = m.register('in_flight', any(...finishing), { reset: 0 });
    const loading = m.register('loading', control.load.and(inFlight.not()), { reset: 0 });
    const unloading = m.register('unloading', control.unload.and(inFlight.not()), { reset: 0 });
    const done = m.register('done', finishing.at(-1)!.or(transferred), { reset: 0 });

    m.comment('From the RAM to the butterflies.');
    const read = m.instance('read', readExchange(prefix, geometry)).connect({
      word: store.outputs.read_data,
      shuffle: pipe.at(control.read_shuffle, memory.latency - 1),
      ...pipe.allAt({ swap: control.read_swap, hold: control.read_hold }, memory.latency),
      shift: unload.outputs.shift,
      advance: unload.outputs.advance,
    });
    const lookup = {
      backwards: control.mix,
      layer: control.twiddle_layer,
      index: control.twiddle_index,
      in_order: control.twist,
    };
    const w = fromWord(pipe.through('factors', factors, lookup, butterflyStage - factors.latency).twiddles);
    const pairs = fromWord(pipe.place(read.pairs, butterflyStage));
    const modes = (['mix', 'split', 'negate', 'dot'] as const).map((name) =>
      repeated(m, prefix, name, pipe.at(control[name], butterflyStage - 1), regions).map((copy) =>
        pipe.place(copy, butterflyStage),
      ),
    );
    const results = times(lanes, (i) => {
      const [mix, split, negate, dot] = modes.map((copies) => copies[i % regions]!) as [Signal, Signal, Signal, Signal];
      const { x, y } = pipe.through(`lane${i}`, butterflies, {
        a: pairs[2 * i]!,
        b: pairs[2 * i + 1]!,
        w: w[i]!,
        mix,
        split,
        negate: i % 2 === 0 ? negate : signal(0),
        dot,
      });
      return [x, y];
    });

    m.comment('From the butterflies to the RAM.');
    const unlessLoading = (name: string, value: Signal): Signal =>
      m.wire(name, mux(loading, 0, pipe.at(value, writeStage - 1)));
    const { ordered } = m.instance('write', writeExchange(prefix, geometry)).connect({
      word: toWord(results.flat()),
      shuffle: unlessLoading('write_shuffle', control.write_shuffle),
      swap: unlessLoading('write_swap', control.write_swap),
      hold: unlessLoading('write_hold', control.write_hold),
      shift: loading,
      advance: load.outputs.advance,
      beat: load.outputs.beat,
    });
    const destination = pipe.wire('destination', concat(control.write_slot, control.word));
    const writing = pipe.at(pipe.control(control.write), writeStage - 1);
    m.assert('one_writer', writing.and(loading).not(), 'a load began while results were still in the pipeline');
    store.connect({
      read_address: concat(control.read_slot, mux(unloading, unload.outputs.word, control.word)),
      write_enable: writing.or(load.outputs.write),
      write_address: mux(loading, concat(control.write_slot, load.outputs.word), pipe.at(destination, writeStage - 1)),
      write_data: ordered,
    });

    m.comment('The streams.');
    load.connect({ run: loading });
    unload.connect({ run: unloading, beat: read.beat });
    link(sinks.in, load.sinks.in);
    link(unload.sources.out, sources.out);
    return { cmd_ready: control.cmd_ready, done };
  });
  return { module: withPlainPorts(module), timing: timingOf(passes, geometry, memory.latency, writeStage) };
}
