export { KEMS, ml_kem512, ml_kem768, ml_kem1024 } from './defaults.ts';
export type { Encapsulation, Kem, KeyPair, PreparedKey, PrivateForms, SimdKem, SingleUseKey, SyncKem } from './kem.ts';
export {
  type PrivateKey,
  type PublicKey,
  type StoredKey,
  fromPkcs8,
  fromSpki,
  toPem,
  toPkcs8,
  toSpki,
} from './keys.ts';
export { KEM_NAMES, type KemName, PARAMETER_SETS } from './params.ts';
