/**
 * The steps on polynomials. A polynomial is made only when something takes it, and streams straight there:
 *
 *     decoder    -> matrix memory, an engine, the adder
 *     multiplier -> an engine, the adder
 *     an engine  -> vector memory, the adder
 *     the adder  -> its own memory, or through the encoder to the store
 */
import { times } from '../../../src/times.ts';
import { ByteSteps, type Part } from './byte-steps.ts';
import type { Region } from './region.ts';
import { type Fields, Place, type Step } from './step.ts';

interface Sink {
  /** For the instruction of the unit that sends. */
  readonly fields: Fields;
  /** The memory that it writes. */
  readonly writes?: readonly Place[];
  /** The units that take the polynomial. */
  readonly parts: readonly Part[];
}

export type Poly = (sink: Sink) => void;

/** A polynomial in the vector memory. */
export interface Held {
  readonly slot: number;
  readonly place: Place;
}

/** Rough latencies in cycles. They only guide the order of the steps. */
const LATENCY = { decoder: 10, multiplier: 16, adder: 5, encoder: 12 };
/** Candidates for each coefficient that rejection sampling accepts. */
const REJECTION = 4096 / 3329;

export class Steps extends ByteSteps {
  readonly #sums = new Place();
  /** Stands for the decoder's note that a coefficient was too large. */
  readonly #unreduced = new Place();
  readonly #pools = new Map<string, { places: Place[]; taken: number }>();

  /** Slots are taken in turn. The steps on each keep their order, so any schedule finds it free. */
  #take(pool: 'matrix' | 'vector' | 'adder' | 'engine'): Held {
    const size = pool === 'engine' ? this.shape.engines.length : this.shape.slots[pool];
    const state = this.#pools.get(pool) ?? { places: times(size, () => new Place()), taken: 0 };
    this.#pools.set(pool, state);
    const slot = state.taken++ % size;
    return { slot, place: state.places[slot]! };
  }

  #decoder(doc: string, sink: Sink, fields: Fields, source: { part?: Part; squeezes?: Step['squeezes'] }): void {
    const { part, squeezes } = source;
    const beats = Math.round(this.shape.beats * (fields['kind'] === 'uniform' ? REJECTION : 1));
    const cycles = Math.max(beats, squeezes?.cycles ?? 0) + LATENCY.decoder;
    const reads = fields['kind'] === 'bytes' && fields['bits'] === '12' ? [this.#unreduced] : [];
    const decoder = { unit: 'decoder', fields: { ...fields, ...sink.fields }, cycles, reads, writes: sink.writes };
    const holdsSponge = fields['kind'] === 'uniform' && squeezes ? { ...squeezes, cycles: cycles - 2 } : squeezes;
    this.add(doc, [...sink.parts, decoder, ...(part ? [part] : [])], holdsSponge);
  }

  /** SampleNTT(seed ‖ first ‖ second) */
  uniform(seed: Region, first: number, second: number): Poly {
    return (sink) => {
      const squeezes = this.absorb('SHAKE128', [seed], [first, second]);
      this.#decoder('sample', sink, { kind: 'uniform', bits: '12' }, { squeezes });
    };
  }

  /** SamplePolyCBD(PRF(seed, nonce)) */
  noise(eta: number, seed: Region, nonce: number): Poly {
    return (sink) => {
      const squeezes = this.absorb('SHAKE256', [seed], [nonce], 64 * eta);
      this.#decoder('noise', sink, { kind: 'noise', bits: `${2 * eta}` }, { squeezes });
    };
  }

  /** ByteDecode, and for fewer than 12 bits Decompress. */
  decode(d: number, region: Region): Poly {
    return (sink) =>
      this.#decoder('decode', sink, { kind: 'bytes', bits: `${d}` }, { part: this.reader(region, 'decoder') });
  }

  /** Ends the operation with an error if a coefficient that was decoded so far is not below q. */
  checkModulus(): void {
    this.check('modulus', this.#unreduced);
  }

  #transform(action: 'ntt' | 'intt', input: Poly): Poly {
    return (sink) => {
      const { slot, place } = this.#take('engine');
      const { engines, engine, beats } = this.shape;
      const unit = engines[slot]!;
      const lag = engine.load.done - beats + engine[action].done;
      input({ fields: { to: unit }, parts: [{ unit, fields: { action }, lag, writes: [place] }] });
      const unload = { unit, fields: { action: 'unload', ...sink.fields }, cycles: engine.unload.done + 2 };
      this.add('unload', [...sink.parts, { ...unload, reads: [place], writes: sink.writes, shares: 'engine output' }]);
    };
  }

  ntt(input: Poly): Poly {
    return this.#transform('ntt', input);
  }

  inverseNtt(input: Poly): Poly {
    return this.#transform('intt', input);
  }

  #encoder(d: number, into: Region, old: Fields, reads: Place[]): Part[] {
    const adder = { unit: 'adder', fields: { ...old, bits: `${d}` }, lag: LATENCY.encoder, reads };
    return [{ ...this.writer(into, 'encoder'), lag: LATENCY.encoder }, adder];
  }

  /** Keeps an engine's result for products, and encodes it too if given a place. */
  hold(poly: Poly, into?: Region): Held {
    const held = this.#take('vector');
    const parts = into ? this.#encoder(12, into, { old: 'none' }, []) : [];
    poly({ fields: { to: into ? 'both' : 'vector', slot: held.slot }, writes: [held.place], parts });
    return held;
  }

  /** The sum of MultiplyNTTs over a row from the decoder and a vector. */
  dot(row: readonly Poly[], vector: readonly Held[]): Poly {
    const { beats, lanes } = this.shape;
    return (sink) =>
      row.forEach((entry, j) => {
        const { slot, place } = this.#take('matrix');
        entry({ fields: { to: 'matrix', slot }, writes: [place], parts: [] });
        const { fields, parts }: Sink = j === row.length - 1 ? sink : { fields: { to: 'sums' }, parts: [] };
        this.add('multiply', [
          ...parts.map((part) => ({ ...part, lag: (part.lag ?? 0) + LATENCY.multiplier })),
          {
            unit: 'multiplier',
            fields: { matrix: slot, vector: vector[j]!.slot, first: j === 0, ...fields },
            cycles: (lanes === 1 ? 2 : 1) * beats + 1,
            reads: [place, vector[j]!.place],
            writes: [this.#sums],
          },
        ]);
      });
  }

  /** ByteEncode, after Compress for fewer than 12 bits, of a polynomial plus some others or taken from another. */
  encode(d: number, poly: Poly, into: Region, other: { plus: Poly[] } | { from: Poly }): void {
    const { slot, place } = this.#take('adder');
    const toAdder = (parts: Part[]): Sink => ({ fields: { to: 'adder' }, parts });
    ('plus' in other ? other.plus : [other.from]).forEach((term, i) => {
      const fields = { slot, old: i === 0 ? 'none' : 'add', bits: 'keep' };
      term(toAdder([{ unit: 'adder', fields, lag: LATENCY.adder, writes: [place] }]));
    });
    poly(toAdder(this.#encoder(d, into, { slot, old: 'plus' in other ? 'add' : 'subtract' }, [place])));
  }
}
