/** Folders that are costly to make. Each carries a list of its files, so that damage is noticed and mended. */
import { createHash } from 'node:crypto';
import { type Stats, lstatSync, readFileSync, readdirSync, readlinkSync, writeFileSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileError } from '../src/files.ts';
import { contentHash, inScratchFolder } from './workspace.ts';

const MANIFEST = '.manifest.json';
const OWNER_MAY_RUN = 0o100;

interface Entry {
  readonly path: string;
  readonly size: number;
  readonly modified: number;
  readonly executable: boolean;
  readonly digest: string;
}

export interface CacheOptions {
  /** Takes a file with its old size and time for whole, without reading it. For tools, which are large. */
  readonly trustTimes?: boolean;
}

function digestOf(path: string, stats: Stats): string {
  return createHash('sha256')
    .update(stats.isSymbolicLink() ? readlinkSync(path) : readFileSync(path))
    .digest('hex');
}

function entriesOf(folder: string, under = ''): Entry[] {
  return readdirSync(join(folder, under)).flatMap((name) => {
    const path = join(under, name);
    const stats = lstatSync(join(folder, path));
    if (stats.isDirectory()) return entriesOf(folder, path);
    const executable = (stats.mode & OWNER_MAY_RUN) !== 0;
    return { path, size: stats.size, modified: stats.mtimeMs, executable, digest: digestOf(join(folder, path), stats) };
  });
}

function writeManifest(folder: string): void {
  const entries = entriesOf(folder);
  writeFileSync(join(folder, MANIFEST), JSON.stringify({ entries, checksum: contentHash(entries) }));
}

/** Whether `folder` still holds all that `ensureFolder` put there. */
export function isIntact(folder: string, { trustTimes = false }: CacheOptions = {}): boolean {
  const isUnchanged = ({ path, size, modified, executable, digest }: Entry): boolean => {
    const stats = lstatSync(join(folder, path));
    if (stats.size !== size || (executable && !(stats.mode & OWNER_MAY_RUN))) return false;
    return (trustTimes && stats.mtimeMs === modified) || digestOf(join(folder, path), stats) === digest;
  };
  try {
    const manifest = JSON.parse(readFileSync(join(folder, MANIFEST), 'utf8')) as { entries: Entry[]; checksum: string };
    return manifest.checksum === contentHash(manifest.entries) && manifest.entries.every(isUnchanged);
  } catch {
    return false;
  }
}

type Fill = (draft: string) => Promise<void>;

function make(folder: string, fill: Fill, options: CacheOptions): Promise<void> {
  return inScratchFolder(async (scratch) => {
    const draft = join(scratch, 'new');
    await mkdir(draft);
    await fill(draft);
    writeManifest(draft);
    // Another process may finish the same work at any moment.
    if (isIntact(folder, options)) return;
    await rename(folder, join(scratch, 'damaged')).catch(() => {});
    await rename(draft, folder).catch((error: Error) => {
      if (!isIntact(folder, options)) fileError('write', folder)(error);
    });
  }, dirname(folder));
}

const beingMade = new Map<string, Promise<void>>();

/** Returns `folder`, after letting `fill` make it if it is missing or damaged. It appears complete or not at all. */
export async function ensureFolder(folder: string, fill: Fill, options: CacheOptions = {}): Promise<string> {
  if (!beingMade.has(folder) && !isIntact(folder, options)) {
    beingMade.set(
      folder,
      make(folder, fill, options).finally(() => beingMade.delete(folder)),
    );
  }
  await beingMade.get(folder);
  return folder;
}
