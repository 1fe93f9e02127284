/** Turns records into cases for a complete core. */
import type { KemInterface } from '../../hw-gen/block.ts';
import { SEED_BYTES } from '../../hw-gen/mlkem/interface.ts';
import { foldName } from '../../src/mlkem/names.ts';
import type { KemCase, KemVector } from '../kem-program.ts';
import { maxInputBytes } from '../packet-program.ts';
import { knownAnswers } from './kem-answers.ts';
import { bareKeyCheck, inputChecks } from './kem-checks.ts';
import { type DataKey, type KemData, dataOf, setOf, verdictOf } from './kem-record.ts';
import { DRBG_SEED_BYTES, SEED_EXPANSIONS, type SeedExpansion } from './nist-drbg.ts';
import { equal } from './predecessors.ts';
import { BARE, type Skipped, type VectorRecord, quoted } from './record.ts';

/** The fields of each ACVP function. An internalProjection.json has others too, which are no part of the test. */
const ACVP_FUNCTIONS: Record<string, readonly DataKey[]> = {
  encapsulation: ['ek', 'm', 'c', 'K'],
  decapsulation: ['d', 'z', 'seed', 'dk', 'c', 'K'],
  encapsulationKeyCheck: ['ek'],
  decapsulationKeyCheck: ['dk'],
};

function testedData(record: VectorRecord): KemData {
  const [data, stated] = [dataOf(record), record.text('function')];
  if (stated === undefined) return data;
  const keys = Object.entries(ACVP_FUNCTIONS).find(([name]) => foldName(name) === foldName(stated))?.[1];
  if (!keys) throw record.refusal(`must be one of ${Object.keys(ACVP_FUNCTIONS).join(', ')}`, 'function');
  return Object.fromEntries(keys.flatMap((key) => (data[key] ? [[key, data[key]]] : [])));
}

/** The use of NIST's generator that gives some key's z. It then holds for the whole file, so a wrong seed fails. */
function seedExpansionOf(records: readonly VectorRecord[]): SeedExpansion | undefined {
  const seeded = records.filter((record) => !record.has('d') && record.bytes('seed')?.length === DRBG_SEED_BYTES);
  return SEED_EXPANSIONS.find((expand) =>
    seeded.some((record) => {
      const z = record.bytes('dk')?.subarray(-SEED_BYTES);
      return z && equal(expand(record.bytes('seed')!).seed.subarray(SEED_BYTES), z);
    }),
  );
}

function casesIn(record: VectorRecord, expand: SeedExpansion | undefined): (KemCase | Skipped)[] {
  const algorithm = record.text('algorithm');
  if (algorithm && !foldName(algorithm).startsWith('mlkem'))
    return [record.skip(`the core has no ${quoted(algorithm)}`)];
  if (record.has(BARE)) return [bareKeyCheck(record)];
  const unknown = record.has('A^T') ? [] : record.skipUnknown();
  const [data, isValid] = [testedData(record), verdictOf(record)];
  if (Object.keys(data).length === 0 && isValid === undefined && unknown.length > 0) return unknown;

  const set = setOf(record, data);
  const hasAnswers = data.K ?? data.m ?? data.seed ?? data.d;
  if (isValid === false || (isValid && !hasAnswers)) return [...inputChecks(record, set, data, isValid), ...unknown];
  return [...knownAnswers(record, set, data, expand), ...unknown];
}

function obstacle(
  { set, operation, input }: KemCase,
  { sets, operations, wordBytes }: KemInterface,
): string | undefined {
  if (!sets.includes(set)) return `the core has no ${set}`;
  if (!operations.includes(operation)) return `the core has no ${operation}`;
  if (input.length === 0 || input.length % wordBytes !== 0) return `the input is not whole words of ${wordBytes} bytes`;
  if (input.length > maxInputBytes(wordBytes))
    return `the bench takes up to ${maxInputBytes(wordBytes)} bytes of input`;
  return undefined;
}

export function* kemCases(records: readonly VectorRecord[], ports: KemInterface): Generator<KemVector | Skipped> {
  const expand = seedExpansionOf(records);
  for (const record of records) {
    const label = record.text('tcId') ?? `line-${record.place.line}`;
    for (const found of casesIn(record, expand)) {
      if ('reason' in found) {
        yield found;
        continue;
      }
      const reason = obstacle(found, ports);
      yield reason ? record.skip(reason) : { name: `${label}-${record.text('function') ?? found.operation}`, ...found };
    }
  }
}
