import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { UsageError } from './errors.ts';
import { MAX_FILE_MIB, decodeText, readBytes } from './files.ts';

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

/** A file's text, packed or not. The contents decide, not the name: browsers unpack a download and keep its name. */
export async function readMaybeGzipped(path: string): Promise<string> {
  const bytes = await readBytes(path);
  return decodeText(path, bytes.subarray(0, 2).equals(GZIP_MAGIC) ? await unpack(path, bytes) : bytes);
}
