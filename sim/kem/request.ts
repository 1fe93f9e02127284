/** A command to a complete core, with all that goes with it. */
import { concatBytes } from '@noble/hashes/utils.js';
import { type KemCommand, SEED_BYTES, type Status } from '../../hw-gen/mlkem/interface.ts';
import type { KemName } from '../../src/mlkem/params.ts';
import { ORACLES } from '../kem-program.ts';
import { type Random, randomBytes } from '../random.ts';
import type { Moment } from '../script.ts';

export interface Request {
  readonly command: KemCommand;
  /** Without it, the code that no set has. */
  readonly set?: KemName;
  readonly slot?: number;
  readonly singleUse?: boolean;
  readonly check?: boolean;
  readonly sideload?: boolean;
  readonly input?: Uint8Array;
  /** What the random port offers, and how many cycles after the command it starts to. */
  readonly random?: Uint8Array;
  readonly randomDelay?: number;
  /** What is wrong with `input` or `random`. */
  readonly fault?: Status;
  /** An answer from elsewhere than noble. With `anyBytes`, only its length is known. */
  readonly output?: Uint8Array;
  readonly anyBytes?: boolean;
  readonly interruption?: Interruption;
}

export interface Interruption {
  readonly by: 'abort' | 'reset';
  readonly at: Moment;
}

/** A key pair, and an encapsulation under it. */
export interface Key extends Readonly<Record<'seed' | 'ek' | 'dk' | 'm' | 'c', Uint8Array>> {
  readonly set: KemName;
}

export function keyFrom(set: KemName, seed: Uint8Array, m: Uint8Array): Key {
  const { publicKey: ek, secretKey: dk } = ORACLES[set].keygen(seed);
  return { set, seed, ek, dk, m, c: ORACLES[set].encapsulate(ek, m).cipherText };
}

export function randomKey(set: KemName, random: Random, d = randomBytes(random, SEED_BYTES)): Key {
  return keyFrom(set, concatBytes(d, randomBytes(random, SEED_BYTES)), randomBytes(random, SEED_BYTES));
}

export const isFill = (command: KemCommand): boolean => command === 'slot_keygen' || command === 'slot_load';

/** The command with the inputs that it takes from this key. */
export function request(command: KemCommand, { set, seed, ek, dk, m, c }: Key, rest: Partial<Request> = {}): Request {
  const inputs: Partial<Record<KemCommand, Partial<Request>>> = {
    keygen: { input: seed },
    encaps: { input: concatBytes(ek, m) },
    decaps: { input: concatBytes(dk, c) },
    slot_keygen: { random: seed },
    slot_load: { input: seed },
    slot_decaps: { input: c },
    random_encaps: { input: ek, random: m },
  };
  return { command, set, ...inputs[command], ...rest };
}
