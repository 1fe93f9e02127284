/** What a complete core must do, command by command. The cryptography is @noble/post-quantum's. */
import { concatBytes } from '@noble/hashes/utils.js';
import {
  COMMANDS_WITHOUT_SET,
  KEM_OPERATIONS,
  type KemFeatures,
  SEED_BYTES,
  type Status,
  commandsOf,
} from '../../hw-gen/mlkem/interface.ts';
import { type KemName, PARAMETER_SETS } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import { ORACLES, decapsulation } from '../kem-program.ts';
import type { SlotFlags } from '../packet-log.ts';
import { type Request, isFill } from './request.ts';

interface Slot {
  key?: { readonly set: KemName; readonly ek: Uint8Array; readonly dk: Uint8Array; readonly singleUse: boolean };
  locked: boolean;
}

/** What comes of a command that nothing interrupts. */
export interface Prediction {
  readonly status: Status;
  readonly output: Uint8Array;
  readonly sideload: Uint8Array;
  /** The most that it draws from the random port, and exactly that if it succeeds. */
  readonly randomBytes: number;
}

const NOTHING = new Uint8Array();
const RANDOM_BYTES: Partial<Record<Request['command'], number>> = {
  slot_keygen: 2 * SEED_BYTES,
  random_encaps: SEED_BYTES,
};

/** The pairwise test runs all three operations. */
export const canCheck = ({ operations }: KemFeatures): boolean => operations.length === KEM_OPERATIONS.length;

export class KemModel {
  readonly #features: KemFeatures;
  #slots: Slot[] = [];

  constructor(features: KemFeatures) {
    this.#features = features;
    this.clear();
  }

  get flags(): SlotFlags {
    const bits = (isSet: (slot: Slot) => unknown): number =>
      this.#slots.reduce((word, slot, i) => (isSet(slot) ? word | (1 << i) : word), 0);
    return {
      filled: bits(({ key }) => key),
      locked: bits(({ locked }) => locked),
      singleUse: bits(({ key }) => key?.singleUse),
    };
  }

  clear(): void {
    this.#slots = times(this.#features.keySlots, () => ({ locked: false }));
  }

  /** Why the command does not start, and so changes nothing. */
  #refusal({ command, set, slot: index = 0, check }: Request): Status | undefined {
    const { sets } = this.#features;
    const slot = this.#slots[index];
    if (!commandsOf(this.#features).includes(command)) return 'unsupported';
    if (!COMMANDS_WITHOUT_SET.includes(command) && !(set && sets.includes(set))) return 'unsupported';
    if (!command.startsWith('slot_')) return undefined;
    if (!slot || (isFill(command) && check && !canCheck(this.#features))) return 'unsupported';
    if (isFill(command) || command === 'slot_erase') return slot.locked ? 'locked' : undefined;
    return slot.key && (command === 'slot_lock' || slot.key.set === set) ? undefined : 'empty';
  }

  /** K, if there is one, and the rest of the output. */
  #results({ command, set, slot = 0, input = NOTHING, random = NOTHING }: Request): {
    K?: Uint8Array;
    rest?: Uint8Array;
  } {
    const held = this.#slots[slot]?.key;
    const keygen = (seed: Uint8Array): Record<'publicKey' | 'secretKey', Uint8Array> => ORACLES[set!].keygen(seed);
    switch (command) {
      case 'keygen': {
        const { publicKey, secretKey } = keygen(input);
        return { rest: concatBytes(publicKey, secretKey) };
      }
      case 'slot_keygen':
      case 'slot_load':
        return { rest: keygen(command === 'slot_load' ? input : random).publicKey };
      case 'slot_ek':
        return { rest: held!.ek };
      case 'encaps':
      case 'random_encaps': {
        const ek = input.subarray(0, PARAMETER_SETS[set!].lengths.publicKey);
        const m = command === 'encaps' ? input.subarray(ek.length) : random;
        const { sharedSecret, cipherText } = ORACLES[set!].encapsulate(ek, m);
        return { K: sharedSecret, rest: cipherText };
      }
      case 'decaps':
      case 'slot_decaps':
        return { K: decapsulation(set!, command === 'decaps' ? input : concatBytes(held!.dk, input)).output };
      default:
        return {};
    }
  }

  predict(request: Request): Prediction {
    const refusal = this.#refusal(request);
    const status = refusal ?? request.fault ?? 'ok';
    const randomBytes = refusal ? 0 : (RANDOM_BYTES[request.command] ?? 0);
    if (status !== 'ok') return { status, output: NOTHING, sideload: NOTHING, randomBytes };
    const { K = NOTHING, rest = NOTHING } = request.output ? { rest: request.output } : this.#results(request);
    const [inOutput, sideload] = request.sideload ? [NOTHING, K] : [K, NOTHING];
    return { status, output: concatBytes(inOutput, rest), sideload, randomBytes };
  }

  /** Follows the core: whether an abort came in time is known only from the status. */
  apply(request: Request, status: Status | undefined): void {
    const { command, set, slot: index = 0, singleUse = false, input, random } = request;
    if (this.#refusal(request)) return;
    const slot = this.#slots[index]!;
    if (command === 'zeroize') this.clear();
    else if (command === 'slot_lock') slot.locked = true;
    else if (isFill(command) && status === 'ok') {
      const { publicKey: ek, secretKey: dk } = ORACLES[set!].keygen(command === 'slot_load' ? input : random);
      slot.key = { set: set!, ek, dk, singleUse };
    } else if (isFill(command) || command === 'slot_erase' || (command === 'slot_decaps' && slot.key!.singleUse))
      slot.key = undefined;
  }
}
