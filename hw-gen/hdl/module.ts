/** Modules: named nets, registers, memories and instances. There is one clock, and reset is synchronous. */
import { BIT, type Range, below, bits, spanning, widthOf } from './range.ts';
import { HdlError, Signal, requireWithin } from './signal.ts';

/** Marks registers whose bits of one number should lie together on the chip, and apart from the others. */
export const SLICED_ATTRIBUTE = 'kemforge_sliced';

export interface Port {
  readonly name: string;
  readonly range: Range;
  readonly doc: string;
}

export interface RegisterOptions {
  /** The value under reset. Leave it out for data, which needs none. */
  readonly reset?: number;
  readonly enable?: Signal;
  /** Stops synthesis from merging or absorbing the register. */
  readonly keep?: boolean;
}

export interface MemoryOptions {
  readonly depth: number;
  /** `huge` is the iCE40 UltraPlus's SPRAM, which has one address for reading and writing. */
  readonly style: 'block' | 'distributed' | 'huge';
  readonly write: { readonly address: Signal; readonly data: Signal; readonly enable: Signal };
  readonly readAddress: Signal;
  readonly readEnable?: Signal;
}

/** A word of a ROM, and what it means. */
export interface RomWord {
  readonly value: bigint;
  readonly doc: string;
}

/** A module that is defined elsewhere, such as a vendor's cell. Unconnected outputs are left out. */
export interface Cell {
  readonly type: string;
  readonly parameters?: Readonly<Record<string, string | number | Signal>>;
  readonly clocks?: readonly string[];
  readonly inputs: Readonly<Record<string, Signal>>;
  readonly outputs: Readonly<Record<string, Signal>>;
  readonly attribute?: string;
}

export type Statement =
  | { readonly kind: 'comment'; readonly text: string }
  | { readonly kind: 'wire' | 'assign'; readonly net: Signal; readonly value: Signal }
  | { readonly kind: 'declare'; readonly net: Signal; readonly as: 'wire' | 'reg'; readonly attribute?: string }
  | ({ readonly kind: 'update'; readonly net: Signal; readonly value: Signal } & RegisterOptions)
  | ({ readonly kind: 'memory'; readonly name: string; readonly net: Signal } & MemoryOptions)
  | {
      readonly kind: 'rom';
      readonly name: string;
      readonly net: Signal;
      readonly words: readonly RomWord[];
      readonly readAddress: Signal;
      readonly readEnable: Signal;
    }
  | { readonly kind: 'instance'; readonly name: string; readonly cell: Cell };

export interface Module<Input extends string = string, Output extends string = string> {
  readonly name: string;
  /** Paragraphs for the head of the file. */
  readonly doc: readonly string[];
  readonly inputs: readonly (Port & { readonly name: Input })[];
  readonly outputs: readonly (Port & { readonly name: Output })[];
  readonly body: Body;
  /** The same circuit from vendor cells: what synthesis sees instead of `body`. */
  readonly vendorBody?: Body;
  readonly keepHierarchy?: boolean;
}

export interface Instance<Input extends string, Output extends string> {
  readonly outputs: Record<Output, Signal>;
  /** Inputs are connected apart, so that instances can feed each other. */
  readonly connect: (inputs: Record<Input, Signal>) => Record<Output, Signal>;
}

