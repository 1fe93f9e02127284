/** Everything on a board's FPGA: the PLL, the wait after power-on, and a core behind the UART. */
import { UsageError } from '../../src/errors.ts';
import type { Core } from '../generate.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT } from '../hdl/range.ts';
import { type Signal, signal } from '../hdl/signal.ts';
import { writeVerilog } from '../hdl/verilog.ts';
import { bridge } from './bridge.ts';
import { metronome } from './control.ts';
import { requireKem } from './device.ts';
import { type ClockSettings, pll } from './pll.ts';

export interface TopSettings extends ClockSettings {
  readonly baud: number;
  readonly led?: 'active-low' | 'active-high';
  /** Further outputs, each a constant 1. */
  readonly tieHigh: readonly string[];
  /** Further inputs, which nothing reads. The constraints can then pull their pins up or down. */
  readonly unusedInputs: readonly string[];
  readonly hasSpram: boolean;
}

export interface BoardTop {
  readonly top: string;
  readonly module: Module;
  /** With the core's files. */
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
  const doc = `Waits ${POWER_ON_MICROSECONDS} µs after reset, until block RAM can be read.`;
  return defineModule({ name: `${prefix}_power_on`, doc, inputs: {}, outputs: { settled: '' } }, (m) => {
    const counting = m.register('counting', signal(1), { reset: 0 });
    const over = metronome(m, 'over', counting, Math.ceil(POWER_ON_MICROSECONDS * mhz));
    return { settled: m.register('settled', signal(1), { reset: 0, enable: over }) };
  });
}

/** The logic on the PLL's clock. */
function system(prefix: string, mhz: number, served: Module<'rx', 'tx' | 'idle'>): Module {
  const spec = {
    name: `${prefix}_system`,
    doc: 'Holds the bridge in reset until the clock is steady and the memories are awake.',
    inputs: { locked: [BIT, 'from the PLL, in no clock domain'], rx: [BIT, ''] },
    outputs: { tx: '', idle: '' },
  } as const;
  return defineModule(spec, (m, { locked, rx }) => {
    const steady = m.register('steady', m.register('lock_caught', locked));
    const { settled } = m.instance('power_on', powerOn(prefix, mhz), steady.not()).connect({});
    return m.instance('bridge', served, settled.not()).connect({ rx });
  });
}

export function boardTop(core: Core, settings: TopSettings): BoardTop {
  const { wordBytes } = requireKem(core);
  const { baud, led, tieHigh, unusedInputs, oscillatorMHz } = settings;
  const { mhz, cell } = pll(settings);
  const prefix = `${core.top}_board`;
  const served = bridge({
    prefix,
    core: core.module,
    wordBytes,
    kilohertz: Math.round(1000 * mhz),
    cyclesPerBit: bitCycles(mhz, baud),
    largeRam: settings.hasSpram,
  });
  const logic = system(prefix, mhz, served);
  const tied = <Value>(value: Value): Record<string, Value> => Object.fromEntries(tieHigh.map((name) => [name, value]));
  const outputs: Record<string, string> = {
    uart_tx: 'to the host',
    ...(led && { led: 'lit while the board is idle' }),
    ...tied('always high'),
  };
  const spec = {
    name: prefix,
    doc: `${core.top} at ${mhz} MHz, behind a UART at ${baud} baud, 8N1.`,
    inputs: {
      oscillator: [BIT, `${oscillatorMHz} MHz`],
      uart_rx: [BIT, 'from the host'],
      ...Object.fromEntries(unusedInputs.map((name) => [name, [BIT, 'never read or driven']])),
    },
    outputs,
  } as const;
  const module = defineModule(spec, (m, { oscillator, uart_rx }): Record<string, Signal> => {
    const [clock, locked, tx, idle] = ['clock', 'locked', 'tx', 'idle'].map((name) => m.declare(name, BIT));
    m.cell('pll', cell(oscillator, clock!, locked!));
    // As a plain cell, since an instance would share this module's clock.
    m.children.push(logic);
    m.cell('system', {
      type: logic.name,
      inputs: { clk: clock!, locked: locked!, rx: uart_rx },
      outputs: { tx: tx!, idle: idle! },
    });
    return { uart_tx: tx!, ...(led && { led: led === 'active-low' ? idle!.not() : idle! }), ...tied(signal(1)) };
  });
  const verilog = { ...writeVerilog(module, 'Generated by `kemforge pnr --board`.'), ...core.verilog };
  return { top: prefix, module, verilog, mhz, baud };
}
