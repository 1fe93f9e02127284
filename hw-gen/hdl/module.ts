/** A module is its declared ports, and a function that builds its body. */
import { assertAssumptions } from './assumptions.ts';
import { Body, type Module } from './body.ts';
import { BIT, type Range, widthOf } from './range.ts';
import { HdlError, type Signal } from './signal.ts';
import type { Attributes } from './statement.ts';
import {
  type IncomingEnds,
  type OutgoingEnds,
  type Port,
  type StreamPorts,
  type Terminals,
  flatten,
  incomingEnds,
  outgoingEnds,
  portList,
} from './stream.ts';

export { Body, type Instance, type Module } from './body.ts';
export { nameOf } from './signal.ts';
export type { Attributes, Cell, MemoryOptions, RegisterOptions, RomWord } from './statement.ts';
export type { Port } from './stream.ts';

/**
 * Marks registers whose bits of one number should lie together on the chip, and apart from the others. Its value is the
 * register's place in each such group.
 */
export const SLICED_ATTRIBUTE = 'kemforge_sliced';
/** Marks a register that every such group reads, and that should therefore lie in their midst. */
export const CENTRAL_ATTRIBUTE = 'kemforge_central';

type NoStreams = Record<never, never>;

export interface Streams<Sinks extends StreamPorts = StreamPorts, Sources extends StreamPorts = StreamPorts> {
  readonly sinks: IncomingEnds<Sinks>;
  readonly sources: OutgoingEnds<Sources>;
}

/** Returns the plain outputs, if there are any. */
export type Builder<
  Input extends string,
  Output extends string,
  Sinks extends StreamPorts = NoStreams,
  Sources extends StreamPorts = NoStreams,
> = (
  m: Body,
  inputs: Record<Input, Signal>,
  streams: Streams<Sinks, Sources>,
) => Record<Output, Signal> | ([Output] extends [never] ? void : never);

export interface ModuleSpec<
  Input extends string,
  Output extends string,
  Sinks extends StreamPorts = NoStreams,
  Sources extends StreamPorts = NoStreams,
> {
  readonly name: string;
  readonly doc: string;
  readonly inputs?: Record<Input, readonly [values: Range, doc: string]>;
  /** An output's range follows from what drives it. */
  readonly outputs?: Record<Output, string>;
  /** Streams that come in. `in` has the ports `in_valid`, `in_ready` if it stalls, and `in_FIELD` for each field. */
  readonly sinks?: Sinks;
  readonly sources?: Sources;
  /** By the port's name, which may be `clk` or `rst`. */
  readonly portAttributes?: Readonly<Record<string, Attributes>>;
  /** Makes synthesis map this module by itself, where it would spoil a good structure by mixing it with others. */
  readonly keepHierarchy?: boolean;
}

export function defineModule<
  Input extends string = never,
  Output extends string = never,
  Sinks extends StreamPorts = NoStreams,
  Sources extends StreamPorts = NoStreams,
>(
  spec: ModuleSpec<Input, Output, Sinks, Sources>,
  build: NoInfer<Builder<Input, Output, Sinks, Sources>>,
  buildFromVendorCells?: NoInfer<Builder<Input, Output, Sinks, Sources>>,
): Module<Input, Output, Sinks, Sources> {
  const { name, sinks = {} as Sinks, sources = {} as Sources, portAttributes, keepHierarchy } = spec;
  const plainInputs = spec.inputs ? portList(spec.inputs) : [];
  const plainOutputs = Object.keys(spec.outputs ?? {}) as Output[];
  const [sinkPorts, sourcePorts] = [flatten(sinks), flatten(sources)];
  const inputs = [...plainInputs, ...sinkPorts.forward, ...sourcePorts.backward];
  const streamOutputs = [...sinkPorts.backward, ...sourcePorts.forward];

  const elaborate = (builder: Builder<Input, Output, Sinks, Sources>): Body => {
    const m = new Body(name);
    const nets = Object.fromEntries(inputs.map((port) => [port.name, m.net(port.name, port.range)]));
    m.inputs.push(...Object.values(nets));
    const driven: Record<string, Signal> = {};
    const terminals: Terminals = {
      path: name,
      open: m.openEnds,
      read: (port) => nets[port]!,
      drive: (port, value) => {
        const { range } = streamOutputs.find((each) => each.name === port)!;
        driven[port] = value.width === widthOf(range) ? value : value.widen(range);
      },
      assert: (...assertion) => m.assert(...assertion),
    };
    const plain = Object.fromEntries(plainInputs.map((port) => [port.name, nets[port.name]])) as Record<Input, Signal>;
    const streams = { sinks: incomingEnds(terminals, sinks), sources: outgoingEnds(terminals, sources) };
    const results = (builder(m, plain, streams) ?? {}) as Partial<Record<Output, Signal>>;
    const missing = plainOutputs.find((output) => !results[output]);
    if (missing) throw new HdlError(`${name}.${missing} is never driven`);
    m.finish({ ...Object.fromEntries(plainOutputs.map((output) => [output, results[output]!])), ...driven });
    return m;
  };
  const body = elaborate(build);
  assertAssumptions(body);
  const outputs = plainOutputs.map((output) => ({
    name: output,
    range: body.outputs.get(output)!.range,
    doc: spec.outputs![output],
  }));
  const bare = [...inputs, ...outputs, ...streamOutputs].find(({ doc }) => doc.trim() === '');
  if (bare) throw new HdlError(`the port ${name}.${bare.name} has no description`);
  return {
    name,
    doc: [spec.doc, ...body.notes],
    inputs,
    outputs: [...outputs, ...streamOutputs],
    plainInputs,
    plainOutputs,
    sinks,
    sources,
    portAttributes,
    body,
    vendorBody: buildFromVendorCells && elaborate(buildFromVendorCells),
    keepHierarchy,
  };
}

/** The same module for a parent that connects the ports of its streams one by one. */
export function withPlainPorts<Input extends string = string, Output extends string = string>(
  module: Module,
): Module<Input, Output> {
  const plain = { plainInputs: module.inputs, plainOutputs: module.outputs.map(({ name }) => name) };
  return { ...module, ...plain, sinks: {}, sources: {} } as Module as Module<Input, Output>;
}

/** A module's ports, with the clock and reset that it needs. */
export function portsOf(module: Module): (Port & { readonly direction: 'input' | 'output' })[] {
  const implied = [
    ...(module.body.usesClock ? [{ name: 'clk', range: BIT, doc: 'clock, rising edge' }] : []),
    ...(module.body.usesReset ? [{ name: 'rst', range: BIT, doc: 'synchronous reset, active high' }] : []),
  ];
  return [
    ...[...implied, ...module.inputs].map((port) => ({ ...port, direction: 'input' as const })),
    ...module.outputs.map((port) => ({ ...port, direction: 'output' as const })),
  ];
}
