/** Byte strings, in multiples of 32. A comparison's result stays in vectors, where no compiler can branch on it. */
import { type Kernel, assign, constant, kernel, load, range, repeat, shuffle, store, vector } from './wasm.ts';

export const MASK_BYTES = 16;

export function copy(length: number): Kernel {
  return kernel(`copy${length}`, (out, from) => {
    const strides = [out, from].map((pointer) => [pointer, 32] as const);
    repeat(length / 32, strides, () => range(2).forEach((i) => store(out, 16 * i, load(from, 16 * i))));
  });
}

/** Writes a mask: all ones if a and b are equal, and all zeros if not. */
export function equal(length: number): Kernel {
  return kernel(`equal${length}`, (mask, a, b) => {
    const difference = vector('i32x4.splat', 0);
    const strides = [a, b].map((pointer) => [pointer, 16] as const);
    repeat(length / 16, strides, () =>
      assign(difference, vector('v128.or', difference, vector('v128.xor', load(a), load(b)))),
    );
    const halves = vector('i64x2.eq', difference, constant(1, 0));
    store(mask, 0, vector('v128.and', halves, shuffle(halves, halves, [1, 0])));
  });
}

export function select(length: number): Kernel {
  return kernel(`select${length}`, (out, mask, ifOnes, ifZeros) => {
    for (const i of range(length / 16)) {
      store(out, 16 * i, vector('v128.bitselect', load(ifOnes, 16 * i), load(ifZeros, 16 * i), load(mask)));
    }
  });
}
