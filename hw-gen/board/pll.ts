/** The PLL of each family. Its limits and loop filter are those that icepll and ecppll use, unless noted. */
import { UsageError } from '../../src/errors.ts';
import { times } from '../../src/times.ts';
import type { Cell } from '../hdl/module.ts';
import { type Signal, signal } from '../hdl/signal.ts';

export interface ClockSettings {
  readonly family: 'ice40' | 'ecp5';
  readonly oscillatorMHz: number;
  /** The PLL comes as near to this as it can from below. */
  readonly clockMHz: number;
  /** iCE40: whether the oscillator is on the PLL's own pad, which then serves nothing else. */
  readonly pllPad: boolean;
}

export interface Pll {
  readonly mhz: number;
  readonly cell: (oscillator: Signal, clock: Signal, locked: Signal) => Cell;
}

interface Dividers {
  readonly input: number;
  readonly feedback: number;
  readonly output: number;
  /** At the phase detector. */
  readonly compared: number;
  readonly vco: number;
  readonly mhz: number;
}

const fromOne = (count: number): number[] => times(count, (i) => i + 1);
const [LOW, HIGH] = [signal(0), signal(1)];

const LIMITS = {
  ice40: {
    inputs: fromOne(16),
    feedbacks: fromOne(128),
    outputs: fromOne(6).map((shift) => 2 ** shift),
    compared: [10, 133],
    vco: [533, 1066],
    mhz: [16, 275],
    oscillator: [10, 133],
  },
  // ecppll lets the phase detector go down to 3.125 MHz; this keeps to the same floor as on iCE40.
  ecp5: {
    inputs: fromOne(40),
    feedbacks: fromOne(80),
    outputs: fromOne(128),
    compared: [10, 400],
    vco: [400, 800],
    mhz: [10, 400],
    oscillator: [10, 400],
  },
} as const;

function chooseDividers({ family, oscillatorMHz, clockMHz }: ClockSettings): Dividers {
  const limits = LIMITS[family];
  const within = (value: number, [min, max]: readonly [number, number]): boolean => min <= value && value <= max;
  if (!within(oscillatorMHz, limits.oscillator))
    throw new UsageError(`the ${family} PLL takes ${limits.oscillator.join(' to ')} MHz, not ${oscillatorMHz} MHz`);
  const candidates = limits.inputs
    .filter((input) => within(oscillatorMHz / input, limits.compared))
    .flatMap((input) =>
      limits.feedbacks.flatMap((feedback) =>
        limits.outputs.flatMap((output) => {
          const compared = oscillatorMHz / input;
          // The loop closes before the output divider on iCE40, and after it on ECP5.
          const vco = compared * feedback * (family === 'ecp5' ? output : 1);
          const mhz = Number((vco / output).toFixed(6));
          const fits = within(vco, limits.vco) && within(mhz, limits.mhz) && mhz <= clockMHz;
          return fits ? { input, feedback, output, compared, vco, mhz } : [];
        }),
      ),
    );
  const offCentre = ({ vco }: Dividers): number => Math.abs(2 * vco - limits.vco[0] - limits.vco[1]);
  const [best] = candidates.toSorted((a, b) => b.mhz - a.mhz || a.input - b.input || offCentre(a) - offCentre(b));
  if (best) return best;
  throw new UsageError(
    `the ${family} PLL cannot make ${clockMHz} MHz or less from ${oscillatorMHz} MHz: raise the clock`,
  );
}

/** Where the iCE40's loop filter changes, in MHz at the phase detector. */
const FILTER_STEPS = [0, 17, 26, 44, 66, 101];

export function pll(settings: ClockSettings): Pll {
  const { input, feedback, output, compared, mhz } = chooseDividers(settings);
  const ice40: Pll['cell'] = (oscillator, clock, locked) => ({
    type: settings.pllPad ? 'SB_PLL40_PAD' : 'SB_PLL40_CORE',
    parameters: {
      FEEDBACK_PATH: 'SIMPLE',
      DIVR: signal(input - 1).low(4),
      DIVF: signal(feedback - 1).low(7),
      DIVQ: signal(Math.log2(output)).low(3),
      FILTER_RANGE: signal(FILTER_STEPS.filter((step) => compared >= step).length).low(3),
    },
    inputs: { [settings.pllPad ? 'PACKAGEPIN' : 'REFERENCECLK']: oscillator, RESETB: HIGH, BYPASS: LOW },
    outputs: { PLLOUTGLOBAL: clock, LOCK: locked },
  });
  const unused = 'RST STDBY PHASESEL0 PHASESEL1 PLLWAKESYNC ENCLKOP'.split(' ').map((pin) => [pin, LOW] as const);
  const ecp5: Pll['cell'] = (oscillator, clock, locked) => ({
    type: 'EHXPLLL',
    attribute: 'ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2"',
    parameters: {
      FEEDBK_PATH: 'CLKOP',
      CLKI_DIV: input,
      CLKFB_DIV: feedback,
      CLKOP_DIV: output,
      CLKOP_CPHASE: output >> 1,
      CLKOP_ENABLE: 'ENABLED',
    },
    inputs: {
      CLKI: oscillator,
      CLKFB: clock,
      ...Object.fromEntries(unused),
      PHASEDIR: HIGH,
      PHASESTEP: HIGH,
      PHASELOADREG: HIGH,
    },
    outputs: { CLKOP: clock, LOCK: locked },
  });
  return { mhz, cell: { ice40, ecp5 }[settings.family] };
}
