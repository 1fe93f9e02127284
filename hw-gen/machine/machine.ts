/** From a description and its programs to a module: the units, their links, and the sequencer that starts them. */
import { any, pack } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import type { Signal } from '../hdl/signal.ts';
import type { StreamPorts } from '../hdl/stream.ts';
import type { Platform } from '../tech/platform.ts';
import { type Microcode, assemble } from './assemble.ts';
import { Layout } from './encoding.ts';
import { wireLinks } from './links.ts';
import { schedule } from './schedule.ts';
import { controlPorts, sequencer } from './sequencer.ts';
import type { Step } from './step.ts';
import { type Costs, Timeline, costsOf } from './timeline.ts';
import { type Port, type Topology, type Unit, routeField } from './topology.ts';
import { type UnitModule, streamPorts, unitModule } from './unit-module.ts';

export interface Listing {
  readonly steps: readonly Step[];
  /** Which steps run in the situation that the order is tuned for. */
  readonly usuallyRuns: (step: Step) => boolean;
}

export interface Machine {
  readonly topology: Topology;
  readonly module: Module<string, string, StreamPorts, StreamPorts>;
  readonly microcode: Microcode;
  readonly layoutOf: (unit: Unit) => Layout;
  /** Follows a program, with just the steps of `runs` running, by the units' estimates. */
  readonly estimate: (program: string, runs: (step: Step) => boolean) => Timeline;
}

type Group = UnitModule & { readonly layout: Layout };

function groupsOf(prefix: string, topology: Topology, steps: readonly Step[]): Map<string, Group> {
  const instructions = steps.flatMap((step) => step.instructions);
  const groups = new Map<string, Group>();
  for (const unit of topology.units) {
    if (groups.has(unit.group)) continue;
    const routed = topology.portsOf(unit).filter((port) => port.routed);
    const used = instructions.filter((instruction) => instruction.unit.group === unit.group);
    const layout = new Layout(unit.group, unit.kind.fields, routed, used);
    groups.set(unit.group, { layout, ...unitModule(prefix, unit, routed, layout) });
  }
  return groups;
}

function machineModule(
  platform: Platform,
  { units, ports, description }: Topology,
  groupOf: (unit: Unit) => Group,
  microcode: Microcode,
): Machine['module'] {
  const control = controlPorts(microcode);
  const flags: Record<string, string> = Object.assign({}, ...units.map(({ kind }) => kind.outputs));
  const spec = {
    name: `${platform.prefix}_machine`,
    doc: 'The units, the links between them, and the sequencer that starts them.',
    inputs: Object.assign({}, control.inputs, ...units.map(({ kind }) => kind.inputs)),
    outputs: { ...control.outputs, ...flags },
    sinks: streamPorts(description.inputs),
    sources: streamPorts(description.outputs),
  };
  return defineModule<string, string, StreamPorts, StreamPorts>(spec, (m, inputs, { sinks, sources }) => {
    const issuer = m.instance('sequencer', sequencer(platform, microcode, description.issueRegister));
    const { units_rst, start, argument } = issuer.outputs as Record<'units_rst' | 'start' | 'argument', Signal>;
    const instances = new Map(
      units.map((unit, i) => {
        const { module, layout } = groupOf(unit);
        const instance = m.instance(unit.name, module, m.rst.or(units_rst));
        instance.connect({ ...inputs, start: start.bit(i), argument: argument.low(layout.width) });
        return [unit, instance];
      }),
    );
    const outputsOf = (name: string): Signal[] => [...instances.values()].flatMap(({ outputs }) => outputs[name] ?? []);
    issuer.connect({ ...inputs, busy: pack(outputsOf('busy'), 1) });
    wireLinks(m, ports, {
      source: ({ unit, name }: Port) => (unit ? instances.get(unit)!.sources : sinks)[name]!,
      sink: ({ unit, name }: Port) => (unit ? instances.get(unit)!.sinks : sources)[name]!,
      route: (port) => instances.get(port.unit!)!.outputs[routeField(port)]!,
    });
    return {
      ...issuer.outputs,
      ...Object.fromEntries(Object.keys(flags).map((name) => [name, any(...outputsOf(name))])),
    };
  });
}

export function buildMachine(platform: Platform, topology: Topology, programs: ReadonlyMap<string, Listing>): Machine {
  const steps = [...programs.values()].flatMap((listing) => listing.steps);
  const groups = groupsOf(platform.prefix, topology, steps);
  const groupOf = (unit: Unit): Group => groups.get(unit.group)!;
  const layoutOf = (unit: Unit): Layout => groupOf(unit).layout;
  const costs: Costs = costsOf(steps, ({ unit, fields }, incoming) => groupOf(unit).timing(fields, incoming));
  const orders = new Map(
    [...programs].map(([name, listing]) => [name, schedule(listing.steps, costs, listing.usuallyRuns).issued]),
  );
  const microcode = assemble(topology.units, layoutOf, orders);
  return {
    topology,
    module: machineModule(platform, topology, groupOf, microcode),
    microcode,
    layoutOf,
    estimate: (program, runs) => {
      const timeline = new Timeline(costs, runs);
      for (const { step } of orders.get(program)!) timeline.issue(step);
      return timeline;
    },
  };
}
