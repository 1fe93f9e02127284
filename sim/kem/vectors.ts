/** Scenarios for the cases of vector files. */
import { SEED_BYTES } from '../../hw-gen/mlkem/interface.ts';
import { PARAMETER_SETS } from '../../src/mlkem/params.ts';
import { type KemCase, flipped } from '../kem-program.ts';
import { randomBytes } from '../random.ts';
import type { Scenario } from './program.ts';
import { keyFrom, request } from './request.ts';

/** On a core with key slots, a KeyGen and a Decaps whose key has a known seed also go through a slot. */
export function vectorScenario({ set, operation, input, output, status, anyBytes, keySeed }: KemCase): Scenario {
  return (program, random) => {
    const { keySlots } = program.core;
    const { publicKey, secretKey } = PARAMETER_SETS[set].lengths;
    program.randomStalls();
    program.run({ command: operation, set, input, output, anyBytes, fault: status });
    if (keySlots === 0 || status) return;

    const slot = random(keySlots);
    if (keySeed) {
      program.run({ command: 'slot_load', set, slot, input: keySeed });
      program.run({ command: 'slot_decaps', set, slot, input: input.subarray(secretKey), output });
    } else if (operation === 'keygen') {
      // The random port would take some hand-made seeds for stuck, so the seed is loaded.
      program.run({ command: 'slot_load', set, slot, input, output: output!.subarray(0, publicKey) });
      // dk never leaves the slot: a valid ciphertext shows its ŝ, and a wrong one its z.
      const key = keyFrom(set, input, randomBytes(random, SEED_BYTES));
      for (const c of [key.c, flipped(key.c, 0, 0)]) program.run(request('slot_decaps', { ...key, c }, { slot }));
    }
  };
}
