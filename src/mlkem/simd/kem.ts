/** ML-KEM on WebAssembly SIMD. This file only moves bytes in and out: generator/ writes the code that runs. */
import type { SyncKem } from '../kem.ts';
import { type KemLengths, type KemName, PARAMETER_SETS } from '../params.ts';
import { wasmBinary } from './binary.ts';
import { type Operation, type Region, WORK_BYTES, layoutOf } from './layout.ts';

type Bytes = Uint8Array<ArrayBuffer>;

/** A `SyncKem` with the types and the extras of `@noble/post-quantum`. */
export interface SimdKem extends SyncKem {
  readonly info: { readonly type: 'ml-kem' };
  readonly lengths: KemLengths & { readonly msgRand: number };
  readonly keygen: (seed?: Uint8Array) => { publicKey: Bytes; secretKey: Bytes };
  readonly encapsulate: (publicKey: Uint8Array, msg?: Uint8Array) => { cipherText: Bytes; sharedSecret: Bytes };
  readonly decapsulate: (cipherText: Uint8Array, secretKey: Uint8Array) => Bytes;
  readonly getPublicKey: (secretKey: Uint8Array) => Bytes;
}

interface Instance {
  readonly memory: Bytes;
  readonly functions: Readonly<Record<string, () => number>>;
}

// TypeScript declares WebAssembly only along with the DOM.
declare const WebAssembly: {
  Module: new (binary: Bytes) => object;
  Instance: new (module: object) => { exports: Instance['functions'] & { memory: { buffer: ArrayBuffer } } };
};

let shared: Instance | undefined;

/** The one instance, made on first use. */
export function instance(): Instance {
  if (shared) return shared;
  try {
    const { memory, ...functions } = new WebAssembly.Instance(new WebAssembly.Module(wasmBinary())).exports;
    return (shared = { memory: new Uint8Array(memory.buffer), functions });
  } catch (cause) {
    throw new Error(`ML-KEM needs WebAssembly with SIMD, which is not available here: ${String(cause)}`, { cause });
  }
}

export function simdKem(name: KemName): SimdKem {
  const set = PARAMETER_SETS[name];
  const io = layoutOf(set);

  function checked(what: keyof KemLengths, bytes: Uint8Array): Uint8Array {
    // Unlike instanceof, this holds for arrays from another frame or vm context too.
    if (!ArrayBuffer.isView(bytes) || bytes[Symbol.toStringTag] !== 'Uint8Array') {
      throw new TypeError(`${name}: ${what} must be a Uint8Array`);
    }
    const { length } = io[what];
    if (bytes.length !== length) throw new RangeError(`${name}: ${what} has ${bytes.length} bytes, not ${length}`);
    return bytes;
  }

  const read = ({ at, length }: Region): Bytes => instance().memory.slice(at, at + length);
  const write = (what: keyof KemLengths, bytes: Uint8Array): void =>
    instance().memory.set(checked(what, bytes), io[what].at);

  function writeOrDraw(what: 'seed' | 'msg', bytes: Uint8Array | undefined): void {
    const { at, length } = io[what];
    if (bytes !== undefined) write(what, bytes);
    // Never drawn ahead: a machine that is cloned or restored would then repeat a secret.
    else crypto.getRandomValues(instance().memory.subarray(at, at + length));
  }

  function requireAccepted(fault: string): void {
    if (instance().memory[io.accepted.at] === 0) throw new Error(`${name}: ${fault}`);
  }

  /** Makes a method that wipes the memory however it ends. */
  function method<A, B, Result>(
    operation: Operation,
    writeArguments: (a: A, b: B) => void,
    readResult: () => Result,
  ): (a: A, b?: B) => Result {
    const exported = `${name} ${operation}`;
    return (a, b) => {
      const { memory, functions } = instance();
      let used = WORK_BYTES;
      try {
        writeArguments(a, b!);
        used = functions[exported]!();
        return readResult();
      } finally {
        memory.fill(0, 0, used);
      }
    };
  }

  return Object.freeze({
    name,
    info: Object.freeze({ type: 'ml-kem' }),
    lengths: Object.freeze({ ...set.lengths, msgRand: set.lengths.msg }),
    keygen: method(
      'keygen',
      (seed?: Uint8Array) => writeOrDraw('seed', seed),
      () => ({ publicKey: read(io.publicKey), secretKey: read(io.secretKey) }),
    ),
    encapsulate: method(
      'encapsulate',
      (publicKey: Uint8Array, msg?: Uint8Array) => {
        write('publicKey', publicKey);
        writeOrDraw('msg', msg);
      },
      () => {
        requireAccepted('publicKey has a coefficient that is not below q');
        return { cipherText: read(io.cipherText), sharedSecret: read(io.sharedSecret) };
      },
    ),
    decapsulate: method(
      'decapsulate',
      (cipherText: Uint8Array, secretKey: Uint8Array) => {
        write('cipherText', cipherText);
        write('secretKey', secretKey);
      },
      () => {
        requireAccepted('secretKey does not match the hash that it holds');
        return read(io.sharedSecret);
      },
    ),
    getPublicKey(secretKey: Uint8Array) {
      const start = io.publicKey.at - io.secretKey.at;
      return new Uint8Array(checked('secretKey', secretKey).subarray(start, start + io.publicKey.length));
    },
  });
}
