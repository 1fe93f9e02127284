import { concatBytes } from '@noble/hashes/utils.js';
import { expect, test } from 'vitest';
import { generate } from '../../hw-gen/index.ts';
import { ORACLES } from '../../sim/kem-program.ts';
import { randomBytes, seededRandom } from '../../sim/random.ts';
import { buildSystem } from '../../sim/soc/system.ts';
import { quiet } from '../support/hardware.ts';
import { cryptoKemProgram, needsSocTools } from './rig.ts';

needsSocTools();

test.each([
  { design: 'mlkem-fast', set: 'ML-KEM-512', optimization: 's' },
  { design: 'mlkem-fast', set: 'ML-KEM-768', optimization: '2' },
  { design: 'mlkem-vault', set: 'ML-KEM-1024', optimization: '3' },
  { design: 'mlkem-vault', set: 'ML-KEM-768', optimization: '2', fromPort: true },
] as const)('%j: crypto_kem agrees with noble, fails closed and leaves no coins behind', async (choice) => {
  const { design, set, optimization, fromPort = false } = choice;
  const [core, noble, random] = [generate(design), ORACLES[set], seededRandom(1, set)];
  const [seed, m, spareM, spareSeed] = [64, 32, 32, 64].map((length) => randomBytes(random, length));
  const macro = core.top.toUpperCase();
  const defines = {
    [`${macro}_PARAMETER_SET`]: set.replace('ML-KEM-', ''),
    ...(fromPort && { [`${macro}_RANDOM_PORT`]: 1 }),
  };
  const program = { ...(await cryptoKemProgram(core, 'crypto_kem.c', '0x40000000', defines)), optimization };
  const stimulus = fromPort
    ? { input: concatBytes(seed, spareSeed), random: concatBytes(m, spareM) }
    : { input: concatBytes(seed, m, spareM, spareSeed) };
  const sent = [...(await (await buildSystem(core, 'wishbone', quiet)).run(program, stimulus)).sent];

  const coins = Buffer.concat([seed, m, spareM, spareSeed]);
  const nextCall = () => {
    const [stack, result, secret] = sent.splice(0, 3).map((bytes) => Buffer.from(bytes));
    const leaked = [...coins.keys()].filter((at) => at % 4 === 0 && stack.includes(coins.subarray(at, at + 4)));
    expect(leaked).toEqual([]);
    return [result.readInt32LE(), Uint8Array.from(secret)];
  };
  const { publicKey, secretKey } = noble.keygen(seed);
  const { cipherText, sharedSecret } = noble.encapsulate(publicKey, m);
  expect(nextCall()).toEqual([0, secretKey]);
  expect(nextCall()).toEqual([0, sharedSecret]);
  expect(sent.splice(0, 2)).toEqual([publicKey, cipherText]);
  expect(nextCall()).toEqual([0, sharedSecret]);
  expect(nextCall()).toEqual([0, noble.decapsulate(cipherText.with(0, cipherText[0] ^ 1), secretKey)]);
  for (const length of [32, 32, secretKey.length]) expect(nextCall()).toEqual([-1, new Uint8Array(length)]);
});
