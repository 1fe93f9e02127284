/** The steps on byte strings: input, output, hashing and comparing. */
import { times } from '../../../src/times.ts';
import { HdlError } from '../../hdl/signal.ts';
import { MODES, type Mode } from '../../keccak/modes.ts';
import { BLOCK_BYTES, STORE_BLOCKS, type Shape } from '../shape.ts';
import { type Region, blocksOf, chunks, twin } from './region.ts';
import { type Event, type Fields, type Instruction, Place, type Step } from './step.ts';

/** One end of a step: a unit's instruction, and the places that it reads or writes. */
export interface Part {
  readonly unit: string;
  readonly fields: Fields;
  /** Left out where the unit only keeps pace with the others. */
  readonly cycles?: number;
  /** How much later than the others it ends. */
  readonly lag?: number;
  readonly reads?: readonly Place[];
  readonly writes?: readonly Place[];
  readonly shares?: string;
}

/** A polynomial's worth, so that work starts while the rest is still on its way. */
const STREAM_BLOCKS = 12;
const LONGEST_TRANSFER = 64;
const READER_LATENCY = 3;

export class ByteSteps {
  readonly shape: Shape;
  readonly steps: Step[] = [];
  readonly #store = times(STORE_BLOCKS, () => new Place());
  /** Stands for the input, the checks and the output, which keep their order. */
  readonly #outside = new Place();
  readonly #difference = new Place();
  #reserved = 0;

  constructor(shape: Shape) {
    this.shape = shape;
  }

  protected add(doc: string, parts: readonly Part[], squeezes?: Step['squeezes']): Step {
    const pace = Math.max(1, ...parts.map(({ cycles = 0 }) => cycles));
    const instructions = parts.map(({ unit, fields, cycles = pace, lag = 0 }): Instruction => ({
      unit,
      fields,
      cycles: cycles + lag,
    }));
    const after = parts.flatMap(({ reads = [], writes = [] }) => [
      ...reads.flatMap((place) => place.beforeReading),
      ...writes.flatMap((place) => place.beforeWriting),
    ]);
    const shares = Object.fromEntries(parts.flatMap((part) => (part.shares ? [[part.shares, part.unit]] : [])));
    if (squeezes) shares['sponge output'] = parts.at(-1)!.unit;
    const step = { doc, instructions, after: [...new Set(after)], shares, squeezes };
    for (const { unit, reads = [], writes = [] } of parts) {
      const event: Event = { step, unit };
      for (const place of reads) place.read(event);
      for (const place of writes) place.write(event);
    }
    this.steps.push(step);
    return step;
  }

  #places(region: Region): Place[] {
    if (region.start + region.blocks > STORE_BLOCKS) throw new HdlError('the store is too small');
    return blocksOf(region).map((block) => this.#store[block]!);
  }

  protected words({ blocks }: Region): number {
    return blocks * this.shape.blockWords;
  }

  #access(unit: string, region: Region, fields: Fields): Part {
    const span = { address: region.start, more: region.blocks - 1 };
    return { unit, fields: { ...span, ...fields }, shares: this.shape.singlePort ? 'store' : undefined };
  }

  protected writer(region: Region, source: 'input' | 'sponge' | 'encoder' | 'zeros', last = false): Part {
    return { ...this.#access('writer', region, { source, last }), writes: this.#places(region) };
  }

  protected reader(region: Region, to: 'sponge' | 'decoder' | 'output' | 'either' | 'comparer', last = true): Part {
    const unit = to === 'sponge' && !this.shape.singlePort ? 'feeder' : 'reader';
    const regions = to === 'either' || to === 'comparer' ? [region, twin(region)] : [region];
    return { ...this.#access(unit, region, { to, last }), reads: regions.flatMap((each) => this.#places(each)) };
  }

  /** Fills the sponge, and returns what the step that empties it must know. Without `bytes`, the output never ends. */
  protected absorb(
    mode: Mode,
    message: readonly Region[],
    suffix: readonly number[],
    bytes?: number,
  ): Step['squeezes'] {
    const { word, permutation, overlapsOutput } = this.shape.sponge;
    const { rate } = MODES[mode];
    const blocks = (length: number): number => Math.floor((length * BLOCK_BYTES) / rate);
    const total = message.reduce((sum, region) => sum + region.blocks, 0);
    const feeding = (total * this.shape.blockWords + 3) * word + blocks(total) * permutation + READER_LATENCY;
    const fields = {
      mode,
      blocks: (bytes ?? 0) / BLOCK_BYTES,
      extra: suffix.length,
      first: suffix[0] ?? 0,
      second: suffix[1] ?? 0,
    };
    const step = this.add(mode, [
      { unit: 'sponge', fields, cycles: feeding },
      ...message.map((region, i) => this.reader(region, 'sponge', i === message.length - 1)),
    ]);
    // Rejection sampling takes 474 bytes on average.
    const length = bytes ?? 474;
    const permuting = Math.floor(length / rate) * permutation;
    const sending = Math.ceil((8 * length) / this.shape.wordBits) * word;
    return { step, wait: feeding + permutation, cycles: overlapsOutput ? permuting : permuting + sending };
  }

  reserve(bytes: number): Region {
    const region = { start: this.#reserved, blocks: bytes / BLOCK_BYTES };
    this.#reserved += region.blocks;
    return region;
  }

  /** The one input packet. */
  input(...regions: Region[]): void {
    regions
      .flatMap((region) => chunks(region, STREAM_BLOCKS))
      .forEach((region, i, { length }) => {
        const part = this.writer(region, 'input', i === length - 1);
        this.add('input', [{ ...part, cycles: this.words(region) + 1, writes: [...part.writes!, this.#outside] }]);
      });
  }

  /** The one output packet. Nothing of it leaves before the input and the checks are complete. */
  output(regions: readonly Region[], { twinIfDifferent = false } = {}): void {
    regions
      .flatMap((region) => chunks(region, STREAM_BLOCKS))
      .forEach((region, i, { length }) => {
        const part = this.reader(region, twinIfDifferent ? 'either' : 'output', i === length - 1);
        const cycles = this.words(region) + READER_LATENCY;
        this.add('output', [{ ...part, cycles, reads: [...part.reads!, this.#difference], writes: [this.#outside] }]);
      });
  }

  /** `suffix` is up to two bytes that follow the message. */
  hash(mode: Mode, message: readonly Region[], suffix: readonly number[], into: Region): void {
    const squeezes = this.absorb(mode, message, suffix, into.blocks * BLOCK_BYTES);
    this.add(
      'digest',
      [{ ...this.writer(into, 'sponge'), cycles: this.words(into) * this.shape.sponge.word + 3 }],
      squeezes,
    );
  }

  /** Notes whether any byte of a string differs from its twin. */
  compare(region: Region): void {
    const cycles = 2 * this.words(region) + READER_LATENCY;
    this.add('compare', [{ ...this.reader(region, 'comparer'), cycles, writes: [this.#difference] }]);
  }

  /** Ends the operation with an error if the comparisons so far found a difference. */
  checkHash(): void {
    this.check('hash', this.#difference);
  }

  protected check(action: 'hash' | 'modulus', evidence: Place): void {
    this.add('check', [{ unit: 'control', fields: { action }, writes: [evidence, this.#outside] }]);
  }

  erase(): void {
    for (const region of chunks({ start: 0, blocks: STORE_BLOCKS }, LONGEST_TRANSFER)) {
      this.add('erase', [{ ...this.writer(region, 'zeros'), cycles: this.words(region) }]);
    }
  }
}
