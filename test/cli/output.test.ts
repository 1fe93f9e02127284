import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../tools/workspace.ts';
import { kemforge, scratchFolder } from '../support/cli.ts';

const LOADER = packagePath('node_modules/tsx/dist/loader.mjs');

function inShell(line: string, args: string[]) {
  const command = [process.execPath, '--import', LOADER, packagePath('cli/main.ts'), ...args];
  return execa('sh', ['-c', line, 'sh', ...command], { cwd: scratchFolder(), reject: false });
}

const refusal = (cause: string) => ({ exitCode: 2, stderr: `error: cannot write the result: ${cause}` });

test.each([[['list']], [['list', '--json']], [['--help']], [['relay']]])('%j fails on a full device', async (args) => {
  expect(await inShell('"$@" >/dev/full', args)).toMatchObject(refusal('no space left on device'));
});

test('a result that fits only in part is a failure', async () => {
  const line = 'trap "" XFSZ; ulimit -f 1; TSX_DISABLE_CACHE=1 "$@" >result';
  expect(await inShell(line, ['--help'])).toMatchObject(refusal('file too large'));
});

test('a closed pipe is a failure', async () => {
  const running = kemforge(['list']);
  running.stdout.destroy();
  expect(await running).toMatchObject(refusal('broken pipe'));
});
