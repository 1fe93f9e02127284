/** ML-KEM: FIPS 203, sections 6 and 7. Not constant-time: for checking other implementations, never for real keys. */
import { sha3_256, shake256 } from '@noble/hashes/sha3.js';
import { concatBytes, randomBytes } from '@noble/hashes/utils.js';
import type { SyncKem } from '../kem.ts';
import { toKemName } from '../names.ts';
import { PARAMETER_SETS } from '../params.ts';
import { byteDecode, byteEncode } from './encoding.ts';
import { hashG, pkeDecrypt, pkeEncrypt, pkeKeyGen } from './pke.ts';

function equal(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, i) => byte === b[i]);
}

export function modelKem(spelling: string): SyncKem {
  const name = toKemName(spelling);
  const set = PARAMETER_SETS[name];
  const { k, lengths } = set;
  const checkLength = (what: keyof typeof lengths, bytes: Uint8Array): void => {
    if (bytes.length !== lengths[what])
      throw new Error(`${name}: ${what} has ${bytes.length} bytes, not ${lengths[what]}`);
  };

  return {
    name,
    lengths,

    /** Algorithms 16 and 19. */
    keygen(seed = randomBytes(lengths.seed)) {
      checkLength('seed', seed);
      const { ek, dk } = pkeKeyGen(set, seed.subarray(0, 32));
      return { publicKey: ek, secretKey: concatBytes(dk, ek, sha3_256(ek), seed.subarray(32)) };
    },

    /** Algorithms 17 and 20, after the checks of section 7.2. */
    encapsulate(ek, m = randomBytes(lengths.msg)) {
      checkLength('publicKey', ek);
      checkLength('msg', m);
      const encoded = ek.subarray(0, 384 * k);
      if (!equal(byteEncode(12, byteDecode(12, encoded)), encoded)) {
        throw new Error(`${name}: publicKey has a coefficient that is not below q`);
      }
      const [sharedSecret, r] = hashG(m, sha3_256(ek));
      return { cipherText: pkeEncrypt(set, ek, m, r), sharedSecret };
    },

    /** Algorithms 18 and 21, after the checks of section 7.3. */
    decapsulate(c, dk) {
      checkLength('cipherText', c);
      checkLength('secretKey', dk);
      const [ek, h, z] = [dk.subarray(384 * k, -64), dk.subarray(-64, -32), dk.subarray(-32)];
      if (!equal(sha3_256(ek), h)) throw new Error(`${name}: secretKey does not match the hash that it holds`);
      const m = pkeDecrypt(set, dk.subarray(0, 384 * k), c);
      const [sharedSecret, r] = hashG(m, h);
      return equal(pkeEncrypt(set, ek, m, r), c) ? sharedSecret : shake256(concatBytes(z, c), { dkLen: 32 });
    },
  };
}
