/** Runs in Chromium, bundled. */
import { ml_kem768 as noble } from '@noble/post-quantum/ml-kem.js';
import sodium from 'libsodium-wrappers';
import { type Times, interleave } from '../../src/evaluation/interleave.ts';
import { type KemStep, held, kemExperiment, libsodium, seeded } from '../../src/evaluation/kem-experiment.ts';
import type { SimdKem } from '../../src/mlkem/kem.ts';

export type PageTimes = [backend: string, Times<KemStep>][];

export async function measure(kem: SimdKem, rounds: number): Promise<PageTimes> {
  const contenders = {
    simd: kem,
    noble,
    'simd-held': held(kem),
    'simd-seeded': seeded(kem),
    libsodium: await libsodium(sodium),
  };
  const experiments = Object.values(contenders).map(kemExperiment);
  // A page has no CPU clock, so the elapsed time stands in for it.
  Object.assign(globalThis, { process: { cpuUsage: () => ({ user: 1000 * performance.now(), system: 0 }) } });
  await interleave(experiments, rounds);
  return Object.keys(contenders).map((backend, i) => [backend, experiments[i]!.times()]);
}
