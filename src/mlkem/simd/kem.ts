/** ML-KEM on WebAssembly SIMD. This file only moves bytes in and out: generator/ writes the code that runs. */
import { type Bytes, requireBytes } from '../bytes.ts';
import type { PreparedKey, SimdKem } from '../kem.ts';
import { type KemName, PARAMETER_SETS } from '../params.ts';
import { NOT_REDUCED, callsOf, read } from './calls.ts';
import { instance } from './instance.ts';

export function simdKem(name: KemName): SimdKem {
  const set = PARAMETER_SETS[name];
  const { io, write, writeOrDraw, method } = callsOf(name);
  const writeKept = (kept: Bytes): void => instance().memory.set(kept, io.prepared.at);

  const readEncapsulation = (): { cipherText: Bytes; sharedSecret: Bytes } => ({
    cipherText: read(io.cipherText),
    sharedSecret: read(io.sharedSecret),
  });
  const readSecret = (): Bytes => read(io.sharedSecret);
  function writeDecapsulation(cipherText: Uint8Array, secretKey: Uint8Array): void {
    write.cipherText(cipherText);
    write.secretKey(secretKey);
  }

  const encapsulatePrepared = method(
    'encapsulatePrepared',
    (kept: Bytes, msg?: Uint8Array) => {
      writeKept(kept);
      writeOrDraw.msg(msg);
    },
    readEncapsulation,
  );
  const decapsulatePrepared = method(
    'decapsulatePrepared',
    (kept: Bytes, cipherText: Uint8Array, secretKey: Uint8Array) => {
      writeKept(kept);
      writeDecapsulation(cipherText, secretKey);
    },
    readSecret,
    'secretKey does not belong to the prepared key',
  );

  function stillKept(kept: Bytes | undefined): Bytes {
    if (!kept) throw new Error(`${name}: the prepared key was used after clean()`);
    return kept;
  }

  /** What is kept is public, and is a copy that no caller can reach. */
  function readPrepared(): PreparedKey {
    let kept: Bytes | undefined = read(io.prepared);
    return Object.freeze({
      publicKey: read(io.publicKey),
      encapsulate(msg?: Uint8Array) {
        return encapsulatePrepared(stillKept(kept), msg);
      },
      decapsulate(cipherText: Uint8Array, secretKey: Uint8Array) {
        return decapsulatePrepared(stillKept(kept), cipherText, secretKey);
      },
      clean() {
        kept?.fill(0);
        kept = undefined;
      },
    });
  }

  return Object.freeze({
    name,
    info: Object.freeze({ type: 'ml-kem' }),
    lengths: Object.freeze({ ...set.lengths, msgRand: set.lengths.msg }),
    keygen: method('keygen', writeOrDraw.seed, () => ({
      publicKey: read(io.publicKey),
      secretKey: read(io.secretKey),
    })),
    encapsulate: method(
      'encapsulate',
      (publicKey: Uint8Array, msg?: Uint8Array) => {
        write.publicKey(publicKey);
        writeOrDraw.msg(msg);
      },
      readEncapsulation,
      NOT_REDUCED,
    ),
    decapsulate: method(
      'decapsulate',
      writeDecapsulation,
      readSecret,
      'secretKey does not match the hash that it holds',
    ),
    prepare: method('prepare', write.publicKey, readPrepared, NOT_REDUCED),
    keygenPrepared: method('keygenPrepared', writeOrDraw.seed, () => {
      const prepared = readPrepared();
      return { publicKey: prepared.publicKey, secretKey: read(io.secretKey), prepared };
    }),
    getPublicKey(secretKey: Uint8Array) {
      const start = io.publicKey.at - io.secretKey.at;
      return new Uint8Array(requireBytes(name, 'secretKey', secretKey).subarray(start, start + io.publicKey.length));
    },
  });
}
