/** The text of a vector file, packed or not. */
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { UsageError } from '../../src/errors.ts';
import { MAX_FILE_MIB, decodeText, readBytes } from '../../src/files.ts';

export interface VectorText {
  readonly path: string;
  readonly text: string;
  readonly isJson: boolean;
}

const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

function unpack(path: string, packed: Buffer): Promise<Buffer> {
  return promisify(gunzip)(packed, { maxOutputLength: MAX_FILE_MIB * 2 ** 20 }).catch((error: Error) => {
    throw new UsageError(
      error instanceof RangeError
        ? `${path} unpacks to more than the limit of ${MAX_FILE_MIB} MiB`
        : `cannot unpack ${path}: ${error.message}`,
    );
  });
}

/** The contents decide, not the name: browsers unpack a download and keep its name, or add ".txt". */
export async function readVectorText(path: string): Promise<VectorText> {
  const bytes = await readBytes(path);
  const text = decodeText(path, bytes.subarray(0, 2).equals(GZIP_MAGIC) ? await unpack(path, bytes) : bytes);
  return { path, text, isJson: /\.json(\.gz)?$/i.test(path) || /^\s*(\[\s*)?\{/.test(text) };
}
