/** Turns records into cases for Keccak. */
import { basename } from 'node:path';
import type { HashInterface } from '../../hw-gen/block.ts';
import { MODES, MODE_NAMES } from '../../hw-gen/keccak/modes.ts';
import { foldName } from '../../src/mlkem/names.ts';
import { type HashVector, hashLimits } from '../hash-suite.ts';
import { LIST_NAME } from './json-records.ts';
import { type Skipped, type VectorRecord, type Vocabulary, quoted, vocabulary } from './record.ts';

/** Relatives are matched too, so that cSHAKE128 is not taken for SHAKE128. */
const FUNCTION =
  /(?:(?<![a-z])(?:c|turbo|raw))?shake[-_ ]?(?:128|256)|(?:hmac[-_ ]?)?sha[-_ ]?3[-_ ]?(?:224|256|384|512)/gi;
const MONTE_CARLO = 'a Monte Carlo test feeds each output back 1,000 times, which the bench does not do';

const commonKey = vocabulary({
  msg: ['message', 'input', 'in'],
  md: ['output', 'out', 'digest', 'hash', 'squeezed'],
  len: [],
  outLen: ['outputLen'],
  function: ['algorithm', LIST_NAME],
  seed: [],
  testType: [],
  id: ['count', 'tcId'],
});

/** BoringSSL names each answer after its function. */
const ANSWERS_BY_NAME = [...MODE_NAMES, 'SHA3-224', 'SHA3-384'];
const functionKey = vocabulary(Object.fromEntries(ANSWERS_BY_NAME.map((name) => [name, []])));

export const hashVocabulary: Vocabulary = (name, value) => commonKey(name, value) ?? functionKey(name, value);

/** The function that a text names, if it names exactly one. */
function functionIn(text: string): string | undefined {
  const names = text.match(FUNCTION) ?? [];
  return new Set(names.map(foldName)).size === 1 ? names[0] : undefined;
}

/** The last to name one. Otherwise CAVP's `[L = 256]` means SHA3-256. */
function functionInHeadings(headings: readonly string[]): string | undefined {
  const fromLengths = headings.map((heading) => heading.replace(/^\[\s*L\s*=\s*/i, 'SHA3-'));
  return [...fromLengths, ...headings].map(functionIn).findLast((name) => name);
}

function answerOf(record: VectorRecord, key: string, name: string, ports: HashInterface): HashVector | Skipped {
  const mode = MODE_NAMES.find((each) => foldName(each) === foldName(name));
  if (!mode) return record.skip(`the core has no ${quoted(name)}`);
  const [written, digest] = [record.bytes('msg'), record.bytes(key)!];
  if (!written) throw record.refusal('has no message before it', key);
  const bits = record.integer('len') ?? 8 * written.length;
  const outputBits = 8 * (MODES[mode].digest ?? 0) || (record.integer('outLen') ?? 8 * digest.length);
  if (bits % 8 !== 0) return record.skip('the message is not whole bytes');
  if (outputBits % 8 !== 0) return record.skip('the output is not whole bytes');

  // NIST writes the empty message as one zero byte.
  const message = bits === 0 && written.length === 1 && written[0] === 0 ? new Uint8Array() : written;
  if (8 * message.length !== bits)
    throw record.refusal(`has ${8 * message.length} bits, and its length says ${bits}`, 'msg');
  if (digest.length === 0) throw record.refusal('is empty', key);
  if (8 * digest.length !== outputBits) throw record.refusal(`has ${8 * digest.length} bits, not ${outputBits}`, key);
  const limits = hashLimits(ports);
  if (message.length > limits.message) return record.skip(`the bench takes messages of up to ${limits.message} bytes`);
  if (digest.length > limits.output) return record.skip(`a command gives at most ${limits.output} bytes`);
  return { name: `line-${record.fields.get(key)!.line}`, mode, message, digest };
}

export function* hashCases(
  path: string,
  records: readonly VectorRecord[],
  ports: HashInterface,
): Generator<HashVector | Skipped> {
  // A title holds until the next one, and the file's name is the first.
  let titled = functionIn(basename(path));
  const isNamedMonte = /monte/i.test(basename(path));
  let isMonteCarlo = isNamedMonte;
  for (const record of records) {
    const title = functionInHeadings(record.headings);
    if (title) [titled, isMonteCarlo] = [title, isNamedMonte];
    isMonteCarlo ||= record.has('seed') || record.headings.some((heading) => /\bmonte/i.test(heading));
    const name = record.text('function') ?? titled;
    titled = name;
    const answers = ['md', ...ANSWERS_BY_NAME].filter((key) => record.has(key));
    const testType = record.text('testType')?.toUpperCase();

    record.refuseBareLine();
    if (record.has('function') && !functionIn(name!)) yield record.skip(`the core has no ${quoted(name!)}`);
    else if (testType === 'MCT' || (isMonteCarlo && !record.has('len'))) yield record.skip(MONTE_CARLO);
    else if (testType === 'LDT') yield record.skip('a large data test hashes gigabytes');
    else {
      if (answers.length === 0 && (record.has('msg') || record.unknown.length === 0)) throw record.noAnswer('MD');
      if (record.has('md') && !name)
        throw record.refusal(`name this case's function (${MODE_NAMES.join(', ')}) in a comment or in the file's name`);
      for (const key of answers) yield answerOf(record, key, key === 'md' ? name! : key, ports);
      yield* record.skipUnknown();
    }
  }
}
