/** Compiles the module. workerd forbids that, so its build replaces this file with an import (tools/mlkem-bundle.ts). */
import { wasmBinary } from './binary.ts';

// TypeScript declares WebAssembly only along with the DOM.
declare const WebAssembly: { Module: new (binary: Uint8Array) => object };

const SIMD_PREFIX = 0xfd;
const Q15MULR_SAT = [0x82, 0x01];
const RELAXED_Q15MULR = [0x91, 0x02];

/**
 * Swaps `i16x8.q15mulr_sat_s` for its relaxed form, which is one instruction on x86-64 instead of five. They can differ
 * only if both factors are −2^15, and one of ours is always a constant that is not. A test shows that nothing else changes.
 */
export function relax(binary: Uint8Array): Uint8Array {
  const relaxed = new Uint8Array(binary);
  for (let at = 0; (at = relaxed.indexOf(SIMD_PREFIX, at) + 1) > 0;) {
    if (relaxed[at] === Q15MULR_SAT[0] && relaxed[at + 1] === Q15MULR_SAT[1]) relaxed.set(RELAXED_Q15MULR, at);
  }
  return relaxed;
}

export function wasmModule(): object {
  const binary = wasmBinary();
  try {
    return new WebAssembly.Module(relax(binary));
  } catch {
    // The engine has no relaxed SIMD, as in Node 20.
    return new WebAssembly.Module(binary);
  }
}
