/** What is proved about a core's key slots. */
import type { KemInterface } from '../../hw-gen/block.ts';
import type { Module } from '../../hw-gen/hdl/module.ts';
import { signal } from '../../hw-gen/hdl/signal.ts';
import { partOf, redefine, stuck } from '../../hw-gen/hdl/variant.ts';
import { ALL_COMMANDS } from '../../hw-gen/mlkem/interface.ts';
import type { Proof } from './model.ts';

export function keySlotProof(core: Module, { keySlots }: KemInterface): Proof {
  const [control, slots] = [partOf(core, '_control'), partOf(core, '_key_slots')];
  const codes = ALL_COMMANDS.map((name, code) => `F_${name.toUpperCase()} = ${code}`);
  return {
    name: 'key-slots',
    claim:
      'a command reaches only the slot that it names, a lock holds, and all but the kept keys is erased before the next command',
    parts: [[control, 'key_slots'], [slots]],
    settings: `localparam F_SLOTS = ${keySlots}, ${codes.join(', ')};`,
    faults: {
      'ignores a lock': stuck(control, 'slots_locked', 0),
      'reads an empty slot': stuck(control, 'slots_empty', 0),
      'gives a slot to every command': redefine(slots, 'reaches_slot', () => signal(1)),
      'erases one key area after reset': stuck(control, 'slots_erase_again', 0),
    },
  };
}