export function nameOf(net: Signal): string {
  if (net.operation.kind !== 'net') throw new HdlError('an expression is used where a named net is needed');
  return net.operation.name;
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
  /** What has been declared and still awaits its inputs. */
  readonly #pending = new Set<string>();

  constructor(moduleName: string) {
    this.moduleName = moduleName;
    this.net('clk', BIT);
    this.rst = this.net('rst', BIT);
  }

  /** Claims a name. */
  net(name: string, values: Range): Signal {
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
      options.keep ? 'keep' : undefined,
    );
    this.update(net, value, options);
    return net;
  }

  /** A register whose next value may depend on itself. Give that with `update`. */
  state(name: string, values: Range, attribute?: string): Signal {
    const net = this.net(name, values);
    this.statements.push({ kind: 'declare', net, as: 'reg', attribute });
    this.#pending.add(name);
    return net;
  }

  update(net: Signal, value: Signal, options: RegisterOptions = {}): void {
    const what = `${this.moduleName}.${nameOf(net)}`;
    if (!this.#pending.delete(nameOf(net))) throw new HdlError(`${what} has two drivers`);
    requireWithin(value, net.range, what);
    if (options.enable) requireWithin(options.enable, BIT, `the enable of ${what}`);
    this.statements.push({ kind: 'update', net, value, ...options });
  }

  /**
   * A memory with one write port and one registered read port. A word that is read while it is written gives its old
   * value from distributed RAM, and an undefined one from block RAM.
   */
  memory(name: string, options: MemoryOptions): Signal {
    for (const address of [options.readAddress, options.write.address]) {
      requireWithin(address, below(options.depth), `an address of ${this.moduleName}.${name}`);
    }
    this.net(name, BIT);
    const net = this.net(`${name}_out`, options.write.data.range);
    this.statements.push({ kind: 'memory', name, net, ...options });
    return net;
  }

  /** A constant table in block RAM, with a registered read. */
  rom(name: string, words: readonly RomWord[], readAddress: Signal, readEnable: Signal): Signal {
    this.net(name, BIT);
    const net = this.net(`${name}_out`, bits(widthOf(spanning(words.map(({ value }) => value)))));
    this.statements.push({ kind: 'rom', name, net, words, readAddress, readEnable });
    return net;
  }

  /** Drives a wire that had to be declared before its value was known. */
  drive(net: Signal, value: Signal): void {
    requireWithin(value, net.range, `${this.moduleName}.${nameOf(net)}`);
    this.statements.push({ kind: 'assign', net, value });
  }

  /** A wire that a cell, or `drive`, will drive. */
  declare(name: string, values: Range): Signal {
    const net = this.net(name, values);
    this.statements.push({ kind: 'declare', net, as: 'wire' });
    return net;
  }

  cell(name: string, cell: Cell): void {
    this.net(name, BIT);
    this.statements.push({ kind: 'instance', name, cell });
  }

  instance<Input extends string, Output extends string>(
    name: string,
    child: Module<Input, Output>,
    reset = this.rst,
  ): Instance<Input, Output> {
    const outputs = Object.fromEntries(
      child.outputs.map((port) => [port.name, this.declare(`${name}_${port.name}`, port.range)]),
    ) as Record<Output, Signal>;
    this.children.push(child);
    this.#pending.add(name);
    return {
      outputs,
      connect: (inputs) => {
        this.#pending.delete(name);
        const connected = child.inputs.map((port): [string, Signal] => {
          requireWithin(inputs[port.name], port.range, `${this.moduleName}.${name}.${port.name}`);
          return [port.name, inputs[port.name].assume(port.range)];
        });
        this.cell(name, {
          type: child.name,
          clocks: child.body.usesClock ? ['clk'] : [],
          inputs: { ...(child.body.usesReset && { rst: reset }), ...Object.fromEntries(connected) },
          outputs,
        });
        return outputs;
      },
    };
  }

  get usesClock(): boolean {
    return this.statements.some(
      (s) => ['update', 'memory', 'rom'].includes(s.kind) || (s.kind === 'instance' && s.cell.clocks?.length),
    );
  }

  get usesReset(): boolean {
    return this.statements.some(
      (s) =>
        (s.kind === 'update' && s.reset !== undefined) || (s.kind === 'instance' && s.cell.inputs['rst'] === this.rst),
    );
  }

  finish(outputs: Record<string, Signal>): void {
    const [undriven] = this.#pending;
    if (undriven) throw new HdlError(`${this.moduleName}.${undriven} is never driven`);
    for (const [name, value] of Object.entries(outputs)) {
      // A net that has the port's name is the port.
      if (this.#nets.get(name) !== value) this.net(name, value.range);
      this.outputs.set(name, value);
    }
  }
}

export type Builder<Input extends string, Output extends string> = (
  m: Body,
  inputs: Record<Input, Signal>,
) => Record<Output, Signal>;

export interface ModuleSpec<Input extends string, Output extends string> {
  readonly name: string;
  readonly doc: string;
  readonly inputs: Record<Input, readonly [values: Range, doc: string]>;
  /** An output's range follows from what drives it. */
  readonly outputs: Record<Output, string>;
  /** Makes synthesis map this module by itself, where it would spoil a good structure by mixing it with others. */
  readonly keepHierarchy?: boolean;
}

export function defineModule<Input extends string, Output extends string>(
  spec: ModuleSpec<Input, Output>,
  build: Builder<Input, Output>,
  buildFromVendorCells?: Builder<Input, Output>,
): Module<Input, Output> {
  const inputs = (Object.keys(spec.inputs) as Input[]).map((name) => {
    const [values, doc] = spec.inputs[name];
    return { name, range: values, doc };
  });
  const elaborate = (builder: Builder<Input, Output>): Body => {
    const m = new Body(spec.name);
    m.inputs.push(...inputs.map((port) => m.net(port.name, port.range)));
    const nets = Object.fromEntries(m.inputs.map((net) => [nameOf(net), net]));
    m.finish(builder(m, nets as Record<Input, Signal>));
    return m;
  };
  const body = elaborate(build);
  const outputs = (Object.keys(spec.outputs) as Output[]).map((name) => ({
    name,
    range: body.outputs.get(name)!.range,
    doc: spec.outputs[name],
  }));
  const vendorBody = buildFromVendorCells && elaborate(buildFromVendorCells);
  return {
    name: spec.name,
    doc: [spec.doc, ...body.notes],
    inputs,
    outputs,
    body,
    vendorBody,
    keepHierarchy: spec.keepHierarchy,
  };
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
