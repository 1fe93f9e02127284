/** A record is a set of named values, whichever form of file it came from. */
import { UsageError } from '../../src/errors.ts';
import { foldName } from '../../src/mlkem/names.ts';

export interface Place {
  readonly path: string;
  readonly line: number;
}

export interface Field extends Place {
  /** As the file spells it. */
  readonly name: string;
  readonly value: unknown;
}

/** Gives the key of a field that a kind of core knows, under any of its names. */
export type Vocabulary = (name: string, value: unknown) => string | undefined;

/** A case that a file holds and that cannot run. */
export interface Skipped {
  readonly reason: string;
  readonly line: number;
}

/** The key of a line of hex that has no name and continues no field. */
export const BARE = 'bare';

/** Each key is a name too. Case, spaces, dashes and underscores do not matter. */
export function vocabulary(otherNames: Record<string, readonly string[]>): Vocabulary {
  const keys = new Map(
    Object.entries(otherNames).flatMap(([key, names]) => [key, ...names].map((name) => [foldName(name), key])),
  );
  return (name) => keys.get(foldName(name));
}

export function refusal({ path, line }: Place, message: string): UsageError {
  return new UsageError(`${path}, line ${line}: ${message}`);
}

/** For a message. It is cut short, since a damaged line can be a whole key. */
export const quoted = (text: string): string => JSON.stringify(text.length > 30 ? `${text.slice(0, 20)}...` : text);

/** Whether a value could be a question, an answer, or a list of cases. */
export const holdsData = (value: unknown): boolean =>
  Array.isArray(value)
    ? value.some((member) => member instanceof Object)
    : typeof value === 'string' && /[0-9a-f]{16}/i.test(value.replaceAll(/\s/g, ''));

export class VectorRecord {
  readonly place: Place;
  readonly fields = new Map<string, Field>();
  /** Fields with data, under names that are not known. */
  readonly unknown: Field[] = [];
  /** The comments and titles since the record before. */
  readonly headings: string[] = [];

  constructor(place: Place) {
    this.place = place;
  }

  has(key: string): boolean {
    return this.fields.has(key);
  }

  text(key: string): string | undefined {
    const field = this.fields.get(key);
    if (field && typeof field.value === 'object') throw this.refusal('must be one value', key);
    return field && String(field.value).trim();
  }

  bytes(key: string): Uint8Array | undefined {
    const field = this.fields.get(key);
    if (!field) return undefined;
    const hex = typeof field.value === 'string' ? field.value.replaceAll(/^0x|\s/gi, '') : undefined;
    if (hex === undefined || hex.length % 2 !== 0 || /[^0-9a-f]/i.test(hex))
      throw this.refusal('must be pairs of hex digits', key);
    return Buffer.from(hex, 'hex');
  }

  integer(key: string): number | undefined {
    const text = this.text(key);
    if (text !== undefined && !/^\d+$/.test(text)) throw this.refusal('must be a whole number', key);
    return text === undefined ? undefined : Number(text);
  }

  /** With `key`, the message is about that field, and starts with its name. */
  refusal(message: string, key?: string): UsageError {
    const field = key === undefined ? undefined : this.fields.get(key);
    return field ? refusal(field, `${field.name} ${message}`) : refusal(this.place, message);
  }

  refuseBareLine(): void {
    if (this.has(BARE)) throw this.refusal('has no name, and continues no field', BARE);
  }

  noAnswer(wanted: string): UsageError {
    const hint = this.has('testType') ? '. With an ACVP prompt.json, give its expectedResults.json too' : '';
    return this.refusal(`this case has no answer: ${wanted} is missing${hint}`);
  }

  skip(reason: string): Skipped {
    return { reason, line: this.place.line };
  }

  /** Any of the unknown fields may be a case. */
  skipUnknown(): Skipped[] {
    return this.unknown.map(({ name, line }) => ({ reason: `the field ${quoted(name)} is not known`, line }));
  }
}
