/** The inside of a module: named nets, registers and instances. There is one clock, and reset is synchronous. */
import { isKeyword } from './keywords.ts';
import { BIT, type Range, below, bits } from './range.ts';
import { HdlError, Signal, nameOf, netsOf, requireWithin, signal } from './signal.ts';
import {
  type Attributes,
  type Cell,
  type MemoryOptions,
  type RegisterOptions,
  type RomOptions,
  type Statement,
  reads,
  statementsBehind,
} from './statement.ts';
import {
  type IncomingEnds,
  type OutgoingEnds,
  type Port,
  type StreamPorts,
  type Terminals,
  incomingEnds,
  outgoingEnds,
} from './stream.ts';

export interface Module<
  Input extends string = string,
  Output extends string = string,
  Sinks extends StreamPorts = StreamPorts,
  Sources extends StreamPorts = StreamPorts,
> {
  readonly name: string;
  /** Paragraphs for the head of the file. */
  readonly doc: readonly string[];
  /** Every port but the clock and the reset, with those of the streams. */
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly plainInputs: readonly (Port & { readonly name: Input })[];
  readonly plainOutputs: readonly Output[];
  readonly sinks: Sinks;
  readonly sources: Sources;
  readonly portAttributes?: Readonly<Record<string, Attributes>>;
  readonly body: Body;
  /** The same circuit from vendor cells: what synthesis sees instead of `body`. */
  readonly vendorBody?: Body;
  readonly keepHierarchy?: boolean;
}

export interface Instance<
  Input extends string = string,
  Output extends string = string,
  Sinks extends StreamPorts = StreamPorts,
  Sources extends StreamPorts = StreamPorts,
> {
  readonly outputs: Record<Output, Signal>;
  readonly sinks: OutgoingEnds<Sinks>;
  readonly sources: IncomingEnds<Sources>;
  /** Gives the plain inputs, if it has any. They are connected apart, so that instances can feed each other. */
  readonly connect: (inputs: Record<Input, Signal>) => Record<Output, Signal>;
}

export class Body {
  readonly statements: Statement[] = [];
  readonly children: Module[] = [];
  readonly inputs: Signal[] = [];
  readonly outputs = new Map<string, Signal>();
  readonly notes: string[] = [];
  readonly moduleName: string;
  readonly rst: Signal;
  readonly #nets = new Map<string, Signal>();
  readonly #undriven = new Map<Signal, 'wire' | 'reg'>();
  /** The instances that still await their plain inputs. */
  readonly #unconnected = new Set<string>();
  /** The stream ends that are not connected yet. */
  readonly openEnds = new Set<string>();
  #kept: readonly Signal[] = [];
  /** A copy has the clock and reset ports of its original. */
  #original?: Body;

  constructor(moduleName: string, rst = new Signal({ kind: 'net', name: 'rst' }, [], BIT)) {
    this.moduleName = moduleName;
    this.net('clk', BIT);
    this.#nets.set('rst', rst);
    this.rst = rst;
  }

