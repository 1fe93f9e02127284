/** The cases for the polynomial engine. */
import { COEFFICIENT_BITS } from '../hw-gen/arith/coefficient.ts';
import type { EngineInterface } from '../hw-gen/block.ts';
import { times } from '../src/times.ts';
import { type Command, isPaired } from '../hw-gen/ntt/commands.ts';
import { productCycles } from '../hw-gen/ntt/timing.ts';
import type { Poly } from '../src/mlkem/model/poly.ts';
import { N, Q } from '../src/mlkem/params.ts';
import { EngineProgram, OPERATIONS, commandTimes } from './engine-program.ts';
import { type Random, pick } from './random.ts';
import { STALL_PERCENTAGES, streamConnections } from './script.ts';
import { type Case, type Suite, TIMING_CASE, type Trial, type Verdict, benchHeaders } from './suite.ts';

/** A case that is given as commands, such as one from a vector file. */
export interface EngineCase {
  readonly name: string;
  readonly write: (program: EngineProgram, random: Random) => void;
}

const RANDOM_COMMANDS = 8;

const randomPoly = (random: Random): Poly => times(N, () => random(Q));
const constant = (value: number): Poly => times(N, () => value);
const single = (index: number, value: number): Poly => times(N, (i) => (i === index ? value : 0));

/** Any command, transfers included, from slots `a` and `b` to slot `dst`. */
function issue(program: EngineProgram, random: Random, command: Command, dst: number, a: number, b: number): number {
  if (command === 'load') return program.load(dst, randomPoly(random));
  if (command === 'ntt2') return program.transformBoth(a, b);
  if (command === 'product') return program.transformBoth(a, b, dst);
  return command === 'unload' ? program.unload(a) : program.run(command, dst, a, b);
}

function loadRandom(program: EngineProgram, random: Random, slots: number): void {
  for (let slot = 0; slot < slots; slot++) program.load(slot, randomPoly(random));
}

/** Every operation on one pair of operands. */
function edgeCase(name: string, slots: number, operands: (random: Random) => [Poly, Poly]): EngineCase {
  const write: EngineCase['write'] = (program, random) => {
    const [a, b] = operands(random);
    const dst = Math.min(2, slots - 1);
    program.load(0, a);
    for (const [i, operation] of OPERATIONS.entries()) {
      if (i === 0 || dst === 1) program.load(1, b);
      program.run(operation, dst, 0, 1);
      program.unload(dst);
    }
  };
  return { name: `edge-${name}`, write };
}

/** Each command in turn on the very cycle that `first` allows, using the slot that `first` writes. */
function backToBackCase(first: Command, commands: readonly Command[]): EngineCase {
  const write: EngineCase['write'] = (program, random) => {
    loadRandom(program, random, 2);
    for (const second of commands) {
      issue(program, random, first, 1, 0, 1);
      const a = second === 'ntt' || second === 'intt' || second === 'unload' ? 1 : random(2);
      issue(program, random, second, second === 'load' ? 1 : 0, a, 1 - a);
      if (second !== 'unload') program.unload(second === 'load' ? 1 : 0);
      if (isPaired(second)) program.unload(1);
    }
  };
  return { name: `after-${first}`, write };
}

/** The engine must drop the command, keep the other slot, and work at once. */
function resetCase(command: Command, { timing }: EngineInterface): EngineCase {
  const write: EngineCase['write'] = (program, random) => {
    loadRandom(program, random, 2);
    program.abandon(() => issue(program, random, command, 1, 0, 1), random(timing[command].done - 1));
    if (isPaired(command)) program.load(0, randomPoly(random));
    program.load(1, randomPoly(random));
    program.run('add', 1, 0, 1);
    program.unload(1);
  };
  return { name: `reset-in-${command}`, write };
}

