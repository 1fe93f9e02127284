/** A pipelined multiplier: in one DSP block, or in LUTs. */
import { onHighBits } from '../hdl/logic.ts';
import type { Body } from '../hdl/module.ts';
import { type Pipeline, type Pipelined, definePipeline } from '../hdl/pipeline.ts';
import { type Range, bits } from '../hdl/range.ts';
import { type Signal, concat, mux, signal } from '../hdl/signal.ts';
import { numberedPins } from './pins.ts';
import type { Platform } from './platform.ts';

type Operands = Record<'a' | 'b', Signal>;
type Product = Record<'p', Signal>;

const [LOW, HIGH] = [signal(0), signal(1)];

function inferredDsp(pipe: Pipeline, { a, b }: Operands): Product {
  const product = pipe.register('a_in', a).multiply(pipe.register('b_in', b));
  // Without "keep", Yosys deletes a multiplier on iCE40 if another register follows this one.
  return { p: pipe.register('product', product, { keep: true }) };
}

/** Yosys moves no register into an ECP5 DSP, and without them it stops at 146 MHz. */
function ecp5Dsp(m: Body, { a, b }: Operands): Product {
  const p = m.declare('product', a.multiply(b).range);
  m.cell('dsp', {
    type: 'MULT18X18D',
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
  return { p };
}

/** The vendor's mode "16x16, intermediate registers bypassed", one of the few for which it publishes timing. */
function ice40Dsp(m: Body, { a, b }: Operands): Product {
  m.comment(
    'B is doubled, which leaves O[0] unused. Otherwise "synth_ice40 -dsp" takes this cell for one of its own and turns its registers off.',
  );
  const doubled = m.declare('doubled', bits(32));
  const idle =
    'AHOLD BHOLD CHOLD DHOLD IRSTTOP IRSTBOT ORSTTOP ORSTBOT OLOADTOP OLOADBOT ADDSUBTOP ADDSUBBOT OHOLDTOP OHOLDBOT CI';
  m.cell('dsp', {
    type: 'SB_MAC16',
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
  return { p: doubled.shiftRight(1).reinterpret(a.multiply(b).range) };
}

/** One row for each bit of b, added in a tree. */
function adderTree(pipe: Pipeline, { a, b }: Operands): Product {
  const rows = (from: number, count: number): Signal => {
    if (count === 1) return mux(b.bit(from), a, 0);
    const half = 2 ** (Math.ceil(Math.log2(count)) - 1);
    const [low, high] = [rows(from, half), rows(from + half, count - half)];
    const sum = onHighBits(low, half, (upper) => upper.add(high));
    const name = `rows_${from}_to_${from + count - 1}`;
    return half === 2 ? pipe.cut(name, sum) : pipe.register(name, sum);
  };
  // The rows sum to a·b, so the product's own range holds, and is tighter than theirs.
  return { p: rows(0, b.width).reinterpret(a.multiply(b).range) };
}

/** p = a·b. Only a may be negative. */
export function multiplier(platform: Platform, a: Range, b: Range): Pipelined<'a' | 'b', 'p'> {
  const spec = {
    name: `${platform.prefix}_multiplier`,
    doc: `A multiplier in ${platform.multiplier === 'dsp' ? 'one DSP block' : 'LUTs'}.`,
    inputs: { a: [a, a.min < 0n ? "two's complement" : 'unsigned'], b: [b, 'unsigned'] },
    outputs: { p: 'a * b' },
  } as const;
  if (platform.multiplier === 'lut') return definePipeline(spec, platform, adderTree);
  return definePipeline(
    spec,
    platform,
    inferredDsp,
    { generic: undefined, ice40: ice40Dsp, ecp5: ecp5Dsp }[platform.family],
  );
}
