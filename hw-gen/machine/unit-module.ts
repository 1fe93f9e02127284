/** Makes a module of a unit's declaration. */
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT, bits } from '../hdl/range.ts';
import { HdlError, type Signal } from '../hdl/signal.ts';
import type { StreamPorts } from '../hdl/stream.ts';
import type { Layout } from './encoding.ts';
import { type Port, type Unit, routeField } from './topology.ts';
import type { PortSpecs, UnitCircuit } from './unit.ts';
import type { FieldSpecs } from './fields.ts';

export interface UnitModule {
  readonly module: Module<string, string, StreamPorts, StreamPorts>;
  readonly timing: UnitCircuit<FieldSpecs, string>['timing'];
}

export function streamPorts(specs: PortSpecs): StreamPorts {
  return Object.fromEntries(Object.entries(specs).map(([name, { type, doc }]) => [name, [type, doc]]));
}

export function unitModule(prefix: string, { group, kind }: Unit, routed: readonly Port[], layout: Layout): UnitModule {
  const name = `${prefix}_${group}`;
  const routePorts = routed.map((port) => [
    routeField(port),
    `the open links, from bit 0 up: ${port.peers.map(({ id }) => id).join(', ')}`,
  ]);
  const spec = {
    name,
    doc: kind.doc,
    inputs: {
      start: [BIT, 'take an instruction'] as const,
      argument: [bits(layout.width), "with start: the instruction's fields"] as const,
      ...kind.inputs,
    },
    outputs: { busy: 'an instruction is under way', ...kind.outputs, ...Object.fromEntries(routePorts) },
    sinks: streamPorts(kind.sinks),
    sources: streamPorts(kind.sources),
  };
  let timing!: UnitModule['timing'];
  const module = defineModule<string, string, StreamPorts, StreamPorts>(spec, (m, inputs, streams) => {
    const { start, argument } = inputs as Record<'start' | 'argument', Signal>;
    m.notes.push(`The fields are: ${layout.fields.map((field) => `${field.name}, ${field.doc}`).join('; ')}.`);
    const registers = new Map<string, Signal>();
    const held = layout.decoder(argument, (register, value) => {
      if (value.value !== undefined) return value;
      if (!registers.has(register)) registers.set(register, m.register(register, value, { enable: start, reset: 0 }));
      return registers.get(register)!;
    });
    const circuit = kind.build(m, { start, given: layout.decoder(argument), held, inputs, prefix: name, ...streams });
    timing = (fields, incoming) => circuit.timing(fields, incoming);
    const stray = Object.keys(circuit.routes ?? {}).find((port) => !routed.some((each) => each.name === port));
    if (stray) throw new HdlError(`${group} has no routed port "${stray}"`);
    m.assert('starts_idle', start.and(circuit.busy).not(), 'an instruction came while the unit was busy');
    const routes = routed.map((port) => [routeField(port), circuit.routes?.[port.name] ?? held.route(port.name)]);
    return { busy: circuit.busy, ...circuit.outputs, ...Object.fromEntries(routes) };
  });
  return { module, timing };
}
