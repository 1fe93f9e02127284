/** All that the generators know about a kind of chip. They ask this description, and never a family's name. */
import type { Body, Cell } from '../hdl/module.ts';
import type { Depth } from '../hdl/pipeline.ts';
import type { Range } from '../hdl/range.ts';
import type { Signal } from '../hdl/signal.ts';

export type Operands = Record<'a' | 'b', Signal>;
export type RamPorts = Record<'write_enable' | 'write_address' | 'write_data' | 'read_address', Signal>;

/** A vendor's multiplier, with registers on its operands and on its product. */
export interface Dsp {
  readonly cell: string;
  /** The values that each operand may take. */
  readonly operands: (isSigned: boolean) => Record<keyof Operands, Range>;
  readonly build: (m: Body, operands: Operands) => Signal;
}

export type PllNets = Record<'oscillator' | 'clock' | 'locked', Signal>;
export type Dividers = Readonly<Record<'input' | 'feedback' | 'output' | 'detectorMHz', number>>;

export interface Pll {
  readonly inputDividers: readonly number[];
  readonly feedbackDividers: readonly number[];
  readonly outputDividers: readonly number[];
  /** Whether the loop closes after the output divider. */
  readonly feedsBackOutput: boolean;
  /** At the phase detector. The oscillator has the same limits. */
  readonly detectorMHz: readonly [min: number, max: number];
  readonly vcoMHz: readonly [min: number, max: number];
  readonly outputMHz: readonly [min: number, max: number];
  readonly cell: (dividers: Dividers, nets: PllNets, oscillatorOnPad: boolean) => Cell;
}

export interface Technology {
  readonly family: 'generic' | 'ice40' | 'ecp5';
  /** The vendor's name for the parts. The generic technology has none, and uses no vendor cell. */
  readonly title?: string;
  /** Whether LUTs can serve as small RAMs. */
  readonly distributedRam: boolean;
  readonly blockRam: {
    /** Whether a pipeline should give the word a second register. */
    readonly outputRegister: boolean;
    /** Whether the word comes so late in its cycle that a short FIFO belongs in distributed RAM. */
    readonly slowOutput: boolean;
    /** Whether the blocks are so small that rounding a ROM up to a power of two would waste many of them. */
    readonly small: boolean;
    /** The RAM with both registers, from the vendor's cells, where synthesis would not infer that. */
    readonly build?: (m: Body, ports: RamPorts, depth: number) => Signal;
  };
  /** Whether the parts that have DSP blocks also have large single-port RAMs. */
  readonly largeRamWithDsp: boolean;
  /** Left out where synthesis infers it well. */
  readonly dsp?: Dsp;
  /** The pipeline that keeps up with a DSP block. */
  readonly dspPipeline: Depth;
  readonly pll?: Pll;
}
