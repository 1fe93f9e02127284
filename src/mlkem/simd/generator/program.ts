/**
 * An operation as a graph of hashes and computations. `emit` turns it into straight-line code in which the three Keccak
 * states each work through hashes of their own, and are permuted together.
 */
import type { Region } from '../layout.ts';
import { PAIRED_STATES, SINGLE_STATE, WORD_STRIDE, permuteAll, permutePair, permuteSingle } from './keccak.ts';
import { POLY_BYTES } from './lanes.ts';
import { UNIFORM_BYTES, sampleUniform } from './sampling.ts';
import { SHAKE128, type Sponge, absorb, clear, pad, permuteAlone, squeeze } from './sponge.ts';
import { type Int, type Kernel, assign, int, variable, whileTrue } from './wasm.ts';

/** Bytes in memory. Without a `source` they are an argument, and are there from the start. */
export interface Data extends Region {
  readonly source?: { done: boolean };
}

/** A hash under way. It yields when it needs a permutation. */
type Steps = Generator<void, void>;

interface Hash {
  readonly inputs: readonly Data[];
  start(state: number): Steps;
}

interface Computation {
  readonly inputs: readonly Data[];
  emit(): void;
}

/** One of the Keccak states, and the hash that it holds. */
interface Lane {
  readonly state: number;
  steps?: Steps;
}

/** Three blocks give 256 coefficients 99 times in 100. */
const UNIFORM_BLOCKS = 3;

/** Removes the earliest task that has all its inputs. */
function takeReady<Task extends Hash | Computation>(tasks: Set<Task>): Task | undefined {
  const task = [...tasks].find(({ inputs }) => inputs.every(({ source }) => source?.done ?? true));
  if (task) tasks.delete(task);
  return task;
}

export function slice(data: Data, start: number, length = data.length - start): Data {
  return { ...data, at: data.at + start, length };
}

/** Absorbs whole words from memory, then a constant suffix, and makes the first block of output. */
function* absorbAll(sponge: Sponge, state: number, parts: readonly Data[], suffix: readonly number[]): Steps {
  clear(state);
  let filled = 0;
  for (const part of parts) {
    for (let offset = 0; offset < part.length;) {
      const bytes = Math.min(part.length - offset, sponge.rate - filled);
      absorb(bytes / 8)(state + (WORD_STRIDE * filled) / 8, part.at + offset);
      offset += bytes;
      filled = (filled + bytes) % sponge.rate;
      if (filled === 0) yield;
    }
  }
  if (sponge.domain === undefined) return;
  pad(sponge, state, filled / 8, suffix);
  yield;
}

export class Program {
  /** The first address that the program leaves alone. */
  end: number;
  readonly #scratch: Region;
  readonly #hashes = new Set<Hash>();
  readonly #computations = new Set<Computation>();

  constructor(scratch: Region) {
    this.#scratch = scratch;
    this.end = scratch.at;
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
        if (offset > 0) yield;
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
    function* start(state: number): Steps {
      yield* absorbAll(SHAKE128, state, [rho], [j, i]);
      const end = variable(result.at);
      for (let block = 0; block < UNIFORM_BLOCKS; block++) {
        if (block > 0) yield;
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

  /** Writes the code. */
  emit(): void {
    // The single state has first pick. It so gets the long hashes, and runs them faster once they are alone.
    const lanes: Lane[] = [SINGLE_STATE, ...PAIRED_STATES].map((state) => ({ state }));
    for (;;) {
      for (const lane of lanes) if (lane.steps?.next().done) lane.steps = undefined;
      for (let next; (next = takeReady(this.#computations));) next.emit();
      for (const lane of lanes.filter(({ steps }) => !steps)) {
        lane.steps = takeReady(this.#hashes)?.start(lane.state);
        lane.steps?.next();
      }
      const [single, ...paired] = lanes.map(({ steps }) => steps !== undefined);
      if (paired.includes(true)) (single ? permuteAll : permutePair)();
      else if (single) permuteSingle();
      else break;
    }
    if (this.#hashes.size + this.#computations.size > 0) throw new Error('the schedule is stuck');
  }

  #result(out: Region | number): Required<Data> {
    return { ...(typeof out === 'number' ? this.allocate(out) : out), source: { done: false } };
  }
}
