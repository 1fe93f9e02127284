/** Arithmetic in Z_q. The model is written to be read: it is neither fast nor constant-time. */
import { Q, ZETA } from '../params.ts';

/** The representative of x in [0, q). */
export function mod(x: number): number {
  return ((x % Q) + Q) % Q;
}

export function power(base: number, exponent: number): number {
  let result = 1;
  for (let i = 0; i < exponent; i++) result = mod(result * base);
  return result;
}

export function inverse(x: number): number {
  return power(x, Q - 2);
}

function bitReverse7(x: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 7; bit++) reversed |= ((x >> bit) & 1) << (6 - bit);
  return reversed;
}

/** ζ^BitRev7(i): the twiddles of Algorithms 9 and 10. */
export const ZETAS: readonly number[] = Array.from({ length: 128 }, (_, i) => power(ZETA, bitReverse7(i)));

/** ζ^(2·BitRev7(i) + 1): the moduli of Algorithm 11. */
export const GAMMAS: readonly number[] = ZETAS.map((zeta) => mod(zeta * zeta * ZETA));

/** Equation 4.7. */
export function compress(d: number, x: number): number {
  return Math.round((x * 2 ** d) / Q) % 2 ** d;
}

/** Equation 4.8. */
export function decompress(d: number, y: number): number {
  return Math.round((y * Q) / 2 ** d);
}
