import { describe, expect, test } from 'vitest';
import { atLeast } from '../../hw-gen/hdl/logic.ts';
import { partOf, redefine, stuck } from '../../hw-gen/hdl/variant.ts';
import { type ConfigInput, generate } from '../../hw-gen/index.ts';
import { broken, expectToPass, simulate } from '../support/hardware.ts';

const ONE_SET = { generator: 'mlkem', engines: 1, sets: ['ML-KEM-512'] } as const;

test.each<ConfigInput>([
  { generator: 'mlkem', slices: 4, butterflies: 1, keySlots: 2 },
  { ...ONE_SET, keySlots: 1, operations: ['keygen', 'decaps'] },
  { ...ONE_SET, keySlots: 1, operations: ['keygen'] },
])('%j passes every case', async (config) => {
  const { simulators, eraseCycles } = await expectToPass(generate(config), 'verilator');
  expect(simulators[0]!.notRun).toEqual([]);
  expect(eraseCycles).toBeLessThanOrEqual(4000);
});

describe('with two slots', () => {
  const core = generate({ ...ONE_SET, keySlots: 2 });
  const part = (suffix: string) => partOf(core.module, suffix);
  const failureOf = async (faulty, only: string) =>
    (await simulate(faulty, 'verilator', { only })).failures[0]?.message;

  test('the core gives no X, in Icarus', async () => {
    expect((await expectToPass(core, 'icarus')).passed).toBe(2);
  });

  // The judge looks at the output and the slot's flags before the status, so no ek left and the slot stayed empty.
  test('the pairwise test finds an adder that is broken', async () => {
    expect(await failureOf(broken(core, stuck(part('_adder'), 'sum0', 0)), 'ML-KEM-512-pairwise')).toMatch(
      /slot_load, check\): the status is inconsistent, expected ok$/,
    );
  });

  // These faults do not hide each other, so they share one build.
  const unruly = () =>
    broken(
      core,
      stuck(part('_key_slots'), 'locked', 0),
      stuck(part('_random_monitor'), 'has_previous', 0),
      stuck(part('_control'), 'cmd_sideload', 0),
      stuck(part('_control'), 'abandoned', 0),
    );
  test.each([
    ['a lock that does not hold', 'slot-locking', /slot_load, slot \d, single use\): after status ok/],
    ['a stuck random port that is not noticed', 'random-port-random_encaps', /the status is ok, expected random/],
    [
      'K on the output in spite of sideload',
      'ML-KEM-512-slots',
      /sideload\): the out stream gave 100 beats, expected 96/,
    ],
    ['an abort that is ignored', 'abort-in-slot_ek', /the output went on after abort/],
  ])('%s is caught', async (_, only, message) => {
    expect(await failureOf(unruly(), only)).toMatch(message);
  });

  test('slots that share their words are caught', async () => {
    const faulty = broken(core, stuck(part('_key_slots'), 'key_area', 1));
    expect(await failureOf(faulty, 'separate-slots')).toMatch(/slot_decaps, slot \d\): byte \d is/);
  });

  test('a spent key that stays in its RAM is caught', async () => {
    const faulty = broken(
      core,
      redefine(part('_key_slots'), 'discards_key', (old, net) => old.and(net('reads').not())),
    );
    expect(await failureOf(faulty, 'erased-after-slot_decaps')).toMatch(
      /^after slot_decaps \(ML-KEM-512\), the state .*words\[/,
    );
  });

  test("a secret outside its slot is not taken for the slot's own", async () => {
    const skipsSome = (old, net) =>
      old.and(
        net('clearing')
          .and(atLeast(net('block'), 12))
          .not(),
      );
    const faulty = broken(core, redefine(part('_writer'), 'writing', skipsSome));
    expect(await failureOf(faulty, 'ML-KEM-512-erased-around-slot')).toMatch(/^after slot_load, the state .*words\[/);
  });
});
