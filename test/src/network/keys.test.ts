import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { parseJson } from '../../../src/json.ts';
import { loadRelayKeys } from '../../../src/network/keys.ts';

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
