/** A core as its host sees it, be it in a simulator or on a board. */
import { UsageError } from '../../src/errors.ts';
import type { KemName } from '../../src/mlkem/params.ts';
import type { Block, KemInterface } from '../block.ts';
import type { KemCommand, Status } from './interface.ts';

export interface Request {
  readonly command: KemCommand;
  readonly set: KemName;
  readonly input: Uint8Array;
  /** For the commands that take one. A slot that is filled is for a single use. */
  readonly slot?: number;
}

export interface Answer {
  readonly status: Status;
  readonly output: Uint8Array;
  /** From the first input word to the last output word. */
  readonly cycles: number;
}

/** Rejects if the simulator, the port or the board fails. The core's own refusal is an answer. */
export type Device = (request: Request) => Promise<Answer>;

export function requireKem(core: Pick<Block, 'module' | 'interface'>): KemInterface {
  if (core.interface.kind === 'kem') return core.interface;
  throw new UsageError(`${core.module.name} is not a complete ML-KEM core: choose an mlkem-* design`);
}
