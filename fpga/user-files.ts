/**
 * Copies of a user's files, laid out as on their disk, for Yosys to read in a folder of ours. The copies have plain
 * line ends and no byte-order mark. Only Yosys knows which files a design names, so they are added as it asks.
 */
import { readFile, readdir, stat } from 'node:fs/promises';
import { dirname, extname, join, resolve } from 'node:path';
import { UsageError } from '../src/errors.ts';
import { readText, writeAtomically } from '../src/files.ts';

const ROOT = 'src';
const VERILOG_ENDING = /\.(s?v)h?$/i;
const SMALL_FILE_BYTES = 2 ** 20;

async function sizeOf(path: string): Promise<number | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() ? stats.size : undefined;
}

/** Yosys's messages, with the user's own paths. */
export function withUserPaths(message: string): string {
  return message.replaceAll(/(?<![\w/.])(\.\/)?src\//g, '/').replaceAll(`${process.cwd()}/`, '');
}

/** For a file that native Yosys read from its absolute path, and so not from a copy. */
export async function refuseMisreadFile(path: string): Promise<void> {
  if (/^\uFEFF|\r(?!\n)/.test(await readFile(path, 'utf8'))) {
    throw new UsageError(
      `${path} has a byte-order mark or bare CR line ends, which Yosys misreads: remove them, or name the file by a relative path`,
    );
  }
}

export class UserFiles {
  readonly #folder: string;
  /** Each copy's original, by the copy's path in the folder. */
  readonly #originals = new Map<string, string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  async #copy(original: string, copy: string): Promise<void> {
    await writeAtomically(join(this.#folder, copy), (await readText(original)).replaceAll(/\r\n?/g, '\n'));
    this.#originals.set(copy, resolve(original));
  }

  /** Returns the copy's path, which ends in .v or .sv: Yosys would read neither defs.vh nor CORE.V. */
  async addSource(path: string): Promise<string> {
    const language = VERILOG_ENDING.exec(path)?.[1]!.toLowerCase();
    if (!language) throw new UsageError(`${path} is not Verilog: give files that end in .v or .sv`);
    // Yosys puts the path between quotes, with no escapes.
    const plain = resolve(path).replaceAll(/["\\]/g, '_');
    const copy = join(ROOT, plain) + (path.endsWith(`.${language}`) ? '' : `.${language}`);
    await this.#copy(path, copy);
    return copy;
  }

  /** The original of a copy that Yosys says it read. */
  originalOf(copy: string): string | undefined {
    return this.#originals.get(join(copy));
  }

  /** Where each file would look for `name`, and what it should find: its own neighbour, or the current folder's. */
  async #placesFor(name: string, folders: ReadonlyMap<string, string>): Promise<Map<string, string>> {
    const places = new Map<string, string>();
    for (const [folder, beside] of folders) {
      const copy = join('.', resolve('/', folder, name));
      for (const original of [resolve(name), resolve(beside, name)]) {
        if (!this.#originals.has(copy) && (await sizeOf(original)) !== undefined) places.set(copy, original);
      }
    }
    return places;
  }

  /** Adds a file that Yosys missed, and says whether there was one. */
  async addNamed(name: string): Promise<boolean> {
    const folders = new Map([...this.#originals].map(([copy, original]) => [dirname(copy), dirname(original)]));
    const places = await this.#placesFor(name, folders);
    for (const [copy, original] of places) await this.#copy(original, copy);

    // Each miss costs a run of Yosys, so small files of the same kind come along. One that is not text is left.
    for (const folder of new Set([...places.values()].map((original) => dirname(original)))) {
      for (const sibling of await readdir(folder).catch(() => [])) {
        if (extname(sibling) !== extname(name)) continue;
        for (const [copy, original] of await this.#placesFor(join(dirname(name), sibling), folders)) {
          if ((await sizeOf(original))! <= SMALL_FILE_BYTES) await this.#copy(original, copy).catch(() => {});
        }
      }
    }
    return places.size > 0;
  }
}
