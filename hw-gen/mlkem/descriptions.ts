/** Each core, as its units and their links. Its wiring, schedule, encodings, erase program and diagram follow from this. */
import { PARAMETER_SETS } from '../../src/mlkem/params.ts';
import type { Arithmetic } from '../arith/modular-multiplier.ts';
import { LANE_BITS } from '../keccak/round.ts';
import { sponge as keccakSponge } from '../keccak/sponge.ts';
import type { Description } from '../machine/topology.ts';
import type { KemFeatures } from './interface.ts';
import { packetStream, shapeOf, wordStream } from './shape.ts';
import { type Adder, adder } from './units/adder.ts';
import { type Decoder, decoder } from './units/decoder.ts';
import { type Engine, engine } from './units/engine.ts';
import { type Multiplier, multiplier } from './units/multiplier.ts';
import { type Reader, reader } from './units/reader.ts';
import { SPONGE_LENGTH_BITS, type Sponge, sponge } from './units/sponge.ts';
import { AREA_BLOCKS, type Store } from './units/store.ts';
import { type Writer, writer } from './units/writer.ts';

export interface KemConfig extends KemFeatures {
  readonly slices: number;
  readonly butterflies: number;
  readonly engines: number;
}

export type KemUnits = {
  readonly writer: Writer;
  readonly reader: Reader;
  /** A reader that serves only the sponges. */
  readonly feeder?: Reader;
  readonly sponge: Sponge;
  readonly decoder: Decoder;
  readonly multiplier: Multiplier;
  readonly adder: Adder;
  readonly engine: Engine;
};

export interface KemDescription extends Description<KemUnits> {
  readonly store: Store;
  /** The most blocks that one instruction moves through a port. With fewer, work starts sooner; with more, the ROM is smaller. */
  readonly burstBlocks: number;
  /** Whether the slots' commands have programs of their own, which is quicker and takes twice the ROM. */
  readonly slotPrograms: boolean;
}

interface Sizes {
  readonly singlePort: boolean;
  /** Polynomials in these memories. More of them let sampling run further ahead, and take longer to erase. */
  readonly matrix: number;
  readonly adder: number;
}

/** What all cores have, but for the way from the store to the sponge. */
function common(
  arithmetic: Arithmetic,
  config: KemConfig,
  sizes: Sizes,
): Omit<KemDescription, 'issueRegister' | 'burstBlocks' | 'slotPrograms'> {
  const { slices, butterflies, engines, sets, keySlots } = config;
  const keccak = keccakSponge(`${arithmetic.prefix}_keccak`, slices, {
    lengthBits: SPONGE_LENGTH_BITS,
    concealed: false,
  });
  const shape = shapeOf(keccak.wordBits);
  const store = { shape, keySlots, singlePort: sizes.singlePort };
  const vector = 2 ** Math.ceil(Math.log2(Math.max(...sets.map((name) => PARAMETER_SETS[name].k))));
  const [words, packets] = [wordStream(shape), packetStream(shape)];
  const slotted = keySlots > 0;
  return {
    store,
    units: {
      writer: writer(store),
      reader: reader(arithmetic, store),
      sponge: sponge(keccak, shape),
      decoder: decoder(arithmetic, shape, sizes.matrix),
      multiplier: multiplier(arithmetic, shape, { matrix: sizes.matrix, vector }),
      adder: adder(arithmetic, shape, sizes.adder),
      engine: engine(arithmetic, shape, butterflies, vector),
    },
    copies: { engine: engines },
    inputs: {
      in: { type: words, doc: 'the input packet' },
      ...(slotted && { random: { type: words, doc: 'random bytes' } }),
    },
    outputs: {
      out: { type: packets, doc: 'the output packet' },
      ...(slotted && { sideload: { type: packets, doc: 'the shared secret' } }),
    },
    links: {
      in: ['writer.in'],
      ...(slotted && { random: ['writer.in'] }),
      'writer.write': ['reader.write'],
      'reader.out': ['decoder.in', 'out', ...(slotted ? ['sideload'] : [])],
      'sponge.out': ['writer.in', 'decoder.in'],
      'decoder.enough': ['sponge.stop'],
      // The decoder comes first, so that its zeros reach these sinks during erasure.
      'decoder.out': ['multiplier.matrix', 'engine.in', 'adder.in'],
      'multiplier.out': ['engine.in', 'adder.in'],
      'engine.out': ['multiplier.vector', 'adder.in'],
      'adder.out': ['writer.in'],
    },
  };
}

/** 16-bit words and one coefficient in a beat. The store's one port suits the UP5K's SPRAM. */
function narrowCore(arithmetic: Arithmetic, config: KemConfig): KemDescription {
  const core = common(arithmetic, config, { singlePort: true, matrix: 1, adder: 1 });
  const links = { ...core.links, 'reader.out': [...core.links['reader.out']!, 'sponge.in'] };
  return { ...core, links, issueRegister: 'before', burstBlocks: AREA_BLOCKS, slotPrograms: false };
}

/** 64-bit words and four coefficients in a beat. The sponge has a reader of its own. */
function wideCore(arithmetic: Arithmetic, config: KemConfig): KemDescription {
  const core = common(arithmetic, config, { singlePort: false, matrix: 8, adder: 4 });
  const units = { ...core.units, feeder: core.units.reader };
  const links = { ...core.links, 'writer.write': ['reader.write', 'feeder.write'], 'feeder.out': ['sponge.in'] };
  return { ...core, units, links, issueRegister: 'after', burstBlocks: 12, slotPrograms: true };
}

export function describeCore(arithmetic: Arithmetic, config: KemConfig): KemDescription {
  return (config.slices === LANE_BITS ? wideCore : narrowCore)(arithmetic, config);
}
