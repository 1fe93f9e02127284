import type { Files } from '../tools/workspace.ts';

export interface CircuitPort {
  readonly name: string;
  readonly direction: 'input' | 'output';
  readonly width: number;
}

/** Verilog to be measured, whether generated or a user's own. */
export interface Circuit {
  readonly top: string;
  /** By relative path. Those that end in .v or .sv are read; the rest are there to be included. */
  readonly files: Files;
  /** Files that are only there to be included, whatever they end in. */
  readonly included?: readonly string[];
  /** Without the clock. */
  readonly ports: readonly CircuitPort[];
  readonly clock: string | undefined;
}
