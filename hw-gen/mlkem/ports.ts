/** The core's ports, and the codes on them. */
import { KEM_NAMES, type KemName } from '../../src/mlkem/params.ts';
import { type Enum, defineEnum } from '../hdl/enum.ts';
import { BIT, type Range, bits, widthOf } from '../hdl/range.ts';
import {
  ALL_COMMANDS,
  KEM_COMMANDS,
  type KemCommand,
  type KemFeatures,
  STATUS_NAMES,
  type Status,
  statusesOf,
} from './interface.ts';

export type Inputs = Record<string, readonly [Range, string]>;
export type Outputs = Record<string, string>;

export const SETS: Enum<KemName> = defineEnum('set', KEM_NAMES);

export function commandCodes({ keySlots }: KemFeatures): Enum<KemCommand> {
  return defineEnum('op', keySlots > 0 ? ALL_COMMANDS : KEM_COMMANDS);
}

export function statusCodes(features: KemFeatures): Enum<Status> {
  return defineEnum('status', STATUS_NAMES.slice(0, STATUS_NAMES.indexOf(statusesOf(features).at(-1)!) + 1));
}

/** What comes with a command, by its name after `cmd_`. */
export function commandFields(features: KemFeatures): Inputs {
  const { keySlots } = features;
  const ops = commandCodes(features);
  return {
    op: [bits(widthOf(ops.range)), ops.doc],
    set: [bits(widthOf(SETS.range)), SETS.doc],
    ...(keySlots > 0 && {
      slot: [bits(Math.max(1, Math.log2(keySlots))), "for a slot's commands: which one"],
      single_use: [BIT, 'when filling a slot: it erases itself after one Decaps'],
      check: [BIT, 'when filling a slot: run the pairwise consistency test'],
      sideload: [BIT, 'for Encaps and Decaps: K leaves by the sideload port'],
    }),
  };
}

export function commandInputs(features: KemFeatures): Inputs {
  const fields = Object.entries(commandFields(features)).map(([name, port]) => [`cmd_${name}`, port]);
  return { cmd_valid: [BIT, 'a command is offered'], ...Object.fromEntries(fields) };
}

export function statusOutputs(features: KemFeatures): Outputs {
  const codes = statusesOf(features).map((name) => `${STATUS_NAMES.indexOf(name)} ${name}`);
  return {
    cmd_ready: 'a command can be taken; low until the last one has been erased',
    done: 'one pulse when a command has ended',
    status: `from done to the next command: ${codes.join(', ')}`,
  };
}

export const ABORT_INPUT: Inputs = { abort: [BIT, 'abandon the command under way, and keep the slots'] };

export const SLOT_OUTPUTS: Outputs = {
  slot_filled: 'a bit for each slot: it holds a key',
  slot_locked: 'a bit for each slot: it cannot be replaced or erased, until reset or zeroize',
  slot_single_use: 'a bit for each slot: its key serves one Decaps',
};
