import { once } from 'node:events';
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { expect, onTestFinished, vi } from 'vitest';
import { coreFor } from '../../flow/design.ts';
import { readBoard } from '../../fpga/boards.ts';
import { boardTop } from '../../hw-gen/board/top.ts';
import { ORACLES } from '../../sim/kem-program.ts';
import { randomBytes, seededRandom } from '../../sim/random.ts';
import type { Kem, SingleUseKey } from '../../src/mlkem/kem.ts';
import type { KemName } from '../../src/mlkem/params.ts';
import { converse } from '../../tools/run.ts';
import { packagePath } from '../../tools/workspace.ts';
import { scratchFolder } from './cli.ts';

export async function topFor(name: string, design = 'mlkem-small', changes = {}) {
  const board = { ...(await readBoard(name)), ...changes };
  return boardTop(coreFor({ name: 'the core', source: design, args: [] }, board.target), board);
}

/** What a back end gives for all three operations and a rejection, on inputs that are fixed for each parameter set. */
export async function answersOf(name: KemName, kem: Omit<Kem, 'name' | 'lengths'> = ORACLES[name]) {
  const random = seededRandom(1, name);
  const [seed, m, oracle] = [randomBytes(random, 64), randomBytes(random, 32), ORACLES[name]];
  const { publicKey, secretKey } = oracle.keygen(seed);
  const { cipherText } = oracle.encapsulate(publicKey, m);
  const altered = cipherText.with(5, cipherText[5] ^ 1);
  return {
    keygen: await kem.keygen(seed),
    encaps: await kem.encapsulate(publicKey, m),
    decaps: await kem.decapsulate(cipherText, secretKey),
    rejection: await kem.decapsulate(altered, secretKey),
  };
}

/** The smallest core with more than one key slot. */
export const SLOT_CORE = { generator: 'mlkem', slices: 4, butterflies: 1, sets: ['ML-KEM-512'], keySlots: 2 };

/** Checks a single-use key against noble. */
export async function expectToDecapsulate(name: KemName, key: SingleUseKey) {
  const { cipherText, sharedSecret } = ORACLES[name].encapsulate(key.publicKey);
  expect(await key.decapsulate(cipherText)).toEqual(sharedSecret);
}

/** Changes the bytes on a wire. `offset` counts from when it was set. */
type Damage = (byte: number, offset: number) => number[] | number;

/** A USB serial cable to a simulated board: a pseudo-terminal that can garble bytes, and be pulled out. */
export async function cableTo(board: Duplex) {
  const path = join(scratchFolder(), 'tty');
  const wires = { toBoard: (chunk: Buffer) => chunk, toHost: (chunk: Buffer) => chunk };
  let terminal: Duplex | undefined;
  board.on('data', (chunk) => terminal?.write(wires.toHost(chunk))).on('error', () => {});
  const cable = {
    path,
    damage(wire: keyof typeof wires, change: Damage = (byte) => byte) {
      let offset = 0;
      wires[wire] = (chunk) => Buffer.from([...chunk].flatMap((byte) => change(byte, offset++)));
    },
    async plug() {
      terminal = converse('python3', [packagePath('test/support/cable.py'), path]);
      terminal.on('data', (chunk) => board.write(wires.toBoard(chunk))).on('error', () => {});
      await vi.waitFor(() => lstatSync(path), 30_000);
    },
    async unplug() {
      const pulled = terminal;
      terminal = undefined;
      if (pulled) await once(pulled.end(), 'close');
    },
  };
  onTestFinished(async () => {
    await cable.unplug();
    board.destroy();
  });
  await cable.plug();
  return cable;
}
