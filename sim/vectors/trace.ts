/** C2SP's step-by-step ML-KEM traces: lines of `name = value`. The engine repeats every polynomial step of one. */
import type { EngineInterface } from '../../hw-gen/block.ts';
import type { Poly } from '../../src/mlkem/model/poly.ts';
import { Q } from '../../src/mlkem/params.ts';
import type { EngineProgram } from '../engine-program.ts';
import type { EngineCase } from '../engine-suite.ts';
import { HEX_DIGITS_PER_POLY, NEEDS_THIRD_SLOT, polysFromBytes } from './polynomials.ts';
import { type Skipped, type VectorRecord, type Vocabulary, vocabulary } from './record.ts';

const TRANSFORMED = ['s', 'e', 'r', 'uᵈ'];
const NAMES = [...TRANSFORMED.flatMap((name) => [name, `NTT(${name})`]), ...'A A^T t u v w e1 e2 μ vᵈ'.split(' ')];
const keyOf = vocabulary(Object.fromEntries(NAMES.map((name) => [name, []])));

/** `r` is first a seed of 32 bytes, and then the vector. */
export const traceVocabulary: Vocabulary = (name, value) =>
  /^[0-9a-f]{64}$/i.test(String(value)) ? undefined : keyOf(name, value);

function polysOf(record: VectorRecord, key: string, count?: number): Poly[] {
  const bytes = record.bytes(key);
  if (!bytes) {
    throw record.refusal(
      `this trace has no line "${key} = ...". Give a CCTV trace of intermediate values, or a .json file of polynomials`,
    );
  }
  const found = (2 * bytes.length) / HEX_DIGITS_PER_POLY;
  if (found !== (count ?? Math.max(1, Math.floor(found))))
    throw record.refusal(`must be ${count ?? 'some'} polynomials of ${HEX_DIGITS_PER_POLY} hex digits each`, key);
  const polys = polysFromBytes(bytes);
  if (polys.flat().some((value) => value >= Q)) throw record.refusal(`has a coefficient that is not below ${Q}`, key);
  return polys;
}

/** Leaves the inner product of two vectors in slot 0. */
function innerProduct(program: EngineProgram, left: readonly Poly[], right: readonly Poly[]): void {
  left.forEach((poly, j) => {
    program.load(1, poly);
    program.load(2, right[j]!);
    program.run(j === 0 ? 'basemul' : 'mac', 0, 1, 2);
  });
}

export function traceCases(record: VectorRecord, { geometry }: EngineInterface): (EngineCase | Skipped)[] {
  record.refuseBareLine();
  const read = (key: string, count?: number): Poly[] => polysOf(record, key, count);
  const k = read('s').length;
  const vector = (name: string): Poly[] => read(name, k);
  const row = (matrix: string, i: number): Poly[] => read(matrix, k * k).slice(i * k, (i + 1) * k);

  const transforms = TRANSFORMED.flatMap((name) => {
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
  const equations = [
    ...vector('t').map((t, i) =>
      equation(`t${i}`, t, row('A', i), vector('NTT(s)'), false, 'add', [vector('NTT(e)')[i]!]),
    ),
    ...vector('u').map((u, i) =>
      equation(`u${i}`, u, row('A^T', i), vector('NTT(r)'), true, 'add', [vector('e1')[i]!]),
    ),
    equation('v', one('v'), vector('t'), vector('NTT(r)'), true, 'add', [one('e2'), one('μ')]),
    equation('w', one('w'), vector('NTT(s)'), vector('NTT(uᵈ)'), true, 'sub', [one('vᵈ')]),
  ];
  return [...transforms, ...equations.map((each) => (geometry.slots > 2 ? each : record.skip(NEEDS_THIRD_SLOT)))];
}
