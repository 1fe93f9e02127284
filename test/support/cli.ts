import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { packagePath, workspacePath } from '../../tools/workspace.ts';

/** A folder with a space in its name, gone after the test. */
export function scratchFolder(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'kemforge test '));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Runs the command line from source, sharing the tests' tools and caches. */
export function kemforge(args: string[], { cwd = process.cwd(), env = {} } = {}) {
  const loader = packagePath('node_modules/tsx/dist/loader.mjs');
  return execa(process.execPath, ['--import', loader, packagePath('cli/main.ts'), ...args], {
    cwd,
    env: { KEMFORGE_BUILD: workspacePath(), ...env },
    reject: false,
  });
}

export async function kemforgeJson(args: string[], options = {}) {
  const { stdout, stderr, exitCode } = await kemforge([...args, '--json'], options);
  if (exitCode !== 0) throw new Error(`exit status ${exitCode}\n${stdout}\n${stderr}`);
  return JSON.parse(stdout);
}
