/** liboqs, compiled to WebAssembly by `@oqs/liboqs-js`. It draws all its randomness itself. */
import { UsageError } from '../../errors.ts';
import type { SyncKem } from '../kem.ts';
import { type KemName, PARAMETER_SETS } from '../params.ts';

/** The package refuses subclasses of Uint8Array, and so Node's Buffer. */
const plain = ({ buffer, byteOffset, length }: Uint8Array): Uint8Array => new Uint8Array(buffer, byteOffset, length);

export async function liboqsKem(name: KemName): Promise<SyncKem> {
  const { createMLKEM512, createMLKEM768, createMLKEM1024 } = await import('@oqs/liboqs-js/kem').catch((cause) => {
    throw new UsageError('the liboqs back end needs an optional package: npm install @oqs/liboqs-js', { cause });
  });
  const create = { 'ML-KEM-512': createMLKEM512, 'ML-KEM-768': createMLKEM768, 'ML-KEM-1024': createMLKEM1024 }[name];
  const kem = await create();
  return {
    name,
    lengths: PARAMETER_SETS[name].lengths,
    keygen(seed) {
      if (seed) throw new UsageError('the liboqs back end cannot take a seed');
      return kem.generateKeyPair();
    },
    encapsulate(publicKey, msg) {
      if (msg) throw new UsageError('the liboqs back end cannot take a msg');
      const { ciphertext, sharedSecret } = kem.encapsulate(plain(publicKey));
      return { cipherText: ciphertext, sharedSecret };
    },
    decapsulate: (cipherText, secretKey) => kem.decapsulate(plain(cipherText), plain(secretKey)),
  };
}
