// Installs the npm dependencies when they are missing or the lock file has changed.
// Plain JavaScript, because it runs before anything that reads TypeScript is there.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const modified = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;

// npm writes its own record of node_modules last, so an interrupted install has none.
if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  console.error('Installing npm packages');
  const npm = spawnSync('npm', ['ci', '--include=dev', '--loglevel=warn'], { cwd: root, stdio: ['ignore', 2, 2] });
  process.exitCode = npm.status === 0 ? 0 : 2;
}
