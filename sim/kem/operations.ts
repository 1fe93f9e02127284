/** Scenarios for the commands that every core has, with good inputs and with bad ones. */
import { KEM_OPERATIONS, type KemCommand, SEED_BYTES } from '../../hw-gen/mlkem/interface.ts';
import { KEM_NAMES, type KemName, N, PARAMETER_SETS, Q } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import { flipped } from '../kem-program.ts';
import { randomBytes, shuffled } from '../random.ts';
import type { Scenario } from './program.ts';
import { randomKey, request } from './request.ts';

/** Each operation once, for the smallest set. */
export const sample: Scenario = (program, random) => {
  const key = randomKey(program.core.sets[0]!, random);
  program.stalls(10, 10);
  for (const operation of program.core.operations) program.run(request(operation, key));
};

/** A new key for each set, its operations mixed with the other sets'. Every other ciphertext has a bit flipped. */
export const mixedOperations: Scenario = (program, random) => {
  const { sets, operations } = program.core;
  const requests = sets.flatMap((set) => {
    const key = randomKey(set, random);
    const c = random(2) ? flipped(key.c, random(key.c.length), random(8)) : key.c;
    return operations.map((operation) => request(operation, { ...key, c }));
  });
  for (const each of shuffled(random, requests)) {
    program.randomStalls();
    program.run(each);
  }
};

export function wrongLengths(set: KemName, command: KemCommand): Scenario {
  return (program, random) => {
    const { wordBytes } = program;
    const key = randomKey(set, random);
    const good = request(command, key);
    const { length } = good.input!;
    program.stalls(10, 10);
    if (command === 'slot_decaps') program.run(request('slot_load', key));
    for (const bytes of [wordBytes, length / 2, length - wordBytes, length + wordBytes, 2 * length]) {
      const input = Buffer.concat([good.input!, randomBytes(random, length)]).subarray(0, bytes);
      program.run({ ...good, input, fault: bytes < length ? 'short' : 'long' });
    }
    program.run(good);
  };
}

export function withCoefficient(bytes: Uint8Array, index: number, value: number): Uint8Array {
  const copy = Buffer.from(bytes);
  const [at, shift] = [3 * (index >> 1), 12 * (index & 1)];
  copy.writeUIntLE((copy.readUIntLE(at, 3) & ~(0xfff << shift)) | (value << shift), at, 3);
  return copy;
}

/** The first and the last coefficient, and one in each lane. */
export function badModulus(set: KemName, command: KemCommand): Scenario {
  return (program, random) => {
    const key = randomKey(set, random);
    const count = N * PARAMETER_SETS[set].k;
    for (const [i, index] of [0, 4 * random(count / 4) + 1, 4 * random(count / 4) + 2, count - 1].entries()) {
      const ek = withCoefficient(key.ek, index, i === 1 ? 0xfff : Q);
      program.run(request(command, { ...key, ek }, { fault: 'modulus', sideload: program.core.keySlots > 0 && i > 1 }));
    }
    program.run(request(command, key));
  };
}

export function badHash(set: KemName): Scenario {
  return (program, random) => {
    const key = randomKey(set, random);
    const h = key.dk.length - 2 * SEED_BYTES;
    for (const [i, index] of [h - key.ek.length, h - 1, h, h + SEED_BYTES - 1].entries()) {
      const dk = flipped(key.dk, index, random(8));
      program.run(request('decaps', { ...key, dk }, { fault: 'hash', sideload: program.core.keySlots > 0 && i > 1 }));
    }
    // Section 7.3 does not check ŝ: ByteDecode reduces it.
    program.run(request('decaps', { ...key, dk: withCoefficient(key.dk, random(N), 0xfff) }));
    program.run(request('decaps', key));
  };
}

/**
 * Flips the lowest bit of a coefficient, which leaves the decrypted message as it was, so that only comparing that
 * byte shows the change: at both ends of each polynomial, and in each part of a word.
 */
export function rejections(set: KemName, command: KemCommand): Scenario {
  return (program, random) => {
    const key = randomKey(set, random);
    const { k, du, dv } = PARAMETER_SETS[set];
    const ends = times(k + 1, (i) => [i * N * du, i * N * du + (N - 1) * (i < k ? du : dv)]).flat();
    if (command === 'slot_decaps') program.run(request('slot_load', key));
    for (const bit of [...ends, ...times(4, (i) => (2 * i + 1) * du)])
      program.run(request(command, { ...key, c: flipped(key.c, bit >> 3, bit & 7) }));
  };
}

export const unsupportedOperations: Scenario = (program, random) => {
  const { sets, operations } = program.core;
  const input = randomBytes(random, 2 * SEED_BYTES);
  program.run({ command: 'keygen', input });
  for (const set of KEM_NAMES) {
    const absent = KEM_OPERATIONS.filter((operation) => !sets.includes(set) || !operations.includes(operation));
    for (const command of absent) program.run({ command, set, input });
  }
  program.run({ command: 'zeroize' });
};
