/** What a core can be asked for, and the conditions by which one program serves several requests. */
import type { Condition } from '../../machine/program.ts';
import { KEM_OPERATIONS, type KemCommand, type KemFeatures, commandsOf } from '../interface.ts';

export interface Request {
  readonly command: KemCommand;
  readonly check: boolean;
  readonly sideload: boolean;
}

export const FILLS_SLOT: readonly KemCommand[] = ['slot_keygen', 'slot_load'];
export const READS_SLOT: readonly KemCommand[] = ['slot_ek', 'slot_decaps'];
const GIVES_SECRET: readonly KemCommand[] = ['encaps', 'decaps', 'slot_decaps', 'random_encaps'];

/** A command ignores the flags that mean nothing to it. */
export function requestOf(command: KemCommand, check = false, sideload = false): Request {
  return {
    command,
    check: check && FILLS_SLOT.includes(command),
    sideload: sideload && GIVES_SECRET.includes(command),
  };
}

/** The plainest request for each command comes first. */
export function requestsOf(features: KemFeatures): Request[] {
  const plain = commandsOf(features).map((command) => requestOf(command));
  if (features.keySlots === 0) return plain;
  const flagged = plain.map(({ command }) => requestOf(command, true, true));
  const canCheck = features.operations.length === KEM_OPERATIONS.length;
  return [...plain, ...flagged.filter(({ check, sideload }) => sideload || (check && canCheck))];
}

function whenCommand(name: string, ...commands: KemCommand[]): Condition<Request> {
  return { name, holds: ({ command }) => commands.includes(command) };
}

export const USES_SLOT: Condition<Request> = whenCommand('uses_slot', ...FILLS_SLOT, ...READS_SLOT);
export const DRAWS_SEED: Condition<Request> = whenCommand('draws_seed', 'slot_keygen', 'random_encaps');
export const TESTS_KEY: Condition<Request> = { name: 'tests_key', holds: ({ check }) => check };
export const SIDELOADS: Condition<Request> = { name: 'sideloads', holds: ({ sideload }) => sideload };

/** The algorithms, in the order in which the pairwise consistency test runs them. */
export const ROUTINES = [...KEM_OPERATIONS, 'read_ek'] as const;
export type Routine = (typeof ROUTINES)[number];

const ROUTINE_OF: Partial<Record<KemCommand, Routine>> = {
  keygen: 'keygen',
  encaps: 'encaps',
  decaps: 'decaps',
  slot_keygen: 'keygen',
  slot_load: 'keygen',
  slot_ek: 'read_ek',
  slot_decaps: 'decaps',
  random_encaps: 'encaps',
};

export function routinesOf({ command, check }: Request): readonly Routine[] {
  const own = ROUTINE_OF[command];
  return check ? ROUTINES : own ? [own] : [];
}
