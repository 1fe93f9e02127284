import { expect, test } from 'vitest';
import { bits } from '../../hw-gen/hdl/range.ts';
import { anyValue, redefine } from '../../hw-gen/hdl/variant.ts';
import { type ConfigInput, generate } from '../../hw-gen/index.ts';
import { ALL_COMMANDS, type KemCommand } from '../../hw-gen/mlkem/interface.ts';
import { broken } from '../support/hardware.ts';
import { SELF_TEST_FAILED, startHost } from './host.ts';

const SMALL = { generator: 'mlkem', slices: 4, butterflies: 1 } as const;
const [FIRST_BEAT, LAST_BEAT] = [0x10, 0x20];

/** The host's `sabotage` names a command, and whether one bit of its first or its last output beat is flipped. */
function sabotaged(config: ConfigInput) {
  const core = generate(config);
  const flip = redefine(core.module, 'machine_out_data', (old, net, m) => {
    const choice = anyValue(m, bits(8));
    const taken = net('cmd_valid').and(net('control_cmd_ready'));
    const chosen = m.register('is_sabotaged', net('cmd_op').equals(choice.low(4)), { enable: taken });
    const first = m.register('is_first_beat', taken, { enable: taken.or(net('machine_out_valid')) });
    return old.xor(chosen.and(first.and(choice.bit(4)).or(net('machine_out_last').and(choice.bit(5)))));
  });
  return broken(core, flip);
}

test.each<[Partial<ConfigInput>, set: number, KemCommand[]]>([
  [{ keySlots: 1 }, 0, ['keygen', 'encaps', 'decaps', 'slot_load', 'slot_ek', 'slot_decaps']],
  [{ sets: ['ML-KEM-768', 'ML-KEM-1024'], operations: ['encaps', 'decaps'] }, 2, ['encaps', 'decaps']],
  [{ sets: ['ML-KEM-512'], operations: ['decaps'] }, 0, ['decaps']],
])('with %j, the self-test passes, and fails when any one command is broken', async (options, set, commands) => {
  const host = await startHost(sabotaged({ ...SMALL, ...options } as ConfigInput), 'wishbone', { dawdling: false });
  for (const command of commands) {
    for (const beat of [FIRST_BEAT, LAST_BEAT]) {
      await host.configure({ sabotage: ALL_COMMANDS.indexOf(command) | beat });
      expect((await host.call('self_test', [set])).result, command).toBe(SELF_TEST_FAILED);
    }
  }
  await host.configure({ sabotage: 0 });
  expect((await host.call('self_test', [set])).result).toBe(0);
});
