/** RAMs and ROMs. Each is a module of its own, which a macro can replace, and gives its word one cycle after the address. */
import { type Attributes, type Body, type Module, type RomWord, defineModule } from '../hdl/module.ts';
import { type PipelineStyle, type Pipelined, type RamOptions, definePipeline } from '../hdl/pipeline.ts';
import { BIT, type Range, below, bits, spanning, widthOf } from '../hdl/range.ts';
import { type Signal, mux, signal } from '../hdl/signal.ts';
import type { RamPorts, Technology } from './technology.ts';

/** A RAM's module is named by its shape, after this prefix. */
interface Owner {
  readonly prefix: string;
}

/** Yosys and Vivado read `ram_style`, and Quartus `ramstyle`. */
const BLOCK: Attributes = { ram_style: 'block', ramstyle: 'no_rw_check', no_rw_check: true };
const DISTRIBUTED: Attributes = { ram_style: 'distributed', ramstyle: 'MLAB' };
/** Yosys's word for the UltraPlus's SPRAM. */
const LARGE: Attributes = { ram_style: 'huge' };

const RAM_STYLES = {
  block: { stem: 'ram', place: 'block RAM', attributes: BLOCK, collision: 'undefined' },
  distributed: { stem: 'lutram', place: 'distributed RAM', attributes: DISTRIBUTED, collision: 'old' },
} as const;
export type RamStyle = keyof typeof RAM_STYLES;

/** No block is shallower than this. */
const SMALLEST_ROM = 256;

const READ_ENABLE = [BIT, 'read a word; otherwise read_data keeps its value'] as const;
const READ_DATA = { read_data: 'the word, one cycle after its address' };

function writePorts(width: number, depth: number): Record<keyof RamPorts, readonly [Range, string]> {
  return {
    write_enable: [BIT, 'write a word'],
    write_address: [below(depth), 'the word to write'],
    write_data: [bits(width), 'its new value'],
    read_address: [below(depth), 'the word to read'],
  } as const;
}

function ramModule({ prefix }: Owner, style: RamStyle, width: number, depth: number): Module {
  const { stem, place, attributes, collision } = RAM_STYLES[style];
  const spec = {
    name: `${prefix}_${stem}_${depth}x${width}`,
    doc: `${depth} words of ${width} bits in ${place}, with one write port and one read port. A word that is read while it is written reads as ${collision === 'old' ? 'its old value' : 'undefined, which is X in simulation'}. Nothing relies on the contents at power-up.`,
    inputs: { ...writePorts(width, depth), read_enable: READ_ENABLE },
    outputs: READ_DATA,
  };
  return defineModule(spec, (m, ports) => ({
    read_data: m.memory('words', {
      depth,
      attributes,
      collision,
      write: { enable: ports.write_enable, address: ports.write_address, data: ports.write_data },
      readAddress: ports.read_address,
      readEnable: ports.read_enable,
    }),
  }));
}

/** What is read is what was written, so it has that range. */
function asWritten(word: Signal, data: Signal): Signal {
  return data.signed || data.range.max < word.range.max ? word.reinterpret(data.range) : word;
}

/** A word that is read while it is written is X from block RAM, and its old value from distributed RAM. */
export function ram(m: Body, owner: Owner, name: string, options: RamOptions & { readonly style?: RamStyle }): Signal {
  const { depth, style = 'block', write, readAddress, readEnable = signal(1) } = options;
  const { width } = write.data;
  const { read_data } = m.instance(name, ramModule(owner, style, width, depth)).connect({
    write_enable: write.enable,
    write_address: write.address,
    write_data: write.data.low(width),
    read_address: readAddress,
    read_enable: readEnable,
  });
  return asWritten(read_data!, write.data);
}

export interface SinglePortOptions {
  readonly depth: number;
  readonly address: Signal;
  readonly writeEnable: Signal;
  readonly data: Signal;
  readonly readEnable?: Signal;
}

