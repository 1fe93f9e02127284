/**
 * The driver's known-answer test. One round trip from counting seeds gives each operation its input, so the ROM holds
 * only a digest of each output, and the inputs that a core without KeyGen or Encaps cannot make.
 */
import { modelKem } from '../../../src/mlkem/model/kem.ts';
import { KEM_NAMES, type KemName } from '../../../src/mlkem/params.ts';
import { times } from '../../../src/times.ts';
import type { KemInterface } from '../../block.ts';
import { fill } from '../../hdl/text.ts';
import { SEED_BYTES, commandsOf } from '../../mlkem/interface.ts';
import { WORD_BYTES, hexDigits, packWords } from '../register-map.ts';
import type { Code } from './call.ts';

const DIGEST_WORDS = SEED_BYTES / WORD_BYTES;
const ROTATION = 5;

type Strings = Record<'ek' | 'dk' | 'K' | 'c' | 'rejection', Uint8Array>;

const known = new Map<KemName, Strings>();

function knownAnswers(set: KemName): Strings {
  if (!known.has(set)) {
    const kem = modelKem(set);
    const seeds = Uint8Array.from({ length: 3 * SEED_BYTES }, (_, i) => i);
    const { publicKey: ek, secretKey: dk } = kem.keygen(seeds.subarray(0, 2 * SEED_BYTES));
    const { sharedSecret: K, cipherText: c } = kem.encapsulate(ek, seeds.subarray(2 * SEED_BYTES));
    known.set(set, { ek, dk, K, c, rejection: kem.decapsulate(c.with(0, c[0]! ^ 1), dk) });
  }
  return known.get(set)!;
}

/** As `expect` in the C below. */
function digestOf(bytes: Uint8Array): number[] {
  const sums = times(DIGEST_WORDS, () => 0);
  packWords(bytes).forEach((word, i) => {
    const sum = sums[i % DIGEST_WORDS]!;
    sums[i % DIGEST_WORDS] = (((sum << ROTATION) | (sum >>> (32 - ROTATION))) + word) >>> 0;
  });
  return sums;
}

/** A row for each of the core's sets. */
function tableOf(name: string, rows: readonly number[][]): string {
  const row = (words: number[]): string => {
    const items = words.map((word) => `0x${hexDigits(word)},`);
    return `  {\n${fill(items, '    ').join('\n')}\n  },`;
  };
  const length = Math.max(...rows.map((words) => words.length));
  return `static const uint32_t ${name}[][${length}] = {\n${rows.map(row).join('\n')}\n};`;
}

const EXPECT = `/* Passes on a call's failure, or compares its output with the known answer. Longer strings are folded to
 * 32 bytes first, in a way that no change to one word survives. */
static int expect(int result, const uint8_t *bytes, uint32_t count, const uint32_t digest[${DIGEST_WORDS}]) {
  for (uint32_t lane = 0; lane < ${DIGEST_WORDS} && !result; lane++) {
    uint32_t sum = 0;
    for (uint32_t i = 4 * lane; i < count; i += ${SEED_BYTES}) sum = (sum << ${ROTATION} | sum >> ${32 - ROTATION}) + word_at(bytes + i);
    if (sum != digest[lane]) result = KF_SELF_TEST_FAILED;
  }
  return result;
}`;

const EMPTY_SLOT = `static int find_empty_slot(uintptr_t base, unsigned *slot) {
  for (*slot = 0; HAS_SLOT(*slot); ++*slot) {
    unsigned state;
    const int result = kf_slot_state(base, *slot, &state);
    if (result || state == 0) return result;
  }
  return KF_NO_EMPTY_SLOT;
}`;

const SIGNATURE = 'int kf_self_test(uintptr_t base, unsigned set, uint8_t *scratch)';

