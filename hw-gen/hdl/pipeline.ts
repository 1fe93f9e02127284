/** Keeps track of the cycle in which each net is valid, and delays operands until they meet. */
import { all, isInRange } from './logic.ts';
import {
  type Body,
  type Builder,
  type MemoryOptions,
  type Module,
  type ModuleSpec,
  type RegisterOptions,
  defineModule,
  nameOf,
} from './module.ts';
import { counter } from './sequential.ts';
import { HdlError, Signal, netsOf, signal } from './signal.ts';

/** From the fastest clock to the fewest cycles. */
export const DEPTHS = ['deep', 'medium', 'shallow'] as const;
export type Depth = (typeof DEPTHS)[number];

export type RamOptions = Pick<MemoryOptions, 'depth' | 'write' | 'readAddress'> & { readonly readEnable?: Signal };

export interface PipelineStyle {
  /** Decides whether each `cut` is a register or a wire. */
  readonly depth: Depth;
  /** A RAM that reads before it writes, if one holds a long delay in less area than flip-flops. */
  readonly delayRam?: (m: Body, name: string, options: RamOptions) => Signal;
}

/** A module whose outputs follow its inputs by a fixed number of cycles. */
export interface Pipelined<Input extends string, Output extends string> {
  readonly module: Module<Input, Output>;
  readonly latency: number;
}

/** Distributed RAM is 16 words deep, and pays for its pointer from about this many bits of delay. */
const RING = { maxDepth: 16, minBits: 40 };

export class Pipeline {
  readonly m: Body;
  readonly #style: PipelineStyle;
  readonly #stages = new Map<Signal, number>();
  /** Each net's delayed copies, by delay. */
  readonly #copies = new Map<Signal, Signal[]>();
  readonly #cleared = new Set<Signal>();
  readonly #steady = new Set<Signal>();

  constructor(m: Body, style: PipelineStyle) {
    this.m = m;
    this.#style = style;
  }

  get depth(): Depth {
    return this.#style.depth;
  }

  /** Says in which stage a net is valid. Nets that were never placed are in stage 0. */
  place(net: Signal, stage: number): Signal {
    this.#stages.set(net, stage);
    return net;
  }

  /** Marks a net as a valid bit: reset clears its delayed copies. */
  control(net: Signal): Signal {
    this.#cleared.add(net);
    return net;
  }

  /** Marks a net that keeps its value while the pipeline is in use, and so needs no delay. */
  steady(net: Signal): Signal {
    this.#steady.add(net);
    return net;
  }

  /**
   * For the `when` of an `assume`: these values kept to their ranges. It follows them down the pipeline, in simulation
   * only, and is low for whatever was in the pipeline at reset.
   */
  inRange(name: string, ...values: Signal[]): Signal {
    return this.control(this.wire(name, all(this.steady(this.m.rst).not(), ...values.map(isInRange))));
  }

