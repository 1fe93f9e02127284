/** Anything that runs a core's packets, be it a simulator or a board, as a Kem. */
import { concatBytes, randomBytes } from '@noble/hashes/utils.js';
import { Failure, UsageError } from '../../src/errors.ts';
import type { Kem } from '../../src/mlkem/kem.ts';
import { type KemLengths, type KemName, PARAMETER_SETS } from '../../src/mlkem/params.ts';
import type { KemInterface } from '../block.ts';
import type { Core } from '../generate.ts';
import { type KemOperation, SEED_BYTES, STATUSES, type Status, packetBytes, packetsOf } from '../mlkem/interface.ts';

export interface Answer {
  readonly status: Status;
  readonly output: Uint8Array;
  /** From the first input word to the last output word. */
  readonly cycles: number;
}

export type Device = (operation: KemOperation, set: KemName, input: Uint8Array) => Promise<Answer>;

/** It fits every board. */
export const DEFAULT_KEM = 'mlkem-small';

export function requireKem(core: Core): KemInterface {
  if (core.interface.kind === 'kem') return core.interface;
  throw new UsageError(`${core.top} is not a complete ML-KEM core: choose mlkem-small or mlkem-fast`);
}

/** The host draws the randomness, since the cores have no source of it. */
export function deviceKem(device: Device, name: KemName): Kem {
  const { lengths } = PARAMETER_SETS[name];

  /** Returns the output packet, cut in two after `first` bytes. */
  async function perform(
    operation: KemOperation,
    fields: Partial<Record<keyof KemLengths, Uint8Array>>,
    first: number,
  ): Promise<[Uint8Array, Uint8Array]> {
    for (const [what, bytes] of Object.entries(fields)) {
      const due = lengths[what as keyof KemLengths];
      if (bytes.length !== due) throw new RangeError(`${name}: ${what} has ${bytes.length} bytes, not ${due}`);
    }
    const input = concatBytes(...Object.values(fields));
    const { status, output } = await device(operation, name, input).finally(() => input.fill(0));
    if (status !== 'ok') throw new Failure(`${name} ${operation}: ${STATUSES[status]}`);
    const due = packetBytes(packetsOf(operation, name).output);
    if (output.length !== due)
      throw new Failure(`${name} ${operation}: the core gave ${output.length} bytes, not ${due}`);
    const parts: [Uint8Array, Uint8Array] = [
      new Uint8Array(output.subarray(0, first)),
      new Uint8Array(output.subarray(first)),
    ];
    output.fill(0);
    return parts;
  }

  return {
    name,
    lengths,
    async keygen(seed = randomBytes(lengths.seed)) {
      const [publicKey, secretKey] = await perform('keygen', { seed }, lengths.publicKey);
      return { publicKey, secretKey };
    },
    async encapsulate(publicKey, msg = randomBytes(lengths.msg)) {
      const [sharedSecret, cipherText] = await perform('encaps', { publicKey, msg }, SEED_BYTES);
      return { cipherText, sharedSecret };
    },
    async decapsulate(cipherText, secretKey) {
      return (await perform('decaps', { secretKey, cipherText }, SEED_BYTES))[0];
    },
  };
}
