/** ML-KEM (FIPS 203, sections 5 to 7), written once for the three parameter sets. */
import { PARAMETER_SETS, type ParameterSet } from '../../params.ts';
import { type Layout, type Operation, type Region, SECRET_BYTES, layoutOf } from '../layout.ts';
import { MASK_BYTES, copy, equal, select } from './bytes.ts';
import { decode, encode } from './encoding.ts';
import { POLY_BYTES } from './lanes.ts';
import { PREPARED_BYTES, accumulate, dot, inverseNtt, ntt, prepare, subtractFrom } from './poly.ts';
import { type Data, Program, slice } from './program.ts';
import { sampleNoise } from './sampling.ts';
import { SHA3_256, SHA3_512, SHAKE256 } from './sponge.ts';
import { type Kernel, assemble, define, range } from './wasm.ts';

/** Where polynomial i of an encoded vector lies. */
const encoded = (bytes: Data, d: number, i: number): Data => slice(bytes, 32 * d * i, 32 * d);
const halves = (data: Data): [Data, Data] => [slice(data, 0, SECRET_BYTES), slice(data, SECRET_BYTES)];

export function operations(p: Program, set: ParameterSet, io: Layout): Record<Operation, () => void> {
  const { k, eta1, eta2, du, dv } = set;
  const vector = <T>(element: (i: number) => T): T[] => range(k).map(element);
  const keyBytes = 32 * 12 * k;
  const rhoInKey = slice(io.publicKey, keyBytes);
  const [hashInKey, zInKey] = halves(slice(io.secretKey, keyBytes + io.publicKey.length));

  const decodeVector = (d: number, bytes: Data): Data[] =>
    vector((i) => p.compute(decode(d), POLY_BYTES, encoded(bytes, d, i)));
  const encodeVector = (d: number, out: Region, polys: Data[]): Data[] =>
    polys.map((f, i) => p.compute(encode(d), encoded(out, d, i), f));
  const noise = (eta: number, seed: Data, nonce: number): Data =>
    p.compute(sampleNoise(eta), POLY_BYTES, p.hash(SHAKE256, 64 * eta, [seed], [nonce]));
  const hashG = (parts: Data[], suffix?: number[]): [Data, Data] => halves(p.hash(SHA3_512, 64, parts, suffix));
  const product = (a: Data[], prepared: Data[]): Data => p.compute(dot(k), POLY_BYTES, ...a, ...prepared);
  /** Transforms a vector, for products that go straight back through `inverseNtt`. */
  const multiplicand = (polys: Data[]): Data[] =>
    polys.map((f) => p.compute(prepare(128), PREPARED_BYTES, p.compute(ntt, f)));
  /** Compares adjacent `parts`, once they are all there, with `expected`. */
  const matches = (mask: Region | number, expected: Data, parts: Data[]): Data => {
    const compare: Kernel = (out, a, b) => equal(expected.length)(out, a, b);
    return p.compute(compare, mask, expected, ...parts);
  };

  /** Algorithm 14. */
  function encrypt(out: Region, tHat: Data[], m: Data, r: Data): Data[] {
    const transposed = vector((i) => vector((j) => p.matrixEntry(rhoInKey, j, i)));
    const yHat = multiplicand(vector((i) => noise(eta1, r, i)));
    const withNoise = (row: Data[], ...terms: Data[]): Data =>
      p.compute(accumulate(terms.length), p.compute(inverseNtt, product(row, yHat)), ...terms);
    const u = transposed.map((row, i) => withNoise(row, noise(eta2, r, k + i)));
    const v = withNoise(tHat, noise(eta2, r, 2 * k), p.compute(decode(1), POLY_BYTES, m));
    return [...encodeVector(du, out, u), p.compute(encode(dv), slice(out, 32 * du * k), v)];
  }

  /** Algorithm 15. */
  function decrypt(): Data {
    const uHat = multiplicand(decodeVector(du, io.cipherText));
    const v = p.compute(decode(dv), POLY_BYTES, slice(io.cipherText, 32 * du * k));
    const su = p.compute(inverseNtt, product(decodeVector(12, io.secretKey), uHat));
    return p.compute(encode(1), SECRET_BYTES, p.compute(subtractFrom, su, v));
  }

  return {
    /** Algorithms 13 and 16. */
    keygen() {
      const [d, z] = halves(io.seed);
      const [rho, sigma] = hashG([d], [k]);
      const [sHat, eHat] = [0, k].map((first) => vector((i) => p.compute(ntt, noise(eta1, sigma, first + i))));
      const prepared = sHat!.map((f) => p.compute(prepare(1), PREPARED_BYTES, f));
      const tHat = eHat!.map((e, i) => {
        const row = vector((j) => p.matrixEntry(rho, i, j));
        return p.compute(accumulate(1), e, product(row, prepared));
      });
      const ek = [...encodeVector(12, io.publicKey, tHat), p.compute(copy(SECRET_BYTES), rhoInKey, rho)];
      encodeVector(12, io.secretKey, sHat!);
      p.hash(SHA3_256, hashInKey, ek);
      p.compute(copy(SECRET_BYTES), zInKey, z);
    },

    /** Algorithm 17, and the modulus check of section 7.2. */
    encapsulate() {
      const tHat = decodeVector(12, io.publicKey);
      matches(io.accepted, slice(io.publicKey, 0, keyBytes), encodeVector(12, p.allocate(keyBytes), tHat));
      const h = p.hash(SHA3_256, SECRET_BYTES, [io.publicKey]);
      const [sharedSecret, r] = hashG([io.msg, h]);
      encrypt(io.cipherText, tHat, io.msg, r);
      p.compute(copy(SECRET_BYTES), io.sharedSecret, sharedSecret);
    },

    /** Algorithm 18, and the hash check of section 7.3. */
    decapsulate() {
      matches(io.accepted, hashInKey, [p.hash(SHA3_256, SECRET_BYTES, [io.publicKey])]);
      const rejection = p.hash(SHAKE256, SECRET_BYTES, [zInKey, io.cipherText]);
      const m = decrypt();
      const [sharedSecret, r] = hashG([m, hashInKey]);
      const again = encrypt(p.allocate(io.cipherText.length), decodeVector(12, io.publicKey), m, r);
      const valid = matches(MASK_BYTES, io.cipherText, again);
      p.compute(select(SECRET_BYTES), io.sharedSecret, valid, sharedSecret, rejection);
    },
  };
}

/** The module. It exports "ML-KEM-768 keygen" and so on, each of which returns how much memory it has used. */
export function generate(): Uint8Array<ArrayBuffer> {
  return assemble(() => {
    for (const set of Object.values(PARAMETER_SETS)) {
      for (const operation of ['keygen', 'encapsulate', 'decapsulate'] as const) {
        define(`${set.name} ${operation}`, 0, () => {
          const io = layoutOf(set);
          const program = new Program(io.scratch);
          operations(program, set, io)[operation]();
          program.emit();
          return program.end;
        });
      }
    }
  });
}
