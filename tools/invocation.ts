/** Commands for the user to type, in hints and errors. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, delimiter, dirname, join } from 'node:path';

export function quoted(arg: string): string {
  return /^[\w@%+=:,./-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`;
}

function launcher(): string[] {
  const root = dirname(createRequire(import.meta.url).resolve('kemforge/package.json'));
  if (process.cwd() === root && existsSync(join(root, 'cli/main.ts'))) return ['npm', 'run', 'kemforge', '--'];
  const script = process.argv[1] ?? '';
  if (dirname(script).startsWith(root) && /\/cli\/main\.[jt]s$/.test(script))
    return ['node', ...process.execArgv, script];
  // npm and npx put a package's commands on a PATH that the user's shell does not have.
  if (basename(script) !== 'kemforge' || 'npm_lifecycle_event' in process.env) return ['npx', 'kemforge'];
  return process.env['PATH']?.split(delimiter).includes(dirname(script)) ? ['kemforge'] : [script];
}

/** A kemforge command that this user can paste into their shell: in a clone, it starts with `npm run`. */
export function commandLine(args: readonly string[]): string {
  return [...launcher(), ...args].map(quoted).join(' ');
}
