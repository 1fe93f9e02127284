/** Calling the module: arguments in, results out, and the memory wiped. */
import { type Bytes, requireBytes } from '../bytes.ts';
import { type KemLengths, type KemName, PARAMETER_SETS } from '../params.ts';
import { instance } from './instance.ts';
import { type Layout, type Operation, type Region, WORK_BYTES, layoutOf } from './layout.ts';

export const NOT_REDUCED = 'publicKey has a coefficient that is not below q';

export const read = ({ at, length }: Region): Bytes => instance().memory.slice(at, at + length);

type Writer = (bytes: Uint8Array) => void;

/** A region of the memory, looked up on first use: there is no instance before. */
export function viewOf({ at, length }: Region): () => Bytes {
  let view: Bytes | undefined;
  return () => (view ??= instance().memory.subarray(at, at + length));
}

interface Calls {
  readonly io: Layout;
  readonly write: Readonly<Record<'publicKey' | 'secretKey' | 'cipherText', Writer>>;
  /** These draw random bytes if they are given none. */
  readonly writeOrDraw: Readonly<Record<'seed' | 'msg', (bytes?: Uint8Array) => void>>;
  /**
   * Makes a method that wipes the memory however it ends. What `writeArguments` returns is passed to the operation.
   * `fault` is the error if the key fails its check.
   */
  readonly method: <A, B, C, Result>(
    operation: Operation,
    writeArguments: (a: A, b: B, c: C) => number | void,
    readResult: (a: A, b: B) => Result,
    fault?: string,
  ) => (a?: A, b?: B, c?: C) => Result;
}

export function callsOf(name: KemName): Calls {
  const io = layoutOf(PARAMETER_SETS[name]);

  function writer(what: keyof KemLengths): Writer {
    const { at, length } = io[what];
    return (bytes) => instance().memory.set(requireBytes(name, what, bytes, length), at);
  }

  function writerOrDrawer(what: 'seed' | 'msg'): (bytes?: Uint8Array) => void {
    const [write, view] = [writer(what), viewOf(io[what])];
    return (bytes) => {
      if (bytes !== undefined) write(bytes);
      // Never drawn ahead: a machine that is cloned or restored would then repeat a secret.
      else crypto.getRandomValues(view());
    };
  }

  return {
    io,
    write: { publicKey: writer('publicKey'), secretKey: writer('secretKey'), cipherText: writer('cipherText') },
    writeOrDraw: { seed: writerOrDrawer('seed'), msg: writerOrDrawer('msg') },
    method(operation, writeArguments, readResult, fault) {
      let run: ((argument: number) => number) | undefined;
      return (a, b, c) => {
        const { memory, functions } = instance();
        run ??= functions[`${name} ${operation}`]!;
        let used = WORK_BYTES;
        try {
          used = run(writeArguments(a!, b!, c!) ?? 0);
          if (fault && memory[io.accepted.at] === 0) throw new Error(`${name}: ${fault}`);
          return readResult(a!, b!);
        } finally {
          memory.fill(0, 0, used);
        }
      };
    },
  };
}
