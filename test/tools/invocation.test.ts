import { afterEach, expect, test, vi } from 'vitest';
import { commandLine } from '../../tools/invocation.ts';
import { packagePath } from '../../tools/workspace.ts';

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

test.each([
  ['in a clone', packagePath(), packagePath('cli/main.ts'), 'bench:fpga', 'npm run kemforge --'],
  ['by npx', '/app', '/app/node_modules/.bin/kemforge', 'npx', 'npx kemforge'],
  ["by another package's script", '/app', '/app/node_modules/.bin/kemforge', 'build', 'npx kemforge'],
  ['from PATH', '/app', '/usr/bin/kemforge', undefined, 'kemforge'],
  ['by its path', '/app', '/my tools/kemforge', undefined, "'/my tools/kemforge'"],
  ['as a library', '/app', '/app/cli/main.js', undefined, 'npx kemforge'],
])('a hint can be pasted when kemforge was started %s', (_, cwd, script, event, launcher) => {
  vi.spyOn(process, 'cwd').mockReturnValue(cwd);
  vi.spyOn(process, 'argv', 'get').mockReturnValue(['node', script]);
  vi.stubEnv('npm_lifecycle_event', event);
  vi.stubEnv('PATH', '/usr/bin');
  expect(commandLine(['setup', 'a b'])).toBe(`${launcher} setup 'a b'`);
});
