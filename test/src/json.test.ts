import fc from 'fast-check';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { validate } from '../../src/files.ts';
import { kemNameSchema } from '../../src/mlkem/name-schema.ts';
import { jsonLines, parseJson } from '../../src/json.ts';

const parse = (text) => parseJson('a.json', text);

it('reads what JSON.parse reads', () => {
  const same = (value, indent) => {
    const text = JSON.stringify([value], null, indent);
    expect(JSON.stringify(parse(text))).toBe(JSON.stringify(JSON.parse(text)));
  };
  fc.assert(fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.nat(2), same), { seed: 1, numRuns: 300 });
  expect(Object.keys(parse('{"__proto__": {"a": 1}}'))).toEqual(['__proto__']);
});

it('reads comments, trailing commas and $schema', () => {
  const text = '// mine\r\n{ "$schema": "x", /* two */ "a": [1, 2,], "b": "http://c", }\r\n';
  expect(parse(text)).toEqual({ a: [1, 2], b: 'http://c' });
});

it.each([
  ['{"a": 1,\n"b": {"a": 2},\n"\\u0061": 1}', '"a" is given twice, again on line 3'],
  [`{"${'f'.repeat(64)}": 1, "${'f'.repeat(64)}": 1}`, 'a key is given twice, again on line 1'],
  ['{"a": 1\r\n"b": 2}', "a ',' is missing near line 2"],
  ['{"a": "C:\\work"}', 'a backslash must be doubled near line 1'],
  ['{}\n{}', 'there is text after the end near line 2'],
  ['[1,,2]', 'a value is missing near line 1'],
  ['', 'a value is missing near line 1'],
  ['{} /* ', 'a comment is not closed near line 1'],
  ['['.repeat(100_000), 'is nested more than 100 deep on line 1'],
])('names the fault and its line (%#)', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

it('finds the line of a path, and gives it with a wrong value', () => {
  const text = '\n{\n"cases": [\n{"a": 1},\n{\n"b": 2}]}';
  const lineOf = jsonLines(text);
  expect([[], ['cases'], ['cases', 0, 'a'], ['cases', 1, 'b'], ['cases', 1, 'c']].map(lineOf)).toEqual([2, 3, 4, 6, 5]);
  const schema = z.object({ cases: z.array(z.strictObject({ a: z.int().optional() })) });
  expect(() => validate('a.json', parse(text), schema, lineOf)).toThrow('cases[1]: Unrecognized key: "b" (line 6)');
});

it('takes every spelling of a parameter set, and nothing else', () => {
  for (const name of ['ML-KEM-768', 'ml-kem-768', 'mlkem768', 'ML_KEM_768', 'MLKEM768', ' ML‑KEM 768'])
    expect(kemNameSchema.parse(name)).toBe('ML-KEM-768');
  for (const name of ['Kyber768', 'ml-kem-769', 'X25519MLKEM768', '', 768])
    expect(kemNameSchema.safeParse(name).success).toBe(false);
});
