/** ML-KEM (FIPS 203, sections 5 to 7), written once for the three parameter sets. */
import { PARAMETER_SETS, type ParameterSet } from '../../params.ts';
import { type Layout, OPERATIONS, type Operation, type Region, SECRET_BYTES, layoutOf } from '../layout.ts';
import { MASK_BYTES, copy, equal, select } from './bytes.ts';
import { decode, encode } from './encoding.ts';
import { POLY_BYTES } from './lanes.ts';
import { TWISTED_BYTES, dot, inverseNtt, ntt, twist } from './poly.ts';
import { type Data, Program, slice } from './program.ts';
import { sampleNoise } from './sampling.ts';
import { SHA3_256, SHA3_512, SHAKE256 } from './sponge.ts';
import { type Int, type Kernel, assemble, define, int, range } from './wasm.ts';

/** Where polynomial i of an encoded vector lies. */
const encoded = (bytes: Data, d: number, i: number): Data => slice(bytes, 32 * d * i, 32 * d);
const halves = (data: Data): [Data, Data] => [slice(data, 0, SECRET_BYTES), slice(data, SECRET_BYTES)];

/** Row i and column j of Â. */
type Matrix = (i: number, j: number) => Data;

export function operations(p: Program, set: ParameterSet, io: Layout, labelLength: Int): Record<Operation, () => void> {
  const { k, eta1, eta2, du, dv } = set;
  const vector = <T>(element: (i: number) => T): T[] => range(k).map(element);
  const keyBytes = 32 * 12 * k;
  const [hashInKey, zInKey] = halves(slice(io.secretKey, keyBytes + io.publicKey.length));
  /** ek ‖ H(ek), as the secret key and a prepared key both hold them. */
  const checkedKey = slice(io.publicKey, 0, io.publicKey.length + SECRET_BYTES);
  const keptKey = slice(io.prepared, io.matrix.length);
  const keptEntry = (i: number, j: number): Data => slice(io.matrix, POLY_BYTES * (k * i + j), POLY_BYTES);

  const decodeVector = (d: number, bytes: Data): Data[] =>
    vector((i) => p.compute(decode(d), POLY_BYTES, encoded(bytes, d, i)));
  const encodeVector = (out: Region, polys: Data[]): Data[] =>
    polys.map((f, i) => p.compute(encode(12), encoded(out, 12, i), f));
  const noise = (eta: number, seed: Data, nonce: number): Data =>
    p.compute(sampleNoise(eta), POLY_BYTES, p.hash(SHAKE256, 64 * eta, [seed], [nonce]));
  const hashG = (parts: Data[], suffix?: number[]): [Data, Data] => halves(p.hash(SHA3_512, 64, parts, suffix));
  const product = (a: Data[], twisted: Data[]): Data => p.compute(dot(k), POLY_BYTES, ...a, ...twisted);
  /** Transforms a vector, for products that go straight back through `inverseNtt`. */
  const multiplicand = (polys: Data[]): Data[] =>
    polys.map((f) => p.compute(twist(128), TWISTED_BYTES, p.compute(ntt, f)));
  /** Compares adjacent `parts`, once they are all there, with `expected`. */
  const matches = (mask: Region | number, expected: Data, parts: Data[]): Data =>
    p.compute(equal(expected.length), mask, expected, ...parts);

  const rhoIn = (ek: Data): Data => slice(ek, keyBytes, SECRET_BYTES);
  const sampledFrom =
    (rho: Data): Matrix =>
    (i, j) =>
      p.matrixEntry(rho, i, j);
  const hashH = (out: Region | number, ek: Data[]): Data => p.hash(SHA3_256, out, ek);

  /** Samples Â, and leaves a copy of it in the prepared key. */
  const keeping =
    (rho: Data): Matrix =>
    (i, j) =>
      p.compute(copy(POLY_BYTES), keptEntry(i, j), p.matrixEntry(rho, i, j));

  /** Copies ek ‖ H(ek) to the prepared key, once the hash `h` is there. */
  const keepKey = (h: Data): Data => p.compute(copy(keptKey.length), keptKey, { ...checkedKey, source: h.source });

  /** Decodes t̂, with the modulus check of section 7.2. */
  function checkModulus(ek: Data): Data[] {
    const tHat = decodeVector(12, ek);
    matches(io.accepted, slice(ek, 0, keyBytes), encodeVector(p.scratch.allocate(keyBytes), tHat));
    return tHat;
  }

  /** Algorithm 14. */
  function encrypt(out: Region, matrix: Matrix, tHat: Data[], m: Data, r: Data): Data[] {
    const transposed = vector((i) => vector((j) => matrix(j, i)));
    const yHat = multiplicand(vector((i) => noise(eta1, r, i)));
    const timesY = (row: Data[]): Data => p.compute(inverseNtt, product(row, yHat));
    const u = transposed.map((row, i) =>
      p.compute(encode(du, '+'), encoded(out, du, i), timesY(row), noise(eta2, r, k + i)),
    );
    const mu = p.compute(decode(1), POLY_BYTES, m);
    return [...u, p.compute(encode(dv, '++'), slice(out, 32 * du * k), timesY(tHat), noise(eta2, r, 2 * k), mu)];
  }

  /** Algorithm 15. */
  function decrypt(): Data {
    const uHat = multiplicand(decodeVector(du, io.cipherText));
    const v = p.compute(decode(dv), POLY_BYTES, slice(io.cipherText, 32 * du * k));
    const su = p.compute(inverseNtt, product(decodeVector(12, io.secretKey), uHat));
    // Compress₁ gives the same for w and −w.
    return p.compute(encode(1, '-'), SECRET_BYTES, su, v);
  }

  /** Algorithms 13 and 16. */
  function keygen(matrixOf: (rho: Data) => Matrix): { ek: Data[]; h: Data } {
    const [d, z] = halves(io.seed);
    const [rho, sigma] = hashG([d], [k]);
    const [sHat, eHat] = [0, k].map((first) => vector((i) => p.compute(ntt, noise(eta1, sigma, first + i))));
    const twisted = sHat!.map((f) => p.compute(twist(1), TWISTED_BYTES, f));
    const tHat = eHat!.map((e, i) => {
      const row = vector((j) => matrixOf(rho)(i, j));
      return p.compute(encode(12, '+'), encoded(io.publicKey, 12, i), e, product(row, twisted));
    });
    const ek = [...tHat, p.compute(copy(SECRET_BYTES), rhoIn(io.publicKey), rho)];
    encodeVector(io.secretKey, sHat!);
    p.compute(copy(SECRET_BYTES), zInKey, z);
    return { ek, h: hashH(hashInKey, ek) };
  }

  /** Algorithm 17. */
  function encapsulate(matrix: Matrix, tHat: Data[], h: Data): Data[] {
    const [sharedSecret, r] = hashG([io.msg, h]);
    p.compute(copy(SECRET_BYTES), io.sharedSecret, sharedSecret);
    return encrypt(io.cipherText, matrix, tHat, io.msg, r);
  }

  const checkAndEncapsulate = (): Data[] =>
    encapsulate(sampledFrom(rhoIn(io.publicKey)), checkModulus(io.publicKey), hashH(SECRET_BYTES, [io.publicKey]));

  /** Algorithm 18. */
  function decapsulate(matrix: Matrix): void {
    const rejection = p.hash(SHAKE256, SECRET_BYTES, [zInKey, io.cipherText]);
    const m = decrypt();
    const [sharedSecret, r] = hashG([m, hashInKey]);
    const again = encrypt(p.scratch.allocate(io.cipherText.length), matrix, decodeVector(12, io.publicKey), m, r);
    const valid = matches(MASK_BYTES, io.cipherText, again);
    p.compute(select(SECRET_BYTES), io.sharedSecret, valid, sharedSecret, rejection);
  }

  /** Puts adjacent `parts`, once they are all there, between the caller's label and padding, and hashes the whole. */
  function hashLabelled(what: keyof Layout['labelled'], parts: Data[]): void {
    const place: Kernel = (out, from) => copy(io[what].length)(int('i32.add', out, labelLength), from);
    p.hash({ rate: SHA3_256.rate }, io.digest, [p.compute(place, io.labelled[what], ...parts)]);
  }

  return {
    keygen: () => keygen(sampledFrom),
    encapsulate: checkAndEncapsulate,
    decapsulate() {
      // The hash check of section 7.3.
      matches(io.accepted, hashInKey, [hashH(SECRET_BYTES, [io.publicKey])]);
      decapsulate(sampledFrom(rhoIn(io.publicKey)));
    },

    prepare() {
      checkModulus(io.publicKey);
      keepKey(hashH(hashInKey, [io.publicKey]));
      vector((i) => vector((j) => keeping(rhoIn(io.publicKey))(i, j)));
    },
    keygenPrepared: () => keepKey(keygen(keeping).h),
    encapsulatePrepared: () => encapsulate(keptEntry, decodeVector(12, keptKey), slice(keptKey, io.publicKey.length)),
    decapsulatePrepared() {
      // The kept hash is H(ek), so this implies the hash check.
      matches(io.accepted, keptKey, [checkedKey]);
      decapsulate(keptEntry);
    },

    keygenLabelled: () => hashLabelled('publicKey', keygen(keeping).ek),
    hashKeyLabelled: () => hashLabelled('publicKey', [io.publicKey]),
    encapsulateLabelled: () => hashLabelled('cipherText', checkAndEncapsulate()),
    // Its key comes straight from keygenLabelled, and so needs no check.
    decapsulateLabelled() {
      hashLabelled('cipherText', [io.cipherText]);
      decapsulate(keptEntry);
    },
  };
}

/** The module. It exports "ML-KEM-768 keygen" and so on, each of which returns how much memory it has used. */
export function generate(): Uint8Array<ArrayBuffer> {
  return assemble(() => {
    for (const set of Object.values(PARAMETER_SETS)) {
      for (const operation of OPERATIONS) {
        define(`${set.name} ${operation}`, 1, (labelLength) => {
          const io = layoutOf(set);
          const program = new Program(io.scratch);
          operations(program, set, io, labelLength)[operation]();
          program.emit();
          return program.scratch.end;
        });
      }
    }
  });
}
