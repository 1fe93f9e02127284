/** The parameter sets' names as people spell them: ML-KEM-768, ml-kem-768, mlkem768, ML_KEM_768. */
import { UsageError } from '../errors.ts';
import { KEM_NAMES, type KemName } from './params.ts';

/** Drops case, spaces, underscores and dashes of any kind: text copied from a PDF has its own hyphens. */
export const foldName = (text: string): string => text.toLowerCase().replaceAll(/[\s_\p{Pd}]/gu, '');

/** The name as FIPS 203 spells it, or undefined. Kyber768 is another algorithm, and is not taken. */
export function findKemName(text: string): KemName | undefined {
  const folded = foldName(text);
  return KEM_NAMES.find((name) => foldName(name) === folded);
}

/** As `findKemName`, but throws a UsageError that lists the choices. */
export function toKemName(text: string): KemName {
  const name = typeof text === 'string' ? findKemName(text) : undefined;
  if (name) return name;
  throw new UsageError(`"${text}" is no parameter set: choose from ${KEM_NAMES.join(', ')}`);
}
