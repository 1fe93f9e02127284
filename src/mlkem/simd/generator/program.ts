/**
 * An operation as a graph of hashes and computations. `emit` turns it into straight-line code in which the two Keccak
 * states each work through hashes of their own, and share every permutation.
 */
import type { Region } from '../layout.ts';
import { KECCAK_BYTES, WORD_STRIDE, permute } from './keccak.ts';
import { POLY_BYTES } from './lanes.ts';
import { UNIFORM_BYTES, sampleUniform } from './sampling.ts';
import { SHAKE128, type Sponge, absorb, clear, pad, permuteKeeping, squeeze } from './sponge.ts';
import { type Int, type Kernel, assign, int, variable, whileTrue } from './wasm.ts';

/** Bytes in memory. Without a `source` they are an argument, and are there from the start. */
export interface Data extends Region {
  readonly source?: { done: boolean };
}

/** A hash under way. It stops when it needs a permutation, or input that is not there yet. */
type Steps = Generator<'permute' | 'wait', void>;

interface Hash {
  readonly inputs: readonly Data[];
  start(state: number): Steps;
}

interface Computation {
  readonly inputs: readonly Data[];
  emit(): void;
}

/** One of the two Keccak states, and the hash that it holds. */
interface Lane {
  readonly state: number;
  steps?: Steps;
}

/** Three blocks give 256 coefficients 99 times in 100. */
const UNIFORM_BLOCKS = 3;

const isReady = ({ source }: Data): boolean => source?.done ?? true;

export function slice(data: Data, start: number, length = data.length - start): Data {
  return { ...data, at: data.at + start, length };
}

/** Absorbs whole words from memory, then a constant suffix, and makes the first block of output. */
function* absorbAll(sponge: Sponge, state: number, parts: readonly Data[], suffix: readonly number[]): Steps {
  clear(state);
  let filled = 0;
  for (const part of parts) {
    while (!isReady(part)) yield 'wait';
    for (let offset = 0; offset < part.length;) {
      const bytes = Math.min(part.length - offset, sponge.rate - filled);
      absorb(bytes / 8)(state + (WORD_STRIDE * filled) / 8, part.at + offset);
      offset += bytes;
      filled = (filled + bytes) % sponge.rate;
      if (filled === 0) yield 'permute';
    }
  }
  pad(sponge, state, filled / 8, suffix);
  yield 'permute';
}

export class Program {
  /** The first address that the program leaves alone. */
  end: number;
  readonly #scratch: Region;
  readonly #states: number;
  readonly #hashes = new Set<Hash>();
  readonly #computations = new Set<Computation>();

  constructor(scratch: Region) {
    this.#scratch = scratch;
    this.end = scratch.at;
    this.#states = this.allocate(KECCAK_BYTES).at;
  }

  allocate(length: number): Region {
    const at = this.end;
    this.end += 16 * Math.ceil(length / 16);
    if (this.end > this.#scratch.at + this.#scratch.length) throw new RangeError('the scratch memory is full');
    return { at, length };
  }

  /** Calls `kernel(out, ...inputs)`. Like every `out` here, it is a region, or the length of a new one. */
  compute(kernel: Kernel, out: Region | number, ...inputs: Data[]): Data {
    const result = this.#result(out);
    this.#computations.add({
      // A kernel that works in place waits for its `out` too.
      inputs: typeof out === 'number' ? inputs : [out, ...inputs],
      emit() {
        kernel(result.at, ...inputs.map(({ at }) => at));
        result.source.done = true;
      },
    });
    return result;
  }

  /** Hashes `inputs` ‖ `suffix`. */
  hash(sponge: Sponge, out: Region | number, inputs: readonly Data[], suffix: readonly number[] = []): Data {
    const result = this.#result(out);
    function* start(state: number): Steps {
      yield* absorbAll(sponge, state, inputs, suffix);
      for (let offset = 0; offset < result.length; offset += sponge.rate) {
        if (offset > 0) yield 'permute';
        squeeze(Math.min(result.length - offset, sponge.rate) / 8)(result.at + offset, state);
      }
      result.source.done = true;
    }
    this.#hashes.add({ inputs, start });
    return result;
  }

  /** FIPS 203, Algorithm 7: row i and column j of Â. */
  matrixEntry(rho: Data, i: number, j: number): Data {
    const result = this.#result(UNIFORM_BYTES);
    const permuteAlone = (state: number): void => this.#permuteAlone(state);
    function* start(state: number): Steps {
      yield* absorbAll(SHAKE128, state, [rho], [j, i]);
      const end = variable(result.at);
      for (let block = 0; block < UNIFORM_BLOCKS; block++) {
        if (block > 0) yield 'permute';
        assign(end, sampleUniform(end, state));
      }
      const isShort = (): Int => int('i32.lt_u', end, result.at + POLY_BYTES);
      whileTrue(isShort, () => {
        permuteAlone(state);
        assign(end, sampleUniform(end, state));
      });
      result.source.done = true;
    }
    this.#hashes.add({ inputs: [rho], start });
    return result;
  }

  /** Writes the code, and returns how many permutations it runs when no sampling is long. */
  emit(): number {
    const lanes: Lane[] = [{ state: this.#states }, { state: this.#states + 8 }];
    for (let permutations = 0; ; permutations++) {
      const due = new Set<Lane>();
      // Twice, because what one lane finishes may be what the other waits for.
      for (const lane of [...lanes, ...lanes]) if (!due.has(lane) && this.#advance(lane)) due.add(lane);
      const waiting = lanes.some((lane) => lane.steps && !due.has(lane));
      const [first] = due;
      if (!first) {
        if (waiting || this.#computations.size > 0) throw new Error('the schedule is stuck');
        return permutations;
      }
      if (waiting) this.#permuteAlone(first.state);
      else permute(this.#states);
    }
  }

  /** Takes a lane through hashes until it needs a permutation (true), or has nothing that it can do (false). */
  #advance(lane: Lane): boolean {
    for (;;) {
      // One pass is enough: a computation comes after those that it depends on.
      for (const computation of this.#computations) {
        if (!computation.inputs.every(isReady)) continue;
        computation.emit();
        this.#computations.delete(computation);
      }
      lane.steps ??= this.#takeHash()?.start(lane.state);
      if (!lane.steps) return false;
      const { done, value } = lane.steps.next();
      if (!done) return value === 'permute';
      lane.steps = undefined;
    }
  }

  /** The earliest hash that has all its input, or else the earliest that can begin. */
  #takeHash(): Hash | undefined {
    const hashes = [...this.#hashes];
    const hash = hashes.find(({ inputs }) => inputs.every(isReady)) ?? hashes.find(({ inputs }) => isReady(inputs[0]!));
    if (hash) this.#hashes.delete(hash);
    return hash;
  }

  #permuteAlone(state: number): void {
    permuteKeeping(this.#states, state === this.#states ? state + 8 : this.#states);
  }

  #result(out: Region | number): Required<Data> {
    return { ...(typeof out === 'number' ? this.allocate(out) : out), source: { done: false } };
  }
}
