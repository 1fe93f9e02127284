/**
 * Writes results into a folder that is the user's. A manifest there holds the name and hash of each file that kemforge
 * wrote, and only a file that still matches it is replaced or removed.
 */
import { createHash, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { z } from 'zod';
import { UsageError } from '../src/errors.ts';
import { fileError, formatVersion, makeFolder, readJson } from '../src/files.ts';
import type { Progress } from './jobs.ts';

export const MANIFEST = '.kemforge-files.json';
const LOCK = '.kemforge-lock';
/** A run that was killed leaves its lock, which lapses after 10 s. */
const LOCK_WAIT_MS = 60_000;

const manifestSchema = z.strictObject({
  version: formatVersion,
  files: z.record(
    z.string().refine((name) => name.split(/[/\\]/).every((part) => !['', '.', '..'].includes(part))),
    // While a file is being replaced it has two hashes, so a run that is cut short leaves every file proved.
    z.strictObject({ owner: z.string(), sha256: z.array(z.string()) }),
  ),
});
type Manifest = Map<string, { owner: string; sha256: string[] }>;

/** A file that is too large for memory is written beforehand, on the same file system, and then moved. */
type Content = string | Uint8Array | { readonly onDisk: string };
export type Contents = Readonly<Record<string, Content>>;

export interface Destination {
  readonly folder: string;
  /** What to do about a file in the way that is the user's. Default: change nothing, and throw a UsageError. */
  readonly onConflict?: 'overwrite' | 'set aside';
  /** Hears of each file that is set aside or left behind. */
  readonly warn?: Progress;
}

export interface Output {
  /** Several outputs can share a folder. An owner's earlier files that it no longer has are removed. */
  readonly owner: string;
  /** By relative path. */
  readonly files: Contents;
  /** The name that a file takes instead, where another owner has its usual one. */
  readonly secondNames?: Readonly<Record<string, string>>;
}

const isOnDisk = (content: Content): content is { readonly onDisk: string } =>
  typeof content === 'object' && 'onDisk' in content;

function* chunksOf(path: string): Generator<Buffer> {
  const [file, buffer] = [fs.openSync(path, 'r'), Buffer.alloc(65_536)];
  try {
    for (let length; (length = fs.readSync(file, buffer)) > 0;) yield buffer.subarray(0, length);
  } finally {
    fs.closeSync(file);
  }
}

/** Git may check text out with CRLF, which is no edit. */
function hashOf(content: Content): string {
  const hash = createHash('sha256');
  let carried = '';
  for (const chunk of isOnDisk(content) ? chunksOf(content.onDisk) : [Buffer.from(content)]) {
    const text = carried + chunk.toString('latin1');
    carried = text.endsWith('\r') ? '\r' : '';
    hash.update(text.slice(0, text.length - carried.length).replaceAll('\r\n', '\n'), 'latin1');
  }
  return hash.update(carried).digest('hex');
}

function attempt<Result>(action: string, path: string, work: (path: string) => Result): Result {
  try {
    return work(path);
  } catch (error) {
    return fileError(action, path)(error as Error);
  }
}

const statOf = (path: string): fs.Stats | undefined =>
  attempt('read', path, () => fs.lstatSync(path, { throwIfNoEntry: false }));

/** Undefined if nothing is there. A link is never followed, and has a hash that matches nothing. */
function hashAt(path: string): string | undefined {
  const stats = statOf(path);
  if (stats?.isDirectory()) throw new UsageError(`cannot write ${path}: it is a folder`);
  if (!stats) return undefined;
  return stats.isFile() ? attempt('read', path, () => hashOf({ onDisk: path })) : 'not a file';
}

async function readManifest({ folder, onConflict }: Destination): Promise<Manifest> {
  const path = join(folder, MANIFEST);
  if (!fs.existsSync(path)) return new Map();
  try {
    return new Map(Object.entries((await readJson(path, manifestSchema)).files));
  } catch (error) {
    if (onConflict) return new Map();
    throw new UsageError(
      `${(error as Error).message}. Restore it, or delete it: it records which files kemforge wrote`,
    );
  }
}

/** A neighbour whose name differs only in case. The two would be one file on macOS and Windows. */
function caseTwin(folder: string, name: string): string | undefined {
  const parent = join(folder, dirname(name));
  const neighbours = fs.existsSync(parent) ? attempt('read', parent, () => fs.readdirSync(parent)) : [];
  const twin = neighbours.find((other) => other.toLowerCase() === basename(name).toLowerCase());
  return twin && posix.join(posix.dirname(name), twin);
}

interface Plan {
  /** The new hash of each file. */
  readonly hashes: Map<string, string>;
  readonly write: [name: string, content: Content][];
  readonly remove: string[];
  /** The user's files that stand in the way. */
  readonly conflicts: { name: string; why: string; willBeReplaced: boolean }[];
}

function planChanges(folder: string, manifest: Manifest, { owner, files, secondNames }: Output): Plan {
  const plan: Plan = { hashes: new Map(), write: [], remove: [], conflicts: [] };
  const objection = (name: string, found: string): string | undefined => {
    const entry = manifest.get(name);
    if (statOf(join(folder, name))?.isSymbolicLink()) return 'is a link';
    if (!entry) return 'is not recorded as written by kemforge';
    if (entry.owner !== owner) return `belongs to ${entry.owner}`;
    return entry.sha256.includes(found) ? undefined : 'was changed since kemforge wrote it';
  };

  for (const [usual, content] of Object.entries(files)) {
    const isTaken = (manifest.get(usual)?.owner ?? owner) !== owner && statOf(join(folder, usual));
    const name = (isTaken && secondNames?.[usual]) || usual;
    const [hash, found] = [hashOf(content), hashAt(join(folder, name))];
    plan.hashes.set(name, hash);
    if (found === hash) continue;
    plan.write.push([name, content]);
    const twin = found ? undefined : caseTwin(folder, name);
    const why = found && objection(name, found);
    if (why) plan.conflicts.push({ name, why, willBeReplaced: true });
    if (twin) plan.conflicts.push({ name: twin, why: `differs from ${name} only in case`, willBeReplaced: false });
  }
  for (const [name, entry] of manifest) {
    const found = entry.owner === owner && !plan.hashes.has(name) && hashAt(join(folder, name));
    if (!found) continue;
    const why = objection(name, found);
    if (why) plan.conflicts.push({ name, why: `is no longer generated, but ${why}`, willBeReplaced: false });
    else plan.remove.push(name);
  }
  return plan;
}

function refuseConflicts({ folder, onConflict }: Destination, { conflicts }: Plan): void {
  if (onConflict || conflicts.length === 0) return;
  throw new UsageError(
    [
      'nothing was written, because work of yours would be lost:',
      ...conflicts.map(({ name, why }) => `  ${join(folder, name)} ${why}`),
      'Move these, choose another folder with --out, or overwrite them with --force',
    ].join('\n'),
  );
}

const draftOf = (path: string): string => join(dirname(path), `.${basename(path)}.kemforge-draft`);

function writeDraft(path: string, content: Content): void {
  attempt('write', path, () => {
    fs.rmSync(draftOf(path), { force: true });
    if (isOnDisk(content)) fs.renameSync(content.onDisk, draftOf(path));
    else fs.writeFileSync(draftOf(path), content, { flag: 'wx' });
  });
}

const publish = (path: string): void => attempt('write', path, () => fs.renameSync(draftOf(path), path));

function writeManifest(folder: string, manifest: Manifest): void {
  const files = Object.fromEntries([...manifest].toSorted(([a], [b]) => (a < b ? -1 : 1)));
  writeDraft(join(folder, MANIFEST), `${JSON.stringify({ version: 1, files }, null, 2)}\n`);
  publish(join(folder, MANIFEST));
}

/** All that is likely to fail comes before the first change. It is synchronous, so Ctrl-C takes effect afterwards. */
function apply({ folder, onConflict, warn }: Destination, before: Manifest, owner: string, plan: Plan): void {
  const after: Manifest = new Map([...before].filter(([, entry]) => entry.owner !== owner));
  const during: Manifest = new Map(before);
  for (const [name, hash] of plan.hashes) {
    const earlier = before.get(name);
    after.set(name, { owner, sha256: [hash] });
    during.set(name, { owner, sha256: [hash, ...(earlier?.owner === owner ? earlier.sha256 : [])] });
  }
  const writes = plan.write.map(([name, content]) => [join(folder, name), content] as const);
  const removals = plan.remove.map((name) => join(folder, name));
  try {
    for (const path of removals) attempt('remove', path, () => fs.accessSync(dirname(path), fs.constants.W_OK));
    for (const [path, content] of writes) {
      makeFolder(dirname(path));
      writeDraft(path, content);
    }
    writeManifest(folder, during);
    for (const { name, why, willBeReplaced } of plan.conflicts) {
      const path = join(folder, name);
      if (!willBeReplaced) warn?.(`${path} ${why}. It was left as it is`);
      else if (onConflict === 'set aside') {
        const copy = `${path}.${randomUUID().slice(0, 8)}.bak`;
        attempt('move', path, () => fs.renameSync(path, copy));
        warn?.(`${path} ${why}. It was kept as ${basename(copy)}`);
      }
    }
    for (const path of removals) attempt('remove', path, fs.unlinkSync);
    for (const [path] of writes) publish(path);
    writeManifest(folder, after);
  } finally {
    const drafts = [...writes.map(([path]) => path), join(folder, MANIFEST)].map(draftOf);
    for (const draft of drafts.filter(fs.existsSync)) fs.unlinkSync(draft);
  }
}

/** Runs `work` while no other kemforge writes in the folder. */
async function inTurn<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  for (const deadline = performance.now() + LOCK_WAIT_MS; performance.now() < deadline; await sleep(50)) {
    const release = await lock(folder, { lockfilePath: join(folder, LOCK) }).catch((error: NodeJS.ErrnoException) =>
      error.code === 'ELOCKED' ? undefined : fileError('write in', folder)(error),
    );
    if (release) return work().finally(release);
  }
  throw new UsageError(`another kemforge is writing in ${folder}. If none is, delete ${join(folder, LOCK)}`);
}

