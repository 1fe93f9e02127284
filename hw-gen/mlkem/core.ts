/**
 * A complete ML-KEM core: units that stream to each other, and a sequencer that starts them. See program/steps.ts.
 *
 *     input -> writer -> store -> reader -> output
 *                ^                  |
 *                +---- sponge <-----+
 *                |       v          |
 *                |    decoder <-----+
 *                |       v
 *     encoder <- adder <- multiplier and engines
 */
import type { KemName } from '../../src/mlkem/params.ts';
import type { Arithmetic } from '../arith/modular-multiplier.ts';
import { any, firstOf, pack } from '../hdl/logic.ts';
import { type Instance, type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { type Signal, mux } from '../hdl/signal.ts';
import { sponge } from '../keccak/sponge.ts';
import { engine } from '../ntt/engine.ts';
import { geometryOf } from '../ntt/geometry.ts';
import type { KemOperation } from './interface.ts';
import { assemble } from './program/assemble.ts';
import { STORE_BLOCKS, type Shape, lanesOf, shapeOf } from './shape.ts';
import { adder } from './units/adder.ts';
import { decoder } from './units/decoder.ts';
import { hasher } from './units/hasher.ts';
import { multiplier } from './units/multiplier.ts';
import { COMMAND_PORTS, STATUS_PORTS, sequencer } from './units/sequencer.ts';
import { reader, writer } from './units/store.ts';
import { transformer } from './units/transformer.ts';
import type { UnitContext, UnitInput } from './units/unit.ts';
import { ram, singlePortRam } from '../tech/memory.ts';

export interface KemConfig {
  readonly slices: number;
  readonly butterflies: number;
  readonly engines: number;
  readonly sets: readonly KemName[];
  readonly operations: readonly KemOperation[];
}

/** Enough for the longest output, 192 bytes, in the narrowest words. */
const SPONGE_LENGTH_BITS = 7;

/** The beat of whichever source has one. The programs never let two send to one sink. */
function merge(sources: readonly (readonly [valid: Signal, data: Signal])[]): Record<'valid' | 'data', Signal> {
  return { valid: any(...sources.map(([valid]) => valid)), data: firstOf(sources.slice(1), sources[0]![1]) };
}

export function kemCore(arithmetic: Arithmetic, config: KemConfig, doc: string): { module: Module; shape: Shape } {
  const { prefix } = arithmetic;
  const keccak = sponge(`${prefix}_keccak`, config.slices, { lengthBits: SPONGE_LENGTH_BITS, concealed: false });
  const ntt = engine(
    { ...arithmetic, prefix: `${prefix}_ntt` },
    geometryOf({ butterflies: config.butterflies, polynomials: 1, streamWidth: lanesOf(keccak) }),
    'An NTT engine for one polynomial, with only the transforms.',
    ['load', 'unload', 'ntt', 'intt'],
  );
  const shape = shapeOf(keccak, ntt.timing, config.engines, config.sets);
  const microcode = assemble(shape, config.sets, config.operations);
  const contextOf = (unit: string): UnitContext => ({ arithmetic, shape, layout: microcode.layoutOf(unit) });
  const word = bits(shape.wordBits);
  const spec = {
    name: prefix,
    doc,
    inputs: {
      ...COMMAND_PORTS,
      in_valid: [BIT, 'input stream: a beat is offered'],
      in_data: [word, 'the first byte lowest'],
      in_last: [BIT, "the packet's last beat"],
      out_ready: [BIT, 'output stream: a beat can be taken'],
    },
    outputs: {
      ...STATUS_PORTS,
      in_ready: 'input stream: a beat can be taken',
      out_valid: 'output stream: a beat is offered',
      out_data: 'the first byte lowest; zero while out_valid is low',
      out_last: "the packet's last beat",
    },
  } as const;

  const module = defineModule(spec, (m, { in_valid, in_data, in_last, out_ready, ...command }) => {
    m.notes.push('The time depends on the parameter set and the public seed alone. README.md has the packets.');
    const control = m.instance('control', sequencer(prefix, microcode));
    const { halted, start, argument } = control.outputs;
    const reset = m.wire('units_rst', m.rst.or(halted));
    const busy = new Map<string, Signal>();
    const unit = <Input extends string, Output extends string>(
      name: string,
      build: (context: UnitContext) => Module<Input | UnitInput, Output | 'busy'>,
    ): Pick<Instance<Exclude<Input, UnitInput>, Output | 'busy'>, 'outputs' | 'connect'> => {
      const context = contextOf(name);
      const { outputs, connect } = m.instance(name, build(context), reset);
      const issued = { start: start.bit(microcode.units.indexOf(name)), argument: argument.low(context.layout.width) };
      busy.set(name, outputs.busy);
      return { outputs, connect: (inputs) => connect({ ...inputs, ...issued } as Record<Input | UnitInput, Signal>) };
    };
    const sinks = ['adder', ...shape.engines];
    const write = unit('writer', writer);
    const readers = (shape.singlePort ? ['reader'] : ['reader', 'feeder']).map((name) =>
      unit(name, (context) => reader(context, name)),
    );
    const [read, feed] = [readers[0]!.outputs, readers.at(-1)!.outputs];
    const hash = unit('sponge', (context) => hasher(context, keccak));
    const decode = unit('decoder', (context) => decoder(context, [...sinks, 'matrix']));
    const multiply = unit('multiplier', (context) => multiplier(context, sinks));
    const add = unit('adder', adder);
    const transform = transformer(contextOf('engine'), ntt.module);
    const engines = shape.engines.map((name) => unit(name, () => transform));

    m.comment('The output register holds zeros between beats.');
    const outValid = m.state('out_valid', BIT);
    const free = m.wire('out_free', out_ready.or(outValid.not()));
    m.update(outValid, read.to_output, { enable: free, reset: 0 });
    const gated = (name: string, value: Signal): Signal =>
      m.register(name, mux(read.to_output, value, 0), { enable: free, reset: 0 });

    m.comment('Bytes. Each reader has a copy of the store.');
    const { write: enable, address, data } = write.outputs;
    readers.forEach(({ outputs, connect }, i) => {
      const common = { depth: STORE_BLOCKS * shape.blockWords, readEnable: outputs.advance };
      const stored = shape.singlePort
        ? singlePortRam(m, arithmetic, `store${i}`, {
            ...common,
            address: mux(enable, address, outputs.address),
            writeEnable: enable,
            data,
          })
        : ram(m, arithmetic, `store${i}`, {
            ...common,
            write: { enable, data, address },
            readAddress: outputs.address,
          });
      connect({
        stored,
        sponge_ready: hash.outputs.in_ready,
        decoder_ready: decode.outputs.store_ready,
        output_ready: free,
      });
    });
    const {
      out_valid: sponge_valid,
      out_data: sponge_data,
      out_last: sponge_last,
    } = hash.connect({
      in_valid: feed.to_sponge,
      in_data: feed.data,
      in_last: feed.last,
      out_ready: write.outputs.sponge_ready.or(decode.outputs.sponge_ready),
      stop: decode.outputs.stop,
    });
    const { too_short, too_long } = write.connect({
      in_valid: control.outputs.writer_valid,
      in_data,
      in_last,
      sponge_valid,
      sponge_data,
      encoder_valid: add.outputs.out_valid,
      encoder_data: add.outputs.out_data,
    });
    const decoded = decode.connect({
      sponge_valid,
      sponge_data,
      sponge_last,
      store_valid: read.to_decoder,
      store_data: read.data,
      store_last: read.last,
    });

    m.comment('Coefficients. These streams never stall.');
    const sources = (sink: string): [Signal, Signal][] =>
      [decoded, multiply.outputs].map(({ valid, data: beat }) => [valid.bit(sinks.indexOf(sink)), beat]);
    const results = engines.map(({ connect }, i) => {
      const { valid, data: beat } = merge(sources(shape.engines[i]!));
      return connect({ in_valid: valid, in_data: beat });
    });
    const toAdder = merge([
      ...sources('adder'),
      ...results.map(({ to_adder, data: beat }) => [to_adder, beat] as const),
    ]);
    add.connect({ in_valid: toAdder.valid, in_data: toAdder.data });
    const toVector = merge(results.map(({ to_vector, data: beat }) => [to_vector, beat]));
    multiply.connect({
      matrix_valid: decoded.valid.bit(sinks.length),
      matrix_slot: decoded.slot,
      matrix_data: decoded.data,
      vector_valid: toVector.valid,
      vector_slot: merge(results.map(({ to_vector, slot }) => [to_vector, slot])).data,
      vector_data: toVector.data,
    });

    m.comment('The last instruction waits for the reader, and so for the last beat to leave.');
    busy.set('reader', read.busy.or(outValid));
    const { cmd_ready, done, status, in_ready } = control.connect({
      ...command,
      busy: pack(
        microcode.units.map((name) => busy.get(name)!),
        1,
      ),
      in_valid,
      in_last,
      writer_ready: write.outputs.in_ready,
      too_short,
      too_long,
      unreduced: decoded.unreduced,
      different: read.different,
    });
    return {
      cmd_ready,
      done,
      status,
      in_ready,
      out_valid: outValid,
      out_data: gated('out_data', read.data),
      out_last: gated('out_last', read.last),
    };
  });
  return { module, shape };
}
