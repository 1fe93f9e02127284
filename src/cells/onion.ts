/** Tor's "tor1" relay cryptography, for either layout. */
import { type Cipher, createCipheriv, createHash, type Hash, timingSafeEqual } from 'node:crypto';
import type { Layout } from './relay-message.ts';

const ZERO_COUNTER = new Uint8Array(16);

/** One direction of one hop: an AES-128-CTR stream and a running SHA-1, neither of which is ever reset. */
export class OnionLayer {
  readonly #layout: Layout;
  readonly #cipher: Cipher;
  #hash: Hash;

  constructor(layout: Layout, digestSeed: Uint8Array, key: Uint8Array) {
    this.#layout = layout;
    this.#cipher = createCipheriv('aes-128-ctr', key, ZERO_COUNTER);
    this.#hash = createHash('sha1').update(digestSeed);
  }

  /** Adds or removes this layer. */
  crypt(body: Buffer): Buffer {
    return this.#cipher.update(body);
  }

  /** Fills in the digest field of a cell that starts here. Returns the whole digest, which a SENDME will quote. */
  seal(body: Buffer): Buffer {
    const { start, end } = this.#layout.digest;
    const digest = this.#hash.update(body).copy().digest();
    digest.copy(body, start, 0, end - start);
    return digest;
  }

  /** Returns the whole digest if the decrypted cell ends here. Otherwise nothing changes. */
  recognize(body: Buffer): Buffer | undefined {
    if (body.readUInt16BE(this.#layout.recognized) !== 0) return undefined;
    const { start, end } = this.#layout.digest;
    // One passing cell in 65,536 gets this far by chance, so the work is done on copies.
    const hash = this.#hash.copy().update(Buffer.from(body).fill(0, start, end));
    const digest = hash.copy().digest();
    if (!timingSafeEqual(digest.subarray(0, end - start), body.subarray(start, end))) return undefined;
    this.#hash = hash;
    return digest;
  }
}

export interface HopLayers {
  readonly layout: Layout;
  readonly forward: OnionLayer;
  readonly backward: OnionLayer;
}

/** Takes a handshake's keys, Df | Db | Kf | Kb, and wipes them. */
export function hopLayers(layout: Layout, keys: Uint8Array): HopLayers {
  const forward = new OnionLayer(layout, keys.subarray(0, 20), keys.subarray(40, 56));
  const backward = new OnionLayer(layout, keys.subarray(20, 40), keys.subarray(56, 72));
  keys.fill(0);
  return { layout, forward, backward };
}

/** Encrypts a client's sealed cell for the hop at `index`. */
export function wrap(hops: readonly HopLayers[], index: number, body: Buffer): Buffer {
  for (let i = index; i >= 0; i--) body = hops[i]!.forward.crypt(body);
  return body;
}

/** Peels a backward cell until a hop owns it. */
export function unwrap(
  hops: readonly HopLayers[],
  body: Buffer,
): { index: number; body: Buffer; digest: Buffer } | undefined {
  for (const [index, { backward }] of hops.entries()) {
    body = backward.crypt(body);
    const digest = backward.recognize(body);
    if (digest) return { index, body, digest };
  }
  return undefined;
}
