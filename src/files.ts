/** Reading users' files and writing ours, with errors that name the file. */
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { z } from 'zod';
import { UsageError } from './errors.ts';
import { type LineOf, jsonLines, parseJson } from './json.ts';

export const MAX_FILE_MIB = 256;

/** Turns a failed file operation into a UsageError such as "cannot read x.json: no such file or directory". */
export function fileError(action: string, path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    throw new UsageError(
      `cannot ${action} ${path}: ${getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message}`,
    );
  };
}

export async function readBytes(path: string): Promise<Buffer> {
  const { size } = await stat(path).catch(fileError('read', path));
  if (size > MAX_FILE_MIB * 2 ** 20) throw new UsageError(`${path} is larger than the limit of ${MAX_FILE_MIB} MiB`);
  return readFile(path).catch(fileError('read', path));
}

/** UTF-8 text, without its byte-order mark. */
export function decodeText(path: string, bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  if (text.includes('\0')) throw new UsageError(`${path} is not UTF-8 text: save it as UTF-8`);
  return text;
}

export async function readText(path: string): Promise<string> {
  return decodeText(path, await readBytes(path));
}

/** Checks `data` against a schema. The error names `source` and the first few faults. */
export function validate<Schema extends z.ZodType>(
  source: string,
  data: unknown,
  schema: Schema,
  lineOf?: LineOf,
): z.output<Schema> {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 3).map((issue) => {
    const field = issue.path.length > 0 ? `${z.core.toDotPath(issue.path)}: ` : '';
    const place = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0]!] : issue.path;
    return `${field}${issue.message}${lineOf && place.length > 0 ? ` (line ${lineOf(place)})` : ''}`;
  });
  throw new UsageError(`${source}: ${faults.join('; ')}`);
}

export async function readJson<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
  const text = await readText(path);
  return validate(path, parseJson(path, text), schema, jsonLines(text));
}

/** Makes a folder and its parents. Node's own recursive mkdir never returns where there can be none, as under /proc. */
export function makeFolder(path: string): void {
  const parent = dirname(path);
  if (parent !== path && !existsSync(parent)) makeFolder(parent);
  try {
    mkdirSync(path);
  } catch (error) {
    if (!existsSync(path) || !statSync(path).isDirectory()) fileError('make the folder', path)(error as Error);
  }
}

/** Writes a file whole or not at all, making its folder if need be. */
export async function writeAtomically(path: string, data: string | Uint8Array, mode = 0o666): Promise<void> {
  makeFolder(dirname(path));
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, data, { mode, flush: true });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    fileError('write', path)(error as Error);
  }
}

/** The `version` field of a file's schema. */
export const formatVersion: z.ZodLiteral<1> = z.literal(
  1,
  'must be the number 1 (a later version needs a later kemforge)',
);
