/** Collects a user's Verilog and the files that it names, so that Yosys can read them in a folder of ours. */
import { statSync } from 'node:fs';
import { dirname, join, parse, relative, resolve } from 'node:path';
import { UsageError } from '../src/errors.ts';
import { readText } from '../src/files.ts';
import type { Circuit } from './circuit.ts';
import { isSource } from './yosys.ts';

const VERILOG_ENDING = /\.(s?v)h?$/i;
const INCLUDES = /`include\s*"([^"\n]+)"/g;
const READS_MEMORY = /\$readmem[hb]\b/;
/** The name of a memory's file often reaches $readmemh through a parameter, so any string may be one. */
const STRINGS = /"((?:[^"\\\n]|\\.)*)"/g;
const COMMENTS = /("(?:[^"\\\n]|\\.)*")|\/\/[^\n]*|\/\*.*?\*\//gs;

/** A file on disk. Its code is its text without comments. */
interface Entry {
  readonly path: string;
  readonly text: string;
  readonly code: string;
  /** The chain of files that led to it. */
  readonly includers: readonly string[];
}

async function readEntry(path: string, includers: readonly string[] = []): Promise<Entry> {
  const text = await readText(path);
  return { path, text, code: text.replaceAll(COMMENTS, '$1'), includers };
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The files that `pattern` names in an entry. Tools look beside the file, and in the current folder. */
function namedIn({ path, code }: Entry, pattern: RegExp): { name: string; found: string }[] {
  return [...code.matchAll(pattern)].flatMap(([, name]) => {
    const found = [resolve(dirname(path), name!), resolve(name!)].find(isFile);
    return found ? [{ name: name!, found }] : [];
  });
}

function commonFolder(paths: readonly string[]): string {
  let base = dirname(paths[0]!);
  while (base !== parse(base).root && paths.some((path) => relative(base, path).startsWith('..'))) base = dirname(base);
  return base;
}

/** The files under the folder "src", each beside the one that names it. */
export async function gatherFiles(paths: readonly string[]): Promise<Pick<Circuit, 'files' | 'included'>> {
  const stranger = paths.find((path) => !VERILOG_ENDING.test(path));
  if (stranger) throw new UsageError(`${stranger} is not Verilog: give files that end in .v or .sv`);
  const entries = new Map<string, Entry>();
  for (const path of paths) entries.set(resolve(path), await readEntry(path));
  const given = new Set(entries.keys());

  const included = new Set<string>();
  // A map visits what is added while it is walked.
  for (const [place, entry] of entries) {
    // Files with include guards may include each other.
    if (entry.includers.includes(entry.path)) continue;
    for (const { name, found } of namedIn(entry, INCLUDES)) {
      included.add(found);
      const beside = resolve(dirname(place), name);
      if (!entries.has(beside)) entries.set(beside, await readEntry(found, [...entry.includers, entry.path]));
    }
  }

  const verilog = [...entries];
  const readers = verilog.filter(([, { code }]) => READS_MEMORY.test(code)).map(([place]) => dirname(place));
  for (const { name, found } of verilog.flatMap(([, entry]) => namedIn(entry, STRINGS))) {
    for (const place of readers.map((folder) => resolve(folder, name))) {
      // Where the reader has a neighbour of that name, Yosys would take that one.
      if (!entries.has(place)) entries.set(place, await readEntry(isFile(place) ? place : found));
    }
  }

  const base = commonFolder([...entries.keys()]);
  const laidOut = [...entries].map(([place, { text }]) => {
    const name = join('src', relative(base, place));
    const isRead = given.has(place) && (isSource(place) || !included.has(place));
    // Yosys knows a source by its ending, and reads neither defs.vh nor CORE.V.
    const ending = isRead && !isSource(name) ? `.${VERILOG_ENDING.exec(name)![1]!.toLowerCase()}` : '';
    return { name: name + ending, text, isRead };
  });
  return {
    files: Object.fromEntries(laidOut.map(({ name, text }) => [name, text])),
    included: laidOut.filter(({ isRead }) => !isRead).map(({ name }) => name),
  };
}
