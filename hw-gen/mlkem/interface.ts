/** What the ML-KEM cores show to the outside. A code is a position in these lists. */
import { type KemName, PARAMETER_SETS } from '../../src/mlkem/params.ts';

export const KEM_OPERATIONS = ['keygen', 'encaps', 'decaps'] as const;
export type KemOperation = (typeof KEM_OPERATIONS)[number];

/** The commands of every core. */
export const KEM_COMMANDS: readonly KemCommand[] = [...KEM_OPERATIONS, 'zeroize'];

/** The commands that a core with key slots adds, each with the operation that it needs. */
export const SLOT_COMMANDS = {
  slot_keygen: 'keygen',
  slot_load: 'keygen',
  slot_ek: 'keygen',
  slot_decaps: 'decaps',
  random_encaps: 'encaps',
  slot_lock: 'keygen',
  slot_erase: 'keygen',
} as const satisfies Record<string, KemOperation>;
export type SlotCommand = keyof typeof SLOT_COMMANDS;

export type KemCommand = KemOperation | 'zeroize' | SlotCommand;
export const ALL_COMMANDS: readonly KemCommand[] = [...KEM_COMMANDS, ...(Object.keys(SLOT_COMMANDS) as SlotCommand[])];

/** These ignore `cmd_set`. */
export const COMMANDS_WITHOUT_SET: readonly KemCommand[] = ['zeroize', 'slot_lock', 'slot_erase'];

/** What a core can do. */
export interface KemFeatures {
  readonly sets: readonly KemName[];
  readonly operations: readonly KemOperation[];
  readonly keySlots: number;
}

export function commandsOf({ operations, keySlots }: Omit<KemFeatures, 'sets'>): KemCommand[] {
  const withSlots = Object.entries(SLOT_COMMANDS).filter(([, needed]) => keySlots > 0 && operations.includes(needed));
  return [...operations, 'zeroize', ...withSlots.map(([name]) => name as SlotCommand)];
}

/** How long the random port may go without a word. */
export const RANDOM_TIMEOUT_CYCLES = 65_536;
/** The random port counts as stuck once this many bits in a row have repeated the word before. */
export const RANDOM_STUCK_BITS = 64;

export const STATUSES = {
  ok: 'success',
  short: 'the input ended too early',
  long: 'the input was too long',
  modulus: 'ek has a coefficient that is not below q (FIPS 203, section 7.2)',
  hash: 'dk does not match the hash that it holds (FIPS 203, section 7.3)',
  unsupported: 'this core was generated without that operation, parameter set or slot',
  aborted: 'the command was abandoned',
  zeroized: 'no command has ended since the last zeroize',
  empty: 'the slot holds no key of that parameter set',
  locked: 'the slot is locked',
  random: 'the random port stalled or stuck',
  inconsistent: 'the new key failed the pairwise consistency test',
} as const;
export type Status = keyof typeof STATUSES;
export const STATUS_NAMES = Object.keys(STATUSES) as Status[];

/** The statuses that a core gives. `zeroized` is a bus front end's alone. */
export function statusesOf({ keySlots }: Pick<KemFeatures, 'keySlots'>): Status[] {
  const names = keySlots > 0 ? STATUS_NAMES : STATUS_NAMES.slice(0, STATUS_NAMES.indexOf('aborted'));
  return names.filter((name) => name !== 'zeroized');
}

/** The byte strings of a packet, in order, with their lengths. An empty one is not sent at all. */
export type Packet = Readonly<Record<string, number>>;

export const SEED_BYTES = 32;

/** With `sideload`, K leaves by the sideload port instead. */
export function packetsOf(command: KemCommand, set: KemName, sideload = false): Record<'input' | 'output', Packet> {
  const { publicKey: ek, secretKey: dk, cipherText: c } = PARAMETER_SETS[set].lengths;
  const seed = { d: SEED_BYTES, z: SEED_BYTES };
  const secret: Packet = sideload ? {} : { K: SEED_BYTES };
  const none = { input: {}, output: {} };
  const packets: Record<KemCommand, Record<'input' | 'output', Packet>> = {
    keygen: { input: seed, output: { ek, dk } },
    encaps: { input: { ek, m: SEED_BYTES }, output: { ...secret, c } },
    decaps: { input: { dk, c }, output: secret },
    zeroize: none,
    slot_keygen: { input: {}, output: { ek } },
    slot_load: { input: seed, output: { ek } },
    slot_ek: { input: {}, output: { ek } },
    slot_decaps: { input: { c }, output: secret },
    random_encaps: { input: { ek }, output: { ...secret, c } },
    slot_lock: none,
    slot_erase: none,
  };
  return packets[command];
}

export function packetBytes(packet: Packet): number {
  return Object.values(packet).reduce((sum, bytes) => sum + bytes, 0);
}
