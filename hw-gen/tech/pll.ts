/** Lattice's PLLs. Their limits and loop filters are those that icepll and ecppll use, unless noted. */
import { times } from '../../src/times.ts';
import { signal } from '../hdl/signal.ts';
import type { Pll } from './technology.ts';

const fromOne = (count: number): number[] => times(count, (i) => i + 1);
const [LOW, HIGH] = [signal(0), signal(1)];

/** Where the loop filter changes, in MHz at the phase detector. */
const ICE40_FILTER_STEPS = [0, 17, 26, 44, 66, 101];

export const ICE40_PLL: Pll = {
  inputDividers: fromOne(16),
  feedbackDividers: fromOne(128),
  outputDividers: fromOne(6).map((shift) => 2 ** shift),
  feedsBackOutput: false,
  detectorMHz: [10, 133],
  vcoMHz: [533, 1066],
  outputMHz: [16, 275],
  cell: ({ input, feedback, output, detectorMHz }, { oscillator, clock, locked }, onPad) => ({
    type: onPad ? 'SB_PLL40_PAD' : 'SB_PLL40_CORE',
    parameters: {
      FEEDBACK_PATH: 'SIMPLE',
      DIVR: signal(input - 1).low(4),
      DIVF: signal(feedback - 1).low(7),
      DIVQ: signal(Math.log2(output)).low(3),
      FILTER_RANGE: signal(ICE40_FILTER_STEPS.filter((step) => detectorMHz >= step).length).low(3),
    },
    inputs: { [onPad ? 'PACKAGEPIN' : 'REFERENCECLK']: oscillator, RESETB: HIGH, BYPASS: LOW },
    outputs: { PLLOUTGLOBAL: clock, LOCK: locked },
  }),
};

export const ECP5_PLL: Pll = {
  inputDividers: fromOne(40),
  feedbackDividers: fromOne(80),
  outputDividers: fromOne(128),
  feedsBackOutput: true,
  // ecppll lets the phase detector go down to 3.125 MHz; this keeps to the same floor as on iCE40.
  detectorMHz: [10, 400],
  vcoMHz: [400, 800],
  outputMHz: [10, 400],
  cell: ({ input, feedback, output }, { oscillator, clock, locked }) => ({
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
      ...Object.fromEntries('RST STDBY PHASESEL0 PHASESEL1 PLLWAKESYNC ENCLKOP'.split(' ').map((pin) => [pin, LOW])),
      PHASEDIR: HIGH,
      PHASESTEP: HIGH,
      PHASELOADREG: HIGH,
    },
    outputs: { CLKOP: clock, LOCK: locked },
  }),
};
