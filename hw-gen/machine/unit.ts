/**
 * What a unit declares. It takes an instruction, and is busy from the next cycle until it has carried it out. Between
 * two programs it is held in reset.
 */
import type { Body } from '../hdl/body.ts';
import type { Range } from '../hdl/range.ts';
import type { Signal } from '../hdl/signal.ts';
import type { IncomingEnds, OutgoingEnds, StreamType } from '../hdl/stream.ts';
import type { Decoder, FieldSpecs, Fields } from './fields.ts';

export interface PortSpec<Type extends StreamType = StreamType> {
  readonly type: Type;
  readonly doc: string;
  /** Each instruction says which of the port's links are open. Otherwise all are, and the other ends decide. */
  readonly routed?: boolean;
  /** Beats move here while the unit has no instruction for them, so the steps that use the port take turns. */
  readonly passive?: boolean;
  /** For a passive port: the unit's own instructions take their turns with those steps too. */
  readonly exclusive?: boolean;
}
export type PortSpecs = Readonly<Record<string, PortSpec>>;

/** An estimate, in cycles, for one instruction. It orders the steps and gives the datasheet's figures, and no more. */
export interface Timing {
  /** From its first beat to its last, if no other unit keeps it waiting. */
  readonly work: number;
  /** From a beat's arrival, or from the start where none arrives, to the beat's leaving. */
  readonly latency?: number;
  /** From its last beat's arrival to being idle. Default: the latency. */
  readonly tail?: number;
  /** For an instruction whose results a later step takes from a passive port. */
  readonly results?: {
    /** From the last beat in to the first beat out. */
    readonly wait: number;
    /** From the first beat out to the last, if they are taken at once. */
    readonly work: number;
    /** From the first beat out to being idle; or, if the taker decides when they end, from the last beat. */
    readonly busy: number;
    readonly endless?: boolean;
  };
}

type Streams<Ports extends PortSpecs> = { [Name in keyof Ports]: readonly [Ports[Name]['type'], string] };

export interface UnitContext<
  Specs extends FieldSpecs,
  Sinks extends PortSpecs,
  Sources extends PortSpecs,
  Input extends string,
> {
  /** High for one cycle, and never while the unit is busy. */
  readonly start: Signal;
  /** The instruction's fields, in the cycle of `start`. */
  readonly given: Decoder<Specs>;
  /** The same from the next cycle on, each in a register of its own. */
  readonly held: Decoder<Specs>;
  readonly sinks: IncomingEnds<Streams<Sinks>>;
  readonly sources: OutgoingEnds<Streams<Sources>>;
  readonly inputs: Record<Input, Signal>;
  /** For the names of the unit's own modules. */
  readonly prefix: string;
}

export interface UnitCircuit<Specs extends FieldSpecs, Output extends string> {
  readonly busy: Signal;
  readonly outputs?: Record<Output, Signal>;
  /** In place of `held.route`, for a port whose beats outlast their instruction. */
  readonly routes?: Readonly<Record<string, Signal>>;
  /** `incoming` is the work of the units that send to it in the same step. */
  timing(fields: Fields<Specs>, incoming: number): Timing;
}

export interface UnitKind<
  Specs extends FieldSpecs = FieldSpecs,
  Sinks extends PortSpecs = PortSpecs,
  Sources extends PortSpecs = PortSpecs,
  Input extends string = string,
  Output extends string = string,
> {
  readonly doc: string;
  readonly fields: Specs;
  readonly sinks: Sinks;
  readonly sources: Sources;
  /** Ports of the machine, which reach every unit that names them. */
  readonly inputs?: Record<Input, readonly [values: Range, doc: string]>;
  /** Flags that become ports of the machine. Each is high when any unit of that name raises it. */
  readonly outputs?: Record<Output, string>;
  readonly secrets: {
    /** Where the unit keeps secret data, for the datasheet. */
    readonly heldIn: string;
    /** The instructions that overwrite its memories. Its registers must be cleared by reset, or flush while it is idle. */
    readonly erasedBy: readonly Fields<Specs>[];
  };
  build(m: Body, context: UnitContext<Specs, Sinks, Sources, Input>): UnitCircuit<Specs, Output>;
}

/** A kind of unit as a program sees it: by its instruction's fields. */
export type Programmable<Specs extends FieldSpecs = FieldSpecs> = Omit<UnitKind, 'fields'> & { readonly fields: Specs };

/** Checks `build` against the declarations beside it. */
export function defineUnit<
  const Specs extends FieldSpecs,
  const Sinks extends PortSpecs,
  const Sources extends PortSpecs,
  Input extends string = never,
  Output extends string = never,
>(kind: UnitKind<Specs, Sinks, Sources, Input, Output>): Programmable<Specs> {
  return kind as unknown as Programmable<Specs>;
}
