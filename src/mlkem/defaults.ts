import type { SimdKem } from './kem.ts';
import type { KemName } from './params.ts';
import { simdKem } from './simd/kem.ts';

export const ml_kem512: SimdKem = simdKem('ML-KEM-512');
export const ml_kem768: SimdKem = simdKem('ML-KEM-768');
export const ml_kem1024: SimdKem = simdKem('ML-KEM-1024');

/** The default back end of each parameter set. */
export const KEMS: Readonly<Record<KemName, SimdKem>> = {
  'ML-KEM-512': ml_kem512,
  'ML-KEM-768': ml_kem768,
  'ML-KEM-1024': ml_kem1024,
};
