/**
 * Single-use keys in a core's slots, so that dk never leaves the core. The host keeps each key's seed until the key is
 * used. A key that has lost its slot, to a newer key or because the board was reset, is then loaded again.
 */
import { randomBytes } from '@noble/hashes/utils.js';
import pLimit from 'p-limit';
import type { Device, Request } from '../hw-gen/mlkem/device.ts';
import { UsageError } from '../src/errors.ts';
import type { SingleUseKey } from '../src/mlkem/kem.ts';
import { type KemName, PARAMETER_SETS } from '../src/mlkem/params.ts';
import { times } from '../src/times.ts';
import { outputOf, packetOf } from './hardware-kem.ts';

/** How often a Decaps loads its key again when it finds the slot empty. */
const MAX_RELOADS = 2;

interface Key {
  readonly set: KemName;
  readonly seed: Uint8Array;
}

export class KeySlots {
  readonly #device: Device;
  readonly #all: readonly number[];
  /** The keys that may be in a slot, the oldest first. */
  readonly #held = new Map<Key, number>();
  readonly #inTurn = pLimit(1);

  constructor(device: Device, count: number) {
    this.#device = device;
    this.#all = times(count, (slot) => slot);
  }

  async keygen(set: KemName, seed?: Uint8Array): Promise<SingleUseKey> {
    const key = { set, seed: seed ? packetOf(set, { seed }) : randomBytes(PARAMETER_SETS[set].lengths.seed) };
    let usable = true;
    const destroy = (): void => {
      usable = false;
      void this.#discard(key);
    };
    const publicKey = await this.#inTurn(() => this.#load(key)).catch((error: unknown) => {
      destroy();
      throw error;
    });
    const decapsulate = async (cipherText: Uint8Array): Promise<Uint8Array> => {
      if (!usable) throw new UsageError('this key is for a single use, and has been used or destroyed');
      const input = packetOf(set, { cipherText });
      usable = false;
      return this.#inTurn(() => this.#decapsulate(key, input)).finally(destroy);
    };
    return { publicKey, decapsulate, destroy };
  }

  /** Erases the slots, once the operations that were already asked for have ended. */
  async close(): Promise<void> {
    const keys = await this.#inTurn(() => [...this.#held.keys()]);
    await Promise.all(keys.map((key) => this.#inTurn(() => this.#erase(key))));
  }

  /** Takes a free slot, or else the oldest key's: a key that was forgotten never blocks another. */
  async #load(key: Key): Promise<Uint8Array> {
    const used = [...this.#held.values()];
    const slot = this.#all.find((each) => !used.includes(each)) ?? used[0]!;
    for (const [other, place] of this.#held) if (place === slot) this.#held.delete(other);
    this.#held.set(key, slot);
    const request: Request = { command: 'slot_load', set: key.set, input: key.seed, slot };
    return outputOf(request, await this.#device(request));
  }

  async #decapsulate(key: Key, input: Uint8Array): Promise<Uint8Array> {
    for (let reloads = 0; ; reloads++) {
      if (!this.#held.has(key)) await this.#load(key);
      const request: Request = { command: 'slot_decaps', set: key.set, input, slot: this.#held.get(key) };
      const answer = await this.#device(request);
      if (answer.status === 'ok' || answer.status === 'empty') this.#held.delete(key);
      if (answer.status !== 'empty' || reloads === MAX_RELOADS) return outputOf(request, answer);
    }
  }

  async #erase(key: Key): Promise<void> {
    const slot = this.#held.get(key);
    if (slot === undefined) return;
    this.#held.delete(key);
    // Nobody waits for this. A board that fails is zeroized before its next operation.
    await this.#device({ command: 'slot_erase', set: key.set, input: new Uint8Array(), slot }).catch(() => {});
  }

  #discard(key: Key): Promise<void> {
    return this.#inTurn(() => {
      key.seed.fill(0);
      return this.#erase(key);
    });
  }
}
