import { type PreparedKey, fromPkcs8, ml_kem768, toPkcs8 } from 'kemforge-mlkem';

const { kem, publicKey } = fromPkcs8(toPkcs8(ml_kem768, { seed: new Uint8Array(64) }));
export const prepared: PreparedKey = kem.prepare(publicKey);
// @ts-expect-error: a key is bytes. If the types were missing, this would pass.
kem.encapsulate('key');
