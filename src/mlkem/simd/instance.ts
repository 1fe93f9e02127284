import type { Bytes } from '../bytes.ts';
import { wasmModule } from './module.ts';

interface Instance {
  readonly memory: Bytes;
  readonly functions: Readonly<Record<string, (argument: number) => number>>;
}

declare const WebAssembly: {
  Instance: new (module: object) => { exports: Instance['functions'] & { memory: { buffer: ArrayBuffer } } };
};

let shared: Instance | undefined;

/** The one instance, made on first use. */
export function instance(): Instance {
  if (shared) return shared;
  try {
    const { memory, ...functions } = new WebAssembly.Instance(wasmModule()).exports;
    return (shared = { memory: new Uint8Array(memory.buffer), functions });
  } catch (cause) {
    throw new Error(`ML-KEM needs WebAssembly with SIMD, which is not available here: ${String(cause)}`, { cause });
  }
}
