/** The text of a vector file, packed or not. */
import { readMaybeGzipped } from '../../src/gzip.ts';

export interface VectorText {
  readonly path: string;
  readonly text: string;
  readonly isJson: boolean;
}

/** The contents decide, not the name: browsers may add ".txt". */
export async function readVectorText(path: string): Promise<VectorText> {
  const text = await readMaybeGzipped(path);
  return { path, text, isJson: /\.json(\.gz)?$/i.test(path) || /^\s*(\[\s*)?\{/.test(text) };
}
