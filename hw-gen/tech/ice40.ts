/** Lattice iCE40. Only the UltraPlus parts have DSP blocks and SPRAM. */
import type { Body } from '../hdl/module.ts';
import { bits, signedBits } from '../hdl/range.ts';
import { type Signal, concat, signal } from '../hdl/signal.ts';
import { ICE40_PLL } from './pll.ts';
import type { Operands, Technology } from './technology.ts';

const DSP_CELL = 'SB_MAC16';
const [LOW, HIGH] = [signal(0), signal(1)];

/** The vendor's mode "16x16, intermediate registers bypassed", one of the few for which it publishes timing. */
function multiplier(m: Body, { a, b }: Operands): Signal {
  m.comment(
    'B is doubled, which leaves O[0] unused. Otherwise "synth_ice40 -dsp" takes this cell for one of its own and turns its registers off.',
  );
  const doubled = m.declare('doubled', bits(32));
  const idle =
    'AHOLD BHOLD CHOLD DHOLD IRSTTOP IRSTBOT ORSTTOP ORSTBOT OLOADTOP OLOADBOT ADDSUBTOP ADDSUBBOT OHOLDTOP OHOLDBOT CI';
  m.cell('dsp', {
    type: DSP_CELL,
    parameters: {
      A_REG: HIGH,
      B_REG: HIGH,
      PIPELINE_16x16_MULT_REG2: HIGH,
      TOPOUTPUT_SELECT: signal(0b11),
      BOTOUTPUT_SELECT: signal(0b11),
      A_SIGNED: HIGH,
      B_SIGNED: HIGH,
    },
    clocks: ['CLK'],
    inputs: {
      CE: HIGH,
      A: a.low(16),
      B: concat(b, LOW).low(16),
      C: LOW.low(16),
      D: LOW.low(16),
      ...Object.fromEntries(idle.split(' ').map((pin) => [pin, LOW])),
    },
    outputs: { O: doubled },
  });
  return doubled.shiftRight(1).reinterpret(a.multiply(b).range);
}

export const ICE40: Technology = {
  family: 'ice40',
  title: 'iCE40',
  distributedRam: false,
  // The RAM is fast enough as it is, and has no output register of its own.
  blockRam: { outputRegister: false, slowOutput: false, small: true },
  largeRamWithDsp: true,
  // Both inputs are read as signed, and b is doubled.
  dsp: { cell: DSP_CELL, operands: () => ({ a: signedBits(16), b: bits(14) }), build: multiplier },
  dspPipeline: 'shallow',
  pll: ICE40_PLL,
};
