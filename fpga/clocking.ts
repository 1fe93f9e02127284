/** One figure in MHz covers a design only if all its state is in registers on one clock, straight from a port. */
import { UsageError } from '../src/errors.ts';
import { type Bit, type NetlistModule, cellBits, ownName } from './netlist.ts';

const CLOCK_PINS = /^((RD_|WR_|[RW])?CLK[0-3ABRWN]?|W?CK|CLOCK)$/;
const LATCHES = /^\$(a?dlatch|dlatchsr|sr)$/;
/** Assertions and $display make no hardware. */
const SIMULATION_CELLS = /^\$(check|print)$/;
const MAX_NAMES = 4;

function namesOf(module: NetlistModule, bits: Iterable<Bit | undefined>): string {
  const names = [...new Set(bits)].slice(0, MAX_NAMES + 1).map((bit) => ownName(module, bit) ?? 'an unnamed signal');
  return names.map((name, i) => (i < MAX_NAMES ? name : '...')).join(', ');
}

function refuseLatches(top: string, module: NetlistModule): void {
  const latches = Object.values(module.cells).filter(({ type }) => LATCHES.test(type));
  if (latches.length === 0) return;
  const held = latches.map(({ connections }) => connections['Q']![0]);
  const names = namesOf(module, held).replaceAll(/\[\d+\](?=,|$)/g, '');
  throw new UsageError(
    `in ${top}, ${names} ${latches.length > 1 ? 'are latches' : 'is a latch'}, and no path through a latch can be timed: assign a value in every branch, or use a register`,
  );
}

/** The clock's port, if there is one. `module` is flat, and not yet mapped. */
export function clockOf(top: string, module: NetlistModule): string | undefined {
  refuseLatches(top, module);
  const pins = Object.values(module.cells)
    .filter(({ type }) => !SIMULATION_CELLS.test(type))
    .flatMap((cell) =>
      Object.entries(cell.connections).map(([pin, bits]) => ({
        cell,
        bits: bits.filter((bit) => typeof bit === 'number'),
        isClock: CLOCK_PINS.test(pin) || (pin === 'C' && 'Q' in cell.connections),
      })),
    );
  const clocks = [...new Set(pins.flatMap(({ bits, isClock }) => (isClock ? bits : [])))];
  const portOf = (bit: Bit): [string, NetlistModule['ports'][string]] | undefined =>
    Object.entries(module.ports).find(([, { direction, bits }]) => direction === 'input' && bits.includes(bit));

  const derived = clocks.filter((bit) => !portOf(bit));
  if (derived.length > 0) {
    throw new UsageError(
      `${top} has ${clocks.length > 1 ? `${clocks.length} clocks, and some are` : 'a clock that is'} gated or derived (${namesOf(module, derived)}), ` +
        'so no one figure covers its paths: clock every register from one input port, and use enables',
    );
  }
  const [clock] = clocks;
  if (clock === undefined) return undefined;
  const ports = [...new Set(clocks.map((bit) => portOf(bit)![0]))];
  if (clocks.length > 1)
    throw new UsageError(`${top} has several clocks (${ports.join(', ')}): wrap it in a module with one`);
  if (portOf(clock)![1].bits.length > 1)
    throw new UsageError(`the clock of ${top} is one bit of the port ${ports[0]}: give it a port of its own`);

  const readers = pins.filter(({ bits, isClock }) => !isClock && bits.includes(clock));
  if (readers.length > 0) {
    const fed = readers.map(({ cell }) => cellBits(cell, 'output')[0]);
    throw new UsageError(
      `${top} uses its clock ${ports[0]} as data, in ${namesOf(module, fed)}, and the figure would not cover that path`,
    );
  }
  return ports[0];
}
