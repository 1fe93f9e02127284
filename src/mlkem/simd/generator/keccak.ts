/**
 * Keccak-f[1600] (FIPS 202, section 3) on three states. Two share the halves of vectors, and the third is in 64-bit
 * words. A wide processor runs both kinds of instruction side by side, so the third state costs little extra time.
 */
import {
  type Address,
  type Int,
  type Kernel,
  type Vector,
  type Word,
  assign,
  kernel,
  load,
  loadWord,
  range,
  repeat,
  store,
  storeWord,
  table,
  variable,
  vector,
  word,
} from './wasm.ts';

export const STATE_WORDS = 25;
/** From one word of a state to its next, in bytes. */
export const WORD_STRIDE = 16;
const SPAN = STATE_WORDS * WORD_STRIDE;

/** Where the states begin. The addresses are fixed, which saves a register that the rounds need. */
export const PAIRED_STATES = [0, 8] as const;
export const SINGLE_STATE = 2 * SPAN;

const FIVE = range(5);

/** Algorithm 2: how far word x + 5y rotates. */
function rotations(): number[] {
  const offsets = [0];
  for (let t = 0, x = 1, y = 0; t < 24; t++, [x, y] = [y, (2 * x + 3 * y) % 5]) {
    offsets[x + 5 * y] = (((t + 1) * (t + 2)) / 2) % 64;
  }
  return offsets;
}

/** Algorithms 5 and 6. */
function roundConstants(): bigint[] {
  let lfsr = 1;
  return range(24).map(() =>
    range(7).reduce((bits, j) => {
      const bit = BigInt(lfsr & 1);
      lfsr = (lfsr << 1) ^ ((lfsr >> 7) * 0x171);
      return bits | (bit << BigInt(2 ** j - 1));
    }, 0n),
  );
}

/** Algorithm 3: the word that π moves to (x, y). */
const sourceOf = (x: number, y: number): number => ((x + 3 * y) % 5) + 5 * x;

/** A kind of register, and the state that is worked on in it. */
interface Unit<T extends Word | Vector> {
  /** A round reads the state at one of these addresses, and writes it to the other. */
  readonly state: number;
  readonly spare: number;
  /** Whether the column parities stay in registers between rounds. x86-64 has too few 64-bit ones for that. */
  readonly keepsParities: boolean;
  readonly load: (from: Address, offset: number) => T;
  readonly store: (to: Address, offset: number, x: T) => void;
  readonly xor: (a: T, b: T) => T;
  /** χ on row y, a word at a time: each result is stored before the next needs a register. */
  readonly chi: (row: T[], y: number) => (x: number) => T;
  /** Runs before the first round and after the last. */
  readonly convert?: () => void;
  readonly rotate: (x: T, bits: number) => T;
}

const PAIR: Unit<Vector> = {
  state: PAIRED_STATES[0],
  spare: SPAN,
  keepsParities: true,
  load,
  store,
  xor: (a, b) => vector('v128.xor', a, b),
  chi: (row) => (x) => vector('v128.xor', row[x]!, vector('v128.andnot', row[(x + 2) % 5]!, row[(x + 1) % 5]!)),
  rotate(x, bits) {
    // Processors have more adders than shifters.
    const left = bits === 1 ? vector('i64x2.add', x, x) : vector('i64x2.shl', x, bits);
    return vector('v128.or', left, vector('i64x2.shr_u', x, 64 - bits));
  },
};

/**
 * WebAssembly has no and-not for words. With these six kept complemented, χ needs about one NOT in a row instead of
 * five: the "lane complementing transform" of the Keccak team's implementation overview.
 */
const COMPLEMENTED = [1, 2, 8, 12, 17, 20];

const not = (x: Word): Word => word('i64.xor', x, -1n);

/** 1 if word i is kept complemented, and so on through θ: these all add up modulo 2. */
const flipOf = (i: number): number => Number(COMPLEMENTED.includes(i));
const columnFlip = (x: number): number => FIVE.reduce((sum, y) => sum ^ flipOf((x % 5) + 5 * y), 0);
const flipAfterTheta = (i: number): number => flipOf(i) ^ columnFlip(i + 4) ^ columnFlip(i + 1);

/**
 * a ⊕ (¬b ∧ c) is a ⊕ (b̄ ∧ c), or ā ⊕ (b ∨ c̄). Complementing `a` complements either result.
 * Of the 32 ways to choose between them in a row, this takes one that needs the fewest NOTs.
 */
