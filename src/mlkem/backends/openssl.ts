/** OpenSSL's ML-KEM through `node:crypto`, where keys pass as DER. It draws m itself. */
import crypto, { type KeyObject } from 'node:crypto';
import { UsageError } from '../../errors.ts';
import type { SyncKem } from '../kem.ts';
import { KEM_NAMES, type KemName, PARAMETER_SETS } from '../params.ts';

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

const [INTEGER, BIT_STRING, OCTET_STRING, OID, SEQUENCE, SEED] = [0x02, 0x03, 0x04, 0x06, 0x30, 0x80];
const ZERO = Uint8Array.of(0);

/** A DER element whose content is shorter than 128 bytes, or from 256 to 65,535. */
function der(tag: number, ...parts: Uint8Array[]): Buffer {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  return Buffer.concat([Uint8Array.of(tag, ...(length < 128 ? [length] : [0x82, length >> 8, length])), ...parts]);
}

export function opensslKem(name: KemName): SyncKem {
  const node = nodeKem();
  const { lengths } = PARAMETER_SETS[name];
  // 2.16.840.1.101.3.4.4.n
  const algorithm = der(SEQUENCE, der(OID, Uint8Array.of(96, 134, 72, 1, 101, 3, 4, 4, 1 + KEM_NAMES.indexOf(name))));
  const importPrivate = (choice: Buffer): KeyObject => {
    const key = der(SEQUENCE, der(INTEGER, ZERO), algorithm, der(OCTET_STRING, choice));
    return crypto.createPrivateKey({ key, format: 'der', type: 'pkcs8' });
  };

  const generate = (): KeyObject => node.generateKeyPairSync(name.toLowerCase()).privateKey;
  const exportPrivate = (key: KeyObject): Buffer => key.export({ format: 'der', type: 'pkcs8' });
  // Node 24's export ends with dk. Node 26's has only d ‖ z, which then serves as the secret key.
  const exportsDk = exportPrivate(generate()).length > lengths.secretKey;
  const secretKeyLength = exportsDk ? lengths.secretKey : lengths.seed;

  return {
    name,
    lengths: { ...lengths, secretKey: secretKeyLength },
    keygen(seed) {
      const key = seed ? importPrivate(der(SEED, seed)) : generate();
      const secretKey = new Uint8Array(exportPrivate(key).subarray(-secretKeyLength));
      const endsWithEk = exportsDk
        ? secretKey.subarray(0, -64)
        : crypto.createPublicKey(key).export({ format: 'der', type: 'spki' });
      return { publicKey: new Uint8Array(endsWithEk.subarray(-lengths.publicKey)), secretKey };
    },
    encapsulate(publicKey, msg) {
      if (msg) throw new UsageError('the openssl back end cannot take a msg');
      const key = der(SEQUENCE, algorithm, der(BIT_STRING, ZERO, publicKey));
      const { ciphertext, sharedKey } = node.encapsulate({ key, format: 'der', type: 'spki' });
      return { cipherText: ciphertext, sharedSecret: sharedKey };
    },
    decapsulate(cipherText, secretKey) {
      const form = secretKey.length === lengths.seed ? SEED : OCTET_STRING;
      return node.decapsulate(importPrivate(der(form, secretKey)), cipherText);
    },
  };
}
