/** Lattice ECP5. */
import { times } from '../../src/times.ts';
import { pack } from '../hdl/logic.ts';
import type { Body } from '../hdl/module.ts';
import { bits, signedBits } from '../hdl/range.ts';
import { HdlError, type Signal, concat, signal } from '../hdl/signal.ts';
import { ECP5_PLL } from './pll.ts';
import type { Operands, RamPorts, Technology } from './technology.ts';

const DSP_CELL = 'MULT18X18D';
const [LOW, HIGH] = [signal(0), signal(1)];

/** ECP5 cells have one pin for each bit: A0, A1 and so on. */
function numberedPins(name: string, value: Signal, count: number): Record<string, Signal> {
  return Object.fromEntries(times(count, (i) => [`${name}${i}`, value.bit(i)]));
}

/** Yosys moves no register into an ECP5 DSP, and without them it stops at 146 MHz. */
function multiplier(m: Body, { a, b }: Operands): Signal {
  const p = m.declare('product', a.multiply(b).range);
  m.cell('dsp', {
    type: DSP_CELL,
    parameters: { REG_INPUTA_CLK: 'CLK0', REG_INPUTB_CLK: 'CLK0', REG_OUTPUT_CLK: 'CLK0' },
    clocks: ['CLK0'],
    inputs: {
      CE0: HIGH,
      RST0: LOW,
      SIGNEDA: signal(Number(a.signed)),
      SIGNEDB: LOW,
      SOURCEA: LOW,
      SOURCEB: LOW,
      ...numberedPins('A', a, 18),
      ...numberedPins('B', b, 18),
      ...numberedPins('C', LOW, 18),
    },
    outputs: numberedPins('P', p, p.width),
  });
  return p;
}

/** The shapes of a DP16KD. Its 14 address bits count single bits; the lowest are byte enables in the wide shapes. */
const RAM_SHAPES = [
  { width: 36, depth: 512, byteEnables: 0b1111 },
  { width: 18, depth: 1024, byteEnables: 0b11 },
  { width: 9, depth: 2048, byteEnables: 0 },
  { width: 4, depth: 4096, byteEnables: 0 },
];

/** Yosys does not use the output register of an ECP5 RAM, and without it the RAM stops at 145 MHz. */
function blockRam(m: Body, ports: RamPorts, depth: number): Signal {
  const shape = RAM_SHAPES.find((candidate) => candidate.depth >= depth);
  if (!shape) throw new HdlError(`no DP16KD is ${depth} words deep`);
  const address = (word: Signal, low: number): Signal => concat(word, signal(low).low(14 - Math.log2(shape.depth)));
  const blocks = times(Math.ceil(ports.write_data.width / shape.width), (i) => {
    const data = ports.write_data.slice(i * shape.width, shape.width);
    const out = m.declare(`block${i}_data`, bits(shape.width));
    // At 36 bits, each direction takes the data pins of both ports.
    const wide = shape.width === 36;
    m.cell(`block${i}`, {
      type: 'DP16KD',
      parameters: { DATA_WIDTH_A: shape.width, DATA_WIDTH_B: shape.width, REGMODE_A: 'OUTREG', REGMODE_B: 'OUTREG' },
      clocks: ['CLKA', 'CLKB'],
      inputs: {
        CEA: ports.write_enable,
        WEA: HIGH,
        OCEA: HIGH,
        RSTA: LOW,
        CEB: HIGH,
        WEB: LOW,
        OCEB: HIGH,
        RSTB: LOW,
        ...numberedPins('CSA', LOW, 3),
        ...numberedPins('CSB', LOW, 3),
        ...numberedPins('ADA', address(ports.write_address, shape.byteEnables), 14),
        ...numberedPins('ADB', address(ports.read_address, 0), 14),
        ...numberedPins('DIA', data, 18),
        ...numberedPins('DIB', data.shiftRight(18), 18),
      },
      outputs: wide
        ? { ...numberedPins('DOA', out, 18), ...numberedPins('DOB', out.shiftRight(18), 18) }
        : numberedPins('DOB', out, shape.width),
    });
    return out;
  });
  return pack(blocks, shape.width).low(ports.write_data.width);
}

export const ECP5: Technology = {
  family: 'ecp5',
  title: 'ECP5',
  distributedRam: true,
  blockRam: { outputRegister: true, slowOutput: true, small: false, build: blockRam },
  largeRamWithDsp: false,
  dsp: {
    cell: DSP_CELL,
    operands: (isSigned) => ({ a: isSigned ? signedBits(18) : bits(18), b: bits(18) }),
    build: multiplier,
  },
  dspPipeline: 'deep',
  pll: ECP5_PLL,
};
