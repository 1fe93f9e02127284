/** ML-KEM, as every core runs it: FIPS 203, algorithms 13 to 18, with the checks of section 7. */
import type { ParameterSet } from '../../../src/mlkem/params.ts';
import { times } from '../../../src/times.ts';
import { type KemOperation, SEED_BYTES } from '../interface.ts';
import { type Region, split, twin } from './region.ts';
import type { Poly, Steps } from './steps.ts';

const polyBytes = (d: number): number => 32 * d;

function encapsulationKey(ek: Region, k: number): { t: Region[]; rho: Region } {
  const parts = split(ek, ...times(k, () => polyBytes(12)), SEED_BYTES);
  return { t: parts.slice(0, k), rho: parts[k]! };
}

function decapsulationKey(dk: Region, { k, lengths }: ParameterSet): { s: Region[]; ek: Region; h: Region; z: Region } {
  const parts = split(dk, ...times(k, () => polyBytes(12)), lengths.publicKey, SEED_BYTES, SEED_BYTES);
  return { s: parts.slice(0, k), ek: parts[k]!, h: parts[k + 1]!, z: parts[k + 2]! };
}

function ciphertext(c: Region, { k, du, dv }: ParameterSet): { u: Region[]; v: Region } {
  const parts = split(c, ...times(k, () => polyBytes(du)), polyBytes(dv));
  return { u: parts.slice(0, k), v: parts[k]! };
}

/** The function G. */
function twoSeeds(p: Steps, parts: Region[], suffix: number[] = []): [Region, Region] {
  const digest = p.reserve(2 * SEED_BYTES);
  p.hash('SHA3-512', parts, suffix, digest);
  return split(digest, SEED_BYTES, SEED_BYTES) as [Region, Region];
}

/** v comes first, because t̂ is at hand long before the matrix is. */
function encrypt(p: Steps, set: ParameterSet, ek: Region, m: Region, r: Region, c: Region): void {
  const { k, eta1, eta2, du, dv } = set;
  const { t, rho } = encapsulationKey(ek, k);
  const { u, v } = ciphertext(c, set);
  const y = times(k, (i) => p.hold(p.ntt(p.noise(eta1, r, i))));
  const row = (entry: (j: number) => Poly): Poly => p.inverseNtt(p.dot(times(k, entry), y));
  p.encode(
    dv,
    row((j) => p.decode(12, t[j]!)),
    v,
    { plus: [p.decode(1, m), p.noise(eta2, r, 2 * k)] },
  );
  for (let i = 0; i < k; i++) {
    p.encode(
      du,
      row((j) => p.uniform(rho, i, j)),
      u[i]!,
      { plus: [p.noise(eta2, r, k + i)] },
    );
  }
}

function keygen(p: Steps, set: ParameterSet): void {
  const { k, eta1, lengths } = set;
  const [dk, d] = [p.reserve(lengths.secretKey), p.reserve(SEED_BYTES)];
  const key = decapsulationKey(dk, set);
  const { t, rho } = encapsulationKey(key.ek, k);
  p.input(d, key.z);
  // ρ lands in its place in ek, and σ where H(ek) will be.
  const sigma = key.h;
  p.hash('SHA3-512', [d], [k], { start: rho.start, blocks: rho.blocks + sigma.blocks });
  const s = times(k, (i) => p.hold(p.ntt(p.noise(eta1, sigma, i)), key.s[i]));
  for (let i = 0; i < k; i++) {
    const product = p.dot(
      times(k, (j) => p.uniform(rho, j, i)),
      s,
    );
    p.encode(12, product, t[i]!, { plus: [p.ntt(p.noise(eta1, sigma, k + i))] });
  }
  p.hash('SHA3-256', [key.ek], [], key.h);
  p.output([key.ek, dk]);
}

function encaps(p: Steps, set: ParameterSet): void {
  const { publicKey, cipherText } = set.lengths;
  const [ek, m, h, c] = [p.reserve(publicKey), p.reserve(SEED_BYTES), p.reserve(SEED_BYTES), p.reserve(cipherText)];
  p.input(ek, m);
  p.hash('SHA3-256', [ek], [], h);
  const [key, r] = twoSeeds(p, [m, h]);
  encrypt(p, set, ek, m, r, c);
  p.checkModulus();
  p.output([key, c]);
}

function decaps(p: Steps, set: ParameterSet): void {
  const { du, dv, lengths } = set;
  const [dk, c, m] = [p.reserve(lengths.secretKey), p.reserve(lengths.cipherText), p.reserve(SEED_BYTES)];
  const { s, ek, h, z } = decapsulationKey(dk, set);
  const { u, v } = ciphertext(c, set);
  p.input(dk, c);
  p.hash('SHA3-256', [ek], [], twin(h));
  p.compare(h);
  p.checkHash();

  const uHat = u.map((part) => p.hold(p.ntt(p.decode(du, part))));
  const product = p.dot(
    s.map((part) => p.decode(12, part)),
    uHat,
  );
  p.encode(1, p.inverseNtt(product), m, { from: p.decode(dv, v) });
  const [key, r] = twoSeeds(p, [m, h]);
  p.hash('SHAKE256', [z, c], [], twin(key));
  encrypt(p, set, ek, m, r, twin(c));
  for (const part of [v, ...u]) p.compare(part);
  p.output([key], { twinIfDifferent: true });
}

export const ALGORITHMS: Record<KemOperation, (p: Steps, set: ParameterSet) => void> = { keygen, encaps, decaps };

/** Erases the store, then works on its zeros until every memory and register has been written. */
export function zeroize(p: Steps): void {
  const { slots, engines } = p.shape;
  const [zeros, scrap] = [p.reserve(polyBytes(12)), p.reserve(polyBytes(12))];
  p.erase();
  const blank = p.decode(12, zeros);
  const vector = times(Math.max(slots.vector, engines.length), () => p.hold(p.ntt(blank))).at(-1)!;
  const row = [p.uniform(zeros, 0, 0), ...times(slots.matrix, () => blank)];
  p.encode(
    12,
    p.dot(
      row,
      row.map(() => vector),
    ),
    scrap,
    { plus: [blank] },
  );
  for (let i = 1; i < slots.adder; i++) p.encode(12, blank, scrap, { plus: [blank] });
  p.compare(zeros);
}
