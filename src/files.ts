/** Reading users' files and writing ours, with errors that name the file. */
import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { z } from 'zod';
import { UsageError } from './errors.ts';

const MAX_FILE_MIB = 256;

/** Turns a failed file operation into a UsageError such as "cannot read x.json: no such file or directory". */
export function fileError(action: string, path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    throw new UsageError(
      `cannot ${action} ${path}: ${getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message}`,
    );
  };
}

/** Reads UTF-8 text, without its byte-order mark. */
export async function readText(path: string): Promise<string> {
  const { size } = await stat(path).catch(fileError('read', path));
  if (size > MAX_FILE_MIB * 2 ** 20) throw new UsageError(`${path} is larger than the limit of ${MAX_FILE_MIB} MiB`);
  const text = new TextDecoder().decode(await readFile(path).catch(fileError('read', path)));
  if (text.includes('\0')) throw new UsageError(`${path} is not UTF-8 text: save it as UTF-8`);
  return text;
}

/** Checks `data` against a schema. The error names `source` and the first few faults. */
export function validate<Schema extends z.ZodType>(source: string, data: unknown, schema: Schema): z.output<Schema> {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message));
  throw new UsageError(`${source}: ${faults.join('; ')}`);
}

/** V8 places a fault by its position or by quoting the text around it. That text may be a secret key. */
function describeJsonFault(text: string, { message }: Error): string {
  const lineOf = (position: number): number => text.slice(0, position).split('\n').length;
  const excerpt = /"(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message.replace(/^Unexpected token '.'/s, ''))?.[1];
  if (excerpt !== undefined) return `unexpected text near line ${lineOf(text.indexOf(excerpt) + excerpt.length / 2)}`;
  return message.replace(/at position (\d+).*/, (_, position: string) => `on line ${lineOf(Number(position))}`);
}

export function parseJson(source: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${source} is not valid JSON: ${describeJsonFault(text, error as Error)}`);
  }
}

export async function readJson<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
  return validate(path, parseJson(path, await readText(path)), schema);
}

/** Writes a file whole or not at all, making its folder if need be. */
export async function writeAtomically(path: string, data: string | Uint8Array, mode = 0o666): Promise<void> {
  await mkdir(dirname(path), { recursive: true }).catch(fileError('make the folder', dirname(path)));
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
export const formatVersion: z.ZodLiteral<1> = z.literal(1, 'this release reads version 1 only');
