/** Tor's "tor1" relay cryptography, for either layout. */
import { createHash, type Hash } from 'node:crypto';
import { BODY_LENGTH } from './cell.ts';
import { Keystream } from './keystream.ts';
import type { Layout } from './relay-message.ts';

/** 20 bytes, as a Latin-1 string: a Buffer for each would double what the hash costs. */
export type Digest = string;

const unsealed = new Uint8Array(BODY_LENGTH);
const digestOf = (hash: Hash): Digest => hash.copy().digest('binary');

/** One direction of one hop: an AES-128-CTR stream and a running SHA-1, neither of which is ever reset. */
export class OnionLayer {
  readonly #layout: Layout;
  readonly #keystream: Keystream;
  #hash: Hash;

  constructor(layout: Layout, digestSeed: Uint8Array, key: Uint8Array) {
    this.#layout = layout;
    this.#keystream = new Keystream(key);
    this.#hash = createHash('sha1').update(digestSeed);
  }

  /** Adds or removes this layer. */
  crypt(body: Buffer): Buffer {
    return this.#keystream.crypt(body);
  }

  /** Fills in the digest field of a cell that starts here. Returns the whole digest, which a SENDME will quote. */
  seal(body: Buffer): Digest {
    const { start, end } = this.#layout.digest;
    const digest = digestOf(this.#hash.update(body));
    for (let i = start; i < end; i++) body[i] = digest.charCodeAt(i - start);
    return digest;
  }

  /**
   * Returns the whole digest if the decrypted cell ends here. Otherwise nothing changes, since one passing cell in
   * 65,536 gets as far as the hash by chance. But no cell passes the `last` hop: a miss there must end the circuit.
   */
  recognize(body: Buffer, last = false): Digest | undefined {
    if (body.readUInt16BE(this.#layout.recognized) !== 0) return undefined;
    const { start, end } = this.#layout.digest;
    unsealed.set(body);
    const hash = (last ? this.#hash : this.#hash.copy()).update(unsealed.fill(0, start, end));
    const digest = digestOf(hash);
    let difference = 0;
    for (let i = start; i < end; i++) difference |= body[i]! ^ digest.charCodeAt(i - start);
    if (difference !== 0) return undefined;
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

/** Peels a backward cell until a hop owns it. If none does, the circuit must end. */
export function unwrap(
  hops: readonly HopLayers[],
  body: Buffer,
): { index: number; body: Buffer; digest: Digest } | undefined {
  for (const [index, { backward }] of hops.entries()) {
    body = backward.crypt(body);
    const digest = backward.recognize(body, index === hops.length - 1);
    if (digest) return { index, body, digest };
  }
  return undefined;
}
