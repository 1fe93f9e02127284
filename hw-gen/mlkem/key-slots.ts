/** What each key slot holds, who may change it, and which key area of the store a command reaches. */
import { times } from '../../src/times.ts';
import { constant } from '../hdl/constant.ts';
import { all, any, firstOf, pack } from '../hdl/logic.ts';
import { type Module, defineModule } from '../hdl/module.ts';
import { BIT } from '../hdl/range.ts';
import { between } from '../hdl/sequential.ts';
import { type Signal, mux } from '../hdl/signal.ts';
import type { KemFeatures } from './interface.ts';
import { SLOT_OUTPUTS, commandCodes, commandFields } from './ports.ts';
import { FILLS_SLOT, READS_SLOT } from './program/requests.ts';
import { UNSLOTTED_AREA, keyAreas } from './units/store.ts';

type Input = 'op' | 'set' | 'slot' | 'single_use' | 'accepted' | 'succeeded' | 'erased';

export function keySlots(prefix: string, features: KemFeatures): Module {
  const { op, set, slot, single_use } = commandFields(features);
  const ops = commandCodes(features);
  const areas = keyAreas(features.keySlots);
  const spec = {
    name: `${prefix}_key_slots`,
    doc: "The slots' state. A slot counts as filled only between the successful end of its KeyGen and the start of its erasure.",
    inputs: {
      op: op!,
      set: set!,
      slot: slot!,
      single_use: single_use!,
      accepted: [BIT, 'the command above is carried out; it stays until the core is ready again'] as const,
      succeeded: [BIT, 'its programs have ended without an error'] as const,
      erased: [BIT, 'the erase program has ended'] as const,
    },
    outputs: {
      absent: 'the command names a slot that the core lacks',
      empty: 'it needs a key that the slot does not hold',
      locked: 'it would change a slot that is locked',
      key_area: 'the key area that the store gives to the programs',
      discards_key: 'the erase program must clear that area too',
      erase_again: 'another key area is still to be erased',
      ...SLOT_OUTPUTS,
    },
  };
  return defineModule<string, string>(spec, (m, ports) => {
    const inputs = ports as Record<Input, Signal>;
    const { accepted } = inputs;
    const fills = m.wire('fills', ops.is(inputs.op, ...FILLS_SLOT));
    const reads = m.wire('reads', ops.is(inputs.op, ...READS_SLOT));
    const [locks, erases] = [ops.is(inputs.op, 'slot_lock'), ops.is(inputs.op, 'slot_erase')];
    const reachesSlot = m.wire('reaches_slot', any(fills, reads, erases));
    const zeroizing = m.wire('zeroizing', accepted.and(ops.is(inputs.op, 'zeroize')));

    const slots = times(features.keySlots, (i) => {
      m.comment(`Slot ${i}.`);
      const named = m.wire(`names${i}`, inputs.slot.equals(i));
      const starts = m.wire(`starts${i}`, accepted.and(named));
      const singleUse = m.state(`single_use${i}`, BIT);
      const spent = ops.is(inputs.op, 'slot_decaps').and(singleUse);
      const emptying = m.wire(`emptying${i}`, zeroizing.or(starts.and(any(fills, erases, spent))));
      const filling = m.wire(`filling${i}`, all(inputs.succeeded, named, fills));
      const changes = { enable: filling.or(emptying), reset: 0 };
      m.update(singleUse, inputs.succeeded.and(inputs.single_use), changes);
      return {
        named,
        singleUse,
        ofSet: m.register(`set${i}`, mux(inputs.succeeded, inputs.set, 0), changes).equals(inputs.set),
        filled: m.register(`filled${i}`, inputs.succeeded, changes),
        locked: between(m, m.state(`locked${i}`, BIT), starts.and(locks), zeroizing),
      };
    });
    const ofNamed = (flag: (each: (typeof slots)[number]) => Signal): Signal =>
      any(...slots.map((each) => each.named.and(flag(each))));
    const filled = m.wire(
      'named_is_filled',
      ofNamed((each) => each.filled),
    );

    m.comment('Reset and zeroize erase every key area, from the last one down.');
    const unslotted = constant('unslotted_area', UNSLOTTED_AREA, 'the key area of the commands that use no slot');
    const area = m.state('key_area', areas);
    const sweeping = m.state('sweeping', BIT);
    const again = m.wire('erase_again', sweeping.and(area.equals(unslotted).not()));
    const stepping = m.wire('stepping', inputs.erased.and(again));
    const following = firstOf(
      [
        [stepping, area.subtract(1).assume(areas)],
        [zeroizing, Number(areas.max)],
        [reachesSlot, inputs.slot.add(UNSLOTTED_AREA + 1).assume(areas)],
      ],
      unslotted,
    );
    m.update(area, following, { enable: accepted.or(stepping), reset: Number(areas.max) });
    m.update(sweeping, mux(accepted, zeroizing, again), { enable: accepted.or(inputs.erased), reset: 1 });
    const flags = (flag: (each: (typeof slots)[number]) => Signal): Signal => pack(slots.map(flag), 1);
    return {
      absent: reachesSlot.or(locks).and(any(...slots.map((each) => each.named)).not()),
      empty: any(reads.and(ofNamed((each) => each.filled.and(each.ofSet)).not()), locks.and(filled.not())),
      locked: fills.or(erases).and(ofNamed((each) => each.locked)),
      key_area: area,
      discards_key: m.register('discards_key', reachesSlot.and(filled).not()),
      erase_again: again,
      slot_filled: flags((each) => each.filled),
      slot_locked: flags((each) => each.locked),
      slot_single_use: flags((each) => each.singleUse),
    };
  });
}
