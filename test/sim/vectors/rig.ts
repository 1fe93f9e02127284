import { join } from 'node:path';
import { readVectors } from '../../../sim/vectors/read.ts';
import { KEM_NAMES } from '../../../src/mlkem/params.ts';
import { scratchFolder } from '../../support/cli.ts';

export const HASH_PORTS = { kind: 'hash', wordBytes: 8 };
export const KEM_PORTS = { kind: 'kem', wordBytes: 8, sets: KEM_NAMES, operations: ['keygen', 'encaps', 'decaps'] };

export const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex');

export function readFiles(files: Record<string, string | Uint8Array>, ports) {
  const folder = scratchFolder(files);
  return readVectors(
    Object.keys(files).map((name) => join(folder, name)),
    ports,
  );
}

/** The cases of a file that did not run, as { reason: count }. */
export const notRunIn = ({ files }) => Object.fromEntries(files[0].notRun.map(({ reason, cases }) => [reason, cases]));
