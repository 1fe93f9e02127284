import {
  chmodSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ensureFolder } from '../../tools/cache.ts';
import { writeFiles } from '../../tools/workspace.ts';
import { kemforge, kemforgeJson, scratchFolder } from '../support/cli.ts';

function entry() {
  const folder = join(scratchFolder(), 'entry');
  const state = { folder, fills: 0, ensure: (options = {}) => ensureFolder(folder, fill, options) };
  async function fill(draft: string) {
    state.fills++;
    await writeFiles(draft, { 'deep/figure': '100', program: '' });
    chmodSync(join(draft, 'program'), 0o755);
    symlinkSync('deep', join(draft, 'link'));
    utimesSync(join(draft, 'deep/figure'), 1, 1);
  }
  return state;
}

test('a folder is made once, even for callers at the same time', async () => {
  const made = entry();
  await Promise.all([made.ensure(), made.ensure()]);
  await made.ensure();
  expect(made.fills).toBe(1);
});

const DAMAGE = {
  'a missing file': (folder: string) => rmSync(join(folder, 'deep/figure')),
  'a missing link': (folder: string) => rmSync(join(folder, 'link')),
  'a short file': (folder: string) => truncateSync(join(folder, 'deep/figure'), 1),
  'a changed file': (folder: string) => writeFileSync(join(folder, 'deep/figure'), '900'),
  'a program that cannot run': (folder: string) => chmodSync(join(folder, 'program'), 0o644),
  'a short manifest': (folder: string) => truncateSync(join(folder, '.manifest.json'), 20),
  'an emptied manifest': (folder: string) => writeFileSync(join(folder, '.manifest.json'), '{"entries":[]}'),
  'a file in its place': (folder: string) => {
    rmSync(folder, { recursive: true });
    writeFileSync(folder, '');
  },
};

test.each(Object.entries(DAMAGE))('a folder with %s is made again', async (_, damage) => {
  for (const trustTimes of [false, true]) {
    const made = entry();
    damage(await made.ensure({ trustTimes }));
    expect(readFileSync(join(await made.ensure({ trustTimes }), 'link/figure'), 'utf8')).toBe('100');
    expect(made.fills).toBe(2);
  }
});

test('a changed result is noticed although it keeps its size and time', async () => {
  const made = entry();
  DAMAGE['a changed file'](await made.ensure());
  utimesSync(join(made.folder, 'deep/figure'), 1, 1);
  await made.ensure();
  expect(made.fills).toBe(2);
});

test('pnr gives the same figures after every cached file was cut in half', async () => {
  const build = scratchFolder();
  const measure = () =>
    kemforgeJson(['pnr', 'barrett', '--target', 'ice40-hx8k', '--seeds', '1'], { env: { KEMFORGE_BUILD: build } });
  const before = await measure();
  const files = readdirSync(build, { recursive: true, encoding: 'utf8' }).filter(
    (path) => !path.endsWith('manifest.json') && statSync(join(build, path)).isFile(),
  );
  expect(new Set(files.map((path) => path.split('/')[0]))).toEqual(new Set(['logs', 'pnr', 'sim', 'synth']));
  for (const path of files) truncateSync(join(build, path), statSync(join(build, path)).size >> 1);
  expect(await measure()).toEqual(before);
});

test('doctor names a private tool that is damaged', async () => {
  const build = scratchFolder({ 'tools/nextpnr/bin/nextpnr-ecp5': '' });
  const { stdout } = await kemforge(['doctor'], { env: { KEMFORGE_BUILD: build, PATH: scratchFolder() } });
  expect(stdout).toMatch(/nextpnr-ecp5: the copy in .* is damaged/);
});
