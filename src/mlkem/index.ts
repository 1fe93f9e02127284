import * as noble from '@noble/post-quantum/ml-kem.js';
import type { SyncKem } from './kem.ts';
import { type KemName, PARAMETER_SETS } from './params.ts';

export type { Encapsulation, Kem, KeyPair, SyncKem } from './kem.ts';
export { modelKem } from './model/kem.ts';
export { KEM_NAMES, type KemName, PARAMETER_SETS } from './params.ts';

function named(name: KemName, kem: typeof noble.ml_kem768): SyncKem {
  return { ...kem, name, lengths: PARAMETER_SETS[name].lengths };
}

export const ml_kem512: SyncKem = named('ML-KEM-512', noble.ml_kem512);
export const ml_kem768: SyncKem = named('ML-KEM-768', noble.ml_kem768);
export const ml_kem1024: SyncKem = named('ML-KEM-1024', noble.ml_kem1024);

/** The default back end of each parameter set. */
export const KEMS: Readonly<Record<KemName, SyncKem>> = {
  'ML-KEM-512': ml_kem512,
  'ML-KEM-768': ml_kem768,
  'ML-KEM-1024': ml_kem1024,
};
