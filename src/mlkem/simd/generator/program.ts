/**
 * An operation as a graph of hashes and computations. `emit` turns it into straight-line code in which the three Keccak
 * states each work through hashes of their own, and are permuted together.
 */
import type { Region } from '../layout.ts';
import { PAIRED_STATES, SINGLE_STATE, WORD_STRIDE, permuteAll, permutePair, permuteSingle } from './keccak.ts';
import { POLY_BYTES } from './lanes.ts';
import { UNIFORM_BYTES, sampleUniform } from './sampling.ts';
import { Scratch, type Temporary } from './scratch.ts';
import { SHAKE128, type Sponge, absorb, clear, pad, permuteAlone, squeeze } from './sponge.ts';
import { type Int, type Kernel, assign, int, variable, whileTrue } from './wasm.ts';

/** Bytes in memory. */
export interface Data extends Region {
  /** Without one, the bytes are an argument, and are there from the start. */
  readonly source?: { done: boolean };
  /** With one, `at` counts from its start. */
  readonly temporary?: Temporary;
}

/** A hash under way. It yields when it needs a permutation. */
type Steps = Generator<void, void>;

interface Task {
  readonly inputs: readonly Data[];
  /** Writes the code. Only a hash uses `state`, and yields. */
  start(state: number): Steps;
}

/** One of the Keccak states, and the hash that it holds. */
interface Lane {
  readonly state: number;
  steps?: Steps;
}

/** Three blocks give 256 coefficients 99 times in 100. */
const UNIFORM_BLOCKS = 3;

/** Removes the earliest task that has all its inputs. */
function takeReady(tasks: Set<Task>): Task | undefined {
  const task = [...tasks].find(({ inputs }) => inputs.every(({ source }) => source?.done ?? true));
  if (task) tasks.delete(task);
  return task;
}

export function slice(data: Data, start: number, length = data.length - start): Data {
  return { ...data, at: data.at + start, length };
}

/** Absorbs whole words from memory, then a constant suffix, and makes the first block of output. */
function* absorbAll(sponge: Sponge, state: number, parts: readonly Region[], suffix: readonly number[]): Steps {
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
  readonly scratch: Scratch;
  readonly #hashes = new Set<Task>();
  readonly #computations = new Set<Task>();

  constructor(scratch: Region) {
    this.scratch = new Scratch(scratch);
  }

  /** Calls `kernel(out, ...inputs)`. Like every `out` here, it is a place, or the length of a new one. */
  compute(kernel: Kernel, out: Data | number, ...inputs: Data[]): Data {
    return this.#add(this.#computations, out, inputs, (_, regions) => {
      kernel(...regions.map(({ at }) => at));
      return [];
    });
  }

  /** Hashes `inputs` ‖ `suffix`. */
  hash(sponge: Sponge, out: Data | number, inputs: readonly Data[], suffix: readonly number[] = []): Data {
    return this.#add(this.#hashes, out, inputs, function* (state, [{ at, length }, ...parts]) {
      yield* absorbAll(sponge, state, parts, suffix);
      for (let offset = 0; offset < length; offset += sponge.rate) {
        if (offset > 0) yield;
        squeeze(Math.min(length - offset, sponge.rate) / 8)(at + offset, state);
      }
    });
  }

  /** FIPS 203, Algorithm 7: row i and column j of Â. */
  matrixEntry(rho: Data, i: number, j: number): Data {
    return this.#add(this.#hashes, UNIFORM_BYTES, [rho], function* (state, [{ at }, ...seed]) {
      yield* absorbAll(SHAKE128, state, seed, [j, i]);
      const end = variable(at);
      for (let block = 0; block < UNIFORM_BLOCKS; block++) {
        if (block > 0) yield;
        assign(end, sampleUniform(end, state));
      }
      const isShort = (): Int => int('i32.lt_u', end, at + POLY_BYTES);
      whileTrue(isShort, () => {
        permuteAlone(state);
        assign(end, sampleUniform(end, state));
      });
    });
  }

  /** Writes the code. */
  emit(): void {
    // The single state has first pick. It so gets the long hashes, and runs them faster once they are alone.
    const lanes: Lane[] = [SINGLE_STATE, ...PAIRED_STATES].map((state) => ({ state }));
    for (;;) {
      for (const lane of lanes) if (lane.steps?.next().done) lane.steps = undefined;
      for (let task; (task = takeReady(this.#computations));) task.start(NaN).next();
      const idle = lanes.filter(({ steps }) => !steps);
      // The last two hashes go faster on the pair alone.
      for (const lane of idle.length === 3 && this.#hashes.size === 2 ? idle.slice(1) : idle) {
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

  /** Adds a task. Its `body` is told where the output and the inputs lie. */
  #add(
    tasks: Set<Task>,
    out: Data | number,
    inputs: readonly Data[],
    body: (state: number, regions: [Region, ...Region[]]) => Iterable<void>,
  ): Data {
    const { scratch } = this;
    const place: Data = typeof out === 'number' ? { at: 0, length: out, temporary: { length: out, users: 0 } } : out;
    const locate = ({ at, length, temporary }: Data): Region => ({
      at: at + (temporary ? scratch.addressOf(temporary) : 0),
      length,
    });
    const temporaries = [place, ...inputs].flatMap(({ temporary }) => temporary ?? []);
    for (const temporary of temporaries) temporary.users++;
    const source = { done: false };
    tasks.add({
      // A kernel that works in place waits for its `out` too.
      inputs: [place, ...inputs],
      *start(state) {
        yield* body(state, [locate(place), ...inputs.map(locate)]);
        source.done = true;
        for (const temporary of temporaries) scratch.release(temporary);
      },
    });
    return { ...place, source };
  }
}
