/** The driver's calls for an ML-KEM core. */
import { KEM_NAMES } from '../../../src/mlkem/params.ts';
import type { KemInterface } from '../../block.ts';
import {
  COMMANDS_WITHOUT_SET,
  type KemCommand,
  type KemOperation,
  type Packet,
  SEED_BYTES,
  packetsOf,
} from '../../mlkem/interface.ts';
import { busCommands } from '../kem-peripheral.ts';
import { type Buffer, type Call, type Code, codeOf, joinCode } from './call.ts';
import { selfTestCode } from './self-test.ts';

export const BYTE_ACCESS = `static uint32_t word_at(const uint8_t *bytes) {
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void set_word(uint8_t *bytes, uint32_t word) {
  for (int i = 0; i < 4; i++) bytes[i] = (uint8_t)(word >> 8 * i);
}`;

const FLAGS = 'flags is 0, or any of KF_COMMAND_SINGLE_USE and KF_COMMAND_CHECK.';

const DOCS: Partial<Record<KemCommand, string>> = {
  keygen: 'ML-KEM.KeyGen_internal. d and z must be fresh random bytes.',
  encaps: 'ML-KEM.Encaps_internal, after the check of ek. m must be fresh random bytes.',
  decaps: 'ML-KEM.Decaps_internal, after the check of dk. A wrong c is no error: it gives an unrelated K.',
  slot_keygen: `ML-KEM.KeyGen into a slot, with d and z from the random port. ${FLAGS}`,
  slot_load: `The same from your own seed: a stored one, or fresh random bytes where there is no generator.`,
  slot_ek: "Reads back the ek of a slot's key.",
  slot_decaps: "ML-KEM.Decaps with a slot's key. A wrong c is no error: it gives an unrelated K.",
  random_encaps: 'ML-KEM.Encaps, after the check of ek, with m from the random port.',
  slot_lock: "Keeps a slot's key from being replaced or erased, until a zeroize or a reset.",
  slot_erase: 'Erases a slot that is not locked.',
};

/** The byte strings whose length depends on the parameter set, each with an operation that gives it. */
const SIZED: Record<string, KemOperation> = { ek: 'keygen', dk: 'keygen', c: 'encaps' };

const lengthOf = (name: string): string => (name in SIZED ? `KF_${name.toUpperCase()}_BYTES(set)` : `${SEED_BYTES}`);

function buffersOf(packet: Packet): Buffer[] {
  return Object.keys(packet).map((name) => ({
    name,
    declaration: name in SIZED ? `uint8_t *${name}` : `uint8_t ${name}[${SEED_BYTES}]`,
    bytes: lengthOf(name),
  }));
}

function callOf(command: KemCommand, sideload: boolean): Call {
  const { input, output } = packetsOf(command, KEM_NAMES[0], sideload);
  const numbers = [
    {
      name: 'set',
      taken: !COMMANDS_WITHOUT_SET.includes(command),
      check: 'HAS_SET(set)',
      field: 'KF_COMMAND_SET(set)',
    },
    { name: 'slot', taken: command.startsWith('slot_'), check: 'HAS_SLOT(slot)', field: 'KF_COMMAND_SLOT(slot)' },
    {
      name: 'flags',
      taken: command === 'slot_keygen' || command === 'slot_load',
      check: '!(flags & ~(KF_COMMAND_SINGLE_USE | KF_COMMAND_CHECK))',
      field: 'flags',
    },
  ].filter(({ taken }) => taken);
  return {
    name: sideload ? `${command}_sideload` : command,
    doc: sideload ? 'The same, but K leaves by the sideload port.' : DOCS[command]!,
    numbers: numbers.map(({ name }) => name),
    inputs: buffersOf(input),
    outputs: buffersOf(output),
    checks: numbers.map(({ check }) => check),
    command: [
      `KF_COMMAND_OP(KF_OP_${command.toUpperCase()})`,
      ...numbers.map(({ field }) => field),
      ...(sideload ? ['KF_COMMAND_SIDELOAD'] : []),
    ],
  };
}

export function kemCalls(kem: KemInterface): Call[] {
  return busCommands(kem).flatMap((command) => {
    const canSideload = kem.keySlots > 0 && 'K' in packetsOf(command, KEM_NAMES[0]).output;
    return [callOf(command, false), ...(canSideload ? [callOf(command, true)] : [])];
  });
}

const SLOT_STATE = 'int kf_slot_state(uintptr_t base, unsigned slot, unsigned *state)';

const SLOT_CODE: Code = {
  declarations: `/* Sets *state to 0 for an empty slot, and otherwise to some of these. */
#define KF_SLOT_FILLED 1u
#define KF_SLOT_LOCKED 2u
#define KF_SLOT_SINGLE_USE 4u
${SLOT_STATE};`,
  definitions: `#define HAS_SLOT(slot) ((slot) < KF_FEATURES_KEY_SLOTS_VALUE)

${SLOT_STATE} {
  *state = 0;
  if (!HAS_SLOT(slot)) return KF_BAD_ARGUMENT;
  /* A dead bus would show empty slots, or locked ones. */
  const uint32_t slots = READ(KF_SLOTS);
  if (READ(KF_SLOTS) != slots || kf_probe(base)) return KF_BUS_FAULT;
  if (KF_SLOTS_FILLED_OF(slots) >> slot & 1) *state |= KF_SLOT_FILLED;
  if (KF_SLOTS_LOCKED_OF(slots) >> slot & 1) *state |= KF_SLOT_LOCKED;
  if (KF_SLOTS_SINGLE_USE_OF(slots) >> slot & 1) *state |= KF_SLOT_SINGLE_USE;
  return 0;
}`,
};

export function kemCode(kem: KemInterface): Code {
  const sizes = Object.entries(SIZED).map(([name, operation]) => {
    const choices = KEM_NAMES.map((set, code) => `(set) == ${code} ? ${packetsOf(operation, set).output[name]}u : `);
    return `#define ${lengthOf(name)} (${choices.join('')}0u)`;
  });
  const sets = {
    declarations: `/* The lengths of FIPS 203's byte strings. set is a KF_SET_ code.\n * Buffers need no alignment, but those aligned to 4 bytes move faster. */\n${sizes.join('\n')}`,
    definitions: `#define HAS_SET(set) ((set) < ${KEM_NAMES.length} && (KF_FEATURES_SETS_VALUE >> (set) & 1))`,
  };
  return joinCode([sets, kem.keySlots > 0 ? SLOT_CODE : {}, ...kemCalls(kem).map(codeOf), selfTestCode(kem)]);
}
