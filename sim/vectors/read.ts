import { parse } from 'node:path';
import { readText } from '../../src/files.ts';
import type { EngineCase } from '../engine-suite.ts';
import { casesFromTrace } from './cctv.ts';
import { casesFromJson } from './json.ts';

/** The cases of vector files, each named after its file. A case's name seeds and selects it, so no two are alike. */
export async function readVectors(paths: readonly string[]): Promise<EngineCase[]> {
  const cases: EngineCase[] = [];
  const seen = new Map<string, number>();
  for (const path of paths) {
    const { name: stem, ext } = parse(path);
    const read = ext.toLowerCase() === '.json' ? casesFromJson : casesFromTrace;
    for (const { name, write } of read(path, await readText(path))) {
      const full = `${stem}/${name}`;
      const count = (seen.get(full) ?? 0) + 1;
      seen.set(full, count);
      cases.push({ name: count === 1 ? full : `${full}#${count}`, write });
    }
  }
  return cases;
}
