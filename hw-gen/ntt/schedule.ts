/**
 * Every command is a list of passes. A pass reads one word a cycle and sends it down a fixed pipeline:
 *
 *     RAM -> exchange -> butterflies -> exchange -> RAM
 *
 * Nothing stalls at run time. Where a pass would read a word that is still in the pipeline, the pass before it ends
 * with idle cycles, which are counted here for the worst case. Commands overlap in the same way.
 */
import { N } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import { defineEnum } from '../hdl/enum.ts';
import { type Command, isPaired } from './commands.ts';
import type { Geometry } from './geometry.ts';

/** The slots that a pass can name. */
export const SOURCE = defineEnum('source', ['a', 'b', 'dst', 'scratch']);
type Source = (typeof SOURCE.names)[number];

export interface Pass {
  /**
   * - `forward`, `inverse`: one layer of the transform.
   * - `twist`: each pair (b0, b1) becomes (b0, γ·b1).
   * - `multiply`: reads a, the twisted b, a and b, for the four products of the base case.
   * - `add`, `sub`: a forward butterfly with twiddle 1, of which one output is kept.
   */
  readonly kind: 'forward' | 'inverse' | 'twist' | 'multiply' | 'add' | 'sub' | 'load' | 'unload';
  /** The slots that it reads in turn for each word. */
  readonly reads: readonly Source[];
  readonly writes: Source;
  /** The layer whose twiddles it uses, by the index bit in which that layer's two inputs differ. */
  readonly layer?: number;
}

export interface TimedPass extends Pass {
  readonly command: Command;
  /** Whether it is its command's last. */
  readonly final: boolean;
  /** Cycles from its first read to the next pass's. */
  readonly length: number;
}

const LAYERS = times(Math.log2(N) - 1, (i) => i + 1);

function transform(kind: 'forward' | 'inverse', layers: readonly number[], source: Source = 'a'): Pass[] {
  return layers.map((layer, i) => ({ kind, layer, reads: [i === 0 ? source : 'dst'], writes: 'dst' }));
}

/** γ is the last forward layer's twiddle, or its negative. */
function multiplyInto(writes: Pass['writes']): Pass[] {
  return [
    { kind: 'twist', layer: 1, reads: ['b'], writes: 'scratch' },
    { kind: 'multiply', reads: ['a', 'scratch', 'a', 'b'], writes },
  ];
}

const BOTH_FORWARD = LAYERS.toReversed().flatMap((layer) =>
  (['b', 'a'] as const).map((slot): Pass => ({ kind: 'forward', layer, reads: [slot], writes: slot })),
);

const PROGRAMS: Record<Command, Pass[]> = {
  load: [{ kind: 'load', reads: ['a'], writes: 'dst' }],
  unload: [{ kind: 'unload', reads: ['a'], writes: 'dst' }],
  ntt: transform('forward', LAYERS.toReversed()),
  intt: transform('inverse', LAYERS),
  basemul: multiplyInto('dst'),
  mac: [...multiplyInto('scratch'), { kind: 'add', reads: ['dst', 'scratch'], writes: 'dst' }],
  add: [{ kind: 'add', reads: ['a', 'b'], writes: 'dst' }],
  sub: [{ kind: 'sub', reads: ['a', 'b'], writes: 'dst' }],
  ntt2: BOTH_FORWARD,
  product: [...BOTH_FORWARD, ...multiplyInto('dst'), ...transform('inverse', LAYERS, 'dst')],
};

export function isTransfer({ kind }: Pass): boolean {
  return kind === 'load' || kind === 'unload';
}

export function isLayer({ kind }: Pass): boolean {
  return kind === 'forward' || kind === 'inverse';
}

/** Of the cycles that a pass spends on each word, the one whose result is written. */
export function writingPhase({ kind }: Pass): number {
  return kind === 'multiply' ? 2 : kind === 'sub' ? 1 : 0;
}

/**
 * The bit of the word address in which two successive reads differ: the layer's own bit, when its inputs lie in
 * different words. For passes that read a word's address more than once, it is past the top.
 */
export function pivotOf(pass: Pass, { laneBits, wordBits }: Geometry): number {
  return pass.reads.length > 1 ? wordBits : Math.max(0, (pass.layer ?? 0) - laneBits - 1);
}

/** The word that a pass reads in each of its cycles: the cycle's number, with its lowest bit moved to the pivot. */
function wordsRead(pass: Pass, geometry: Geometry): number[] {
  const pivot = pivotOf(pass, geometry);
  return times(geometry.words * pass.reads.length, (step) => {
    if (pass.reads.length > 1) return Math.floor(step / pass.reads.length);
    const above = (step >> (pivot + 1)) << (pivot + 1);
    return above | ((step & 1) << pivot) | ((step - above) >> 1);
  });
}

/** Whether two of a command's slots can be one. */
function mayCoincide(command: Command, one: Source, other: Source): boolean {
  const both = [one, other];
  return one === other || !(both.includes('scratch') || (isPaired(command) && !both.includes('dst')));
}

/** The fewest cycles from the start of one pass to the start of another, whose read number `phase` may be of its result. */
function spacing(pass: Pass, next: Pass, phase: number, geometry: Geometry, turnaround: number): number {
  if (phase < 0) return 0;
  const [own, following] = [wordsRead(pass, geometry), wordsRead(next, geometry)];
  const waits = times(geometry.words, (word) => own.indexOf(word) - following.indexOf(word));
  return Math.max(...waits) + writingPhase(pass) + turnaround - phase;
}

/** All passes, command after command. `turnaround` is the cycles from a read to the first read that sees its result. */
export function schedule(geometry: Geometry, commands: readonly Command[], turnaround: number): TimedPass[] {
  // Transfers wait by themselves for the pipeline to empty.
  const openings = commands.map((command) => PROGRAMS[command][0]!).filter((pass) => !isTransfer(pass));
  return commands.flatMap((command) => {
    const passes = PROGRAMS[command];
    const starts = [0];
    return passes.map((pass, i) => {
      const next = passes[i + 1];
      const waits = passes.slice(0, i + 1).flatMap((earlier, j) => {
        const until = (later: Pass, phase: number): number =>
          starts[j]! + spacing(earlier, later, phase, geometry, turnaround);
        if (next)
          return until(
            next,
            next.reads.findIndex((slot) => mayCoincide(command, slot, earlier.writes)),
          );
        // Taking a command costs one cycle, which counts towards the wait.
        return openings.map((first) => until(first, 0) - 1);
      });
      starts.push(Math.max(starts[i]! + geometry.words * pass.reads.length, ...waits));
      return { ...pass, command, final: !next, length: starts[i + 1]! - starts[i]! };
    });
  });
}