  /** A body that can be changed, and that keeps all nets of this one even if nothing reads them any more. */
  copy(): Body {
    const copy = new Body(this.moduleName, this.rst);
    for (const [name, net] of this.#nets) copy.#nets.set(name, net);
    for (const [name, value] of this.outputs) copy.outputs.set(name, value);
    copy.statements.push(...this.statements);
    copy.children.push(...this.children);
    copy.inputs.push(...this.inputs);
    copy.#original = this;
    copy.#kept = this.circuit.flatMap((statement) => ('net' in statement ? [statement.net] : []));
    return copy;
  }

  /** Claims a name. */
  net(name: string, values: Range): Signal {
    if (isKeyword(name)) throw new HdlError(`${this.moduleName}.${name} has the name of a Verilog keyword`);
    if (this.#nets.has(name)) throw new HdlError(`${this.moduleName}.${name} is defined twice`);
    const net = new Signal({ kind: 'net', name }, [], values);
    this.#nets.set(name, net);
    return net;
  }

  /** Claims `stem`, or the first free name that a number makes of it. */
  temporary(stem: string, values: Range): Signal {
    let name = stem;
    for (let i = 2; this.#nets.has(name); i++) name = `${stem}${i}`;
    return this.net(name, values);
  }

  find(name: string): Signal | undefined {
    return this.#nets.get(name);
  }

  owns(net: Signal): boolean {
    return this.#nets.get(nameOf(net)) === net;
  }

  comment(text: string): void {
    this.statements.push({ kind: 'comment', text });
  }

  wire(name: string, value: Signal): Signal {
    if (value.value !== undefined) return value;
    const net = this.net(name, value.range);
    this.statements.push({ kind: 'wire', net, value });
    return net;
  }

  /** `value`, one cycle later. */
  register(name: string, value: Signal, options: RegisterOptions = {}): Signal {
    if (value.value !== undefined && BigInt(options.reset ?? value.value) === value.value) return value;
    const reset = BigInt(options.reset ?? value.range.min);
    const { min, max } = value.range;
    const net = this.state(
      name,
      { min: reset < min ? reset : min, max: reset > max ? reset : max },
      options.keep ? { keep: true } : undefined,
    );
    this.update(net, value, options);
    return net;
  }

  /** A register whose next value may depend on itself. Give that with `update`. */
  state(name: string, values: Range, attributes?: Attributes): Signal {
    const net = this.net(name, values);
    this.statements.push({ kind: 'declare', net, as: 'reg', attributes });
    this.#undriven.set(net, 'reg');
    return net;
  }

  /** Returns the net's path, for messages. */
  #claimDriver(net: Signal, as: 'wire' | 'reg'): string {
    const what = `${this.moduleName}.${nameOf(net)}`;
    if (!this.owns(net)) throw new HdlError(`${this.moduleName} drives ${nameOf(net)} of another module`);
    const declared = this.#undriven.get(net);
    if (!declared) throw new HdlError(`${what} has two drivers`);
    if (declared !== as)
      throw new HdlError(`${what} is a ${declared}, so it takes \`${as === 'reg' ? 'drive' : 'update'}\``);
    this.#undriven.delete(net);
    return what;
  }

  update(net: Signal, value: Signal, options: RegisterOptions = {}): void {
    const what = this.#claimDriver(net, 'reg');
    requireWithin(value, net.range, what);
    if (options.reset !== undefined) requireWithin(signal(options.reset), net.range, `under reset, ${what}`);
    if (options.enable) requireWithin(options.enable, BIT, `the enable of ${what}`);
    this.statements.push({ kind: 'update', net, value, ...options });
  }

  /** An array with a registered read. Designs take the modules of tech/memory.ts, which are made of this. */
  memory(name: string, options: MemoryOptions): Signal {
    for (const address of [options.readAddress, options.write.address]) {
      requireWithin(address, below(options.depth), `an address of ${this.moduleName}.${name}`);
    }
    this.net(name, BIT);
    const net = this.net('word', options.write.data.range);
    this.statements.push({ kind: 'memory', name, net, ...options });
    return net;
  }

  /** A register that is loaded from a constant table; likewise. */
  rom(name: string, options: RomOptions): Signal {
    const net = this.net(name, bits(options.width));
    for (const { value, doc } of options.words)
      requireWithin(signal(value), net.range, `"${doc}" in ${this.moduleName}`);
    this.statements.push({ kind: 'rom', net, ...options });
    return net;
  }

  /** Drives a wire that had to be declared before its value was known. */
  drive(net: Signal, value: Signal): void {
    requireWithin(value, net.range, this.#claimDriver(net, 'wire'));
    this.statements.push({ kind: 'assign', net, value });
  }

  /** A wire that a cell, or `drive`, will drive. */
  declare(name: string, values: Range): Signal {
    const net = this.net(name, values);
    this.statements.push({ kind: 'declare', net, as: 'wire' });
    this.#undriven.set(net, 'wire');
    return net;
  }

  cell(name: string, cell: Cell): void {
    this.net(name, BIT);
    // A cell may drive one net by many pins, a bit each.
    for (const net of new Set(Object.values(cell.outputs).flatMap(netsOf))) this.#claimDriver(net, 'wire');
    this.statements.push({ kind: 'instance', name, cell });
  }

  /** Simulation fails if `condition` is low at a clock edge outside reset. Synthesis sees nothing of it. */
  assert(name: string, condition: Signal, message: string): void {
    requireWithin(condition, BIT, `the assertion ${this.moduleName}.${name}`);
    if (condition.value === 0n) throw new HdlError(`${this.moduleName}.${name} can never hold: ${message}`);
    if (condition.value === 1n) return;
    this.statements.push({ kind: 'assert', net: this.temporary(`holds_${name}`, BIT), value: condition, message });
  }

  instance<Input extends string, Output extends string, Sinks extends StreamPorts, Sources extends StreamPorts>(
    name: string,
    child: Module<Input, Output, Sinks, Sources>,
    reset = this.rst,
  ): Instance<Input, Output, Sinks, Sources> {
    const path = `${this.moduleName}.${name}`;
    const outputs = Object.fromEntries(
      child.outputs.map((port) => [port.name, this.declare(`${name}_${port.name}`, port.range)]),
    ) as Record<Output, Signal>;
    const inputs = new Map<string, Signal>();
    // The instance is written where its last input is known, so that every net is declared before it is read.
    const placeIfComplete = (): void => {
      if (inputs.size < child.inputs.length) return;
      const connected = child.inputs.map((port) => [port.name, inputs.get(port.name)!.widen(port.range)] as const);
      this.cell(name, {
        type: child.name,
        clocks: child.body.usesClock ? ['clk'] : [],
        inputs: { ...(child.body.usesReset && { rst: reset }), ...Object.fromEntries(connected) },
        outputs,
      });
    };
    const terminals: Terminals = {
      path,
      open: this.openEnds,
      read: (port) => outputs[port as Output],
      drive: (port, value) => {
        inputs.set(port, value);
        placeIfComplete();
      },
      assert: (what, condition, message) => this.assert(`${name}_${what}`, condition, message),
    };
    this.children.push(child);
    if (child.plainInputs.length > 0) this.#unconnected.add(name);
    placeIfComplete();
    return {
      outputs,
      sinks: outgoingEnds(terminals, child.sinks),
      sources: incomingEnds(terminals, child.sources),
      connect: (given) => {
        for (const port of child.plainInputs) {
          const value = given[port.name] as Signal | undefined;
          if (!value) throw new HdlError(`${path}.${port.name} is not connected`);
          if (inputs.has(port.name)) throw new HdlError(`${path} is connected twice`);
          requireWithin(value, port.range, `${path}.${port.name}`);
          terminals.drive(port.name, value);
        }
        this.#unconnected.delete(name);
        return outputs;
      },
    };
  }

  /** The statements that synthesis sees: those on which an output or an instance depends. */
  get circuit(): Statement[] {
    return statementsBehind(this.statements, [...this.outputs.values(), ...this.#kept]);
  }

  /** The assertions, and the statements that they alone need. */
  get checks(): Statement[] {
    const circuit = new Set(this.circuit);
    const roots = this.statements.flatMap((s) => (s.kind === 'assert' ? [s.net] : []));
    return statementsBehind(this.statements, roots).filter((statement) => !circuit.has(statement));
  }

  get usesClock(): boolean {
    if (this.#original) return this.#original.usesClock;
    return this.statements.some(
      (s) => ['update', 'memory', 'rom', 'assert'].includes(s.kind) || (s.kind === 'instance' && s.cell.clocks?.length),
    );
  }

  get usesReset(): boolean {
    if (this.#original) return this.#original.usesReset;
    return this.statements.some(
      (s) =>
        s.kind === 'assert' ||
        (s.kind === 'update' && s.reset !== undefined) ||
        reads(s).some((value) => value && netsOf(value).includes(this.rst)),
    );
  }

  finish(outputs: Record<string, Signal>): void {
    const [open] = [...this.openEnds, ...[...this.#unconnected].map((name) => `${this.moduleName}.${name}`)];
    if (open) throw new HdlError(`${open} is never connected`);
    const [undriven] = this.#undriven.keys();
    if (undriven) throw new HdlError(`${this.moduleName}.${nameOf(undriven)} is never driven`);
    for (const [name, value] of Object.entries(outputs)) {
      // A net that has the port's name is the port.
      if (this.#nets.get(name) !== value) this.net(name, value.range);
      this.outputs.set(name, value);
    }
  }
}
