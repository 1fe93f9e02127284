/** The constants of FIPS 203, sections 2.4 and 8. */

export const Q = 3329;
export const N = 256;
/** A primitive 256th root of unity modulo Q. */
export const ZETA = 17;

export const KEM_NAMES = ['ML-KEM-512', 'ML-KEM-768', 'ML-KEM-1024'] as const;
export type KemName = (typeof KEM_NAMES)[number];

/** Sizes in bytes. */
export interface KemLengths {
  /** d ‖ z */
  readonly seed: number;
  /** m */
  readonly msg: number;
  readonly publicKey: number;
  readonly secretKey: number;
  readonly cipherText: number;
}

export interface ParameterSet {
  readonly name: KemName;
  readonly k: number;
  readonly eta1: number;
  readonly eta2: number;
  readonly du: number;
  readonly dv: number;
  readonly lengths: KemLengths;
}

function parameterSet(name: KemName, k: number, eta1: number, du: number, dv: number): ParameterSet {
  const lengths = {
    seed: 64,
    msg: 32,
    publicKey: 384 * k + 32,
    secretKey: 768 * k + 96,
    cipherText: 32 * (du * k + dv),
  };
  return { name, k, eta1, eta2: 2, du, dv, lengths };
}

export const PARAMETER_SETS: Readonly<Record<KemName, ParameterSet>> = {
  'ML-KEM-512': parameterSet('ML-KEM-512', 2, 3, 10, 4),
  'ML-KEM-768': parameterSet('ML-KEM-768', 3, 2, 10, 4),
  'ML-KEM-1024': parameterSet('ML-KEM-1024', 4, 2, 11, 5),
};