/** Throws what `writeOutput` would, and changes nothing. */
export async function checkOutput(destination: Destination, output: Output): Promise<void> {
  const { folder } = destination;
  if (!statOf(folder)) return;
  await inTurn(folder, async () => {
    refuseConflicts(destination, planChanges(folder, await readManifest(destination), output));
  });
}

/** Before long work: throws if files of these names could not be written, whatever they come to hold. */
export function prepareOutput(destination: Destination, owner: string, names: readonly string[]): Promise<void> {
  // Only making a folder shows that it can be made. It goes again, since the work may fail.
  const missing: string[] = [];
  for (let path = resolve(destination.folder); !fs.existsSync(path); path = dirname(path)) missing.push(path);
  makeFolder(destination.folder);
  for (const path of missing) attempt('remove', path, fs.rmdirSync);
  return checkOutput(destination, { owner, files: Object.fromEntries(names.map((name) => [name, randomUUID()])) });
}

/** Writes all of the files or none, and returns their names. */
export async function writeOutput(destination: Destination, output: Output): Promise<string[]> {
  const { folder } = destination;
  makeFolder(folder);
  return inTurn(folder, async () => {
    const manifest = await readManifest(destination);
    const plan = planChanges(folder, manifest, output);
    refuseConflicts(destination, plan);
    apply(destination, manifest, output.owner, plan);
    return [...plan.hashes.keys()];
  });
}
