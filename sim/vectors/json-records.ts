/** Records in JSON: the test groups of ACVP and Wycheproof, a list of records, or named lists of them. */
import { dirname } from 'node:path';
import { z } from 'zod';
import { UsageError } from '../../src/errors.ts';
import { validate } from '../../src/files.ts';
import { jsonLines, parseJson } from '../../src/json.ts';
import { type Field, type Place, VectorRecord, type Vocabulary, holdsData, refusal } from './record.ts';

/** The field that gives each record of `{ "SHAKE128": [...] }` the name of its list. */
export const LIST_NAME = 'the name of the list';

interface Test extends Place {
  readonly id: unknown;
  /** From the outermost to the test's own, and then its answers. A later field replaces an earlier one. */
  readonly levels: (readonly Field[])[];
}

/** What ACVP calls a vector set. */
export interface TestSet extends Place {
  /** The same for a prompt and its answers. */
  readonly identity: Readonly<Record<string, unknown>>;
  readonly isAnswers: boolean;
  readonly tests: readonly Test[];
  /** The file that was joined to this one. */
  answersPath?: string;
}

type Path = readonly PropertyKey[];

const object = z.looseObject({}, 'must be an object');
const list = z.array(object, 'must be a list of objects');
const withGroups = z.looseObject({ testGroups: z.array(z.looseObject({ tests: list }), 'must be a list') });
const hasGroups = (value: unknown): boolean => value instanceof Object && 'testGroups' in value;

export function testSets(path: string, text: string): TestSet[] {
  const data = parseJson(path, text);
  const lineOf = jsonLines(text);
  const check = <Schema extends z.ZodType>(value: unknown, at: Path, schema: Schema): z.output<Schema> =>
    validate(path, value, schema, (rest) => lineOf([...at, ...rest]));
  const fieldsOf = (value: object, at: Path): Field[] =>
    Object.entries(value)
      .filter(([, member]) => member !== null)
      .map(([name, member]) => ({ path, line: lineOf([...at, name]), name, value: member }));
  const testsOf = (tests: z.output<typeof list>, at: Path, ...outer: Field[][]): Test[] =>
    tests.map((test, i) => ({
      path,
      line: lineOf([...at, i]),
      id: test['tcId'],
      levels: [...outer, fieldsOf(test, [...at, i])],
    }));
  const plain = (tests: Test[]): TestSet[] => [{ path, line: 1, identity: {}, isAnswers: false, tests }];

  const grouped = (value: unknown, at: Path): TestSet => {
    const { testGroups, ...top } = check(value, at, withGroups);
    const { vsId, algorithm, mode, revision } = top;
    const topFields = fieldsOf(top, at);
    return {
      path,
      line: lineOf(at),
      identity: { vsId, algorithm, mode, revision },
      isAnswers: testGroups.every(
        ({ tests, ...group }) => Object.keys(group).join() === 'tgId' && !tests.some((test) => 'msg' in test),
      ),
      tests: testGroups.flatMap(({ tests, ...group }, g) =>
        testsOf(tests, [...at, 'testGroups', g, 'tests'], topFields, fieldsOf(group, [...at, 'testGroups', g])),
      ),
    };
  };

  if (hasGroups(data)) return [grouped(data, [])];
  if (Array.isArray(data)) {
    // The ACVP protocol puts its version first, and then the sets.
    if (data.some(hasGroups)) return data.flatMap((set, i) => (i === 0 && !hasGroups(set) ? [] : grouped(set, [i])));
    return plain(testsOf(check(data, [], list), []));
  }
  const lists = check(data, [], z.record(z.string(), list, 'must have "testGroups", or lists of records'));
  return plain(
    Object.entries(lists).flatMap(([name, tests]) =>
      testsOf(tests, [name], [{ path, line: lineOf([name]), name: LIST_NAME, value: name }]),
    ),
  );
}

function byId({ tests }: TestSet): Map<unknown, Test> {
  const found = new Map<unknown, Test>();
  for (const test of tests) {
    if (test.id === undefined || found.has(test.id)) throw refusal(test, 'each test needs a tcId of its own');
    found.set(test.id, test);
  }
  return found;
}

/** A prompt has the same identity, and its test lacks something that the first answer gives. */
function isPromptOf(answers: TestSet, set: TestSet): boolean {
  const differs = ([key, value]: [string, unknown]): boolean =>
    value !== undefined && value !== (set.identity[key] ?? value);
  if (set.isAnswers || set.answersPath || Object.entries(answers.identity).some(differs)) return false;
  const [first] = answers.tests;
  const own = set.tests.find(({ id }) => id === first!.id)?.levels.at(-1);
  const names = new Set(own?.map(({ name }) => name));
  return first!.levels.at(-1)!.some(({ name }) => !names.has(name));
}

/** Adds the tests of each expectedResults.json to those of its prompt.json, by tcId. */
export function joinAnswers(sets: readonly TestSet[]): void {
  for (const answers of sets.filter(({ isAnswers, tests }) => isAnswers && tests.length > 0)) {
    const fitting = sets.filter((set) => isPromptOf(answers, set));
    const beside = fitting.filter(({ path }) => dirname(path) === dirname(answers.path));
    const [prompt, other] = beside.length > 0 ? beside : fitting;
    if (!prompt) throw new UsageError(`${answers.path} has answers and no questions: give its prompt.json too`);
    if (other) {
      throw new UsageError(
        `${answers.path} fits both ${prompt.path} and ${other.path}: put each pair in a folder of its own`,
      );
    }
    const questions = byId(prompt);
    for (const [id, answer] of byId(answers)) {
      if (!questions.has(id)) throw refusal(answer, `${prompt.path} has no test with this tcId`);
      questions.get(id)!.levels.push(answer.levels.at(-1)!);
    }
    prompt.answersPath = answers.path;
  }
}

export function jsonRecords({ tests }: TestSet, keyOf: Vocabulary): VectorRecord[] {
  // A group's fields are sorted out once, however many tests share them.
  const known = new Map<readonly Field[], Map<string, Field>>();
  const sortOut = (level: readonly Field[], record: VectorRecord): Map<string, Field> => {
    const fields = new Map<string, Field>();
    for (const field of level) {
      const key = keyOf(field.name, field.value);
      if (key && fields.has(key)) throw refusal(field, `${field.name} repeats ${fields.get(key)!.name}`);
      if (key) fields.set(key, field);
      else if (holdsData(field.value)) record.unknown.push(field);
    }
    known.set(level, fields);
    return fields;
  };
  return tests.map((test) => {
    const record = new VectorRecord(test);
    for (const level of test.levels) {
      for (const [key, field] of known.get(level) ?? sortOut(level, record)) record.fields.set(key, field);
    }
    return record;
  });
}
