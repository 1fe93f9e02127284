/** Keccak-f[1600] (FIPS 202, section 3) on two states whose words alternate in memory: a vector holds one of each. */
import { type Int, type Vector, assign, kernel, load, range, repeat, store, table, variable, vector } from './wasm.ts';

export const STATE_WORDS = 25;
/** From one word of a state to its next, in bytes. */
export const WORD_STRIDE = 16;
const PAIR_BYTES = STATE_WORDS * WORD_STRIDE;
/** The two states, and as much again: each round reads one half and writes the other. */
export const KECCAK_BYTES = 2 * PAIR_BYTES;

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

const xor = (a: Vector, b: Vector): Vector => vector('v128.xor', a, b);

function rotate(x: Vector, bits: number): Vector {
  if (bits === 0) return x;
  // Processors have more adders than shifters.
  const left = bits === 1 ? vector('i64x2.add', x, x) : vector('i64x2.shl', x, bits);
  return vector('v128.or', left, vector('i64x2.shr_u', x, 64 - bits));
}

/** One round, a row at a time, since x86-64 has too few registers for a state. Takes and returns the column parities. */
function round(states: Int, from: number, to: number, parities: Vector[], roundConstant: () => Vector): Vector[] {
  const rho = rotations();
  const theta = FIVE.map((x) => xor(parities[(x + 4) % 5]!, rotate(parities[(x + 1) % 5]!, 1)));
  const next: Vector[] = [];
  for (const y of FIVE) {
    const row = FIVE.map((x) => {
      const source = ((x + 3 * y) % 5) + 5 * x;
      return rotate(xor(load(states, from + WORD_STRIDE * source), theta[source % 5]!), rho[source]!);
    });
    for (const x of FIVE) {
      const chi = xor(row[x]!, vector('v128.andnot', row[(x + 2) % 5]!, row[(x + 1) % 5]!));
      const iota = x + y === 0 ? xor(chi, roundConstant()) : chi;
      store(states, to + WORD_STRIDE * (x + 5 * y), iota);
      next[x] = y === 0 ? iota : xor(next[x]!, iota);
    }
  }
  return next;
}

export const permute = kernel('permute', (states) => {
  const doubled = roundConstants().flatMap((bits) => [bits, bits]);
  const constants = variable(table(8, doubled));
  const parities = FIVE.map((x) => FIVE.map((y) => load(states, WORD_STRIDE * (x + 5 * y))).reduce(xor));
  repeat(12, [[constants, 32]], () => {
    const halfway = round(states, 0, PAIR_BYTES, parities, () => load(constants));
    round(states, PAIR_BYTES, 0, halfway, () => load(constants, 16)).forEach((sum, x) => assign(parities[x]!, sum));
  });
});
