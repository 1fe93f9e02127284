/** What `soc` times on each kind of core: a program of sim/firmware, its inputs, and the answers that it must give. */
import { concatBytes } from '@noble/hashes/utils.js';
import type { EngineInterface, KemInterface } from '../../hw-gen/block.ts';
import { KEM_OPERATIONS, SEED_BYTES } from '../../hw-gen/mlkem/interface.ts';
import { inverseNtt, multiplyNtts, ntt } from '../../src/mlkem/model/poly.ts';
import { KEM_NAMES, type KemName, N, Q } from '../../src/mlkem/params.ts';
import { ORACLES } from '../kem-program.ts';
import { type Random, randomBytes } from '../random.ts';
import type { Program } from './firmware.ts';
import type { Stimulus } from './system.ts';

export interface Workload extends Stimulus {
  /** It first sends the cycle counter, as read around each step, and then the answers. */
  readonly source: string;
  readonly defines: Program['defines'];
  /** The steps' names, in order. One that the core does not have is undefined. */
  readonly steps: readonly (string | undefined)[];
  readonly answers: Readonly<Record<string, Uint8Array>>;
  /** Where the answers come from. */
  readonly oracle: string;
}

const hasDefines = (every: readonly string[], some: readonly string[]): Program['defines'] =>
  Object.fromEntries(every.map((name) => [`HAS_${name.toUpperCase()}`, some.includes(name)]));

export interface KemChoices {
  readonly set: KemName;
  readonly calls: 'fastest' | 'plain';
  readonly unaligned: boolean;
}

export function kemWorkload({ operations, keySlots }: KemInterface, choices: KemChoices, random: Random): Workload {
  const { set, calls, unaligned } = choices;
  const [seed, m] = [randomBytes(random, 2 * SEED_BYTES), randomBytes(random, SEED_BYTES)];
  const { publicKey: ek, secretKey: dk } = ORACLES[set].keygen(seed);
  const { cipherText: c, sharedSecret } = ORACLES[set].encapsulate(ek, m);
  const absent = KEM_OPERATIONS.filter((name) => !operations.includes(name));
  const exchanged = { c, 'K from Encaps': sharedSecret, 'K from Decaps': sharedSecret };
  const common = {
    defines: {
      SET: KEM_NAMES.indexOf(set),
      MISALIGNMENT: unaligned ? 1 : 0,
      ...hasDefines(KEM_OPERATIONS, operations),
    },
    steps: KEM_OPERATIONS.map((name) => (absent.includes(name) ? undefined : name)),
    oracle: '@noble/post-quantum',
  };
  if (calls === 'fastest' && keySlots > 0 && absent.length === 0)
    return { ...common, source: 'mlkem_slot.c', random: concatBytes(seed, m), answers: { ek, ...exchanged } };

  const outputs = { keygen: [ek, dk], encaps: [c, sharedSecret], decaps: [sharedSecret] };
  const input = concatBytes(seed, m, ...absent.flatMap((name) => outputs[name]));
  return { ...common, source: 'mlkem.c', input, answers: { ek, dk, ...exchanged } };
}

export function productWorkload({ commands }: EngineInterface, unaligned: boolean, random: Random): Workload {
  const draw = (): number[] => Array.from({ length: N }, () => random(Q));
  const bytesOf = (poly: readonly number[]): Uint8Array => Uint8Array.from(poly.flatMap((x) => [x & 0xff, x >> 8]));
  const [a, b] = [draw(), draw()];
  return {
    source: 'ntt.c',
    // An array of uint16_t can be no further from a word's boundary.
    defines: { MISALIGNMENT: unaligned ? 2 : 0, ...hasDefines(['product', 'ntt2'], commands) },
    input: bytesOf([...a, ...b]),
    steps: ['load', 'compute', 'unload'],
    answers: { product: bytesOf(inverseNtt(multiplyNtts(ntt(a), ntt(b)))) },
    oracle: 'the reference model',
  };
}