/** In the part's large RAM, if it has one. A read in a cycle that writes gives X. */
export function singlePortRam(
  m: Body,
  { prefix, largeRam }: Owner & { readonly largeRam: boolean },
  name: string,
  { depth, address, writeEnable, data, readEnable = signal(1) }: SinglePortOptions,
): Signal {
  const { width } = data;
  const { write_enable, write_data } = writePorts(width, depth);
  const spec = {
    name: `${prefix}_spram_${depth}x${width}`,
    doc: `${depth} words of ${width} bits in a RAM with one port. A read in a cycle that writes gives an undefined word, which is X in simulation. Nothing relies on the contents at power-up.`,
    inputs: {
      address: [below(depth), 'the word to write or read'],
      write_enable,
      write_data,
      read_enable: READ_ENABLE,
    },
    outputs: READ_DATA,
  } as const;
  const module = defineModule(spec, (inner, ports) => ({
    read_data: inner.memory('words', {
      depth,
      attributes: largeRam ? LARGE : BLOCK,
      collision: 'undefined',
      exclusive: largeRam,
      write: { enable: ports.write_enable, address: ports.address, data: ports.write_data },
      readAddress: ports.address,
      readEnable: ports.read_enable,
    }),
  }));
  const ports = { address, write_enable: writeEnable, write_data: data.low(width), read_enable: readEnable };
  return asWritten(m.instance(name, module).connect(ports).read_data, data);
}

export interface RomOptions {
  readonly doc: string;
  readonly words: readonly RomWord[];
  /** Default: that of the widest word. */
  readonly width?: number;
  readonly address: Signal;
  readonly enable?: Signal;
}

/** A constant table in block RAM, in the module `PREFIX_NAME_rom`. An address past the last word reads zero. */
export function rom(m: Body, { prefix }: Owner, name: string, options: RomOptions): Signal {
  const { doc, words, address, enable = signal(1) } = options;
  const width = options.width ?? widthOf(spanning(words.map(({ value }) => value)));
  const addresses = bits(widthOf(below(words.length)));
  const spec = {
    name: `${prefix}_${name}_rom`,
    doc: `${doc} A ROM of ${words.length} words of ${width} bits.`,
    inputs: { address: [addresses, 'the word to read'], read_enable: READ_ENABLE },
    outputs: READ_DATA,
  } as const;
  const module = defineModule(spec, (inner, ports) => ({
    read_data: inner.rom('word', {
      words,
      width,
      attributes: { rom_style: 'block' },
      readAddress: ports.address,
      readEnable: ports.read_enable,
    }),
  }));
  return m.instance(name, module).connect({ address, read_enable: enable }).read_data;
}

/** Synthesis rounds a ROM's depth up to a power of two. Where that is dear, the words past one get a ROM of their own. */
export function pagedRom(
  m: Body,
  platform: Owner & { readonly technology: Technology },
  name: string,
  options: RomOptions & { readonly width: number },
): Signal {
  const { doc, words, address, enable } = options;
  const firstPage = 2 ** (address.width - 1);
  const [head, rest] = [words.slice(0, firstPage), words.slice(firstPage)];
  if (!platform.technology.blockRam.small || firstPage < SMALLEST_ROM || rest.length > firstPage / 2)
    return rom(m, platform, name, options);
  const page = (suffix: string, some: readonly RomWord[], note: string): Signal =>
    rom(m, platform, name + suffix, {
      ...options,
      doc: `${doc} ${note}`,
      words: some,
      address: address.low(widthOf(below(some.length))),
    });
  return mux(
    m.register(`${name}_in_rest`, address.bit(address.width - 1), { enable }),
    page('_rest', rest, `These are the words from ${firstPage} on.`),
    page('', head, `These are the first ${firstPage} words.`),
  );
}

/** Block RAM that is read in every cycle, with the latency at which the technology's is fastest. */
export function pipelinedRam(
  platform: Owner & PipelineStyle & { readonly technology: Technology },
  width: number,
  depth: number,
): Pipelined<keyof RamPorts, 'read_data'> {
  const { outputRegister, build } = platform.technology.blockRam;
  const spec = {
    name: `${platform.prefix}_ram`,
    doc: `${depth} words of ${width} bits in block RAM. A word that is read while it is written reads as undefined.`,
    inputs: writePorts(width, depth),
    outputs: { read_data: 'the word' },
  };
  return definePipeline(
    spec,
    platform,
    (pipe, ports) => {
      const write = { enable: ports.write_enable, address: ports.write_address, data: ports.write_data };
      const word = pipe.place(ram(pipe.m, platform, 'block', { depth, write, readAddress: ports.read_address }), 1);
      return { read_data: outputRegister ? pipe.register('word', word) : word };
    },
    build && ((m, ports) => ({ read_data: build(m, ports, depth) })),
  );
}
