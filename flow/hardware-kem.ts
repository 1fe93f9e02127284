/** A core, in a simulator or on a board, as a Kem. The host draws the randomness, since neither has a source of it. */
import { concatBytes, randomBytes } from '@noble/hashes/utils.js';
import type { Answer, Device, Request } from '../hw-gen/mlkem/device.ts';
import { type KemOperation, SEED_BYTES, STATUSES, packetBytes, packetsOf } from '../hw-gen/mlkem/interface.ts';
import { Failure } from '../src/errors.ts';
import type { Kem } from '../src/mlkem/kem.ts';
import { type KemLengths, type KemName, PARAMETER_SETS } from '../src/mlkem/params.ts';

/** A new array with these fields, after checking their lengths. */
export function packetOf(set: KemName, fields: Partial<Record<keyof KemLengths, Uint8Array>>): Uint8Array {
  for (const [what, bytes] of Object.entries(fields)) {
    const due = PARAMETER_SETS[set].lengths[what as keyof KemLengths];
    if (bytes.length !== due) throw new RangeError(`${set}: ${what} has ${bytes.length} bytes, not ${due}`);
  }
  return concatBytes(...Object.values(fields));
}

/** The output packet, moved to an array of its own. Throws unless the command succeeded. */
export function outputOf({ command, set }: Request, { status, output }: Answer): Uint8Array {
  if (status !== 'ok') throw new Failure(`${set} ${command}: ${STATUSES[status]}`);
  const due = packetBytes(packetsOf(command, set).output);
  if (output.length !== due) throw new Failure(`${set} ${command}: the core gave ${output.length} bytes, not ${due}`);
  const packet = new Uint8Array(output);
  output.fill(0);
  return packet;
}

export function deviceKem(device: Device, set: KemName): Kem {
  const { lengths } = PARAMETER_SETS[set];

  /** Returns the output packet, cut in two after `first` bytes. */
  async function perform(command: KemOperation, input: Uint8Array, first: number): Promise<[Uint8Array, Uint8Array]> {
    const request = { command, set, input };
    const output = outputOf(request, await device(request).finally(() => input.fill(0)));
    const parts: [Uint8Array, Uint8Array] = [output.slice(0, first), output.slice(first)];
    output.fill(0);
    return parts;
  }

  return {
    name: set,
    lengths,
    async keygen(seed = randomBytes(lengths.seed)) {
      const [publicKey, secretKey] = await perform('keygen', packetOf(set, { seed }), lengths.publicKey);
      return { publicKey, secretKey };
    },
    async encapsulate(publicKey, msg = randomBytes(lengths.msg)) {
      const [sharedSecret, cipherText] = await perform('encaps', packetOf(set, { publicKey, msg }), SEED_BYTES);
      return { cipherText, sharedSecret };
    },
    async decapsulate(cipherText, secretKey) {
      return (await perform('decaps', packetOf(set, { secretKey, cipherText }), SEED_BYTES))[0];
    },
  };
}
