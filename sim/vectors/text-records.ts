/** The one reader of text forms: lines of `name = value` or `name: value`, `[sections]`, comments and bare hex. */
import { BARE, type Field, type Place, VectorRecord, type Vocabulary, holdsData, refusal } from './record.ts';

interface Line extends Place {
  readonly text: string;
  readonly afterBlank: boolean;
}

/** A field, with the comments and the section that stand before it. */
interface Entry extends Field {
  value: string;
  readonly key?: string;
  readonly headings: readonly string[];
  readonly section: ReadonlyMap<string, Field>;
}

/** Not counting blank ones. It bounds the memory that a file can take. */
const MAX_LINES = 1_000_000;
const [LF, CR] = [10, 13];
const HEX_LINE = /^[0-9a-f\s]+$/i;
const COMMENT = /^(#|\/\/)/;

/** The lines that are not blank. */
function* linesOf(path: string, text: string): Generator<Line> {
  let [line, at, count] = [1, 0, 0];
  for (const { 0: content, index } of text.matchAll(/\S[^\r\n]*/g)) {
    const previous = line;
    for (; at < index; at++) {
      const code = text.charCodeAt(at);
      if (code === LF || (code === CR && text.charCodeAt(at + 1) !== LF)) line++;
    }
    at += content.length;
    if (++count > MAX_LINES)
      throw refusal({ path, line }, `the limit is ${MAX_LINES} lines that are not blank: split the file`);
    yield { path, line, text: content.trimEnd(), afterBlank: line > previous + 1 };
  }
}

/** "dkPKE = NTT(s) = ..." gives one value two names, and "v = {...} = ..." gives it in two forms. */
function assignments(text: string): { name: string; value: string }[] {
  const [code] = text.split('#', 1) as [string];
  const separator = /[=:]/.exec(code)?.[0];
  if (!separator) return [];
  const [name, ...rest] = code.split(separator).map((part) => part.trim()) as [string, ...string[]];
  const isChain = separator === '=' && rest.length === 2 && !HEX_LINE.test(rest[0]!) && HEX_LINE.test(rest[1]!);
  const value = isChain ? rest[1]! : rest.join(separator);
  const names = isChain && !rest[0]!.startsWith('{') ? [name, rest[0]!] : [name];
  return names.map((each) => ({ name: each.normalize(), value }));
}

/** The runs of fields that blank lines and sections leave. */
function* paragraphsOf(path: string, text: string, keyOf: Vocabulary): Generator<Entry[]> {
  let paragraph: Entry[] = [];
  let headings: string[] = [];
  let section = new Map<string, Field>();
  let isSectionInUse = false;
  /** The fields of the line before, which a line of hex continues. */
  let previous: Entry[] = [];

  for (const { text: content, afterBlank, ...place } of linesOf(path, text)) {
    const isSection = content.startsWith('[') && content.endsWith(']');
    if (afterBlank || isSection) {
      if (paragraph.length > 0) yield paragraph;
      [paragraph, previous] = [[], []];
    }
    if (COMMENT.test(content)) {
      headings.push(content);
      continue;
    }
    const isHex = HEX_LINE.test(content);
    if (isHex && previous.length > 0) {
      for (const entry of previous) entry.value += content;
      continue;
    }

    const fields = assignments(isSection ? content.slice(1, -1) : content).map((field) => ({
      ...place,
      ...field,
      key: keyOf(field.name, field.value),
    }));
    if (isSection) {
      if (isSectionInUse) [section, isSectionInUse] = [new Map<string, Field>(), false];
      for (const field of fields) if (field.key) section.set(field.key, field);
      headings.push(content);
    } else if (isHex || fields.some(({ key, value }) => key ?? holdsData(value))) {
      const own = isHex ? [{ ...place, name: 'this line', value: content, key: BARE }] : fields;
      const entries = own.map((field, i) => ({ ...field, section, headings: i === 0 ? headings : [] }));
      paragraph.push(...entries);
      [previous, headings, isSectionInUse] = [isHex ? [] : entries, [], true];
    } else if (fields.length === 0 && (previous.length > 0 || holdsData(content))) {
      throw refusal(place, 'this is neither "name = value" nor hex. If it is a comment, start it with #');
    } else {
      headings.push(content);
      previous = [];
    }
  }
  if (paragraph.length > 0) yield paragraph;
}

/**
 * A record ends where a name comes again, or a section starts. Blank lines alone end none, so that a stray one does
 * no harm: they only show where the next record starts, once one of its names is found to be a repeat.
 */
export function textRecords(path: string, text: string, keyOf: Vocabulary): VectorRecord[] {
  const records: { record: VectorRecord; section: Entry['section'] }[] = [];
  for (const paragraph of paragraphsOf(path, text, keyOf)) {
    const isRepeat = ({ key }: Entry): boolean => key !== undefined && !!records.at(-1)?.record.has(key);
    const isNew = records.at(-1)?.section !== paragraph[0]!.section || paragraph.some(isRepeat);
    for (const [i, entry] of paragraph.entries()) {
      if ((i === 0 && isNew) || isRepeat(entry))
        records.push({ record: new VectorRecord(entry), section: entry.section });
      const { record } = records.at(-1)!;
      if (entry.key) record.fields.set(entry.key, entry);
      else record.unknown.push(entry);
      for (const heading of entry.headings) record.headings.push(heading);
    }
  }
  for (const { record, section } of records) {
    for (const [key, field] of section) if (!record.has(key)) record.fields.set(key, field);
  }
  return records.map(({ record }) => record);
}
