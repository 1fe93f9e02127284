/** A complete ML-KEM core: the machine that its description gives, the control of its commands, and its ports. */
import type { Arithmetic } from '../arith/modular-multiplier.ts';
import type { Body } from '../hdl/body.ts';
import { any } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { type Signal, mux, signal } from '../hdl/signal.ts';
import type { Incoming } from '../hdl/stream.ts';
import { type Machine, buildMachine } from '../machine/machine.ts';
import { Topology } from '../machine/topology.ts';
import { control } from './control.ts';
import type { KemDescription } from './descriptions.ts';
import type { KemFeatures } from './interface.ts';
import { ABORT_INPUT, type Inputs, type Outputs, SLOT_OUTPUTS, commandInputs, statusOutputs } from './ports.ts';
import { CHECKS } from './program/byte-steps.ts';
import { type Programs, programsOf } from './program/programs.ts';
import { randomMonitor } from './random-monitor.ts';

export interface KemCore {
  readonly module: Module;
  readonly machine: Machine;
  readonly programs: Programs;
}

function portsFor(features: KemFeatures, wordBits: number): { inputs: Inputs; outputs: Outputs } {
  const word = [bits(wordBits), 'the first byte lowest'] as const;
  const slotted = features.keySlots > 0;
  const leaving = (name: string, title: string): Outputs => ({
    [`${name}_valid`]: `${title} stream: a beat is offered`,
    [`${name}_data`]: `the first byte lowest; zero while ${name}_valid is low`,
    [`${name}_last`]: "the packet's last beat",
  });
  return {
    inputs: {
      ...commandInputs(features),
      in_valid: [BIT, 'input stream: a beat is offered'],
      in_data: word,
      in_last: [BIT, "the packet's last beat"],
      out_ready: [BIT, 'output stream: a beat can be taken'],
      ...(slotted && {
        random_valid: [BIT, 'random stream: a word from an approved generator is offered'],
        random_data: word,
        sideload_ready: [BIT, 'sideload stream: a beat can be taken'],
        ...ABORT_INPUT,
      }),
    },
    outputs: {
      ...statusOutputs(features),
      in_ready: 'input stream: a beat can be taken',
      ...leaving('out', 'output'),
      ...(slotted && {
        random_ready: 'random stream: a word can be taken',
        ...leaving('sideload', 'sideload'),
        ...SLOT_OUTPUTS,
      }),
    },
  };
}

/** Registers a stream on its way out. It holds zeros between beats, and `abort` takes back the beat on offer. */
function outputRegister(
  m: Body,
  name: string,
  from: Incoming,
  { ready, running, abort }: Record<'ready' | 'running' | 'abort', Signal>,
): Record<string, Signal> {
  const valid = m.state(`${name}_valid`, BIT);
  const free = m.wire(`${name}_free`, ready.or(valid.not()));
  const passes = m.wire(`${name}_passes`, from.valid.and(running).and(abort.not()));
  const loading = { enable: free.or(abort), reset: 0 };
  from.accept(free);
  m.update(valid, passes, loading);
  const fields = Object.entries(from.payload).map(([field, value]) => [
    `${name}_${field}`,
    m.register(`${name}_${field}`, mux(passes, value, 0), loading),
  ]);
  return { [`${name}_valid`]: valid, ...Object.fromEntries(fields) };
}

export function kemCore(
  arithmetic: Arithmetic,
  description: KemDescription,
  features: KemFeatures,
  doc: string,
): KemCore {
  const { prefix } = arithmetic;
  const { wordBits } = description.store.shape;
  const topology = new Topology(description);
  const programs = programsOf(description, topology, features);
  const machine = buildMachine(arithmetic, topology, programs.listings);

  const module = defineModule<string, string>({ name: prefix, doc, ...portsFor(features, wordBits) }, (m, inputs) => {
    m.notes.push('The time depends on the parameter set and the public seed alone. README.md has the packets.');
    const controller = m.instance('control', control(prefix, features, programs, machine.microcode));
    const { running, writer_valid } = controller.outputs as Record<'running' | 'writer_valid', Signal>;
    const units = m.instance('machine', machine.module);
    const events = units.connect(controller.outputs);
    units.sinks['in']!.send(writer_valid, { data: inputs['in_data']! });

    m.comment('The output registers.');
    const { abort = signal(0) } = inputs;
    const leaving: Record<string, Signal> = {};
    for (const [name, stream] of Object.entries(units.sources)) {
      Object.assign(leaving, outputRegister(m, name, stream, { ready: inputs[`${name}_ready`]!, running, abort }));
    }

    const failures = Object.entries(CHECKS).flatMap(([name, flag]) => {
      const check = events[`check_${name}`];
      return check ? [[`fails_${name}`, check.and(events[flag]!)]] : [];
    });
    const random = units.sinks['random'];
    if (random) {
      const offered = { valid: inputs['random_valid']!, ready: random.ready, data: inputs['random_data']! };
      random.send(offered.valid, { data: offered.data });
      const monitor = m.instance('random_monitor', randomMonitor(prefix, wordBits), m.rst.or(running.not()));
      failures.push(['fails_random', monitor.connect(offered).failed]);
    }
    controller.connect({
      ...inputs,
      ...events,
      ...Object.fromEntries(failures),
      writer_ready: units.sinks['in']!.ready,
      beat_waiting: any(...Object.keys(units.sources).map((name) => leaving[`${name}_valid`]!)),
    });
    return { ...controller.outputs, ...leaving, ...(random && { random_ready: random.ready }) };
  });
  return { module, machine, programs };
}
