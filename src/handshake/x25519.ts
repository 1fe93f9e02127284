/** X25519 on raw 32-byte keys. They cross into OpenSSL as JWK, which Node imports over ten times faster than DER. */
import {
  createPrivateKey,
  createPublicKey,
  diffieHellman,
  generateKeyPairSync,
  type JsonWebKey,
  type KeyObject,
} from 'node:crypto';
import { UsageError } from '../errors.ts';
import { HandshakeError } from './error.ts';

export interface X25519KeyPair {
  readonly publicKey: Uint8Array;
  /** Held by OpenSSL, which wipes it when it is collected. */
  readonly privateKey: KeyObject;
}

// Node's typings lack the form that encodes one half only. Exporting afterwards instead can deadlock Node 20,
// if the collector frees the finished generation job while the export holds the key's lock.
const generate = generateKeyPairSync as unknown as (
  type: 'x25519',
  options: { publicKeyEncoding: { format: 'jwk' } },
) => { publicKey: JsonWebKey; privateKey: KeyObject };

// A view, because a copy would leave a secret in the pool that Node's small Buffers share.
const toJwk = ({ buffer, byteOffset, length }: Uint8Array): string =>
  Buffer.from(buffer, byteOffset, length).toString('base64url');
const fromJwk = ({ x }: JsonWebKey): Uint8Array => Buffer.from(x!, 'base64url');

/** A fresh key pair, or the one that belongs to `secret`. */
export function x25519KeyPair(secret?: Uint8Array): X25519KeyPair {
  if (!secret) {
    const { publicKey, privateKey } = generate('x25519', { publicKeyEncoding: { format: 'jwk' } });
    return { publicKey: fromJwk(publicKey), privateKey };
  }
  if (secret.length !== 32) throw new UsageError(`an X25519 secret has 32 bytes, not ${secret.length}`);
  const privateKey = createPrivateKey({ format: 'jwk', key: { kty: 'OKP', crv: 'X25519', d: toJwk(secret), x: '' } });
  return { publicKey: fromJwk(privateKey.export({ format: 'jwk' })), privateKey };
}

const importJwk = (x: string): KeyObject => createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'X25519', x } });

export function importPublicKey(bytes: Uint8Array): KeyObject {
  return importJwk(toJwk(bytes));
}

/** Room for every relay of a network of Tor's size. */
const MAX_ONION_KEYS = 10_000;
const onionKeys = new Map<string, KeyObject>();

/** An import costs a quarter of an agreement, and a relay keeps its onion key for weeks, so it is imported once. */
export function importOnionKey(bytes: Uint8Array): KeyObject {
  const x = toJwk(bytes);
  if (!onionKeys.has(x)) {
    if (onionKeys.size === MAX_ONION_KEYS) onionKeys.clear();
    onionKeys.set(x, importJwk(x));
  }
  return onionKeys.get(x)!;
}

/** Always 32 bytes. OpenSSL refuses an all-zero result, which is the only way in which this can fail. */
export function agree(privateKey: KeyObject, publicKey: KeyObject): Uint8Array {
  try {
    return diffieHellman({ privateKey, publicKey });
  } catch (cause) {
    throw new HandshakeError('the X25519 result is all zeros: the public key has small order', { cause });
  }
}
