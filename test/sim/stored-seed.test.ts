import { expect, test } from 'vitest';
import { generate } from '../../hw-gen/generate.ts';
import { rtlDevice } from '../../sim/rtl-device.ts';
import { fromPkcs8, ml_kem512, toPem, toPkcs8 } from '../../src/mlkem/index.ts';
import { SLOT_CORE } from '../support/board.ts';
import { quiet } from '../support/hardware.ts';

test('a seed that the software stored loads into a key slot, and is the same key there', async () => {
  const stored = toPem(toPkcs8(ml_kem512, { seed: Uint8Array.from({ length: 64 }, (_, i) => 3 * i) }));
  const { kem, seed, publicKey, secretKey } = fromPkcs8(stored);
  const device = await rtlDevice(generate(SLOT_CORE), quiet);
  const inSlot = async (command, input) =>
    new Uint8Array((await device({ command, set: kem.name, slot: 1, input })).output);

  const ek = await inSlot('slot_load', seed);
  // A ciphertext that is rejected gives a secret that depends on z, which ek does not.
  const invalid = new Uint8Array(kem.lengths.cipherText);
  expect([ek, await inSlot('slot_decaps', invalid)]).toEqual([publicKey, kem.decapsulate(invalid, secretKey)]);
});
