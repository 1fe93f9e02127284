import type { Files } from '../tools/workspace.ts';

export interface CircuitPort {
  readonly name: string;
  readonly direction: 'input' | 'output';
  readonly width: number;
}

/** Verilog to be measured, whether generated or a user's own. */
export interface Circuit {
  readonly top: string;
  /** By relative path. Verilog, or Yosys's own RTLIL; none may name a file that is not here. */
  readonly files: Files;
  /** Without the clock. */
  readonly ports: readonly CircuitPort[];
  readonly clock: string | undefined;
}
