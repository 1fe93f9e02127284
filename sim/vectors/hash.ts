/** Vectors for Keccak: NIST's byte-oriented CAVP files, and JSON of the form { "SHAKE128": [{ "msg", "out" }] }. */
import { basename } from 'node:path';
import { z } from 'zod';
import { MODES, MODE_NAMES, type Mode } from '../../hw-gen/keccak/modes.ts';
import { UsageError } from '../../src/errors.ts';
import { validate } from '../../src/files.ts';
import { parseJson } from '../../src/json.ts';
import type { HashVector } from '../hash-suite.ts';
import { assignments, hexBytes } from './text.ts';

/** A CAVP file names its function in a comment, if it has one, and in its own name. */
function modeOf(path: string, text: string): Mode {
  const comments = text.match(/^\s*#.*/gm) ?? [];
  const plain = (name: string): string => name.toUpperCase().replaceAll(/[-_ ]/g, '');
  const [mode] = [...comments, basename(path)].flatMap((where) =>
    MODE_NAMES.filter((name) => plain(where).includes(plain(name))),
  );
  if (mode) return mode;
  throw new UsageError(
    `${path} does not say, in its name or in a comment, which of ${MODE_NAMES.join(', ')} it is for`,
  );
}

function checked(where: string, vector: HashVector): HashVector {
  const { length } = vector.digest;
  if (length > 0 && length === (MODES[vector.mode].digest ?? length)) return vector;
  throw new UsageError(`${where}: ${vector.mode} has no output of ${length} bytes`);
}

export function hashVectorsFromCavp(path: string, text: string): HashVector[] {
  const mode = modeOf(path, text);
  const vectors: HashVector[] = [];
  let fields: Record<string, string> = {};
  for (const { name, value, line } of assignments(text)) {
    fields[name] = value;
    if (name !== 'MD' && name !== 'Output') continue;
    const where = `${path}, line ${line}`;
    const values = validate(where, fields, z.object({ Msg: hexBytes, [name]: hexBytes }));
    // The empty message is written as one zero byte.
    const message = fields['Len'] === '0' ? new Uint8Array() : values['Msg']!;
    if ('Len' in fields && Number(fields['Len']) !== 8 * message.length) {
      throw new UsageError(
        `${where}: Len is ${fields['Len']} bits, but Msg has ${8 * message.length}. The cores take whole bytes`,
      );
    }
    vectors.push(checked(where, { name: `line-${line}`, mode, message, digest: values[name]! }));
    fields = {};
  }
  if ('Msg' in fields || 'Len' in fields) throw new UsageError(`${path} ends in the middle of a case`);
  return vectors;
}

const jsonFile = z.partialRecord(z.enum(MODE_NAMES), z.array(z.object({ msg: hexBytes, out: hexBytes })));

export function hashVectorsFromJson(path: string, text: string): HashVector[] {
  const byMode = validate(path, parseJson(path, text), jsonFile);
  return MODE_NAMES.flatMap((mode) =>
    (byMode[mode] ?? []).map(({ msg, out }, i) =>
      checked(`${path}, ${mode}[${i}]`, { name: `${mode}-${i + 1}`, mode, message: msg, digest: out }),
    ),
  );
}