export function selfTestCode(kem: KemInterface): Code {
  const has = (command: string): boolean => commandsOf(kem).some((name) => name === command);
  const answers = kem.sets.map(knownAnswers);
  const tables = new Map<string, string>();
  const rom = (kind: 'DIGESTS' | 'WORDS', name: keyof Strings): string => {
    const label = `${name.toUpperCase()}_${kind}`;
    const rows = answers.map((strings) => (kind === 'DIGESTS' ? digestOf : packWords)(strings[name]));
    tables.set(label, tableOf(label, rows));
    return `${label}[row]`;
  };
  const bytes = (name: string): string => (name === 'K' ? `${SEED_BYTES}` : `${name}_bytes`);
  const check = (call: string, name: keyof Strings, answer = name): string =>
    `  if (!result) result = expect(${call}, ${name}, ${bytes(name)}, ${rom('DIGESTS', answer)});`;
  const given = (name: keyof Strings): string =>
    `  for (uint32_t i = 0; i < ${bytes(name)} / 4; i++) set_word(${name} + 4 * i, ${rom('WORDS', name)}[i]);`;
  const when = (condition: boolean, lines: () => string[]): string[] => (condition ? lines() : []);
  // An answer that is already in the buffer would hide a command that wrote nothing.
  const bothOutcomes = (call: string): string[] => [
    `  wipe(K, ${SEED_BYTES});`,
    check(call, 'K'),
    '  c[0] ^= 1;',
    check(call, 'K', 'rejection'),
    '  c[0] ^= 1;',
  ];

  const steps = [
    ...when(has('keygen'), () => [check('kf_keygen(base, set, seeds, seeds + 32, ek, dk)', 'ek'), check('0', 'dk')]),
    ...when(!has('keygen') && has('encaps'), () => [given('ek')]),
    ...when(!has('keygen') && has('decaps'), () => [given('dk')]),
    ...when(has('encaps'), () => [check('kf_encaps(base, set, ek, seeds + 64, K, c)', 'K'), check('0', 'c')]),
    ...when(!has('encaps') && has('decaps'), () => [given('c')]),
    ...when(has('decaps'), () => bothOutcomes('kf_decaps(base, set, dk, c, K)')),
    ...when(has('slot_load'), () => [
      '',
      '  unsigned slot = 0;',
      '  if (!result) result = find_empty_slot(base, &slot);',
      '  const int borrowed = !result;',
      '  wipe(ek, ek_bytes);',
      check('kf_slot_load(base, set, slot, 0, seeds, seeds + 32, ek)', 'ek'),
      '  wipe(ek, ek_bytes);',
      check('kf_slot_ek(base, set, slot, ek)', 'ek'),
      ...when(has('slot_decaps'), () => bothOutcomes('kf_slot_decaps(base, set, slot, c, K)')),
      '  const int erased = borrowed ? kf_slot_erase(base, slot) : 0;',
      '  if (!result) result = erased;',
    ]),
  ];
  const row = kem.sets.map((set, i) => (i === 0 ? '0' : `set == ${KEM_NAMES.indexOf(set)} ? ${i} : `)).toReversed();
  const slotNote = has('slot_load')
    ? `\n * Then it tests the slots' commands, in an empty slot that it leaves empty. If there is none, it returns\n * KF_NO_EMPTY_SLOT, having passed all the rest.`
    : '';
  return {
    declarations: `/* A known-answer test of each of the core's operations, for one parameter set. Decaps is tested with a
 * valid ciphertext and with a wrong one. scratch is KF_SELF_TEST_BYTES(set) of working space.${slotNote} */
#define KF_SELF_TEST_BYTES(set) (${4 * SEED_BYTES}u + KF_EK_BYTES(set) + KF_DK_BYTES(set) + KF_C_BYTES(set))
${SIGNATURE};`,
    definitions: [
      `/* The known answers for d, z and m that count from 0 to 95, with a row for each parameter set. */\n${[...tables.values()].join('\n\n')}`,
      EXPECT,
      ...when(has('slot_load'), () => [EMPTY_SLOT]),
      `${SIGNATURE} {
  if (!HAS_SET(set)) return KF_BAD_ARGUMENT;
  const unsigned row = ${row.join('')};
  const uint32_t ek_bytes = KF_EK_BYTES(set), dk_bytes = KF_DK_BYTES(set), c_bytes = KF_C_BYTES(set);
  uint8_t *seeds = scratch, *K = seeds + 96, *ek = K + 32, *dk = ek + ek_bytes, *c = dk + dk_bytes;
  int result = 0;
  wipe(scratch, (uint32_t)(c - scratch) + c_bytes);
  for (uint8_t i = 0; i < 96; i++) seeds[i] = i;

${steps.join('\n')}
  /* These inputs are valid, so a core that refuses one is broken too. */
  return result > 0 ? KF_SELF_TEST_FAILED : result;
}`,
    ].join('\n\n'),
  };
}
