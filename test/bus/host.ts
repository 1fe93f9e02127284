/** A front end in Verilator, with its C driver and a memory for its DMA. host/ has the program behind this. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { type RegisterName, numberOf } from '../../hw-gen/bus/register-map.ts';
import type { Core } from '../../hw-gen/generate.ts';
import { scratchFolder } from '../support/cli.ts';
import { type Bus, hostProgram } from './host/build.ts';

export { type Bus, FAULTS } from './host/build.ts';

export const [BAD_ARGUMENT, TIMED_OUT, ABANDONED, BUS_FAULT, SELF_TEST_FAILED, NO_EMPTY_SLOT] = [
  -1, -2, -3, -5, -6, -7,
];
export const [MEMORY_BASE, MEMORY_BYTES] = [0x8000_0000, 0x8000];

/** All are off at first, but for `dawdling` and `dma`. */
export interface Settings {
  /** Masters and slaves leave random gaps. */
  dawdling: boolean;
  /** The DMA can reach the driver's buffers. */
  dma: boolean;
  /** Calls go through `_start`, and the example that sleeps. */
  asleep: boolean;
  /** The driver is built as for a compiler that offers only C99. */
  portable: boolean;
  /** A handler clears DONE whenever irq is high. */
  clearsDone: boolean;
  /** The driver polls seldom, so that a call has few accesses. */
  sparsePolls: boolean;
  /** How many bytes the buffers lie past a word. */
  inputSkew: number;
  outputSkew: number;
  /** A position in FAULTS, and the access that it strikes. Accesses count from 1 in each call. */
  fault: number;
  faultAt: number;
  dmaErrorAt: number;
  dmaSilentFrom: number;
  sabotage: number;
}

export interface Outcome {
  result: number;
  /** The output buffers, and what left by the sideload port, in hex. */
  output: string;
  sideloaded: string;
  /** A letter for each of the driver's accesses: i for DATA_IN, o for DATA_OUT, and - for any other. */
  accesses: string;
  refusals: number;
  sleeps: number;
  cycles: number;
  dmaAccesses: number;
  dmaWrites: number;
  longestBurst: number;
}

/** A core just out of reset. The host stops if a call writes outside its buffers. */
export async function startHost(core: Core, bus: Bus, settings: Partial<Settings> = {}) {
  const { map } = core.buses!.peripheral;
  const cwd = scratchFolder();
  const program = await hostProgram(core, bus);
  const child = execa(program, ['+verilator+seed+1'], { cwd, buffer: { stdout: false }, reject: false });
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (verb: string, name = '-', numbers: number[] = [], bytes: Uint8Array = new Uint8Array()) => {
    child.stdin.write(`${verb} ${name} ${[...numbers, 0, 0, 0, 0].slice(0, 4).join(' ')} ${bytesToHex(bytes)}\n`);
    const { value, done } = await lines.next();
    if (done || !value.endsWith('}')) throw new Error(`the host stopped: ${value ?? ''} ${(await child).message}`);
    return JSON.parse(value);
  };
  const access = async (verb: string, at: RegisterName | number, word = 0, strobes = 15) => {
    const answer = await ask(verb, '-', [typeof at === 'number' ? at : map[at]!.offset, word, strobes]);
    return { refused: answer.refused as boolean, word: answer.word as number };
  };

  const host = {
    read: (at: RegisterName | number) => access('read', at),
    write: (at: RegisterName | number, word: number, strobes = 15) => access('write', at, word, strobes),
    /** Writes a register by its fields. */
    set: (name: RegisterName, fields: Record<string, number>) => host.write(name, numberOf(map[name]!, fields)),
    /** STATUS by its fields, with codes as names. */
    async status() {
      const { word } = await host.read('STATUS');
      const fields = map.STATUS.fields.map(({ name, from, width, codes }) => {
        const value = (word >>> from) % 2 ** width;
        return [name, codes?.find((code) => code.value === value)?.name ?? value];
      });
      return Object.fromEntries(fields);
    },
    async until(field: string, value: number) {
      for (let polls = 0; (await host.status())[field] !== value; polls++) {
        if (polls > 5000) throw new Error(`${field} never became ${value}`);
        await host.idle(200);
      }
    },
    async configure(changes: Partial<Settings>) {
      await Promise.all(Object.entries(changes).map(([name, value]) => ask('set', name, [Number(value)])));
    },
    idle: (cycles: number) => ask('idle', '-', [cycles]),
    /** Until the DMA has made this many accesses since `poke`. */
    untilAccesses: (count: number) => ask('idle', 'accesses', [1_000_000, count]),
    reset: () => ask('idle', 'reset', [1]),
    /** Every register and RAM word, of the front end and the core. */
    async state() {
      await ask('idle', 'dump', [1]);
      return (await readFile(join(cwd, 'state.txt'), 'utf8')).split('\n');
    },
    offerRandom: (bytes: Uint8Array) => ask('random', '-', [], bytes),
    /** From now on, an answer's `leaks` counts the cycles in which a bus shows any four of these bytes in a row. */
    watchFor: (secret: Uint8Array) => ask('watch', '-', [], secret),
    /** The DMA's whole memory. */
    poke: (image: Uint8Array) => ask('poke', '-', [], image),
    peek: async () => hexToBytes((await ask('peek')).memory),
    attempt: (name: string, numbers?: number[], input?: Uint8Array): Promise<Outcome> =>
      ask('call', name, numbers, input),
    /** Calls the driver, which must never make an access that is refused. */
    async call(name: string, numbers?: number[], input?: Uint8Array) {
      const outcome = await host.attempt(name, numbers, input);
      expect(outcome.refusals).toBe(0);
      return outcome;
    },
  };
  await host.reset();
  await host.configure({ dawdling: true, dma: true, ...settings });
  return host;
}

export type Host = Awaited<ReturnType<typeof startHost>>;

export async function expectOutput(answer: Promise<Outcome>, output: Uint8Array = new Uint8Array()) {
  const outcome = await answer;
  expect({ result: outcome.result, output: outcome.output }).toEqual({ result: 0, output: bytesToHex(output) });
  return outcome;
}

/** The call fails with this code, or RESULT of this name, and leaves zeros in its outputs. */
export async function expectFailure(core: Core, answer: Promise<Outcome>, reason: number | string) {
  const { codes } = core.buses!.peripheral.map.STATUS.fields.find(({ name }) => name === 'RESULT')!;
  const { result, output } = await answer;
  expect(codes!.find(({ value }) => value === result)?.name ?? result).toBe(reason);
  expect(output).toMatch(/^0*$/);
}

/** Makes an access that must be refused, read as zero, and be recorded. */
export async function expectRefusal(host: Host, access: Promise<unknown>, error: string) {
  expect(await access).toEqual({ refused: true, word: 0 });
  expect(await host.status()).toMatchObject({ ERROR: error, REFUSED: 1 });
  await host.set('CONTROL', { CLEAR_ERROR: 1 });
}

export const wordsOf = (bytes: Uint8Array) => [...new Uint32Array(bytes.slice().buffer)];

export async function send(host: Host, words: number[]) {
  for (const word of words) {
    await host.until('INPUT', 1);
    expect((await host.write('DATA_IN', word)).refused).toBe(false);
  }
}
