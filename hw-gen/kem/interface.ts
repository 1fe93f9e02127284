/** What the ML-KEM cores show to the outside. A code is a position in these lists. */
import { type KemName, PARAMETER_SETS } from '../../src/mlkem/params.ts';

export const KEM_OPERATIONS = ['keygen', 'encaps', 'decaps'] as const;
export type KemOperation = (typeof KEM_OPERATIONS)[number];

export const KEM_COMMANDS = [...KEM_OPERATIONS, 'zeroize'] as const;
export type KemCommand = (typeof KEM_COMMANDS)[number];

export const STATUSES = {
  ok: 'success',
  short: 'the input ended too early',
  long: 'the input was too long',
  modulus: 'ek has a coefficient that is not below q (FIPS 203, section 7.2)',
  hash: 'dk does not match the hash that it holds (FIPS 203, section 7.3)',
  unsupported: 'this core was generated without that operation or parameter set',
} as const;
export type Status = keyof typeof STATUSES;
export const STATUS_NAMES = Object.keys(STATUSES) as Status[];

/** The byte strings of a packet, in order, with their lengths. */
export type Packet = Readonly<Record<string, number>>;

export const SEED_BYTES = 32;

export function packetsOf(operation: KemOperation, set: KemName): Record<'input' | 'output', Packet> {
  const { publicKey: ek, secretKey: dk, cipherText: c } = PARAMETER_SETS[set].lengths;
  const packets: Record<KemOperation, Record<'input' | 'output', Packet>> = {
    keygen: { input: { d: SEED_BYTES, z: SEED_BYTES }, output: { ek, dk } },
    encaps: { input: { ek, m: SEED_BYTES }, output: { K: SEED_BYTES, c } },
    decaps: { input: { dk, c }, output: { K: SEED_BYTES } },
  };
  return packets[operation];
}

export function packetBytes(packet: Packet): number {
  return Object.values(packet).reduce((sum, bytes) => sum + bytes, 0);
}
