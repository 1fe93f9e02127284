/** Keys as other software stores them: SPKI and PKCS#8, in DER or PEM. Each is checked, on the way in and out. */
import { type Bytes, isBytes, requireBytes, sameBytes } from './bytes.ts';
import { KEMS } from './defaults.ts';
import type { Kem, PrivateForms, SimdKem } from './kem.ts';
import { derIn, writePem } from './keys/pem.ts';
import { isPrivate, readPkcs8, readSpki, writePkcs8, writeSpki } from './keys/structures.ts';
import { KEM_NAMES, N, PARAMETER_SETS, Q } from './params.ts';

/** DER, or PEM as text or as the bytes of a file. */
export type StoredKey = Uint8Array | ArrayBuffer | string;

export interface PublicKey {
  /** The key's parameter set. */
  readonly kem: SimdKem;
  readonly publicKey: Bytes;
}

export interface PrivateKey extends PublicKey {
  readonly secretKey: Bytes;
  /** d ‖ z. The expanded form has none. */
  readonly seed: Bytes | undefined;
}

function ownKem(kem: Pick<Kem, 'name'>): SimdKem {
  if (KEM_NAMES.includes(kem?.name)) return KEMS[kem.name];
  throw new TypeError('the first argument must be ml_kem512, ml_kem768 or ml_kem1024');
}

/** Whether every 12-bit coefficient is below q. It has no branch on them, since they are secret. */
function isReduced(bytes: Uint8Array, coefficients: number): boolean {
  let negative = 0;
  for (let i = 0; i < coefficients; i++) {
    const at = (3 * i) >> 1;
    negative |= Q - 1 - (((bytes[at]! | (bytes[at + 1]! << 8)) >> (4 * (i & 1))) & 0xfff);
  }
  return negative >= 0;
}

/** The checks of FIPS 203, section 7.1, for a key without its seed. The operations make those of 7.2 and 7.3. */
function checkExpanded(kem: SimdKem, secretKey: Uint8Array): void {
  const { cipherText, sharedSecret } = kem.encapsulate(kem.getPublicKey(secretKey), new Uint8Array(kem.lengths.msg));
  if (!sameBytes(kem.decapsulate(cipherText, secretKey), sharedSecret)) {
    throw new Error(`${kem.name}: secretKey does not decapsulate what its own public key encapsulates`);
  }
  if (!isReduced(secretKey, N * PARAMETER_SETS[kem.name].k)) {
    throw new Error(`${kem.name}: secretKey has a coefficient that is not below q`);
  }
}

/** Checks the forms that are given, and works out the rest. */
function complete(kem: SimdKem, { seed, secretKey }: PrivateForms): PrivateKey {
  if (seed === undefined) {
    if (secretKey === undefined) throw new TypeError(`${kem.name}: a private key needs a seed, a secretKey or both`);
    checkExpanded(kem, secretKey);
    return { kem, seed, publicKey: kem.getPublicKey(secretKey), secretKey: new Uint8Array(secretKey) };
  }
  const pair = kem.keygen(seed);
  if (secretKey !== undefined && !sameBytes(requireBytes(kem.name, 'secretKey', secretKey), pair.secretKey)) {
    pair.secretKey.fill(0);
    throw new Error(`${kem.name}: the seed and the expanded secretKey disagree`);
  }
  return { kem, seed: new Uint8Array(seed), ...pair };
}

/** SubjectPublicKeyInfo, as DER. */
export function toSpki(kem: Pick<Kem, 'name'>, publicKey: Uint8Array): Bytes {
  const own = ownKem(kem);
  return writeSpki(own.name, own.prepare(publicKey).publicKey);
}

export function fromSpki(stored: StoredKey): PublicKey {
  const context = 'cannot read the SPKI key';
  const { name, publicKey } = readSpki(derIn(stored, 'PUBLIC KEY', context), context);
  return { kem: KEMS[name], publicKey: KEMS[name].prepare(publicKey).publicKey };
}

/** PKCS#8, as DER: the seed form for `{ seed }`, the expanded form for `{ secretKey }`, and the combined form for both. */
export function toPkcs8(kem: Pick<Kem, 'name'>, forms: PrivateForms): Bytes {
  const { seed, secretKey } = complete(ownKem(kem), forms);
  seed?.fill(0);
  secretKey.fill(0);
  return writePkcs8(kem.name, forms);
}

export function fromPkcs8(stored: StoredKey): PrivateKey {
  const context = 'cannot read the PKCS#8 key';
  const der = derIn(stored, 'PRIVATE KEY', context);
  try {
    const { name, publicKey, ...forms } = readPkcs8(der, context);
    const key = complete(KEMS[name], forms);
    if (publicKey && !sameBytes(publicKey, key.publicKey)) {
      throw new Error(`${name}: the private key and the public key beside it disagree`);
    }
    return key;
  } finally {
    der.fill(0);
  }
}

/** The result of `toSpki` or `toPkcs8`, as text. */
export function toPem(der: Uint8Array): string {
  if (!isBytes(der)) throw new TypeError('toPem takes the Uint8Array from toSpki or toPkcs8');
  return writePem(isPrivate(der) ? 'PRIVATE KEY' : 'PUBLIC KEY', der);
}
