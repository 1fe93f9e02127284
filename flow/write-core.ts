/** Puts a generated core in a folder. */
import { existsSync } from 'node:fs';
import { mkdir, readFile, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join, parse, posix } from 'node:path';
import { SUBFOLDERS } from '../hw-gen/folder.ts';
import { type Core, ORIGIN_PREFIX } from '../hw-gen/generate.ts';
import { UsageError } from '../src/errors.ts';
import { fileError } from '../src/files.ts';
import { inScratchFolder, writeFiles } from '../tools/workspace.ts';

async function isGenerated(path: string): Promise<boolean> {
  return (await readFile(path, 'utf8').catch(fileError('read', path))).includes(ORIGIN_PREFIX);
}

/** Earlier output of the same core that the new one no longer has, such as a module that it does without. */
async function staleFiles(folder: string, { top, files }: Core): Promise<string[]> {
  const folders = ['.', ...SUBFOLDERS].filter((sub) => existsSync(join(folder, sub)));
  const listings = folders.map(async (sub) => (await readdir(join(folder, sub))).map((name) => posix.join(sub, name)));
  const present = (await Promise.all(listings)).flat();
  // Another core in this folder may have a name that begins with this one's. Its FuseSoC file tells.
  const others = present.filter((path) => path.startsWith(`${top}_`) && path.endsWith('.core'));
  const isOf = (name: string, path: string): boolean => `${parse(path).name}_`.startsWith(`${name}_`);
  const candidates = present.filter(
    (path) =>
      /\.[vch]$/.test(path) &&
      !(path in files) &&
      isOf(top, path) &&
      !others.some((other) => isOf(parse(other).name, path)),
  );
  const generated = await Promise.all(candidates.map((name) => isGenerated(join(folder, name))));
  return candidates.filter((_, i) => generated[i]);
}

/** Replaces only files that kemforge wrote, and none until all are ready. */
export async function writeCore(folder: string, core: Core): Promise<void> {
  const names = Object.keys(core.files);
  for (const name of names) {
    const path = join(folder, name);
    if (existsSync(path) && !(await isGenerated(path))) {
      throw new UsageError(
        `${path} was not written by kemforge, and would be lost: move it, or choose another folder with --out`,
      );
    }
  }
  await inScratchFolder(async (draft) => {
    await writeFiles(draft, core.files);
    for (const name of names)
      await mkdir(dirname(join(folder, name)), { recursive: true }).catch(
        fileError('make the folder of', join(folder, name)),
      );
    for (const name of names) await rename(join(draft, name), join(folder, name));
  }, folder);
  for (const name of await staleFiles(folder, core)) await rm(join(folder, name));
}