  /** The first stage in which all of these can be computed. */
  stageOf(...expressions: Signal[]): number {
    return Math.max(0, ...expressions.flatMap(netsOf).map((net) => this.#stages.get(net) ?? 0));
  }

  /** The expression as it stands in `stage`: each net in it is replaced by a delayed copy. */
  at(expression: Signal, stage: number): Signal {
    const rewritten = new Map<Signal, Signal>();
    const rewrite = (part: Signal): Signal => {
      if (part.operation.kind === 'net') return this.#delayed(part, stage);
      if (!rewritten.has(part)) rewritten.set(part, new Signal(part.operation, part.operands.map(rewrite), part.range));
      return rewritten.get(part)!;
    };
    return rewrite(expression);
  }

  wire(name: string, expression: Signal): Signal {
    const stage = this.stageOf(expression);
    return this.place(this.m.wire(name, this.at(expression, stage)), stage);
  }

  register(name: string, expression: Signal, options?: RegisterOptions): Signal {
    const stage = this.stageOf(expression);
    const net = this.place(this.m.register(name, this.at(expression, stage), options), stage + 1);
    return options?.reset === undefined ? net : this.control(net);
  }

  /** A register in a pipeline of at least this depth, and otherwise a wire. */
  cut(name: string, expression: Signal, least: Depth = 'medium'): Signal {
    return DEPTHS.indexOf(this.#style.depth) <= DEPTHS.indexOf(least)
      ? this.register(name, expression)
      : this.wire(name, expression);
  }

  /** Instantiates a block in `stage`: by default, the first in which its inputs are ready. */
  through<Input extends string, Output extends string>(
    name: string,
    { module, latency }: Pipelined<Input, Output>,
    inputs: Record<Input, Signal>,
    stage = this.stageOf(...Object.values<Signal>(inputs)),
  ): Record<Output, Signal> {
    const outputs = this.m.instance(name, module).connect(this.allAt(inputs, stage));
    for (const net of Object.values<Signal>(outputs)) this.place(net, stage + latency);
    return outputs;
  }

  allAt<Name extends string>(signals: Record<Name, Signal>, stage: number): Record<Name, Signal> {
    const entries = Object.entries<Signal>(signals).map(([name, value]) => [name, this.at(value, stage)]);
    return Object.fromEntries(entries) as Record<Name, Signal>;
  }

  #delayed(net: Signal, stage: number): Signal {
    if (this.#steady.has(net)) return net;
    const own = this.stageOf(net);
    if (stage < own) {
      throw new HdlError(
        `${this.m.moduleName}.${nameOf(net)} is ready in stage ${own}, but is needed in stage ${stage}`,
      );
    }
    const copies = this.#copies.get(net) ?? [net];
    this.#copies.set(net, copies);
    const delay = stage - own;
    while (!copies[delay]) {
      const from = copies.findLastIndex((copy, i) => copy !== undefined && i < delay);
      const span = Math.min(delay - from, RING.maxDepth + 1);
      const cleared = this.#cleared.has(net);
      const ring = this.#style.delayRam && !cleared && span > 2 && (span - 1) * net.width >= RING.minBits;
      const to = ring ? from + span : from + 1;
      const name = `${nameOf(net)}_d${to}`;
      const copy = ring
        ? this.#ring(name, copies[from]!, span)
        : this.m.register(name, copies[from]!, cleared ? { reset: 0 } : {});
      copies[to] = this.place(copy, own + to);
    }
    return copies[delay];
  }

  /** Each cycle one word of the ring is read and then overwritten; the read register adds the last cycle. */
  #ring(name: string, data: Signal, delay: number): Signal {
    const depth = delay - 1;
    const { count: pointer } = counter(this.m, `${name}_pointer`, depth);
    const write = { address: pointer, data, enable: signal(1) };
    return this.m.wire(`${name}_out`, this.#style.delayRam!(this.m, name, { depth, write, readAddress: pointer }));
  }
}

/** Defines a module whose inputs are in stage 0 and whose outputs leave together, as soon as all are ready. */
export function definePipeline<Input extends string, Output extends string>(
  spec: ModuleSpec<Input, Output>,
  style: PipelineStyle,
  build: (pipe: Pipeline, inputs: Record<Input, Signal>) => Record<Output, Signal>,
  buildFromVendorCells?: Builder<Input, Output>,
): Pipelined<Input, Output> {
  let latency = 0;
  const buildAndAlign = (m: Body, inputs: Record<Input, Signal>): Record<Output, Signal> => {
    const pipe = new Pipeline(m, style);
    const outputs = build(pipe, inputs);
    latency = pipe.stageOf(...Object.values<Signal>(outputs));
    m.notes.push(`Latency: ${latency} cycle${latency === 1 ? '' : 's'}. New inputs are taken every cycle.`);
    return pipe.allAt(outputs, latency);
  };
  const module = defineModule(spec, buildAndAlign, buildFromVendorCells);
  return { module, latency };
}
