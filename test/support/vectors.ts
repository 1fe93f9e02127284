import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach } from 'vitest';
import { skipFor } from './skip.ts';

const folder = process.env.KEMFORGE_VECTORS;

/** Call inside a `describe`: without the public vectors its tests are skipped, and in CI they fail. */
export function needsVectors() {
  beforeEach((context) => {
    if (folder) return;
    const reason = 'set KEMFORGE_VECTORS to the folder of public test vectors';
    skipFor(context, reason);
  });
}

export const vectorPath = (path: string) => join(folder!, path);
export const vectorText = (path: string) => readFileSync(vectorPath(path), 'utf8');
export const vectorJson = (path: string) => JSON.parse(vectorText(path));
export const hex = (text: string) => Uint8Array.from(Buffer.from(text, 'hex'));
