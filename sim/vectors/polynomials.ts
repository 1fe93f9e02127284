/** Users' own polynomials. The format is in docs/verification.md. */
import { z } from 'zod';
import type { EngineInterface } from '../../hw-gen/block.ts';
import { formatVersion, validate } from '../../src/files.ts';
import { jsonLines, parseJson } from '../../src/json.ts';
import { unpackBits } from '../../src/mlkem/model/encoding.ts';
import type { Poly } from '../../src/mlkem/model/poly.ts';
import { N, Q } from '../../src/mlkem/params.ts';
import { OPERATIONS } from '../engine-program.ts';
import type { EngineCase } from '../engine-suite.ts';
import type { Skipped } from './record.ts';

export const HEX_DIGITS_PER_POLY = 3 * N;

/** ByteDecode12 without its reduction, so that a coefficient that is too large can be refused. */
export function polysFromBytes(bytes: Uint8Array): Poly[] {
  const size = HEX_DIGITS_PER_POLY / 2;
  return Array.from({ length: bytes.length / size }, (_, i) => unpackBits(12, bytes.subarray(i * size), N));
}

export const NEEDS_THIRD_SLOT = 'it needs an engine with 3 or more "polynomials"';

const SHAPE = `must be ${N} whole numbers, or their ByteEncode12 as ${HEX_DIGITS_PER_POLY} hex digits`;
const IN_RANGE = `must be a whole number from 0 to ${Q - 1}`;
const HEX = new RegExp(`^[0-9a-f]{${HEX_DIGITS_PER_POLY}}$`, 'i');

const poly = z.preprocess(
  (value) => (typeof value === 'string' && HEX.test(value) ? polysFromBytes(Buffer.from(value, 'hex'))[0] : value),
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

export function polynomialCases(
  path: string,
  text: string,
  { geometry, commands }: EngineInterface,
): (EngineCase | Skipped)[] {
  const lineOf = jsonLines(text);
  return validate(path, parseJson(path, text), vectorFile, lineOf).cases.map(({ name, op, a, b, dst, expected }, i) => {
    const result = dst ? 2 : 0;
    if (result >= geometry.slots) return { reason: NEEDS_THIRD_SLOT, line: lineOf(['cases', i]) };
    const write: EngineCase['write'] = (program) => {
      [a, b, dst].forEach((operand, slot) => operand && program.load(slot, operand));
      if (op === 'product') program.multiply(commands);
      else program.run(op, result, 0, 1);
      program.unload(result, expected);
    };
    return { name: name ?? `${i + 1}-${op}`, write };
  });
}
