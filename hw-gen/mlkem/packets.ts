/** The packets of an operation, as software computes them. */
import { concatBytes } from '@noble/hashes/utils.js';
import type { SyncKem } from '../../src/mlkem/kem.ts';
import type { KemOperation } from './interface.ts';

export type Packets = Record<'input' | 'output', Uint8Array>;

/** A key pair, an encapsulation under it, and its decapsulation. */
export function roundTrip(
  kem: Pick<SyncKem, 'keygen' | 'encapsulate'>,
  seed: Uint8Array,
  m: Uint8Array,
): Record<KemOperation, Packets> {
  const { publicKey, secretKey } = kem.keygen(seed);
  const { sharedSecret, cipherText } = kem.encapsulate(publicKey, m);
  return {
    keygen: { input: seed, output: concatBytes(publicKey, secretKey) },
    encaps: { input: concatBytes(publicKey, m), output: concatBytes(sharedSecret, cipherText) },
    decaps: { input: concatBytes(secretKey, cipherText), output: sharedSecret },
  };
}
