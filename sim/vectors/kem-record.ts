/** The fields of an ML-KEM record, under the names that files give them. */
import { basename } from 'node:path';
import { SEED_BYTES } from '../../hw-gen/mlkem/interface.ts';
import { findKemName, foldName } from '../../src/mlkem/names.ts';
import { KEM_NAMES, type KemName, PARAMETER_SETS } from '../../src/mlkem/params.ts';
import { type VectorRecord, type Vocabulary, vocabulary } from './record.ts';

export const kemVocabulary: Vocabulary = vocabulary({
  d: [],
  z: [],
  /** d ‖ z, or the seed of NIST's generator. */
  seed: ['keypair_coins'],
  m: ['msg', 'entropy', 'encap_coins'],
  ek: ['pk', 'public_key'],
  dk: ['sk', 'private_key', 'secret_key'],
  c: ['ct', 'ciphertext'],
  K: ['ss', 'shared_secret', 'KPrime'],
  /** A second ciphertext, which is rejected, and its answer. */
  ct_n: [],
  ss_n: [],
  result: ['testPassed'],
  set: ['parameterSet'],
  algorithm: [],
  function: [],
  testType: [],
  tcId: [],
  count: [],
  /** It marks a trace, whose other fields are steps on the way and no cases. */
  'A^T': [],
});

export const DATA_KEYS = ['d', 'z', 'seed', 'm', 'ek', 'dk', 'c', 'K', 'ct_n', 'ss_n'] as const;
export type DataKey = (typeof DATA_KEYS)[number];
export type KemData = Partial<Record<DataKey, Uint8Array>>;

export function dataOf(record: VectorRecord): KemData {
  return Object.fromEntries(DATA_KEYS.filter((key) => record.has(key)).map((key) => [key, record.bytes(key)]));
}

export function lengthsOf(set: KemName): Record<DataKey, number> {
  const { seed, publicKey: ek, secretKey: dk, cipherText: c } = PARAMETER_SETS[set].lengths;
  return { d: SEED_BYTES, z: SEED_BYTES, seed, m: SEED_BYTES, ek, dk, c, K: SEED_BYTES, ct_n: c, ss_n: SEED_BYTES };
}

/** The set that the record names, or that its lengths show, or that the file's name has. */
export function setOf(record: VectorRecord, data: KemData): KemName {
  const stated = record.text('set');
  if (stated !== undefined) {
    const set = findKemName(stated);
    if (!set) throw record.refusal(`must be one of ${KEM_NAMES.join(', ')}`, 'set');
    return set;
  }
  const [set] = [
    ...(['ek', 'dk', 'c'] as const).flatMap((key) =>
      KEM_NAMES.filter((name) => lengthsOf(name)[key] === data[key]?.length),
    ),
    ...KEM_NAMES.filter((name) => foldName(basename(record.place.path)).includes(foldName(name))),
  ];
  if (!set) throw record.refusal('this case has no ek, dk or c with the length of an ML-KEM parameter set');
  return set;
}

const VERDICTS = new Map(
  Object.entries({ valid: true, pass: true, true: true, invalid: false, fail: false, false: false }),
);

/** Whether the inputs are to be accepted, if the record says. */
export function verdictOf(record: VectorRecord): boolean | undefined {
  const text = record.text('result');
  const verdict = text === undefined ? undefined : VERDICTS.get(text.toLowerCase());
  if (text !== undefined && verdict === undefined)
    throw record.refusal(`must be one of ${[...VERDICTS.keys()].join(', ')}`, 'result');
  return verdict;
}
