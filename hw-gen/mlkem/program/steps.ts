/** The steps on polynomials. A polynomial is made only when something takes it, and streams straight there. */
import { times } from '../../../src/times.ts';
import { Pool } from '../../machine/allocator.ts';
import type { Fields, NumberField } from '../../machine/fields.ts';
import { type Part, type Transfer, part } from '../../machine/program.ts';
import { type Event, Place } from '../../machine/step.ts';
import type { Port, Unit } from '../../machine/topology.ts';
import type { Adder } from '../units/adder.ts';
import type { Decoder } from '../units/decoder.ts';
import { ByteSteps, type Chain } from './byte-steps.ts';
import type { Region } from './strings.ts';

/** Where a polynomial goes: to these ports, and on through the rest of a chain. */
interface Destination extends Partial<Chain> {
  readonly ports: readonly Port[];
  /** For a port that fills a memory. */
  readonly memory?: Slot;
}

export type Poly = (destination: Destination) => void;

/** The place of a polynomial in a memory. */
export interface Slot {
  readonly slot: number;
  readonly place: Place;
}

export class Steps<Situation> extends ByteSteps<Situation> {
  readonly #memories = new Map<string, Pool<Slot>>();

  /** The next slot of a memory. `field` is the instruction field that names one. */
  #slot(memory: string, field?: NumberField): Slot {
    if (!this.#memories.has(memory))
      this.#memories.set(memory, new Pool(times(field?.limit ?? 1, (slot) => ({ slot, place: new Place() }))));
    return this.#memories.get(memory)!.take();
  }

  /** A step in which `sender` makes a polynomial, from what `source` gives it. */
  #send(doc: string, sender: Part, to: Destination, source: Partial<Chain> = {}, drains?: Event): void {
    const out = this.topology.port('out', sender.unit);
    const writes = [...(sender.writes ?? []), ...(to.memory ? [to.memory.place] : [])];
    const fields = { ...sender.fields, ...(to.memory && { slot: to.memory.slot }) };
    this.add(
      doc,
      [...(to.parts ?? []), { ...sender, fields, writes }, ...(source.parts ?? [])],
      [...(to.transfers ?? []), ...to.ports.map((port): Transfer => [out, port]), ...(source.transfers ?? [])],
      drains,
    );
  }

  #sample(fields: Fields<Decoder['fields']>, to: Destination, absorbed: Event): void {
    const decoder = this.take('decoder');
    const link = (from: string, source: Unit, sink: string, taker: Unit): Transfer => [
      this.topology.port(from, source),
      this.topology.port(sink, taker),
    ];
    const transfers = [
      link('out', absorbed.unit, 'in', decoder),
      ...(fields.kind === 'uniform' ? [link('enough', decoder, 'stop', absorbed.unit)] : []),
    ];
    this.#send(`sample ${absorbed.step.doc}`, part(decoder, fields), to, { transfers }, absorbed);
  }

  /** SampleNTT(seed ‖ first ‖ second) */
  uniform(seed: Region, first: number, second: number): Poly {
    return (to) => this.#sample({ kind: 'uniform', bits: 12 }, to, this.absorb('SHAKE128', [seed], [first, second]));
  }

  /** SamplePolyCBD(PRF(seed, nonce)) */
  noise(eta: number, seed: Region, nonce: number): Poly {
    const bits = 2 * eta;
    return (to) => this.#sample({ kind: 'noise', bits }, to, this.absorb('SHAKE256', [seed], [nonce], bits));
  }

  /** ByteDecode, and for fewer than 12 bits Decompress. */
  decode(bits: number, region: Region): Poly {
    return (to) => {
      const [decoder, reader] = [this.take('decoder'), this.take('reader')];
      // Any number of these may raise the flag, in any order, before the check looks at it.
      const reads = bits === 12 ? [this.flags.unreduced] : [];
      this.#send(`decode ${region.name}`, part(decoder, { kind: 'bytes', bits }, { reads }), to, {
        parts: [this.reading(reader, region, 'finish')],
        transfers: [[this.topology.port('out', reader), this.topology.port('in', decoder)]],
      });
    };
  }

  #transform(action: 'ntt' | 'intt', input: Poly): Poly {
    return (to) => {
      const engine = this.take('engine');
      const { place } = this.#slot(engine.name);
      input({ ports: [this.topology.port('in', engine)], parts: [part(engine, { action }, { writes: [place] })] });
      this.#send('unload', part(engine, { action: 'unload' }, { reads: [place] }), to);
    };
  }

  ntt(input: Poly): Poly {
    return this.#transform('ntt', input);
  }

  inverseNtt(input: Poly): Poly {
    return this.#transform('intt', input);
  }

  #encoder(adder: Unit<Adder>, fields: Fields<Adder['fields']>, into: Region, reads: Place[] = []): Destination {
    const { parts, transfers } = this.writing(into, this.topology.port('out', adder));
    return { ports: [this.topology.port('in', adder)], parts: [...parts, part(adder, fields, { reads })], transfers };
  }

  /** Keeps an engine's result in every multiplier, and encodes it too if given a place. */
  keep(poly: Poly, into?: Region): Slot {
    const multipliers = this.topology.group('multiplier');
    const memory = this.#slot('vector', multipliers[0]!.kind.fields.vector);
    const encoder = into && this.#encoder(this.take('adder'), { action: 'take', bits: 12 }, into);
    const ports = [...multipliers.map((unit) => this.topology.port('vector', unit)), ...(encoder?.ports ?? [])];
    poly({ ...encoder, ports, memory });
    return memory;
  }

  /** The sum of MultiplyNTTs over a row from a decoder and a vector that is kept. */
  dot(row: readonly Poly[], vector: readonly Slot[]): Poly {
    return (to) => {
      const multiplier = this.take('multiplier');
      const sum = this.#slot(`${multiplier.name} sum`);
      row.forEach((entry, j) => {
        const memory = this.#slot(`${multiplier.name} matrix`, multiplier.kind.fields.matrix);
        entry({ ports: [this.topology.port('matrix', multiplier)], memory });
        const fields = { matrix: memory.slot, vector: vector[j]!.slot, first: j === 0 };
        const uses = { reads: [memory.place, vector[j]!.place], writes: [sum.place] };
        this.#send('multiply', part(multiplier, fields, uses), j === row.length - 1 ? to : { ports: [] });
      });
    };
  }

  /** ByteEncode, after Compress for fewer than 12 bits, of a polynomial plus some others or taken from another. */
  encode(bits: number, poly: Poly, into: Region, other: { plus: Poly[] } | { from: Poly }): void {
    const adder = this.take('adder');
    const { slot, place } = this.#slot(adder.name, adder.kind.fields.slot);
    ('plus' in other ? other.plus : [other.from]).forEach((term, i) => {
      const adding = part(adder, { action: i === 0 ? 'take' : 'add', slot, bits: 'keep' }, { writes: [place] });
      term({ ports: [this.topology.port('in', adder)], parts: [adding] });
    });
    poly(this.#encoder(adder, { action: 'plus' in other ? 'add' : 'subtract', slot, bits }, into, [place]));
  }
}
