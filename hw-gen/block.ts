import type { Module } from './hdl/module.ts';
import type { KemFeatures } from './mlkem/interface.ts';
import type { Command } from './ntt/commands.ts';
import type { Geometry } from './ntt/geometry.ts';
import type { Timing } from './ntt/timing.ts';

/** One result a cycle, a fixed number of cycles after its operands. Ports: in_valid, out_valid and those named here. */
export interface FunctionInterface {
  readonly kind: 'function';
  readonly latency: number;
  /** Each operand's port, and how many values it has. */
  readonly operands: readonly { readonly name: string; readonly values: number }[];
  readonly results: readonly string[];
  /** What the block must compute, in the reference model's terms. */
  readonly model: (operands: readonly number[]) => number[];
}

/** Commands on polynomials, with a stream in and a stream out. */
export interface EngineInterface {
  readonly kind: 'engine';
  readonly geometry: Geometry;
  readonly commands: readonly Command[];
  readonly timing: Timing;
}

/** A command, a message and its digest, on streams of words. */
export interface HashInterface {
  readonly kind: 'hash';
  readonly wordBytes: number;
}

/** A command, a packet in and a packet out. See mlkem/interface.ts. */
export interface KemInterface extends KemFeatures {
  readonly kind: 'kem';
  readonly wordBytes: number;
}

/** What a generator makes. */
export interface Block {
  readonly module: Module;
  /** How to drive it, which decides the testbench. */
  readonly interface: FunctionInterface | EngineInterface | HashInterface | KemInterface;
  /** In Markdown. */
  readonly diagram: string;
  /** The datasheet's sections after the ports, in Markdown. */
  readonly usage: string;
  /** The body of a self-checking testbench. See docs/example.ts for what surrounds it. */
  readonly example: string;
}
