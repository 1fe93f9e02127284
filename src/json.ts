/**
 * JSON as people write it: with comments, trailing commas and a `$schema` for their editor.
 * No error quotes a value, because the file may hold a secret key.
 */
import { printParseErrorCode, visit } from 'jsonc-parser';
import { UsageError } from './errors.ts';

const MAX_DEPTH = 100;
/** A key is named in an error only if it is too short and plain to be key material. */
const FIELD_NAME = /^[\w$-]{1,24}$/;

const FAULTS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: 'a name in double quotes is missing',
  ValueExpected: 'a value is missing',
  ColonExpected: "a ':' is missing",
  CommaExpected: "a ',' is missing",
  CloseBraceExpected: "a '}' is missing",
  CloseBracketExpected: "a ']' is missing",
  EndOfFileExpected: 'there is text after the end',
  UnexpectedEndOfComment: 'a comment is not closed',
  UnexpectedEndOfString: 'a string is not closed',
  InvalidEscapeCharacter: 'a backslash must be doubled',
  InvalidCharacter: 'a string has a tab or another control character',
};

type Container = Record<PropertyKey, unknown> | unknown[];
/** For each object and array, the line on which each of its members starts. */
type MemberLines = Map<Container, Map<PropertyKey, number>>;

/** Returns an array that holds the document as its only member. */
function build(source: string, text: string, lines?: MemberLines): unknown[] {
  const holder: unknown[] = [];
  const open: Container[] = [holder];
  let key = '';
  const noteLine = (parent: Container, member: PropertyKey, line: number): void => {
    lines?.set(parent, (lines.get(parent) ?? new Map<PropertyKey, number>()).set(member, line + 1));
  };
  const add = (value: unknown, line: number): void => {
    const parent = open.at(-1)!;
    if (Array.isArray(parent)) noteLine(parent, parent.push(value) - 1, line);
    // An assignment to "__proto__" would not make a member.
    else Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
  };
  const begin = (container: Container, line: number): void => {
    add(container, line);
    if (open.push(container) <= MAX_DEPTH + 1) return;
    throw new UsageError(`${source} is nested more than ${MAX_DEPTH} deep on line ${line + 1}`);
  };

  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line) => begin({}, line),
      onArrayBegin: (_offset, _length, line) => begin([], line),
      onObjectEnd: () => void open.pop(),
      onArrayEnd: () => void open.pop(),
      onLiteralValue: (value, _offset, _length, line) => add(value, line),
      onObjectProperty: (name, _offset, _length, line) => {
        if (Object.hasOwn(open.at(-1)!, name)) {
          const what = FIELD_NAME.test(name) ? `"${name}"` : 'a key';
          throw new UsageError(`${source} has a duplicate key: ${what} is given twice, again on line ${line + 1}`);
        }
        key = name;
        noteLine(open.at(-1)!, name, line);
      },
      onError: (code, _offset, _length, line) => {
        const fault = FAULTS[printParseErrorCode(code)] ?? 'unexpected text';
        throw new UsageError(`${source} is not valid JSON: ${fault} near line ${line + 1}`);
      },
    },
    { allowTrailingComma: true },
  );
  return holder;
}

/** The value of a JSON text, without its `$schema`. `source` names the text in errors. */
export function parseJson(source: string, text: string): unknown {
  const [data] = build(source, text);
  if (data instanceof Object) Reflect.deleteProperty(data, '$schema');
  return data;
}

/** The line of the member at a path, counted from 1. For a member that is absent, that of its nearest parent. */
export type LineOf = (path: readonly PropertyKey[]) => number;

/** Finds lines in a text that `parseJson` accepts. The first look-up reads the text; later ones are immediate. */
export function jsonLines(text: string): LineOf {
  const lines: MemberLines = new Map();
  let holder: unknown[] | undefined;
  return (path) => {
    let parent: unknown = (holder ??= build('the text', text, lines));
    let line = 1;
    for (const member of [0, ...path]) {
      const found = lines.get(parent as Container)?.get(member);
      if (found === undefined) break;
      [line, parent] = [found, Reflect.get(parent as Container, member)];
    }
    return line;
  };
}
