/** The cases for a complete core. Commands and cases follow each other with no reset. */
import type { KemInterface } from '../hw-gen/block.ts';
import type { StateElement } from '../hw-gen/hdl/state.ts';
import { type KemCommand, RANDOM_TIMEOUT_CYCLES, commandsOf } from '../hw-gen/mlkem/interface.ts';
import { times } from '../src/times.ts';
import type { KemVector } from './kem-program.ts';
import { erasedAfter, erasedAroundSlot, erasedByZeroize } from './kem/erasure.ts';
import { interrupted } from './kem/interruptions.ts';
import { canCheck } from './kem/model.ts';
import * as plain from './kem/operations.ts';
import { KemProgram, type Scenario } from './kem/program.ts';
import * as slots from './kem/slots.ts';
import { constantTime, heldTiming, timing } from './kem/timing.ts';
import { vectorScenario } from './kem/vectors.ts';
import { NO_KEY_PORTS, QUEUE_BEATS, logStateTask } from './packet-program.ts';
import { seededRandom, shuffled } from './random.ts';
import { streamConnections } from './script.ts';
import { type Case, type Suite, TIMING_CASE, benchHeaders } from './suite.ts';

const SAMPLE_CASE = 'sample';
const VECTORS_IN_EVERY_SIMULATOR = 6;
const KEY_PORTS = [
  'abort',
  ...['valid', 'ready', 'data'].map((signal) => `random_${signal}`),
  ...['valid', 'ready', 'data', 'last'].map((signal) => `sideload_${signal}`),
  ...['filled', 'locked', 'single_use'].map((flag) => `slot_${flag}`),
];

/** A core with narrow words takes some 30 times as long, so it gets fewer repeats of the same kind. */
const isSlow = ({ wordBytes }: KemInterface): boolean => wordBytes < 8;
/** Roughly, one operation's cycles. */
const longest = (core: KemInterface): number => (isSlow(core) ? 100_000 : 3000);

function headersOf(top: string, core: KemInterface, state: readonly StateElement[]): Suite['headers'] {
  const { wordBytes, keySlots } = core;
  const settings = { BEAT_BITS: 8 * wordBytes, QUEUE: QUEUE_BEATS, PATIENCE: 20 * longest(core) };
  const ports = ['in_data', 'in_last', 'done', 'status'];
  if (keySlots === 0) {
    const connections = streamConnections({ cmd_op: 2, cmd_set: 2 }, ...ports);
    return benchHeaders(
      top,
      { ...settings, ...NO_KEY_PORTS.settings },
      connections,
      NO_KEY_PORTS.tieOff + logStateTask(state),
    );
  }
  const fields = {
    cmd_op: 4,
    cmd_set: 2,
    cmd_slot: Math.max(1, Math.log2(keySlots)),
    cmd_single_use: 1,
    cmd_check: 1,
    cmd_sideload: 1,
  };
  return benchHeaders(
    top,
    { ...settings, PATIENCE: settings.PATIENCE + RANDOM_TIMEOUT_CYCLES, STATUS_BITS: 4, SLOT_FLAGS: keySlots },
    streamConnections(fields, ...ports, ...KEY_PORTS),
    logStateTask(state),
  );
}

type Scenarios = (readonly [name: string, scenario: Scenario])[];

/** Those of the commands that the core has. */
function usable(core: KemInterface, ...commands: readonly KemCommand[]): KemCommand[] {
  return commands.filter((command) => commandsOf(core).includes(command));
}

function operationScenarios(core: KemInterface, randomCases: number): Scenarios {
  const { sets, operations } = core;
  return [
    [TIMING_CASE, timing],
    ...operations.map((operation) => [`reset-in-${operation}`, interrupted(operation, 'reset', isSlow(core))] as const),
    ...sets.flatMap((set): Scenarios => [
      ...operations.map((operation) => [`${set}-${operation}-length`, plain.wrongLengths(set, operation)] as const),
      ...usable(core, 'encaps').map((command) => [`${set}-modulus`, plain.badModulus(set, command)] as const),
      ...usable(core, 'decaps').flatMap((command): Scenarios => [
        [`${set}-hash`, plain.badHash(set)],
        [`${set}-rejection`, plain.rejections(set, command)],
      ]),
      [
        `${set}-constant-time`,
        constantTime(
          set,
          operations.map((command) => ({ command })),
        ),
      ],
    ]),
    ...times(randomCases, (i) => [`random-${i + 1}`, plain.mixedOperations] as const),
  ];
}

