import { mkdir, mkdtemp, readdir, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { parseJson } from '../../../src/json.ts';
import { loadRelayKeys } from '../../../src/network/keys.ts';
import { scratchFolder } from '../../support/cli.ts';

const folder = await mkdtemp(join(tmpdir(), 'kemforge-keys-'));
const path = join(folder, 'keys.json');
await loadRelayKeys(path);
const text = await readFile(path, 'utf8');
afterAll(() => rm(folder, { recursive: true }));

function faultIn(damaged) {
  try {
    parseJson('keys.json', damaged);
    return [];
  } catch (error) {
    return error.message.replaceAll(/line \d+/g, 'line N');
  }
}

it('says of damage at any place in a key file only what it would say of any other keys', () => {
  const faults = new Set(
    Array.from(text, (_, i) => [
      text.slice(0, i),
      text.slice(i),
      ...['', '"', '\\', '\n', 'x', ':', '['].map((other) => text.slice(0, i) + other + text.slice(i + 1)),
    ])
      .flat()
      .flatMap(faultIn),
  );
  expect(faults).toContain('keys.json is not valid JSON: unexpected text near line N');
  // There are a few fixed sentences, in which only JSON's punctuation is quoted.
  expect(faults.size).toBeLessThan(20);
  for (const fault of faults) expect(fault).toMatch(/^keys\.json is not valid JSON: ([A-Za-z -]|'[,:}\]]')+$/);
});

it('names the line, and leaves the file as it is', async () => {
  const damaged = text.replace('"onionKey": "', '"onionKey": x');
  await writeFile(path, damaged);
  await expect(loadRelayKeys(path)).rejects.toHaveProperty(
    'message',
    `${path} is not valid JSON: unexpected text near line 4`,
  );
  expect(await readFile(path, 'utf8')).toBe(damaged);
});

const onionKey = async (file) => Buffer.from((await loadRelayKeys(file)).onionKey.publicKey).toString('hex');

it('gives starts at the same moment the same keys, and stores those', async () => {
  const home = scratchFolder();
  const file = join(home, 'keys.json');
  const keys = await Promise.all(Array.from({ length: 6 }, () => onionKey(file)));
  expect(new Set(keys)).toEqual(new Set([await onionKey(file)]));
  expect(await readdir(home)).toEqual(['keys.json']);
});

it('follows a link, and leaves one that leads nowhere', async () => {
  const home = scratchFolder();
  const [file, target] = [join(home, 'keys.json'), join(home, 'unmounted.json')];
  await symlink(target, file);
  await expect(loadRelayKeys(file)).rejects.toThrow(`${file} is a link to ${target}, which cannot be reached`);
  expect(await readdir(home)).toEqual(['keys.json']);
  await writeFile(target, text);
  expect(await onionKey(file)).toBe(await onionKey(target));
  expect(await readlink(file)).toBe(target);
});

it.each([
  ['is empty', (file) => writeFile(file, '')],
  ['is a folder', (file) => mkdir(file)],
  ['links to itself', (file) => symlink(file, file)],
])('makes no new keys if the key file %s', async (_, make) => {
  const home = scratchFolder();
  const file = join(home, 'keys.json');
  await make(file);
  await expect(loadRelayKeys(file)).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining(file),
  });
  expect(await readdir(home)).toEqual(['keys.json']);
});
