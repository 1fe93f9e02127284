/** Polynomials and the number-theoretic transform: FIPS 203, section 4.3. */
import { N } from '../params.ts';
import { GAMMAS, ZETAS, inverse, mod } from './field.ts';

/** 256 coefficients in [0, q), of a polynomial or of its NTT form. */
export type Poly = readonly number[];

const INVERSE_OF_128 = inverse(128);

export function add(f: Poly, g: Poly): Poly {
  return f.map((x, i) => mod(x + g[i]!));
}

export function subtract(f: Poly, g: Poly): Poly {
  return f.map((x, i) => mod(x - g[i]!));
}

/** Algorithm 9. */
export function ntt(input: Poly): Poly {
  const f = [...input];
  let i = 1;
  for (let len = 128; len >= 2; len /= 2) {
    for (let start = 0; start < N; start += 2 * len) {
      const zeta = ZETAS[i++]!;
      for (let j = start; j < start + len; j++) {
        const t = zeta * f[j + len]!;
        f[j + len] = mod(f[j]! - t);
        f[j] = mod(f[j]! + t);
      }
    }
  }
  return f;
}

/** Algorithm 10. */
export function inverseNtt(input: Poly): Poly {
  const f = [...input];
  let i = 127;
  for (let len = 2; len <= 128; len *= 2) {
    for (let start = 0; start < N; start += 2 * len) {
      const zeta = ZETAS[i--]!;
      for (let j = start; j < start + len; j++) {
        const t = f[j]!;
        f[j] = mod(t + f[j + len]!);
        f[j + len] = mod(zeta * (f[j + len]! - t));
      }
    }
  }
  return f.map((x) => mod(x * INVERSE_OF_128));
}

/** Algorithms 11 and 12. */
export function multiplyNtts(f: Poly, g: Poly): Poly {
  const h: number[] = [];
  GAMMAS.forEach((gamma, i) => {
    const [a0, a1, b0, b1] = [f[2 * i]!, f[2 * i + 1]!, g[2 * i]!, g[2 * i + 1]!];
    h.push(mod(a0 * b0 + mod(a1 * b1) * gamma), mod(a0 * b1 + a1 * b0));
  });
  return h;
}

/** The inner product of two vectors in the NTT domain. */
export function dot(u: readonly Poly[], v: readonly Poly[]): Poly {
  return u.map((f, i) => multiplyNtts(f, v[i]!)).reduce(add);
}
