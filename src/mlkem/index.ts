export { KEMS, ml_kem512, ml_kem768, ml_kem1024 } from './defaults.ts';
export type { Encapsulation, Kem, KeyPair, PreparedKey, SimdKem, SingleUseKey, SyncKem } from './kem.ts';
export { KEM_NAMES, type KemName, PARAMETER_SETS } from './params.ts';
