/** Every implementation of ML-KEM behind one interface, for comparing them. */
import { UsageError } from '../../errors.ts';
import { KEMS } from '../index.ts';
import type { SyncKem } from '../kem.ts';
import { toKemName } from '../names.ts';
import { type KemName, PARAMETER_SETS } from '../params.ts';
import { liboqsKem } from './liboqs.ts';
import { opensslKem } from './openssl.ts';

export { modelKem } from '../model/kem.ts';

export const BACKEND_NAMES = ['simd', 'noble', 'openssl', 'liboqs'] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];

async function nobleKem(name: KemName): Promise<SyncKem> {
  const { ml_kem512, ml_kem768, ml_kem1024 } = await import('@noble/post-quantum/ml-kem.js');
  const kem = { 'ML-KEM-512': ml_kem512, 'ML-KEM-768': ml_kem768, 'ML-KEM-1024': ml_kem1024 }[name];
  return { ...kem, name, lengths: PARAMETER_SETS[name].lengths };
}

const LOADERS: Record<BackendName, (name: KemName) => SyncKem | Promise<SyncKem>> = {
  simd: (name) => KEMS[name],
  noble: nobleKem,
  openssl: opensslKem,
  liboqs: liboqsKem,
};

/** Rejects with a UsageError that says what is missing, if the back end is not there. */
export async function loadKem(backend: BackendName, name: string): Promise<SyncKem> {
  if (!BACKEND_NAMES.includes(backend)) {
    throw new UsageError(`"${backend}" is no back end: choose from ${BACKEND_NAMES.join(', ')}`);
  }
  return LOADERS[backend](toKemName(name));
}
