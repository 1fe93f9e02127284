/**
 * ML-KEM for a handshake, whose key serves once and whose transcript holds SHA3-256(label ‖ ek) and SHA3-256(label ‖ c).
 * The client's two hashes run on Keccak states that would otherwise be idle.
 */
import type { Bytes } from '../bytes.ts';
import type { KemName } from '../params.ts';
import { NOT_REDUCED, callsOf, read, viewOf } from './calls.ts';
import { instance } from './instance.ts';
import { SECRET_BYTES, SHA3_256_RATE } from './layout.ts';

type Hashed = 'publicKey' | 'cipherText';

export interface Outcome {
  readonly sharedSecret: Uint8Array;
  readonly cipherTextHash: Uint8Array;
}

/** None of its arrays, nor those that it gave, may be used after `destroy`, which wipes the key and must be called once only. */
export interface LabelledKey {
  readonly publicKey: Uint8Array;
  readonly publicKeyHash: Uint8Array;
  decapsulate(cipherText: Uint8Array): Outcome | Promise<Outcome>;
  destroy(): void;
}

export interface LabelledKem {
  keygen(seed?: Uint8Array): LabelledKey | Promise<LabelledKey>;
  hashKey(publicKey: Uint8Array): Uint8Array;
  /** Writes `cipherText`. */
  encapsulate(publicKey: Uint8Array, cipherText: Uint8Array, msg?: Uint8Array): Outcome | Promise<Outcome>;
}

/** The arrays of one key, all within `all`. */
interface Holder extends Pick<LabelledKey, 'publicKey' | 'publicKeyHash'> {
  readonly all: Bytes;
  /** dk ‖ Â */
  readonly key: Bytes;
  readonly outcome: Outcome;
}

/** Wiped holders are used again, since making and collecting one costs a quarter as much as KeyGen. */
const MAX_SPARES = 64;

export function labelledKem(name: KemName, labels: Readonly<Record<Hashed, Uint8Array>>): LabelledKem {
  const { io, write, writeOrDraw, method } = callsOf(name);

  /** Makes a function that writes a label, and SHA-3's padding beyond the room for the data. */
  function labelWriter(what: Hashed): () => number {
    const [label, { at, length }] = [labels[what], io.labelled[what]];
    const filled = label.length + io[what].length;
    if (filled < length - SHA3_256_RATE || filled >= length) {
      throw new RangeError(`${name}: the ${what} and its label must end in block ${length / SHA3_256_RATE}`);
    }
    return () => {
      const { memory } = instance();
      memory.set(label, at);
      memory[at + filled] = 0x06;
      memory[at + length - 1]! |= 0x80;
      return label.length;
    };
  }
  const [labelKey, labelCipherText] = [labelWriter('publicKey'), labelWriter('cipherText')];

  const keyView = viewOf({ at: io.secretKey.at, length: io.secretKey.length + io.matrix.length });
  const [cipherTextView, secretView, digestView] = [viewOf(io.cipherText), viewOf(io.sharedSecret), viewOf(io.digest)];
  const spares: Holder[] = [];

  function newHolder(): Holder {
    const all = new Uint8Array(3 * SECRET_BYTES + keyView().length);
    const field = (i: number): Bytes => all.subarray(SECRET_BYTES * i, SECRET_BYTES * (i + 1));
    const key = all.subarray(3 * SECRET_BYTES);
    const publicKey = key.subarray(io.publicKey.at - io.secretKey.at).subarray(0, io.publicKey.length);
    return {
      all,
      key,
      publicKey,
      publicKeyHash: field(0),
      outcome: { sharedSecret: field(1), cipherTextHash: field(2) },
    };
  }

  const decapsulate = method(
    'decapsulateLabelled',
    ({ key }: Holder, cipherText: Uint8Array) => {
      keyView().set(key);
      write.cipherText(cipherText);
      return labelCipherText();
    },
    ({ outcome }) => {
      outcome.sharedSecret.set(secretView());
      outcome.cipherTextHash.set(digestView());
      return outcome;
    },
  );

  function readKey(): LabelledKey {
    const holder = spares.pop() ?? newHolder();
    holder.key.set(keyView());
    holder.publicKeyHash.set(digestView());
    return {
      publicKey: holder.publicKey,
      publicKeyHash: holder.publicKeyHash,
      decapsulate(cipherText) {
        return decapsulate(holder, cipherText);
      },
      destroy() {
        holder.all.fill(0);
        if (spares.length < MAX_SPARES) spares.push(holder);
      },
    };
  }

  return {
    keygen: method(
      'keygenLabelled',
      (seed?: Uint8Array) => {
        writeOrDraw.seed(seed);
        return labelKey();
      },
      readKey,
    ),
    hashKey: method(
      'hashKeyLabelled',
      (publicKey: Uint8Array) => {
        write.publicKey(publicKey);
        return labelKey();
      },
      () => read(io.digest),
    ),
    encapsulate: method(
      'encapsulateLabelled',
      (publicKey: Uint8Array, _: Uint8Array, msg?: Uint8Array) => {
        write.publicKey(publicKey);
        writeOrDraw.msg(msg);
        return labelCipherText();
      },
      (_, cipherText) => {
        cipherText.set(cipherTextView());
        return { sharedSecret: read(io.sharedSecret), cipherTextHash: read(io.digest) };
      },
      NOT_REDUCED,
    ),
  };
}
