/** Everything on a board's FPGA: the PLL, the wait after power-on, and a core behind the UART. */
import { UsageError } from '../../src/errors.ts';
import type { Core } from '../generate.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT } from '../hdl/range.ts';
import { type Signal, signal } from '../hdl/signal.ts';
import { writeVerilog } from '../hdl/verilog.ts';
import { requireKem } from '../mlkem/device.ts';
import { bridge } from './bridge.ts';
import { type ClockSettings, pll } from './pll.ts';
import { timer } from './timer.ts';

export interface TopSettings extends ClockSettings {
  readonly baud: number;
  readonly led?: 'active-low' | 'active-high';
  /** Further outputs, each a constant 1. */
  readonly tieHigh: readonly string[];
  /** Further inputs, which nothing reads. The constraints can then pull their pins up or down. */
  readonly unusedInputs: readonly string[];
  /** Whether the part has large single-port RAMs. */
  readonly largeRam: boolean;
}

export interface BoardTop {
  readonly top: string;
  readonly module: Module;
  readonly verilog: Readonly<Record<string, string>>;
  /** What the PLL makes. */
  readonly mhz: number;
  readonly baud: number;
}

/** iCE40 block RAM reads as zeros for about 3 µs after configuration. Amaranth waits this long for it. */
export const POWER_ON_MICROSECONDS = 15;
const MIN_CYCLES_PER_BIT = 8;
/** Half of what a receiver tolerates, which leaves the other half to the host. */
const MAX_BAUD_ERROR = 0.02;

function bitCycles(mhz: number, baud: number): number {
  const exact = (mhz * 1e6) / baud;
  const cycles = Math.round(exact);
  if (cycles >= MIN_CYCLES_PER_BIT && Math.abs(cycles / exact - 1) <= MAX_BAUD_ERROR) return cycles;
  throw new UsageError(
    `${baud} baud cannot be made from ${mhz} MHz: a bit would last ${exact.toFixed(2)} cycles, and must last at least ` +
      `${MIN_CYCLES_PER_BIT}, within ${100 * MAX_BAUD_ERROR}% of a whole number. Choose another clock or a lower rate`,
  );
}

function powerOn(prefix: string, mhz: number): Module<never, 'settled'> {
  const spec = {
    name: `${prefix}_power_on`,
    doc: `Waits ${POWER_ON_MICROSECONDS} µs after reset, until block RAM can be read.`,
    outputs: { settled: 'the wait is over' },
  };
  return defineModule(spec, (m) => {
    const counting = m.register('counting', signal(1), { reset: 0 });
    const elapsed = timer(m, 'elapsed', counting, Math.ceil(POWER_ON_MICROSECONDS * mhz));
    return { settled: m.register('settled', signal(1), { reset: 0, enable: elapsed }) };
  });
}

/** What a board runs: a module with a UART, which says when it is idle. */
export type BoardLogic = Module<'rx', 'tx' | 'idle'>;

/** All that is on the PLL's clock. */
function system(prefix: string, mhz: number, logic: BoardLogic): Module {
  const spec = {
    name: `${prefix}_system`,
    doc: 'Holds the logic in reset until the clock is steady and the memories can be read.',
    inputs: { locked: [BIT, 'from the PLL, in no clock domain'], rx: [BIT, "from the UART's pin, in no clock domain"] },
    outputs: { tx: "to the UART's pin", idle: 'the logic is idle' },
  } as const;
  return defineModule(spec, (m, { locked, rx }) => {
    const steady = m.register('steady', m.register('locked_unsafe', locked));
    const { settled } = m.instance('power_on', powerOn(prefix, mhz), steady.not()).outputs;
    return m.instance('main', logic, settled.not()).connect({ rx });
  });
}

export interface BoardContents {
  /** The top module's name. */
  readonly prefix: string;
  /** What the board holds, for the top's header. */
  readonly title: string;
  readonly origin: string;
  readonly build: (clock: { readonly mhz: number; readonly cyclesPerBit: number }) => BoardLogic;
}

/** Puts the PLL, the wait after power-on and the board's other pins around some logic. */
export function clockedTop({ prefix, title, origin, build }: BoardContents, settings: TopSettings): BoardTop {
  const { baud, led, tieHigh, unusedInputs, oscillatorMHz } = settings;
  const { mhz, cell } = pll(settings);
  const clocked = system(prefix, mhz, build({ mhz, cyclesPerBit: bitCycles(mhz, baud) }));
  const each = <Value>(names: readonly string[], value: Value): Record<string, Value> =>
    Object.fromEntries(names.map((name) => [name, value]));
  const spec = {
    name: prefix,
    doc: `${title} at ${mhz} MHz, behind a UART at ${baud} baud, 8N1.`,
    inputs: {
      oscillator: [BIT, `${oscillatorMHz} MHz`],
      uart_rx: [BIT, 'from the host'],
      ...each(unusedInputs, [BIT, 'never read or driven'] as const),
    },
    outputs: {
      uart_tx: 'to the host',
      ...each(led ? ['led'] : [], 'lit while the board is idle'),
      ...each(tieHigh, 'always high'),
    },
  } as const;
  const module = defineModule(spec, (m, { oscillator, uart_rx }) => {
    const wire = (name: string): Signal => m.declare(name, BIT);
    const [clock, locked, tx, idle] = [wire('clock'), wire('locked'), wire('tx'), wire('idle')];
    m.cell('pll', cell({ oscillator, clock, locked }));
    // As a plain cell, since an instance would share this module's clock.
    m.children.push(clocked);
    m.cell('system', { type: clocked.name, inputs: { clk: clock, locked, rx: uart_rx }, outputs: { tx, idle } });
    return { uart_tx: tx, led: led === 'active-low' ? idle.not() : idle, ...each(tieHigh, signal(1)) };
  });
  return { top: prefix, module, verilog: writeVerilog(module, origin), mhz, baud };
}

export function boardTop(core: Core, settings: TopSettings): BoardTop {
  const { wordBytes, keySlots } = requireKem(core);
  const { largeRam } = settings;
  const prefix = `${core.top}_board`;
  const build: BoardContents['build'] = ({ mhz, cyclesPerBit }) =>
    bridge({
      prefix,
      core: core.module,
      wordBytes,
      keySlots,
      kilohertz: Math.round(1000 * mhz),
      cyclesPerBit,
      largeRam,
    });
  const top = clockedTop({ prefix, title: core.top, origin: 'Generated by `kemforge pnr --board`.', build }, settings);
  return { ...top, verilog: { ...top.verilog, ...core.verilog } };
}
