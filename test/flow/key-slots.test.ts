/** The host's use of key slots, on a model of a core. backends.test.ts has the real one. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeySlots } from '../../flow/key-slots.ts';
import { KEMS } from '../../src/mlkem/index.ts';

const SET = 'ML-KEM-512';
const kem = KEMS[SET];

function modelCore(count) {
  const core = { keys: new Map(), log: [], faults: [] };
  const answer = (status, output = new Uint8Array()) => ({ status, output, cycles: 1 });
  async function device({ command, input, slot }) {
    expect(slot).toBeLessThan(count);
    core.log.push(`${command} ${slot}`);
    if (core.faults.shift()) throw new Error('the cable was pulled');
    const secretKey = core.keys.get(slot);
    core.keys.delete(slot);
    if (command === 'slot_erase') return answer('ok');
    if (command === 'slot_decaps') return secretKey ? answer('ok', kem.decapsulate(input, secretKey)) : answer('empty');
    const pair = kem.keygen(input);
    core.keys.set(slot, pair.secretKey);
    return answer('ok', pair.publicKey);
  }
  return { core, slots: new KeySlots(device, count) };
}

async function expectToWork(key) {
  const { cipherText, sharedSecret } = kem.encapsulate(key.publicKey);
  expect(await key.decapsulate(cipherText)).toEqual(sharedSecret);
}

test("a key takes one load and one Decaps, is then spent, and leaves the caller's seed alone", async () => {
  const { core, slots } = modelCore(2);
  const seed = new Uint8Array(64).fill(7);
  const key = await slots.keygen(SET, seed);
  await expectToWork(key);
  await expect(expectToWork(key)).rejects.toThrow('single use');
  await slots.close();
  expect(core.log).toEqual(['slot_load 0', 'slot_decaps 0']);
  expect(key.publicKey).toEqual(kem.keygen(seed).publicKey);
});

test('with more keys than slots, resets and abandoned keys, every Decaps is right and no key is left', async () => {
  const steps = fc.array(
    fc.tuple(fc.constantFrom('new', 'new', 'use', 'destroy', 'forget', 'reset', 'wait'), fc.nat()),
    { size: 'medium' },
  );
  const property = fc.asyncProperty(fc.constantFrom(1, 2, 4), steps, async (count, script) => {
    const { core, slots } = modelCore(count);
    const live = [];
    const running: Promise<void>[] = [];
    for (const [step, pick] of script) {
      if (step === 'new') live.push(await slots.keygen(SET));
      else if (step === 'reset') core.keys.clear();
      else if (step === 'wait') await Promise.all(running);
      else if (live.length > 0) {
        const [key] = live.splice(pick % live.length, 1);
        if (step === 'use') running.push(expectToWork(key));
        if (step === 'destroy') key.destroy();
      }
    }
    await Promise.all(running);
    await slots.close();
    expect(core.keys.size).toBe(0);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a key that is destroyed, or whose Decaps never reached the core, is erased without waiting for close', async () => {
  const { core, slots } = modelCore(4);
  const [abandoned, unlucky, kept] = [await slots.keygen(SET), await slots.keygen(SET), await slots.keygen(SET)];
  core.faults.push(true);
  await expect(expectToWork(unlucky)).rejects.toThrow('the cable was pulled');
  abandoned.destroy();
  await expectToWork(kept);
  expect(core.keys.size).toBe(0);
});