function randomCase(index: number, slots: number, commands: readonly Command[]): EngineCase {
  const write: EngineCase['write'] = (program, random) => {
    const used = [...new Set(times(3, () => random(slots)))];
    program.stalls(pick(random, STALL_PERCENTAGES), pick(random, STALL_PERCENTAGES));
    for (const slot of used) program.load(slot, randomPoly(random));
    for (let i = 0; i < RANDOM_COMMANDS; i++) {
      const [command, a, b] = [pick(random, commands), pick(random, used), pick(random, used)];
      if (!isPaired(command) || a !== b) issue(program, random, command, pick(random, used), a, b);
      if (random(3) === 0) program.idle(random(300));
    }
    for (const slot of used) program.unload(slot);
  };
  return { name: `random-${index + 1}`, write };
}

/** Times each command from an idle engine, and a product with its commands back to back. */
function timingTrial({ geometry, commands, timing }: EngineInterface, random: Random): Trial {
  const program = new EngineProgram(geometry, random);
  loadRandom(program, random, 2);
  const alone = commands.map((command) => {
    program.drain();
    program.idle(2);
    return issue(program, random, command, 0, 0, 1);
  });
  program.drain();
  const product = program.multiply(commands);
  program.unload(0);

  const judge = (log: string): Verdict => {
    const events = commandTimes(log);
    const span = (from: number, to: number): number => events[to]!.done - events[from]!.taken;
    const cycles = {
      ...Object.fromEntries(commands.map((command, i) => [command, span(alone[i]!, alone[i]!)])),
      product: span(product[0]!, product.at(-1)!),
    };
    const promised = {
      ...Object.fromEntries(commands.map((command) => [command, timing[command].done])),
      product: productCycles(commands, timing),
    };
    const broken = (Object.keys(promised) as (keyof typeof promised)[]).find((name) => cycles[name] !== promised[name]);
    return {
      cycles,
      failure:
        program.mismatch(log) ??
        (broken && `${broken} takes ${cycles[broken]} cycles, but the datasheet says ${promised[broken]}`),
    };
  };
  return { script: program.script, judge };
}

export function engineSuite(
  top: string,
  ports: EngineInterface,
  randomCases: number,
  references: readonly EngineCase[],
): Suite {
  const { geometry, commands } = ports;
  const { slots, beat } = geometry;
  const programs: EngineCase[] = [
    edgeCase('zeros', slots, () => [constant(0), constant(0)]),
    edgeCase('all-largest', slots, () => [constant(Q - 1), constant(Q - 1)]),
    edgeCase('first-coefficient', slots, () => [single(0, 1), constant(Q - 1)]),
    edgeCase('last-coefficient', slots, (random) => [single(N - 1, Q - 1), single(random(N), Q - 1)]),
    ...commands.map((command) => backToBackCase(command, commands)),
    ...commands.map((command) => resetCase(command, ports)),
    {
      name: 'stalls',
      write: (program, random) => {
        program.stalls(50, 50);
        loadRandom(program, random, 2);
        program.unload(0);
        program.unload(1);
      },
    },
    ...times(randomCases, (i) => randomCase(i, slots, commands)),
    ...references,
  ];
  const asCase = ({ name, write }: EngineCase): Case => ({
    name,
    build: (random) => {
      const program = new EngineProgram(geometry, random);
      write(program, random);
      return { script: program.script, judge: (log) => ({ failure: program.mismatch(log) }) };
    },
  });
  const slotBits = Math.ceil(Math.log2(slots));
  const fields = { cmd_op: Math.ceil(Math.log2(commands.length)), cmd_dst: slotBits, cmd_a: slotBits, cmd_b: slotBits };
  const settings = { BEAT_BITS: beat * COEFFICIENT_BITS, BEATS: N / beat };
  return {
    bench: 'engine_bench.v',
    headers: benchHeaders(top, settings, { ...streamConnections(fields, 'done'), in_data: 'offered' }),
    cases: [{ name: TIMING_CASE, build: (random) => timingTrial(ports, random) }, ...programs.map(asCase)],
  };
}
