/** A whole board under Verilator, reached only through its UART pins. */
import type { Duplex } from 'node:stream';
import { SILENCE_MS } from '../hw-gen/board/protocol.ts';
import { type BoardTop, POWER_ON_MICROSECONDS } from '../hw-gen/board/top.ts';
import type { Progress } from '../tools/jobs.ts';
import { converse } from '../tools/run.ts';
import { requireTool } from '../tools/toolchain.ts';
import { build, randomStart } from './simulators.ts';

/** Powers a board up, and returns its serial line. The host's rate may differ from the board's. */
export type PowerUp = (hostBaud?: number) => Duplex;

/** For the PLL's model to lock. */
const LOCK_CYCLES = 100;

export async function simulatedBoard(
  { top, verilog, mhz, baud }: Omit<BoardTop, 'module'>,
  { netlist = false, progress }: { netlist?: boolean; progress: Progress },
): Promise<PowerUp> {
  const files = { ...verilog, 'settings.vh': `\`define TOP ${top}\n` };
  const sources = { bench: 'board_bench.v', main: 'uart_main.cpp', files, netlist, waves: false };
  const program = await build(await requireTool('verilator'), sources, progress);
  const start = LOCK_CYCLES + Math.ceil(POWER_ON_MICROSECONDS * mhz);
  const quiet = Math.ceil(1.1 * SILENCE_MS * 1000 * mhz);
  return (hostBaud = baud) =>
    converse(program, [...[(mhz * 1e6) / hostBaud, start, quiet].map(String), ...randomStart(1)]);
}
