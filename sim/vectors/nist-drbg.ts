/** The `seed` of NIST's PQCkemKAT files starts a CTR_DRBG (SP 800-90A: AES-256, no derivation function). */
import { createCipheriv } from 'node:crypto';
import { SEED_BYTES } from '../../hw-gen/mlkem/interface.ts';

export const DRBG_SEED_BYTES = 48;
const [KEY_BYTES, BLOCK_BYTES] = [32, 16];

/** Returns a function that draws whole blocks. */
function drbg(seed: Uint8Array): (length: number) => Buffer {
  // The state is the key and then the counter. The counter's own block is never used.
  let state: Uint8Array = new Uint8Array(DRBG_SEED_BYTES);
  const draw = (length: number): Buffer => {
    const cipher = createCipheriv('aes-256-ctr', state.subarray(0, KEY_BYTES), state.subarray(KEY_BYTES));
    const stream = cipher.update(new Uint8Array(BLOCK_BYTES + length + DRBG_SEED_BYTES)).subarray(BLOCK_BYTES);
    state = stream.subarray(length);
    return stream.subarray(0, length);
  };
  draw(0);
  state = state.map((byte, i) => byte ^ seed[i]!);
  return draw;
}

/** Implementations draw d ‖ z at once, or d and then z, or z and then d. Each gives other bytes. */
const KEY_DRAWS: ((draw: (length: number) => Buffer) => Buffer[])[] = [
  (draw) => [draw(2 * SEED_BYTES)],
  (draw) => [draw(SEED_BYTES), draw(SEED_BYTES)],
  (draw) => [draw(SEED_BYTES), draw(SEED_BYTES)].toReversed(),
];

export type SeedExpansion = (drbgSeed: Uint8Array) => { seed: Uint8Array; m: Uint8Array };

export const SEED_EXPANSIONS: readonly SeedExpansion[] = KEY_DRAWS.map((drawKey) => (drbgSeed) => {
  const draw = drbg(drbgSeed);
  return { seed: Buffer.concat(drawKey(draw)), m: draw(SEED_BYTES) };
});
