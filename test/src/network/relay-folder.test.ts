import { readdir, readFile, readlink, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startRelay } from '../../../src/network/index.ts';
import { withRelayFolder } from '../../../src/network/relay-folder.ts';
import { scratchFolder } from '../../support/cli.ts';

async function runOnce(folder) {
  await withRelayFolder(folder, async ({ keys, publish }) => {
    const relay = await startRelay({ keys });
    await publish(relay.descriptor).finally(() => relay.close());
  });
  return JSON.parse(await readFile(join(folder, 'descriptor.json'), 'utf8')).identity;
}

it('makes no new keys where a relay has run, until its descriptor is gone too', async () => {
  const folder = scratchFolder();
  const identity = await runOnce(folder);
  await rm(join(folder, 'keys.json'));
  await expect(runOnce(folder)).rejects.toThrow('keys.json is missing, though a relay has run here');
  expect(await readdir(folder)).not.toContain('keys.json');
  await rm(join(folder, 'descriptor.json'));
  expect(await runOnce(folder)).not.toBe(identity);
});

it.each(['identity', 'onionKey'])('notices a changed digit of %s, and keeps the descriptor', async (field) => {
  const folder = scratchFolder();
  await runOnce(folder);
  const read = (name) => readFile(join(folder, name), 'utf8');
  const [keys, descriptor] = [JSON.parse(await read('keys.json')), await read('descriptor.json')];
  keys[field] = keys[field].replace(/(?<=^.{20})./, (digit) => (digit === '0' ? '1' : '0'));
  await writeFile(join(folder, 'keys.json'), JSON.stringify(keys));
  await expect(runOnce(folder)).rejects.toThrow(`gives another ${field} than this relay had`);
  expect(await read('descriptor.json')).toBe(descriptor);
});

it('writes a damaged descriptor again', async () => {
  const folder = scratchFolder();
  const identity = await runOnce(folder);
  await writeFile(join(folder, 'descriptor.json'), '{');
  expect(await runOnce(folder)).toBe(identity);
});

it('writes through a link to its descriptor, but not through one to its keys', async () => {
  const folder = scratchFolder();
  const [identity, file] = [await runOnce(folder), join(folder, 'descriptor.json')];
  await rename(file, join(folder, 'public.json'));
  await symlink('public.json', file);
  expect([await runOnce(folder), await readlink(file)]).toEqual([identity, 'public.json']);
  await rm(file);
  await symlink('keys.json', file);
  expect([await runOnce(folder), await runOnce(folder)]).toEqual([identity, identity]);
});
