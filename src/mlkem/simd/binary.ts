/**
 * The WebAssembly module, for running from source: it is generated on first use, and kept under a hash of all that
 * goes into it. In dist/, the build replaces this file with the bytes themselves (tools/embed-wasm.ts).
 */
import { createHash } from 'node:crypto';
import { readFileSync, readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

const sources = join(import.meta.dirname, '..');
const root = join(sources, '../..');

const digest = createHash('sha256').update(readFileSync(join(root, 'package-lock.json')));
for (const file of readdirSync(sources, { recursive: true, encoding: 'utf8' }).toSorted()) {
  if (file.endsWith('.ts')) digest.update(readFileSync(join(sources, file)));
}

const cached = join(root, 'build/wasm', `mlkem-${digest.digest('hex').slice(0, 32)}.bin`);

const CHECKSUM_BYTES = 32;
const checksum = (bytes: Uint8Array): Buffer => createHash('sha256').update(bytes).digest();

/** The file begins with a checksum, since a damaged module may well run, and give wrong keys. */
async function load(): Promise<Uint8Array<ArrayBuffer>> {
  const stored = await readFile(cached).catch(() => Buffer.alloc(0));
  const module = stored.subarray(CHECKSUM_BYTES);
  if (checksum(module).equals(stored.subarray(0, CHECKSUM_BYTES))) return module;

  const [{ generate }, { writeAtomically }] = await Promise.all([
    import('./generator/kem.ts'),
    import('../../files.ts'),
  ]);
  const fresh = generate();
  await writeAtomically(cached, Buffer.concat([checksum(fresh), fresh]));
  return fresh;
}

const binary = await load();

export const wasmBinary = (): Uint8Array<ArrayBuffer> => binary;
