/** The folder that holds private tools, cached results and logs. */
import { createHash } from 'node:crypto';
import { mkdtemp } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { fileError, makeFolder, writeAtomically } from '../src/files.ts';
import { removingAfterwards } from './run.ts';

/** File contents by relative path. */
export type Files = Readonly<Record<string, string>>;

export function workspacePath(...parts: string[]): string {
  return resolve(process.env['KEMFORGE_BUILD'] ?? 'build', ...parts);
}

/** A file that ships with the package, whether it runs from source or from dist/. */
export function packagePath(...parts: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve('kemforge/package.json')), ...parts);
}

export function contentHash(content: unknown): string {
  return createHash('sha256').update(JSON.stringify(content)).digest('hex').slice(0, 16);
}

export async function writeFiles(folder: string, files: Files): Promise<void> {
  for (const [name, text] of Object.entries(files)) await writeAtomically(join(folder, name), text);
}

/** Runs `work` in a new folder under `parent` that is gone afterwards. */
export async function inScratchFolder<Result>(
  work: (folder: string) => Promise<Result>,
  parent = workspacePath('scratch'),
): Promise<Result> {
  makeFolder(parent);
  const folder = await mkdtemp(join(parent, 'draft-')).catch(fileError('write in', parent));
  return removingAfterwards(folder, () => work(folder));
}
