/** A program for the engine's bench. Writing one runs the reference model beside it, so it can judge its own log. */
import { COEFFICIENT_BITS } from '../hw-gen/arith/coefficient.ts';
import { times } from '../src/times.ts';
import { COMMAND_NAMES, type Command, isPaired } from '../hw-gen/ntt/commands.ts';
import type { Geometry } from '../hw-gen/ntt/geometry.ts';
import { productSteps } from '../hw-gen/ntt/timing.ts';
import { type Poly, add, inverseNtt, multiplyNtts, ntt, subtract } from '../src/mlkem/model/poly.ts';
import { N } from '../src/mlkem/params.ts';
import type { Random } from './random.ts';
import { Script } from './script.ts';

export type Operation = Exclude<Command, 'load' | 'unload' | 'ntt2' | 'product'>;

const MODEL: Record<Operation, (a: Poly, b: Poly, dst: Poly) => Poly> = {
  ntt,
  intt: inverseNtt,
  basemul: multiplyNtts,
  mac: (a, b, dst) => add(dst, multiplyNtts(a, b)),
  add,
  sub: subtract,
};

export const OPERATIONS = Object.keys(MODEL) as Operation[];

interface Expectation {
  readonly poly: Poly;
  /** Where the polynomial came from, for the message. */
  readonly origin: string;
}

/** The cycles in which a command was taken, and in which its `done` came. */
export interface CommandTimes {
  readonly taken: number;
  readonly done: number;
}

const DIGITS = COEFFICIENT_BITS / 4;

export class EngineProgram extends Script {
  readonly #geometry: Geometry;
  readonly #slots: Expectation[] = [];
  /** For each stretch from one reset to the next, what it must unload. */
  readonly #stretches: Expectation[][] = [[]];
  #commands = 0;

  constructor(geometry: Geometry, random: Random) {
    super(random, true);
    this.#geometry = geometry;
  }

  override reset(): void {
    super.reset();
    this.#stretches.push([]);
    this.#commands = 0;
  }

  /** The fields that a command ignores are given random slots. Returns its number since the last reset. */
  #command(command: Command, ...fields: (number | undefined)[]): number {
    const { slots } = this.#geometry;
    this.offer(COMMAND_NAMES.indexOf(command), ...times(3, (i) => fields[i] ?? this.random(slots)));
    return this.#commands++;
  }

  load(dst: number, poly: Poly): number {
    const { beat } = this.#geometry;
    const digits = poly.map((value) => value.toString(16).padStart(DIGITS, '0'));
    this.line(
      7,
      ...times(N / beat, (i) =>
        digits
          .slice(i * beat, (i + 1) * beat)
          .reverse()
          .join(''),
      ),
    );
    this.#slots[dst] = { poly, origin: 'load' };
    return this.#command('load', dst);
  }

  /** `b` is left out for the transforms. */
  run(operation: Operation, dst: number, a: number, b?: number): number {
    const number = this.#command(operation, dst, a, operation === 'ntt' || operation === 'intt' ? undefined : b);
    const [first, second, old] = [a, b ?? a, dst].map((slot) => this.#slots[slot]?.poly);
    this.#slots[dst] = { poly: MODEL[operation](first!, second!, old!), origin: operation };
    return number;
  }

  /** With `dst`, it goes on to their product. */
  transformBoth(a: number, b: number, dst?: number): number {
    for (const slot of [a, b]) this.#slots[slot] = { poly: ntt(this.#slots[slot]!.poly), origin: 'ntt2' };
    if (dst === undefined) return this.#command('ntt2', undefined, a, b);
    const [first, second] = [a, b].map((slot) => this.#slots[slot]!.poly);
    this.#slots[dst] = { poly: inverseNtt(multiplyNtts(first!, second!)), origin: 'product' };
    return this.#command('product', dst, a, b);
  }

  /** Slot 0 becomes its product with slot 1, by the fewest of the engine's commands. Returns their numbers. */
  multiply(commands: readonly Command[]): number[] {
    return productSteps(commands).map(({ command, slot }) =>
      isPaired(command)
        ? this.transformBoth(0, 1, command === 'product' ? 0 : undefined)
        : this.run(command as Operation, slot, slot, 1),
    );
  }

  /** Compares with `reference` if there is one, and with the model otherwise. */
  unload(a: number, reference?: Poly): number {
    const { poly, origin } = this.#slots[a]!;
    this.#stretches.at(-1)!.push({ poly: reference ?? poly, origin: `${origin} into slot ${a}` });
    return this.#command('unload', undefined, a);
  }

  /** Starts a command and resets the engine `cycles` after it was taken. It then expects nothing of `dst`. */
  abandon(start: () => void, cycles: number): void {
    this.drain();
    const kept = this.#stretches.at(-1)!.length;
    start();
    this.#stretches.at(-1)!.length = kept;
    this.idle(cycles);
    this.reset();
  }

  /** The first thing that is wrong with what was unloaded. */
  mismatch(log: string): string | undefined {
    const { beat } = this.#geometry;
    const stretches = log.split(/^reset\n/m).slice(-this.#stretches.length);
    for (const [s, expectations] of this.#stretches.entries()) {
      const beats = [...stretches[s]!.matchAll(/^beat (\w+) (\d)$/gm)];
      const due = (expectations.length * N) / beat;
      // An unload that a reset cut short leaves extra beats.
      if (beats.length < due || (beats.length > due && s === this.#stretches.length - 1)) {
        return `the output stream gave ${beats.length} beats, expected ${due}`;
      }
      for (const [p, { poly, origin }] of expectations.entries()) {
        for (let i = 0; i < N; i++) {
          const [, data, last] = beats[Math.floor((p * N + i) / beat)]!;
          const at = (beat - 1 - (i % beat)) * DIGITS;
          const actual = Number.parseInt(data!.slice(at, at + DIGITS), 16);
          if (actual !== poly[i])
            return `unload ${p + 1} (of ${origin}): coefficient ${i} is ${actual}, expected ${poly[i]}`;
          if ((last === '1') !== i >= N - beat) return `unload ${p + 1}: out_last is ${last} at coefficient ${i}`;
        }
      }
    }
    return undefined;
  }
}

/** By command number, for a program with no reset after its start. */
export function commandTimes(log: string): CommandTimes[] {
  const cycles = (event: string): number[] =>
    [...log.matchAll(new RegExp(`^${event} (\\d+)$`, 'gm'))].map(([, cycle]) => Number(cycle));
  const done = cycles('done');
  return cycles('command').map((taken, i) => ({ taken, done: done[i]! }));
}
