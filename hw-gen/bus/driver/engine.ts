/** The driver's calls for a polynomial engine. */
import { N, Q } from '../../../src/mlkem/params.ts';
import type { EngineInterface } from '../../block.ts';
import { isPaired } from '../../ntt/commands.ts';
import { type Call, type Code, codeOf, joinCode } from './call.ts';

export const COEFFICIENT_ACCESS = `static uint32_t word_at(const uint8_t *bytes) {
  const uint16_t *pair = (const void *)bytes;
  return pair[0] | (uint32_t)pair[1] << 16;
}

static void set_word(uint8_t *bytes, uint32_t word) {
  uint16_t *pair = (void *)bytes;
  pair[0] = (uint16_t)word;
  pair[1] = (uint16_t)(word >> 16);
}`;

const RANGE_CHECK = `/* Adding 2^15 - q sets the top bit of a coefficient that is not below q, unless it is set already.
 * A word tests two at once, and no branch depends on one, since it may be secret. */
#define TOP_BITS 0x80008000u
#define MARGINS (TOP_BITS - ${Q}u * 0x10001u)
#define CHECK_WORD(i) (pair = word[i], seen |= pair | (pair + MARGINS))

static int is_reduced(const uint16_t poly[${N}]) {
  uint32_t pair, seen = 0;
  if (WHOLE_WORDS) {
    /* The first and last coefficients go by themselves, and the aligned words between them in pairs. */
    const unsigned odd = (uintptr_t)poly % 4 != 0;
    const memory_word *word = (const void *)(poly + odd);
    pair = poly[0] | (uint32_t)poly[${N - 1}] << 16;
    seen = pair | (pair + MARGINS);
    IN_BLOCKS(8, ${N / 2} - odd, CHECK_WORD)
    IN_BLOCKS(1, (${N / 2} - odd) % 8, CHECK_WORD)
  } else {
    for (int i = 0; i < ${N}; i++) seen |= poly[i] | (poly[i] + MARGINS);
  }
  return !(seen & TOP_BITS);
}`;

export function engineCalls({ commands }: EngineInterface): Call[] {
  const poly = { name: 'poly', declaration: `uint16_t poly[${N}]`, bytes: `2 * ${N}` };
  const exists = (slot: string): string => `${slot} < KF_FEATURES_SLOTS_VALUE`;
  const pairs = commands.filter(isPaired).map((name) => `(op != KF_OP_${name.toUpperCase()} || a != b)`);
  return [
    {
      name: 'load',
      doc: `Fills a slot. Every coefficient must be below ${Q}.`,
      numbers: ['dst'],
      inputs: [poly],
      outputs: [],
      checks: [exists('dst'), 'is_reduced(poly)'],
      command: ['KF_COMMAND_OP(KF_OP_LOAD)', 'KF_COMMAND_DST(dst)'],
    },
    {
      name: 'unload',
      doc: 'Reads a slot.',
      numbers: ['a'],
      inputs: [],
      outputs: [poly],
      checks: [exists('a')],
      command: ['KF_COMMAND_OP(KF_OP_UNLOAD)', 'KF_COMMAND_A(a)'],
    },
    {
      name: 'compute',
      doc: 'Runs any other KF_OP_ code on slots. Give 0 for a slot that it does not use.',
      numbers: ['op', 'dst', 'a', 'b'],
      inputs: [],
      outputs: [],
      checks: [
        `op < ${commands.length} && op != KF_OP_LOAD && op != KF_OP_UNLOAD`,
        ...['dst', 'a', 'b'].map(exists),
        ...pairs,
      ],
      command: ['KF_COMMAND_OP(op)', 'KF_COMMAND_DST(dst)', 'KF_COMMAND_A(a)', 'KF_COMMAND_B(b)'],
    },
  ];
}

export function engineCode(engine: EngineInterface): Code {
  return joinCode([{ definitions: RANGE_CHECK }, ...engineCalls(engine).map(codeOf)]);
}
