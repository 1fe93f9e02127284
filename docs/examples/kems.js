// For `kemforge model --module`. Each export with these three methods is a KEM, and the export's name is its name.
import { ml_kem768_x25519 } from '@noble/post-quantum/hybrid.js';
import { createFrodoKEM640AES } from '@oqs/liboqs-js';

const liboqs = await createFrodoKEM640AES();
const frodo = {
  keygen: () => liboqs.generateKeyPair(),
  encapsulate(publicKey) {
    const { ciphertext, sharedSecret } = liboqs.encapsulate(publicKey);
    return { cipherText: ciphertext, sharedSecret };
  },
  decapsulate: (cipherText, secretKey) => liboqs.decapsulate(cipherText, secretKey),
};

export { ml_kem768_x25519 as 'X-Wing', frodo as 'FrodoKEM-640' };
