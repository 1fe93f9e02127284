/** Block RAM with one write port and one read port. */
import { times } from '../../src/times.ts';
import { pack } from '../hdl/logic.ts';
import type { Body } from '../hdl/module.ts';
import { type Pipeline, type Pipelined, definePipeline } from '../hdl/pipeline.ts';
import { BIT, below, bits } from '../hdl/range.ts';
import { HdlError, type Signal, concat, signal } from '../hdl/signal.ts';
import { numberedPins } from './pins.ts';
import type { Platform } from './platform.ts';

type Input = 'write_enable' | 'write_address' | 'write_data' | 'read_address';

const [LOW, HIGH] = [signal(0), signal(1)];

/** The shapes of a DP16KD. Its 14 address bits count single bits; the lowest are byte enables in the wide shapes. */
const ECP5_SHAPES = [
  { width: 36, depth: 512, byteEnables: 0b1111 },
  { width: 18, depth: 1024, byteEnables: 0b11 },
  { width: 9, depth: 2048, byteEnables: 0 },
  { width: 4, depth: 4096, byteEnables: 0 },
];

/** Yosys does not use the output register of an ECP5 RAM, and without it the RAM stops at 145 MHz. */
function ecp5Blocks(m: Body, ports: Record<Input, Signal>, depth: number): Signal {
  const shape = ECP5_SHAPES.find((candidate) => candidate.depth >= depth);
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

export function ram(platform: Platform, width: number, depth: number): Pipelined<Input, 'read_data'> {
  const spec = {
    name: `${platform.prefix}_ram`,
    doc: `${depth} words of ${width} bits in block RAM. A word that is read while it is written reads as undefined.`,
    inputs: {
      write_enable: [BIT, ''],
      write_address: [below(depth), ''],
      write_data: [bits(width), ''],
      read_address: [below(depth), ''],
    },
    outputs: { read_data: '' },
  } as const;
  const inferred = (pipe: Pipeline, ports: Record<Input, Signal>): Record<'read_data', Signal> => {
    const write = { enable: ports.write_enable, address: ports.write_address, data: ports.write_data };
    const word = pipe.place(
      pipe.m.memory('words', { depth, style: 'block', write, readAddress: ports.read_address }),
      1,
    );
    // An iCE40 RAM is fast enough as it is, and has no output register of its own.
    return { read_data: platform.family === 'ice40' ? word : pipe.register('word', word) };
  };
  const fromCells = (m: Body, ports: Record<Input, Signal>): Record<'read_data', Signal> => ({
    read_data: ecp5Blocks(m, ports, depth),
  });
  return definePipeline(spec, platform, inferred, platform.family === 'ecp5' ? fromCells : undefined);
}
