/**
 * The WebAssembly module, for running from source: it is generated on first use, and kept under a hash of all that
 * goes into it. In dist/, the build replaces this file with the bytes themselves (tools/embed-wasm.ts).
 */
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const sources = join(import.meta.dirname, '..');
const root = join(sources, '../..');

const digest = createHash('sha256').update(readFileSync(join(root, 'package-lock.json')));
for (const file of readdirSync(sources, { recursive: true, encoding: 'utf8' }).toSorted()) {
  if (file.endsWith('.ts')) digest.update(readFileSync(join(sources, file)));
}

const cached = join(root, 'build/wasm', `mlkem-${digest.digest('hex').slice(0, 32)}.wasm`);
if (!existsSync(cached)) {
  const [{ generate }, { writeAtomically }] = await Promise.all([
    import('./generator/kem.ts'),
    import('../../files.ts'),
  ]);
  await writeAtomically(cached, generate());
}

export function wasmBinary(): Uint8Array<ArrayBuffer> {
  return readFileSync(cached);
}
