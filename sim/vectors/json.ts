/** Users' own polynomials. The format is in docs/verification.md. */
import { z } from 'zod';
import { formatVersion, validate } from '../../src/files.ts';
import { parseJson } from '../../src/json.ts';
import { N, Q } from '../../src/mlkem/params.ts';
import { OPERATIONS } from '../engine-program.ts';
import type { EngineCase } from '../engine-suite.ts';
import { HEX_DIGITS_PER_POLY, polysFromHex } from './polynomials.ts';

const SHAPE = `must be ${N} whole numbers, or their ByteEncode12 as ${HEX_DIGITS_PER_POLY} hex digits`;
const IN_RANGE = `must be a whole number from 0 to ${Q - 1}`;
const HEX = new RegExp(`^[0-9a-f]{${HEX_DIGITS_PER_POLY}}$`, 'i');

const poly = z.preprocess(
  (value) => (typeof value === 'string' && HEX.test(value) ? polysFromHex(value)[0] : value),
  z
    .array(
      z
        .int(IN_RANGE)
        .min(0, IN_RANGE)
        .max(Q - 1, IN_RANGE),
      SHAPE,
    )
    .length(N, SHAPE),
);

const OPERANDS = {
  ntt: ['a'],
  intt: ['a'],
  basemul: ['a', 'b'],
  mac: ['a', 'b', 'dst'],
  add: ['a', 'b'],
  sub: ['a', 'b'],
  product: ['a', 'b'],
};

const vectorCase = z
  .strictObject({
    name: z.string().min(1).optional(),
    op: z.enum([...OPERATIONS, 'product']),
    a: poly,
    b: poly.optional(),
    dst: poly.optional(),
    expected: poly.optional(),
  })
  .superRefine((one, context) => {
    for (const operand of ['b', 'dst'] as const) {
      const needed = OPERANDS[one.op].includes(operand);
      if (needed !== operand in one)
        context.addIssue({
          code: 'custom',
          path: [operand],
          message: `${one.op} ${needed ? 'needs' : 'does not take'} this operand`,
        });
    }
  });

const vectorFile = z.strictObject(
  {
    version: formatVersion.optional(),
    cases: z.array(vectorCase, 'must be a list of cases').min(1, 'holds no case'),
  },
  { error: (issue) => (issue.code === 'invalid_type' ? 'must be an object with a list of "cases"' : undefined) },
);

export function casesFromJson(path: string, text: string): EngineCase[] {
  return validate(path, parseJson(path, text), vectorFile).cases.map(({ name, op, a, b, dst, expected }, i) => ({
    name: name ?? `${i + 1}-${op}`,
    write: (program) => {
      const result = dst ? 2 : 0;
      [a, b, dst].forEach((operand, slot) => operand && program.load(slot, operand));
      if (op === 'product') {
        program.run('ntt', 0, 0);
        program.run('ntt', 1, 1);
        program.run('basemul', 0, 0, 1);
        program.run('intt', 0, 0);
      } else program.run(op, result, 0, 1);
      program.unload(result, expected);
    },
  }));
}
