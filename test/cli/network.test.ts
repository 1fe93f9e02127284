import { once } from 'node:events';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { kemforge as run, scratchFolder } from '../support/cli.ts';

const kemforge = (...args) => run(args);

async function relay(folder, ...args) {
  const child = kemforge('relay', '--dir', folder, '--json', ...args);
  onTestFinished(() => void child.kill());
  const [output] = await once(child.stdout, 'data');
  return { ...JSON.parse(output), stop: async (signal = 'SIGINT') => (child.kill(signal), (await child).exitCode) };
}

it('handshake prints the cells of one exchange', async () => {
  const { stdout } = await kemforge('handshake', '--json');
  const cells = { create2: 3, created2: 3, extend2: 3, extended2: 3 };
  expect(JSON.parse(stdout)).toMatchObject({ kem: 'ML-KEM-768', cells });
});

it('circuit runs over relay processes, which keep their keys private and across restarts', async () => {
  const folders = [scratchFolder(), scratchFolder()];
  const [first, last] = await Promise.all([relay(folders[0]), relay(folders[1], '--classical')]);
  expect((await stat(join(folders[0], 'keys.json'))).mode & 0o777).toBe(0o600);

  const refused = await kemforge('circuit', '--path', first.file, last.file);
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/hop 2 .* does not offer/) });

  // As Windows would save it.
  await writeFile(first.file, `\uFEFF${(await readFile(first.file, 'utf8')).replaceAll('\n', '\r\n')}`);
  const { stdout } = await kemforge('circuit', '--path', first.file, last.file, '--policy', 'some-hop');
  expect(stdout).toContain('10000 bytes came back intact');
  expect(stdout).toMatch(/content +is exposed.*\n +path +stays secret/);

  expect(await first.stop()).toBe(0);
  expect((await relay(folders[0])).descriptor).toEqual({ ...first.descriptor, port: expect.any(Number) });
});

it('relay refuses a folder that is in use, and takes over one whose relay was killed', async () => {
  const folder = scratchFolder();
  const first = await relay(folder);
  const second = await kemforge('relay', '--dir', folder);
  expect(second).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('another relay is running in') });
  expect(JSON.parse(await readFile(first.file, 'utf8'))).toEqual(first.descriptor);

  await first.stop('SIGKILL');
  expect((await relay(folder)).descriptor.identity).toBe(first.descriptor.identity);
});

it('relay leaves a damaged key file as it is', async () => {
  const folder = scratchFolder();
  await writeFile(join(folder, 'keys.json'), '{ "version": 2 }');
  const result = await kemforge('relay', '--dir', folder);
  expect(result).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('keys.json: version: must be the number 1'),
  });
  expect(await readFile(join(folder, 'keys.json'), 'utf8')).toBe('{ "version": 2 }');
});