function complementedChi(row: Word[], y: number): (x: number) => Word {
  const flips = FIVE.map((x) => flipAfterTheta(sourceOf(x, y)));
  const plans = range(32).map((ors) => {
    const outputs = FIVE.map((x) => {
      const or = (ors >> x) & 1;
      const wanted = [flipOf(x + 5 * y) ^ or, 1 ^ or, or];
      // Operands 0 to 4 are the row's words, and 5 to 9 their complements.
      return { or, operands: wanted.map((flip, i) => ((x + i) % 5) + 5 * (flip ^ flips[(x + i) % 5]!)) };
    });
    return { outputs, nots: new Set(outputs.flatMap(({ operands }) => operands).filter((i) => i >= 5)) };
  });
  const { outputs } = plans.reduce((best, plan) => (plan.nots.size < best.nots.size ? plan : best));
  const words = [...row];
  return (x) => {
    const { or, operands } = outputs[x]!;
    const [a, b, c] = operands.map((i) => (words[i] ??= not(row[i - 5]!)));
    return word('i64.xor', a!, word(or ? 'i64.or' : 'i64.and', b!, c!));
  };
}

const SINGLE: Unit<Word> = {
  state: SINGLE_STATE,
  spare: SINGLE_STATE + 8,
  keepsParities: false,
  load: loadWord,
  store: storeWord,
  xor: (a, b) => word('i64.xor', a, b),
  chi: complementedChi,
  convert() {
    for (const i of COMPLEMENTED)
      storeWord(SINGLE_STATE, WORD_STRIDE * i, not(loadWord(SINGLE_STATE, WORD_STRIDE * i)));
  },
  rotate: (x, bits) => word('i64.rotl', x, BigInt(bits)),
};

/** Code that is written a piece at a time, so that it can alternate with another unit's. */
type Pieces<Result = void> = Generator<void, Result>;

function columnParities<T extends Word | Vector>(unit: Unit<T>, from: number): T[] {
  return FIVE.map((x) => FIVE.map((y) => unit.load(from, WORD_STRIDE * (x + 5 * y))).reduce(unit.xor));
}

/** The first or second round of a turn, a row at a time: x86-64 has too few registers for a state. */
function* round<T extends Word | Vector>(
  unit: Unit<T>,
  index: 0 | 1,
  constants: Int,
  parities?: T[],
): Pieces<T[] | undefined> {
  const { xor, rotate } = unit;
  const [from, to] = index === 0 ? [unit.state, unit.spare] : [unit.spare, unit.state];
  const rho = rotations();
  const columns = parities ?? columnParities(unit, from);
  const theta = FIVE.map((x) => xor(columns[(x + 4) % 5]!, rotate(columns[(x + 1) % 5]!, 1)));
  const next: T[] | undefined = parities && [];
  for (const y of FIVE) {
    yield;
    const row = FIVE.map((x) => {
      const source = sourceOf(x, y);
      const mixed = xor(unit.load(from, WORD_STRIDE * source), theta[source % 5]!);
      return source === 0 ? mixed : rotate(mixed, rho[source]!);
    });
    yield;
    const chi = unit.chi(row, y);
    for (const x of FIVE) {
      const iota = x + y === 0 ? xor(chi(x), unit.load(constants, 16 * index)) : chi(x);
      unit.store(to, WORD_STRIDE * (x + 5 * y), iota);
      if (next) next[x] = y === 0 ? iota : xor(next[x]!, iota);
    }
  }
  yield;
  return next;
}

/** Writes what comes before the loop, and returns the loop's body: two rounds, which leave the state where it was. */
function turn<T extends Word | Vector>(unit: Unit<T>, constants: Int): Pieces {
  const parities = unit.keepsParities ? columnParities(unit, unit.state) : undefined;
  return (function* () {
    const halfway = yield* round(unit, 0, constants, parities);
    const sums = yield* round(unit, 1, constants, halfway);
    sums?.forEach((sum, x) => assign(parities![x]!, sum));
  })();
}

function permutation(name: string, ...units: (Unit<Vector> | Unit<Word>)[]): Kernel {
  return kernel(name, () => {
    const doubled = roundConstants().flatMap((bits) => [bits, bits]);
    const constants = variable(table(8, doubled));
    for (const unit of units) unit.convert?.();
    let bodies = units.map((unit) => turn(unit as Unit<Word | Vector>, constants));
    repeat(12, [[constants, 32]], () => {
      while (bodies.length > 0) bodies = bodies.filter((body) => !body.next().done);
    });
    for (const unit of units) unit.convert?.();
  });
}

export const permutePair = permutation('permutePair', PAIR);
export const permuteSingle = permutation('permuteSingle', SINGLE);
export const permuteAll = permutation('permuteAll', SINGLE, PAIR);
