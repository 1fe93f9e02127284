/** A user's own Verilog, with its ports and its clock. */
import { UsageError } from '../src/errors.ts';
import type { Circuit } from './circuit.ts';
import { clockOf } from './clocking.ts';
import { elaborate } from './elaborate.ts';
import type { Target } from './targets.ts';

/** Yosys's JSON keeps the backslash of a name that starts with a digit or a dollar sign. */
function unescaped(name: string): string {
  return name.replace(/^\\/, '');
}

export async function readUserCircuit(paths: readonly string[], top: string, { vendor }: Target): Promise<Circuit> {
  if (!/^[A-Za-z_]\w*$/.test(top))
    throw new UsageError(`--top ${JSON.stringify(top)} is not a plain Verilog module name`);
  const { rtlil, module } = await elaborate(paths, top, vendor.libraries);
  const clock = clockOf(top, module);
  const ports = Object.entries(module.ports)
    .filter(([name]) => name !== clock)
    .map(([name, { direction, bits }]) => {
      if (direction === 'inout')
        throw new UsageError(
          `${top} has the inout port ${name}, which cannot be registered: split it into an input and an output`,
        );
      return { name: unescaped(name), direction, width: bits.length };
    });
  if (!ports.some(({ direction }) => direction === 'output'))
    throw new UsageError(`${top} has no output, so synthesis would remove all of it`);
  return { top, files: { 'design.il': rtlil }, ports, clock: clock && unescaped(clock) };
}
