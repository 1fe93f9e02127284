/** C2SP's step-by-step ML-KEM traces: lines of `name = value`. The engine repeats every polynomial step of one. */
import { UsageError } from '../../src/errors.ts';
import type { Poly } from '../../src/mlkem/model/poly.ts';
import { Q } from '../../src/mlkem/params.ts';
import type { EngineProgram } from '../engine-program.ts';
import type { EngineCase } from '../engine-suite.ts';
import { HEX_DIGITS_PER_POLY, polysFromHex } from './polynomials.ts';
import { lastValues } from './text.ts';

/** Looks up the last line with a name, since `r` is first the seed and then the vector. */
function reader(path: string, text: string): (name: string, count?: number) => Poly[] {
  const values = lastValues(path, text);
  return (name, count) => {
    const hex = values[name];
    if (hex === undefined) {
      throw new UsageError(
        `${path} has no line "${name} = ...". Give a CCTV trace of intermediate values, or a .json file of polynomials`,
      );
    }
    const whole = /^[0-9a-f]+$/i.test(hex) && hex.length % HEX_DIGITS_PER_POLY === 0;
    const polys = whole ? polysFromHex(hex) : [];
    if (!whole || polys.length !== (count ?? polys.length)) {
      throw new UsageError(
        `${path}: ${name} must be ${count ?? 'some'} polynomials of ${HEX_DIGITS_PER_POLY} hex digits each`,
      );
    }
    if (polys.flat().some((value) => value >= Q))
      throw new UsageError(`${path}: ${name} has a coefficient that is not below ${Q}`);
    return polys;
  };
}

/** Leaves the inner product of two vectors in slot 0. */
function innerProduct(program: EngineProgram, left: readonly Poly[], right: readonly Poly[]): void {
  left.forEach((poly, j) => {
    program.load(1, poly);
    program.load(2, right[j]!);
    program.run(j === 0 ? 'basemul' : 'mac', 0, 1, 2);
  });
}

export function casesFromTrace(path: string, text: string): EngineCase[] {
  const read = reader(path, text);
  const k = read('s').length;
  const vector = (name: string): Poly[] => read(name, k);
  const row = (matrix: string, i: number): Poly[] => read(matrix, k * k).slice(i * k, (i + 1) * k);

  const transforms = ['s', 'e', 'r', 'uᵈ'].flatMap((name) => {
    const transformed = vector(`NTT(${name})`);
    return vector(name).map((poly, i): EngineCase => ({
      name: `ntt-of-${name.normalize('NFKC')}${i}`,
      write: (program) => {
        program.load(0, poly);
        program.run('ntt', 1, 0);
        program.unload(1, transformed[i]);
        program.run('intt', 1, 1);
        program.unload(1, poly);
      },
    }));
  });

  /** result = left · right, taken out of the NTT domain if `invert`, then added to or subtracted from `terms`. */
  const equation = (
    name: string,
    result: Poly,
    left: Poly[],
    right: Poly[],
    invert: boolean,
    operation: 'add' | 'sub',
    terms: Poly[],
  ): EngineCase => ({
    name,
    write: (program) => {
      innerProduct(program, left, right);
      if (invert) program.run('intt', 0, 0);
      for (const term of terms) {
        program.load(1, term);
        program.run(operation, 0, 1, 0);
      }
      program.unload(0, result);
    },
  });
  const one = (name: string): Poly => read(name, 1)[0]!;
  return [
    ...transforms,
    ...vector('t').map((t, i) =>
      equation(`t${i}`, t, row('A', i), vector('NTT(s)'), false, 'add', [vector('NTT(e)')[i]!]),
    ),
    ...vector('u').map((u, i) =>
      equation(`u${i}`, u, row('A^T', i), vector('NTT(r)'), true, 'add', [vector('e1')[i]!]),
    ),
    equation('v', one('v'), vector('t'), vector('NTT(r)'), true, 'add', [one('e2'), one('μ')]),
    equation('w', one('w'), vector('NTT(s)'), vector('NTT(uᵈ)'), true, 'sub', [one('vᵈ')]),
  ];
}
