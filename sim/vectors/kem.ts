/** Vectors for a complete core: NIST's ACVP files with their answers, and C2SP's `name = value` cases. */
import { concatBytes } from '@noble/hashes/utils.js';
import { z } from 'zod';
import { type KemOperation, SEED_BYTES, type Status, packetBytes, packetsOf } from '../../hw-gen/mlkem/interface.ts';
import { UsageError } from '../../src/errors.ts';
import { validate } from '../../src/files.ts';
import { parseJson } from '../../src/json.ts';
import { KEM_NAMES, type KemName, PARAMETER_SETS } from '../../src/mlkem/params.ts';
import type { KemVector } from '../kem-suite.ts';
import { hexBytes, lastValues } from './text.ts';

type Unnamed = Omit<KemVector, 'name'>;

/** The fields that make up each packet. */
const PACKETS = {
  keygen: { input: ['d', 'z'], output: ['ek', 'dk'] },
  encaps: { input: ['ek', 'm'], output: ['k', 'c'] },
  decaps: { input: ['dk', 'c'], output: ['k'] },
} as const;

const FUNCTIONS = {
  encapsulation: 'encaps',
  decapsulation: 'decaps',
  encapsulationKeyCheck: 'encaps',
  decapsulationKeyCheck: 'decaps',
} as const;

const acvpFile = z.object(
  {
    testGroups: z
      .array(
        z.looseObject({
          parameterSet: z.enum(KEM_NAMES),
          function: z.enum(Object.keys(FUNCTIONS) as (keyof typeof FUNCTIONS)[]).optional(),
          tests: z.array(z.looseObject({ tcId: z.int() })),
        }),
        'is missing: give an ACVP internalProjection.json, which has the questions and the answers',
      )
      .min(1, 'holds no case'),
  },
  'must be an ACVP internalProjection.json',
);

function joined(where: string, fields: object, names: readonly string[]): Uint8Array {
  const values = validate(where, fields, z.object(Object.fromEntries(names.map((name) => [name, hexBytes]))));
  return concatBytes(...names.map((name) => values[name]!));
}

/** A packet ends on a whole word, so only lengths that do so in every core can be sent. */
function lengthStatus(where: string, { set, operation, input }: Unnamed): Status | undefined {
  const due = packetBytes(packetsOf(operation, set).input);
  if (input!.length % 8 !== 0)
    throw new UsageError(`${where}: ${set} ${operation} takes ${due} bytes, and these are ${input!.length}`);
  return input!.length === due ? undefined : input!.length < due ? 'short' : 'long';
}

function knownAnswer(where: string, set: KemName, operation: KemOperation, fields: object): Unnamed {
  const { input, output } = PACKETS[operation];
  const vector = { set, operation, input: joined(where, fields, input), output: joined(where, fields, output) };
  if (lengthStatus(where, vector))
    throw new UsageError(`${where}: ${input.join(' and ')} do not have the lengths of ${set}`);
  return vector;
}

/** Runs the operation that makes the check, with zeros for its other input. */
function keyCheck(where: string, set: KemName, operation: 'encaps' | 'decaps', fields: object): Unnamed {
  const { testPassed } = validate(where, fields, z.object({ testPassed: z.boolean() }));
  const rest = new Uint8Array(operation === 'encaps' ? SEED_BYTES : PARAMETER_SETS[set].lengths.cipherText);
  const vector = { set, operation, input: concatBytes(joined(where, fields, [PACKETS[operation].input[0]]), rest) };
  if (testPassed)
    return { ...vector, output: new Uint8Array(packetBytes(packetsOf(operation, set).output)), anyBytes: true };
  return { ...vector, status: lengthStatus(where, vector) ?? (operation === 'encaps' ? 'modulus' : 'hash') };
}

export function kemVectorsFromAcvp(path: string, text: string): KemVector[] {
  return validate(path, parseJson(path, text), acvpFile).testGroups.flatMap(({ tests, ...group }) =>
    tests.map((test) => {
      // One layout has dk on the group, and the other on each test.
      const [where, fields] = [`${path}, tcId ${test.tcId}`, { ...group, ...test }];
      const operation = group.function && FUNCTIONS[group.function];
      const vector =
        operation && group.function!.endsWith('KeyCheck')
          ? keyCheck(where, group.parameterSet, operation, fields)
          : knownAnswer(where, group.parameterSet, operation ?? 'keygen', fields);
      return { name: `${test.tcId}-${group.function ?? 'keyGen'}`, ...vector };
    }),
  );
}

/** Without a line for d, there is no KeyGen. */
export function kemVectorsFromText(path: string, text: string): KemVector[] {
  const values = lastValues(path, text);
  const fields = { ...values, k: values['K'] };
  const set = KEM_NAMES.find((name) => 2 * PARAMETER_SETS[name].lengths.publicKey === values['ek']?.length);
  if (!set)
    throw new UsageError(`${path} has no line "ek = ..." with an ML-KEM key. Give a CCTV case, or an ACVP .json file`);
  const operations: KemOperation[] = 'd' in values ? ['keygen', 'encaps', 'decaps'] : ['encaps', 'decaps'];
  return operations.map((operation) => ({ name: operation, ...knownAnswer(path, set, operation, fields) }));
}
