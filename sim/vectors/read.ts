/** Reads vector files for a core. Each case in them is returned, or counted with the reason why not, or is an error. */
import { parse } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Block } from '../../hw-gen/block.ts';
import { UsageError } from '../../src/errors.ts';
import type { EngineCase } from '../engine-suite.ts';
import type { HashVector } from '../hash-suite.ts';
import type { KemVector } from '../kem-program.ts';
import { type VectorText, readVectorText } from './file.ts';
import { hashCases, hashVocabulary } from './hash.ts';
import { type TestSet, joinAnswers, jsonRecords, testSets } from './json-records.ts';
import { kemVocabulary } from './kem-record.ts';
import { kemCases } from './kem.ts';
import { polynomialCases } from './polynomials.ts';
import type { Skipped } from './record.ts';
import { type VectorFile, byReason, reasonLines } from './report.ts';
import { textRecords } from './text-records.ts';
import { traceCases, traceVocabulary } from './trace.ts';

/** Cases from files, under the kind of core that they are for. */
export interface Vectors {
  readonly engine?: readonly EngineCase[];
  readonly hash?: readonly HashVector[];
  readonly kem?: readonly KemVector[];
  readonly files: readonly VectorFile[];
}

type Ports = Exclude<Block['interface'], { kind: 'function' }>;

interface Contents {
  readonly records: number;
  readonly cases: Iterable<{ readonly name: string } | Skipped>;
}

/** Reading pauses after this many cases, so that Ctrl-C is heard. */
const CASES_PER_TURN = 200;

function contentsOf({ path, text, isJson }: VectorText, sets: readonly TestSet[], ports: Ports): Contents {
  if (ports.kind === 'engine' && isJson) {
    const cases = polynomialCases(path, text, ports);
    return { records: cases.length, cases };
  }
  const keyOf = { engine: traceVocabulary, hash: hashVocabulary, kem: kemVocabulary }[ports.kind];
  const records = isJson ? sets.flatMap((set) => jsonRecords(set, keyOf)) : textRecords(path, text, keyOf);
  switch (ports.kind) {
    case 'engine':
      return { records: records.length, cases: records.flatMap((record) => traceCases(record, ports)) };
    case 'hash':
      return { records: records.length, cases: hashCases(path, records, ports) };
    case 'kem':
      return { records: records.length, cases: kemCases(records, ports) };
  }
}

/** A case's name seeds and selects it, so no two may be alike. */
function uniqueNames(): (name: string) => string {
  const [used, repeats] = [new Set<string>(), new Map<string, number>()];
  return (wanted) => {
    let name = wanted;
    while (used.has(name)) {
      repeats.set(wanted, (repeats.get(wanted) ?? 1) + 1);
      name = `${wanted}#${repeats.get(wanted)}`;
    }
    used.add(name);
    return name;
  };
}

export async function readVectors(paths: readonly string[], ports: Block['interface']): Promise<Vectors> {
  if (paths.length === 0) return { files: [] };
  if (ports.kind === 'function')
    throw new UsageError('only the ntt, keccak and mlkem designs take vector files: try ntt-4');
  const sources = [];
  for (const path of paths) {
    const source = await readVectorText(path);
    sources.push({ source, sets: source.isJson && ports.kind !== 'engine' ? testSets(path, source.text) : [] });
  }
  joinAnswers(sources.flatMap(({ sets }) => sets));

  const all: { name: string }[] = [];
  const files: VectorFile[] = [];
  const unique = uniqueNames();
  for (const { source, sets } of sources) {
    const questions = sets.filter(({ isAnswers }) => !isAnswers);
    // Answers are counted with their prompt.
    if (questions.length === 0 && sets.some(({ tests }) => tests.length > 0)) continue;
    const { path } = source;
    const stem = parse(path.replace(/\.gz$/i, '')).name;
    const { records, cases } = contentsOf(source, questions, ports);
    const first = all.length;
    const skipped: Skipped[] = [];
    for (const found of cases) {
      if ('reason' in found) skipped.push(found);
      else all.push({ ...found, name: unique(`${stem}/${found.name}`) });
      if ((all.length + skipped.length) % CASES_PER_TURN === 0) await setImmediate();
    }
    const [names, notRun] = [all.slice(first).map(({ name }) => name), byReason(skipped)];
    if (names.length + skipped.length === 0) throw new UsageError(`${path} holds no case`);
    if (names.length === 0)
      throw new UsageError([`${path} has no case for this core`, ...reasonLines(notRun)].join('\n  '));
    files.push({ file: path, answers: questions[0]?.answersPath, records, cases: names, notRun });
  }
  return { [ports.kind]: all, files };
}
