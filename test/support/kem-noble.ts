import { deepStrictEqual } from 'node:assert';
import { createHash } from 'node:crypto';
import { ml_kem512, ml_kem768, ml_kem1024 } from '@noble/post-quantum/ml-kem.js';
import type { SyncKem } from '../../src/mlkem/kem.ts';

export const NOBLE = { 'ML-KEM-512': ml_kem512, 'ML-KEM-768': ml_kem768, 'ML-KEM-1024': ml_kem1024 };

/** Hands out the first `total` bytes of SHAKE128(seed), piece by piece. */
export function shakeStream(seed: string, total: number) {
  const stream = createHash('shake128', { outputLength: total }).update(seed).digest();
  let used = 0;
  return (length: number) => stream.subarray(used, (used += length));
}

/** Throws at the first case in which keys, ciphertext, secret or rejection secret differ. Returns how many agreed. */
export function compareWithNoble(kem: SyncKem, cases: number, seed: string) {
  const peer = NOBLE[kem.name];
  const draw = shakeStream(`${seed} ${kem.name}`, 100 * cases);
  let agreed = 0;
  for (; agreed < cases; agreed++) {
    const [dz, m, bit] = [draw(64), draw(32), draw(4).readUInt32LE() % (8 * kem.lengths.cipherText)];
    const same = (ours, theirs, what) =>
      deepStrictEqual(ours, theirs, `${kem.name} ${what}: case ${agreed} of "${seed}"`);
    const keys = kem.keygen(dz);
    same(keys, peer.keygen(dz), 'keygen');
    const { cipherText, sharedSecret } = kem.encapsulate(keys.publicKey, m);
    same({ cipherText, sharedSecret }, peer.encapsulate(keys.publicKey, m), 'encapsulate');
    same(kem.decapsulate(cipherText, keys.secretKey), sharedSecret, 'decapsulate');
    cipherText[bit >> 3] ^= 1 << (bit & 7);
    same(kem.decapsulate(cipherText, keys.secretKey), peer.decapsulate(cipherText, keys.secretKey), 'rejection');
  }
  return agreed;
}