function slotScenarios(core: KemInterface, randomCases: number): Scenarios {
  const { sets, operations } = core;
  const each = (prefix: string, commands: KemCommand[], scenario: (command: KemCommand) => Scenario): Scenarios =>
    usable(core, ...commands).map((command) => [`${prefix}-${command}`, scenario(command)]);
  const held: KemCommand[] = ['slot_keygen', 'slot_load', 'slot_ek', 'slot_decaps', 'random_encaps'];
  const timed = [
    ...usable(core, ...held).map((command) => ({ command, sideload: command === 'random_encaps' })),
    ...(canCheck(core) ? [{ command: 'slot_keygen', check: true } as const] : []),
  ];
  return [
    ['held-timing', heldTiming],
    ['slot-refusals', slots.refusals],
    ['slot-locking', slots.locking],
    ['abort-ignored', slots.unstoppable],
    ['single-use', slots.singleUse],
    ['separate-slots', slots.separateSlots],
    ...each('random-port', ['slot_keygen', 'random_encaps'], slots.randomPort),
    ...each('abort-in', [...operations, ...held], (command) => interrupted(command, 'abort', isSlow(core))),
    ...each('reset-in', held, (command) => interrupted(command, 'reset', isSlow(core))),
    ...sets.flatMap((set): Scenarios => [
      [`${set}-slots`, slots.slotCommands(set)],
      ...(canCheck(core) ? [[`${set}-pairwise`, slots.pairwiseTest(set)] as const] : []),
    ]),
    ...(isSlow(core) ? sets.slice(0, 1) : sets).flatMap((set): Scenarios => [
      ...each(`${set}-length`, ['slot_load', 'slot_decaps', 'random_encaps'], (command) =>
        plain.wrongLengths(set, command),
      ),
      ...each(`${set}-modulus`, ['random_encaps'], (command) => plain.badModulus(set, command)),
      ...each(`${set}-rejection`, ['slot_decaps'], (command) => plain.rejections(set, command)),
      [`${set}-held-constant-time`, constantTime(set, timed)],
    ]),
    ...times(randomCases, (i) => [`random-slots-${i + 1}`, slots.mixedSlots(longest(core))] as const),
  ];
}

function erasureScenarios(core: KemInterface): Scenarios {
  const commands = usable(core, ...core.operations, 'slot_keygen', 'slot_load', 'slot_decaps', 'random_encaps');
  const slotSets = core.keySlots === 0 ? [] : core.sets.slice(isSlow(core) ? -1 : 0);
  return [
    ['zeroize', erasedByZeroize],
    ...commands.map((command) => [`erased-after-${command}`, erasedAfter(command, isSlow(core) ? 2 : 8)] as const),
    ...slotSets.map((set) => [`${set}-erased-around-slot`, erasedAroundSlot(set)] as const),
  ];
}

export function kemSuite(
  top: string,
  core: KemInterface,
  state: readonly StateElement[],
  randomCases: number,
  vectors: readonly KemVector[],
): Suite {
  const caseOf = (name: string, scenario: Scenario, needs: Partial<Case> = {}): Case => ({
    name,
    ...needs,
    build: (random) => {
      const program = new KemProgram(core, random);
      const further = scenario(program, random);
      return program.finish((log) => ({
        eraseCycles: Math.max(0, ...log.answers.map(({ doneAt, readyAt }) => (readyAt ?? doneAt ?? 0) - (doneAt ?? 0))),
        ...further?.(log),
      }));
    },
  });
  const sample: Scenario = (program, random) => {
    plain.sample(program, random);
    if (core.keySlots > 0) slots.heldSample(program, random);
  };
  const long = [
    ...operationScenarios(core, randomCases),
    ...(core.keySlots > 0 ? slotScenarios(core, randomCases) : []),
  ];
  return {
    bench: 'packet_bench.v',
    headers: headersOf(top, core, state),
    sample: SAMPLE_CASE,
    cases: [
      caseOf(SAMPLE_CASE, sample),
      caseOf('unsupported', plain.unsupportedOperations),
      ...long.map(([name, scenario]) => caseOf(name, scenario, { long: true })),
      ...erasureScenarios(core).map(([name, scenario]) => caseOf(name, scenario, { long: true, needsRtl: true })),
      ...shuffled(seededRandom(0, 'vectors'), vectors).map((vector, i) =>
        caseOf(vector.name, vectorScenario(vector), { bulk: i >= VECTORS_IN_EVERY_SIMULATOR }),
      ),
    ],
  };
}
