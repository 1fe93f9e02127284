/** OpenSSL's ML-KEM through `node:crypto`, where keys pass as DER. It draws m itself. */
import crypto, { type KeyObject } from 'node:crypto';
import { UsageError } from '../../errors.ts';
import type { PrivateForms, SyncKem } from '../kem.ts';
import { writePkcs8, writeSpki } from '../keys/structures.ts';
import { type KemName, PARAMETER_SETS } from '../params.ts';

/** What Node 24.7 added, which the typings of Node 20 lack. */
export interface NodeKem {
  generateKeyPairSync(type: string): { publicKey: KeyObject; privateKey: KeyObject };
  encapsulate(publicKey: object): { sharedKey: Uint8Array; ciphertext: Uint8Array };
  decapsulate(privateKey: object, ciphertext: Uint8Array): Uint8Array;
}

export function nodeKem(): NodeKem {
  if ('encapsulate' in crypto) return crypto as unknown as NodeKem;
  throw new UsageError(`the openssl back end needs Node 24.7 or later, and this is ${process.versions.node}`);
}

export function opensslKem(name: KemName): SyncKem {
  const node = nodeKem();
  const { lengths } = PARAMETER_SETS[name];
  const importPrivate = (forms: PrivateForms): KeyObject =>
    crypto.createPrivateKey({ key: writePkcs8(name, forms) as Buffer, format: 'der', type: 'pkcs8' });

  const generate = (): KeyObject => node.generateKeyPairSync(name.toLowerCase()).privateKey;
  const exportPrivate = (key: KeyObject): Buffer => key.export({ format: 'der', type: 'pkcs8' });
  // Node 24's export ends with dk. Node 26's has only d ‖ z, which then serves as the secret key.
  const exportsDk = exportPrivate(generate()).length > lengths.secretKey;
  const secretKeyLength = exportsDk ? lengths.secretKey : lengths.seed;

  return {
    name,
    lengths: { ...lengths, secretKey: secretKeyLength },
    keygen(seed) {
      const key = seed ? importPrivate({ seed }) : generate();
      const secretKey = new Uint8Array(exportPrivate(key).subarray(-secretKeyLength));
      const endsWithEk = exportsDk
        ? secretKey.subarray(0, -64)
        : crypto.createPublicKey(key).export({ format: 'der', type: 'spki' });
      return { publicKey: new Uint8Array(endsWithEk.subarray(-lengths.publicKey)), secretKey };
    },
    encapsulate(publicKey, msg) {
      if (msg) throw new UsageError('the openssl back end cannot take a msg');
      const key = writeSpki(name, publicKey);
      const { ciphertext, sharedKey } = node.encapsulate({ key, format: 'der', type: 'spki' });
      return { cipherText: ciphertext, sharedSecret: sharedKey };
    },
    decapsulate(cipherText, secretKey) {
      const form = secretKey.length === lengths.seed ? { seed: secretKey } : { secretKey };
      return node.decapsulate(importPrivate(form), cipherText);
    },
  };
}
