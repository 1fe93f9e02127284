/** Byte strings, in multiples of 32. A comparison's result stays in vectors, where no compiler can branch on it. */
import {
  type Int,
  type Kernel,
  assign,
  constant,
  int,
  kernel,
  load,
  range,
  repeatUntil,
  shuffle,
  store,
  vector,
} from './wasm.ts';

export const MASK_BYTES = 16;

/** Runs `body` on two strings, a vector at a time. One function serves all lengths, so engines optimise it sooner. */
function inStep(a: Int, b: Int, length: Int, body: (offset: number) => void): void {
  const strides = [a, b].map((pointer) => [pointer, 32] as const);
  repeatUntil(int('i32.add', a, length), strides, () => [0, 16].forEach(body));
}

const copyAny = kernel('copy', (out, from, length) =>
  inStep(out, from, length, (at) => store(out, at, load(from, at))),
);

const equalAny = kernel('equal', (mask, a, b, length) => {
  const difference = vector('i32x4.splat', 0);
  inStep(a, b, length, (at) =>
    assign(difference, vector('v128.or', difference, vector('v128.xor', load(a, at), load(b, at)))),
  );
  const halves = vector('i64x2.eq', difference, constant(1, 0));
  store(mask, 0, vector('v128.and', halves, shuffle(halves, halves, [1, 0])));
});

export function copy(length: number): Kernel {
  return (out, from) => copyAny(out, from, length);
}

/** Writes a mask: all ones if a and b are equal, and all zeros if not. */
export function equal(length: number): Kernel {
  return (mask, a, b) => equalAny(mask, a, b, length);
}

export function select(length: number): Kernel {
  return kernel(`select${length}`, (out, mask, ifOnes, ifZeros) => {
    for (const i of range(length / 16)) {
      store(out, 16 * i, vector('v128.bitselect', load(ifOnes, 16 * i), load(ifZeros, 16 * i), load(mask)));
    }
  });
}
