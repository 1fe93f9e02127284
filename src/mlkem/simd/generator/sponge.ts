/** The sponge (FIPS 202, sections 4 to 6) on one of the Keccak states. `state` is the address of its first word. */
import { SHA3_256_RATE } from '../layout.ts';
import { PAIRED_STATES, SINGLE_STATE, STATE_WORDS, WORD_STRIDE, permutePair, permuteSingle } from './keccak.ts';
import { type Kernel, kernel, loadWord, range, storeWord, word } from './wasm.ts';

export interface Sponge {
  /** In bytes. */
  readonly rate: number;
  /** The domain bits, and the first bit of the padding. Without them, the input comes padded. */
  readonly domain?: number;
}

export const SHA3_256: Sponge = { rate: SHA3_256_RATE, domain: 0x06 };
export const SHA3_512: Sponge = { rate: 72, domain: 0x06 };
export const SHAKE128: Sponge = { rate: 168, domain: 0x1f };
export const SHAKE256: Sponge = { rate: 136, domain: 0x1f };

export const clear = kernel('clear', (state) => {
  for (const i of range(STATE_WORDS)) storeWord(state, WORD_STRIDE * i, 0n);
});

export function absorb(words: number): Kernel {
  return kernel(`absorb${words}`, (state, from) => {
    for (const i of range(words)) {
      storeWord(state, WORD_STRIDE * i, word('i64.xor', loadWord(state, WORD_STRIDE * i), loadWord(from, 8 * i)));
    }
  });
}

/** Ends a message, `words` into its last block, with a suffix of up to 7 constant bytes and the padding. */
export function pad({ rate, domain }: Sponge, state: number, words: number, suffix: readonly number[]): void {
  const flip = (i: number, bits: bigint): void =>
    storeWord(state, WORD_STRIDE * i, word('i64.xor', loadWord(state, WORD_STRIDE * i), bits));
  const tail = suffix.reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), BigInt(domain!));
  flip(words, tail);
  flip(rate / 8 - 1, 1n << 63n);
}

export function squeeze(words: number): Kernel {
  return kernel(`squeeze${words}`, (to, state) => {
    for (const i of range(words)) storeWord(to, 8 * i, loadWord(state, WORD_STRIDE * i));
  });
}

/** Permutes one of the paired states, and leaves the other, `kept`, as it was. */
const permuteKeeping = kernel('permuteKeeping', (kept) => {
  const words = range(STATE_WORDS).map((i) => loadWord(kept, WORD_STRIDE * i));
  permutePair();
  words.forEach((saved, i) => storeWord(kept, WORD_STRIDE * i, saved));
});

/** Permutes one state, and no other. */
export function permuteAlone(state: number): void {
  if (state === SINGLE_STATE) permuteSingle();
  else permuteKeeping(PAIRED_STATES.find((other) => other !== state)!);
}
