import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { packagePath } from '../../../tools/workspace.ts';

/** Two small points, with one seed. */
export const SWEEP = ['explore', 'barrett', '--vary', 'reduction', '--seeds', '1', '--sim', 'icarus'];

/** An empty folder for this test, with a name that a shell or Slurm could misread. */
export function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), `kemforge it's $HOME %j-`));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Starts kemforge in `folder`, in a process group of its own. `prefix` is a command to run it under. */
export function kemforge(folder, args, prefix = []) {
  const loader = packagePath('node_modules/tsx/dist/loader.mjs');
  const [program, ...rest] = [...prefix, process.execPath, '--import', loader, packagePath('cli/main.ts'), ...args];
  return execa(program, rest, { cwd: folder, env: { KEMFORGE_BUILD: undefined }, reject: false, detached: true });
}

/** Kills a command and its group, with no chance to tidy up, as soon as it has printed `text`. */
export async function killAfter(command, text) {
  let printed = '';
  command.stderr.on('data', function watch(chunk) {
    if (!(printed += chunk).includes(text)) return;
    command.stderr.off('data', watch);
    process.kill(-command.pid, 'SIGKILL');
  });
  return command;
}
