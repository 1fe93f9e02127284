/** ML-KEM, as every core runs it: FIPS 203, algorithms 13 to 18, with the checks of section 7. */
import type { ParameterSet } from '../../../src/mlkem/params.ts';
import { times } from '../../../src/times.ts';
import { not } from '../../machine/program.ts';
import type { OutputOptions } from './byte-steps.ts';
import { DRAWS_SEED, type Request, type Routine, SIDELOADS, TESTS_KEY, USES_SLOT } from './requests.ts';
import type { Poly, Steps } from './steps.ts';
import { type Region, type Strings, twin } from './strings.ts';

type Algorithm = (p: Steps<Request>, set: ParameterSet, strings: Strings) => void;

/** v comes first, because t̂ is at hand long before the matrix is. */
const encrypt: Algorithm = (p, { k, eta1, eta2, du, dv }, { t, rho, m, r, u, v }) => {
  const y = times(k, (i) => p.keep(p.ntt(p.noise(eta1, r, i))));
  const row = (entry: (j: number) => Poly): Poly => p.inverseNtt(p.dot(times(k, entry), y));
  const product = row((j) => p.decode(12, t[j]!));
  p.encode(dv, product, v, { plus: [p.decode(1, m), p.noise(eta2, r, 2 * k)] });
  for (let i = 0; i < k; i++) {
    const column = row((j) => p.uniform(rho, i, j));
    p.encode(du, column, u[i]!, { plus: [p.noise(eta2, r, k + i)] });
  }
};

const decrypt: Algorithm = (p, { du, dv }, { s, u, v, m }) => {
  const uHat = u.map((part) => p.keep(p.ntt(p.decode(du, part))));
  const sHat = s.map((part) => p.decode(12, part));
  p.encode(1, p.inverseNtt(p.dot(sHat, uHat)), m, { from: p.decode(dv, v) });
};

function giveSecret(p: Steps<Request>, K: Region, options: OutputOptions): void {
  p.when(
    SIDELOADS,
    () => p.output([K], { ...options, port: 'sideload', continued: false }),
    () => p.output([K], options),
  );
}

const keygen: Algorithm = (p, { k, eta1 }, { d, z, rho, sigma, s, t, h, ek, dk, unusedKey }) => {
  p.when(
    DRAWS_SEED,
    () => p.draw(d, z),
    () => p.input(d, z),
  );
  p.when(USES_SLOT, () => p.clear(unusedKey));
  p.hash('SHA3-512', [d], [k], [rho, sigma]);
  const sHat = times(k, (i) => p.keep(p.ntt(p.noise(eta1, sigma, i)), s[i]));
  for (let i = 0; i < k; i++) {
    const row = times(k, (j) => p.uniform(rho, j, i));
    p.encode(12, p.dot(row, sHat), t[i]!, { plus: [p.ntt(p.noise(eta1, sigma, k + i))] });
  }
  p.hash('SHA3-256', ek, [], [h]);
  p.when(not(USES_SLOT), () => p.output([...ek, ...dk]));
  p.when(USES_SLOT, () => p.when(not(TESTS_KEY), () => p.output(ek)));
};

/** The pairwise consistency test encapsulates to the key in the slot, and leaves c and a copy of K for Decaps. */
const encaps: Algorithm = (p, set, strings) => {
  const { ek, m, h, K, r, c } = strings;
  p.when(TESTS_KEY, () => {
    p.hash('SHA3-256', [h], [], [m]);
    p.hash('SHA3-512', [m, h], [], [twin(K), twin(r)]);
  });
  p.when(not(TESTS_KEY), () => {
    p.when(not(DRAWS_SEED), () => p.input(...ek, m));
    p.when(DRAWS_SEED, () => {
      p.input(...ek);
      p.draw(m);
    });
    p.hash('SHA3-256', ek, [], [h]);
  });
  p.hash('SHA3-512', [m, h], [], [K, r]);
  encrypt(p, set, strings);
  p.when(not(TESTS_KEY), () => {
    p.check('modulus');
    giveSecret(p, K, { continued: true });
    p.output(c);
  });
};

const decaps: Algorithm = (p, set, strings) => {
  const { dk, ek, h, z, c, u, v, m, K, r } = strings;
  p.when(not(USES_SLOT), () => {
    p.input(...dk, ...c);
    p.hash('SHA3-256', ek, [], [twin(h)]);
    p.compare(h);
    p.check('hash');
  });
  p.when(USES_SLOT, () => p.when(not(TESTS_KEY), () => p.input(...c)));
  decrypt(p, set, strings);
  p.hash('SHA3-512', [m, h], [], [K, r]);
  p.when(not(TESTS_KEY), () => p.hash('SHAKE256', [z, ...c], [], [twin(K)]));
  encrypt(p, set, { ...strings, u: u.map(twin), v: twin(v) });
  p.compare(v, ...u);
  p.when(not(TESTS_KEY), () => giveSecret(p, K, { twinIfDifferent: true }));
  p.when(TESTS_KEY, () => {
    p.compare(K);
    p.check('inconsistent');
  });
};

export const ALGORITHMS: Record<Routine, Algorithm> = {
  keygen,
  encaps,
  decaps,
  read_ek: (p, _, { ek }) => p.output(ek),
};
