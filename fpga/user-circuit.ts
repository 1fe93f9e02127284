/** Reads a user's own Verilog, and asks Yosys for its ports and its clock. */
import { join } from 'node:path';
import { UsageError } from '../src/errors.ts';
import { ToolFailure } from '../tools/run.ts';
import { requireTool } from '../tools/toolchain.ts';
import { inScratchFolder } from '../tools/workspace.ts';
import type { Circuit } from './circuit.ts';
import { type NetlistModule, readNetlist } from './netlist.ts';
import type { Target } from './targets.ts';
import { gatherFiles } from './user-files.ts';
import { runYosys } from './yosys.ts';

const CLOCK_PINS = /^(C|(RD_|WR_|[RW])?CLK[0-3ABRWN]?|WCK|CLOCK)$/;

function clockOf(top: string, module: NetlistModule): string | undefined {
  const clockBits = new Set(
    Object.values(module.cells).flatMap(({ connections }) =>
      Object.entries(connections).flatMap(([pin, bits]) =>
        CLOCK_PINS.test(pin) && (pin !== 'C' || 'Q' in connections) ? bits : [],
      ),
    ),
  );
  const clocks = Object.entries(module.ports).filter(
    ([, { direction, bits }]) => direction === 'input' && bits.some((bit) => clockBits.has(bit)),
  );
  if (clocks.length > 1 || clocks.some(([, { bits }]) => bits.length > 1)) {
    throw new UsageError(
      `${top} has several clocks (${clocks.map(([name]) => name).join(', ')}): wrap it in a module with one`,
    );
  }
  return clocks[0]?.[0];
}

export async function readUserCircuit(paths: readonly string[], top: string, { family }: Target): Promise<Circuit> {
  if (!/^[A-Za-z_]\w*$/.test(top))
    throw new UsageError(`--top ${JSON.stringify(top)} is not a plain Verilog module name`);
  const { files, included } = await gatherFiles(paths);
  const yosys = await requireTool('yosys');
  const script = [
    `synth_${family} -top ${top} -run :${family === 'ice40' ? 'flatten' : 'coarse'}`,
    'proc',
    'flatten',
    'opt_clean',
    // The library's cells are only looked up by name, and JSON cannot hold their processes.
    'blackbox =A:whitebox',
    'write_json design.json',
  ];

  const module = await inScratchFolder(async (folder) => {
    await runYosys(yosys, folder, files, script, included).catch((error: unknown) => {
      throw error instanceof ToolFailure
        ? new UsageError(`cannot read ${top}: ${error.message.replaceAll('./src/', '')}`)
        : error;
    });
    return (await readNetlist(join(folder, 'design.json')))[top]!;
  });
  const clock = clockOf(top, module);
  const ports = Object.entries(module.ports)
    .filter(([name]) => name !== clock)
    .map(([name, { direction, bits }]) => {
      if (direction === 'inout')
        throw new UsageError(
          `${top} has the inout port ${name}, which cannot be registered: split it into an input and an output`,
        );
      return { name, direction, width: bits.length };
    });
  if (!ports.some(({ direction }) => direction === 'output'))
    throw new UsageError(`${top} has no output, so synthesis would remove all of it`);
  return { top, files, included, ports, clock };
}
