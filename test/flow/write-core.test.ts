import * as fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { writeCore } from '../../flow/write-core.ts';
import { generate } from '../../hw-gen/index.ts';
import { MANIFEST, prepareOutput } from '../../tools/output-folder.ts';
import { kemforge, scratchFolder } from '../support/cli.ts';

vi.mock('node:fs', { spy: true });
const realFs = await vi.importActual('node:fs');
afterEach(() => vi.resetAllMocks());

const engine = generate({ generator: 'ntt', butterflies: 1, name: 'my_core' });
/** The same name, and far fewer files. */
const smaller = generate({ generator: 'barrett', name: 'my_core' });

function contents(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => name !== MANIFEST);
  const files = names.filter((name) => fs.lstatSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(join(folder, name), 'utf8')]));
}

async function folderWith(core, files = {}) {
  const folder = scratchFolder();
  await writeCore({ folder }, core);
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(folder, name), text);
  return folder;
}

test('its own unchanged files are replaced or removed, and a copy of one is left', async () => {
  const copy = { 'example/my_core_tb.v': engine.files['example/my_core_example.v'] };
  const folder = await folderWith(engine, copy);
  await writeCore({ folder }, smaller);
  expect(contents(folder)).toEqual({ ...smaller.files, ...copy });
});

test('a checkout with CRLF is no edit', async () => {
  const folder = await folderWith(engine);
  for (const name of [MANIFEST, ...Object.keys(engine.files)])
    fs.writeFileSync(join(folder, name), fs.readFileSync(join(folder, name), 'utf8').replaceAll('\n', '\r\n'));
  await writeCore({ folder }, smaller);
  expect(Object.keys(contents(folder)).toSorted()).toEqual(Object.keys(smaller.files).toSorted());
  expect(contents(folder)['my_core.v']).toBe(smaller.files['my_core.v']);
});

test('edits are all named and nothing changes; overwriting removes none of them', async () => {
  const edits = { 'my_core.v': engine.files['my_core_store.v'], 'driver/my_core.c': 'mine' };
  const folder = await folderWith(engine, edits);
  await expect(writeCore({ folder }, smaller)).rejects.toThrow(
    /my_core\.v was changed since.*\n.*my_core\.c is no longer generated, but was changed/,
  );
  expect(contents(folder)).toEqual({ ...engine.files, ...edits });

  const warn = vi.fn<(message: string) => void>();
  await writeCore({ folder, onConflict: 'overwrite', warn }, smaller);
  expect(contents(folder)).toEqual({ ...smaller.files, 'driver/my_core.c': 'mine' });
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/my_core\.c .* left as it is/)]]);
});

test('with no manifest, only a folder that already holds the same files is taken over', async () => {
  const folder = scratchFolder(engine.files);
  await expect(writeCore({ folder }, smaller)).rejects.toThrow('README.md is not recorded as written by kemforge');
  await writeCore({ folder }, engine);
  await writeCore({ folder }, smaller);
  expect(contents(folder)).toEqual(smaller.files);
});

test('a second core gets a datasheet of its own, and never a module of the first', async () => {
  const folder = await folderWith(engine);
  const second = generate({ generator: 'barrett', name: 'my_core_b' });
  const { 'README.md': datasheet, ...rest } = second.files;
  expect((await writeCore({ folder }, second)).datasheet).toBe('my_core_b.md');
  await expect(writeCore({ folder }, generate({ generator: 'barrett', name: 'my_core_store' }))).rejects.toThrow(
    'my_core_store.v belongs to the core my_core',
  );
  await expect(writeCore({ folder }, generate({ generator: 'barrett', name: 'My_core' }))).rejects.toThrow(
    'my_core.v differs from My_core.v only in case',
  );
  await writeCore({ folder }, smaller);
  expect(contents(folder)).toEqual({ ...smaller.files, ...rest, 'my_core_b.md': datasheet });
});

