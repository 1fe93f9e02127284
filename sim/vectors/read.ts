import { parse } from 'node:path';
import type { Block } from '../../hw-gen/block.ts';
import { UsageError } from '../../src/errors.ts';
import { readText } from '../../src/files.ts';
import type { EngineCase } from '../engine-suite.ts';
import type { HashVector } from '../hash-suite.ts';
import type { KemVector } from '../kem-suite.ts';
import { casesFromTrace } from './cctv.ts';
import { hashVectorsFromCavp, hashVectorsFromJson } from './hash.ts';
import { casesFromJson } from './json.ts';
import { kemVectorsFromAcvp, kemVectorsFromText } from './kem.ts';

/** Cases from files, by the kind of core that they are for. */
export interface Vectors {
  readonly engine?: readonly EngineCase[];
  readonly hash?: readonly HashVector[];
  readonly kem?: readonly KemVector[];
}

type Reader = (path: string, text: string) => { readonly name: string }[];

const READERS: Record<keyof Vectors, Record<'json' | 'text', Reader>> = {
  engine: { json: casesFromJson, text: casesFromTrace },
  hash: { json: hashVectorsFromJson, text: hashVectorsFromCavp },
  kem: { json: kemVectorsFromAcvp, text: kemVectorsFromText },
};

/** Each case is named after its file. A case's name seeds and selects it, so no two are alike. */
export async function readVectors(paths: readonly string[], kind: Block['interface']['kind']): Promise<Vectors> {
  if (paths.length === 0) return {};
  if (kind === 'function') throw new UsageError('only the ntt, keccak and mlkem designs take vector files: try ntt-4');
  const cases = [];
  const seen = new Map<string, number>();
  for (const path of paths) {
    const { name: stem, ext } = parse(path);
    const own = READERS[kind][ext.toLowerCase() === '.json' ? 'json' : 'text'](path, await readText(path));
    if (own.length === 0) throw new UsageError(`${path} holds no case`);
    for (const one of own) {
      const full = `${stem}/${one.name}`;
      const count = (seen.get(full) ?? 0) + 1;
      seen.set(full, count);
      cases.push({ ...one, name: count === 1 ? full : `${full}#${count}` });
    }
  }
  return { [kind]: cases };
}