test('nothing is written through a link, or over a folder', async () => {
  const elsewhere = scratchFolder({ target: 'mine' });
  const folder = scratchFolder();
  fs.symlinkSync(join(elsewhere, 'target'), join(folder, 'my_core.v'));
  fs.symlinkSync(join(elsewhere, 'absent'), join(folder, 'README.md'));
  await expect(writeCore({ folder }, smaller)).rejects.toThrow(/my_core\.v is a link\n.*README\.md is a link/);
  await writeCore({ folder, onConflict: 'overwrite' }, smaller);
  expect([contents(folder), contents(elsewhere)]).toEqual([smaller.files, { target: 'mine' }]);

  const blocked = { folder: scratchFolder({ 'README.md/notes': 'mine' }), onConflict: 'overwrite' };
  await expect(writeCore(blocked, smaller)).rejects.toThrow('README.md: it is a folder');
});

test('a manifest that is damaged, or that names a file outside, proves nothing', async () => {
  const outside = JSON.stringify({ version: 1, files: { '../x': { owner: 'the core my_core', sha256: [] } } });
  for (const text of ['<<<<<<< HEAD', outside]) {
    const folder = await folderWith(engine, { [MANIFEST]: text });
    await expect(writeCore({ folder }, smaller)).rejects.toThrow('Restore it, or delete it');
    await writeCore({ folder, onConflict: 'overwrite' }, smaller);
    expect(contents(folder)).toEqual({ ...engine.files, ...smaller.files });
  }
});

test("a file that is set aside keeps the user's text", async () => {
  const folder = await folderWith(smaller, { 'my_core.v': 'mine' });
  await expect(prepareOutput({ folder }, 'the core my_core', ['my_core.v'])).rejects.toThrow('was changed');
  await writeCore({ folder, onConflict: 'set aside' }, smaller);
  expect(contents(folder)).toMatchObject(smaller.files);
  expect(Object.entries(contents(folder))).toContainEqual([expect.stringMatching(/^my_core\.v\.\w+\.bak$/), 'mine']);
});

/** Makes the call after `count` good ones fail. */
function failAfter(name, count) {
  for (let i = 0; i < count; i++) fs[name].mockImplementationOnce(realFs[name]);
  fs[name].mockImplementationOnce(() => {
    throw new Error('read-only file system');
  });
}

test('a file that cannot be written leaves all as it was', async () => {
  const folder = await folderWith(smaller);
  failAfter('writeFileSync', 10);
  await expect(writeCore({ folder }, engine)).rejects.toThrow(/cannot write .*: read-only file system/);
  expect(contents(folder)).toEqual(smaller.files);
});

test.each([0, 1, 2, 12])('a run cut short after %d renames leaves every file proved', async (count) => {
  const folder = await folderWith(smaller);
  failAfter('renameSync', count);
  await expect(writeCore({ folder }, engine)).rejects.toThrow('cannot write');
  await writeCore({ folder }, smaller);
  expect(contents(folder)).toEqual(smaller.files);
});

test('runs at the same time take turns', async () => {
  const folder = scratchFolder();
  await Promise.all([engine, smaller, engine, smaller].map((core) => writeCore({ folder }, core)));
  expect([engine.files, smaller.files]).toContainEqual(contents(folder));
});

test.runIf(fs.existsSync('/proc/self'))('a folder that cannot be made is an error, also under /proc', async () => {
  await expect(writeCore({ folder: '/proc/kemforge/a' }, smaller)).rejects.toThrow('cannot make the folder /proc/kem');
});

test('gen refuses with status 2, and --force overwrites', async () => {
  const cwd = scratchFolder({ 'rtl/barrett/kf_barrett.v': 'mine' });
  const refused = await kemforge(['gen', 'barrett'], { cwd });
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('rtl/barrett/kf_barrett.v is not') });
  expect(contents(cwd)).toEqual({ 'rtl/barrett/kf_barrett.v': 'mine' });
  expect((await kemforge(['gen', 'barrett', '--force'], { cwd })).exitCode).toBe(0);
  expect(contents(join(cwd, 'rtl/barrett'))).toEqual(generate('barrett').files);
});
