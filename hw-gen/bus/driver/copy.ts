/**
 * The C that moves words between a caller's buffers and the data registers. On a small CPU this is most of a call's
 * time, and any instruction costs half as much as a load, so the loops are unrolled and call nothing.
 */
import { times } from '../../../src/times.ts';

const MAX_BLOCK_WORDS = 64;

export const WHOLE_WORDS = `/* Where a word in memory is laid out as on the bus, whole words are moved. C99 alone does not allow that. */
#if defined(__GNUC__) && defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define WHOLE_WORDS 1
typedef uint32_t __attribute__((may_alias)) memory_word;
#else
#define WHOLE_WORDS 0
typedef uint32_t memory_word;
#endif`;

/** It follows `word_at` and `set_word`, which work at any alignment and in either byte order, and the polling. */
export function copyCode(fifoWords: number): string {
  const block = Math.min(fifoWords, MAX_BLOCK_WORDS);
  return `/* On a small CPU, a loop's own instructions cost as much as its work. */
#define TIMES_1(step) step(0)
#define EIGHT_FROM(step, i) step(i); step(i + 1); step(i + 2); step(i + 3); \\
  step(i + 4); step(i + 5); step(i + 6); step(i + 7)
#define TIMES_8(step) EIGHT_FROM(step, 0)
#define TIMES_${block}(step) ${times(block / 8, (i) => `EIGHT_FROM(step, ${8 * i})`).join('; \\\n  ')}

/* Runs a step on some of the next words, as many as fill whole blocks of this size. */
#define IN_BLOCKS(size, some, step) \\
  if ((some) >= size) { \\
    const void *stop = word + (some) / size * size; \\
    do { TIMES_##size(step); } while ((word += size) != stop); \\
  }

/* Sets words to how many can move now, or returns a failure: STATUS must show this flag and no other need.
 * Part of a block is left for the next time, unless there is no more. */
#define CLAIM(flag, left) \\
  uint32_t status; \\
  AWAIT(status); \\
  uint32_t words = KF_STATUS_WORDS_OF(status); \\
  if ((status & NEEDS) != (flag) || words == 0) return failure(status); \\
  if (words >= 8) words -= words % 8; \\
  if (words > (left)) words = (left); \\
  (left) -= words

#define WRITE_WORD(i) WRITE(KF_DATA_IN, word[i])
#define READ_WORD(i) (word[i] = READ(KF_DATA_OUT))

/* In an unaligned buffer, the first and last of the words go byte by byte. The others are pieced together from
 * the aligned words between them, so nothing outside the buffer is touched. */
#define WRITE_SHIFTED(i) (next = word[i], WRITE(KF_DATA_IN, carry | next << rest), carry = next >> skew)
#define READ_SHIFTED(i) (next = READ(KF_DATA_OUT), word[i] = carry | next << skew, carry = next >> rest)

static int send_unaligned(uintptr_t base, const uint8_t *bytes, uint32_t left) {
  const unsigned skew = 8 * ((uintptr_t)bytes % 4), rest = 32 - skew;
  while (left > 0) {
    CLAIM(KF_STATUS_INPUT, left);
    if (WHOLE_WORDS) {
      const memory_word *word = (const void *)(bytes + rest / 8);
      uint32_t next, carry = word_at(bytes) << skew >> skew;
      IN_BLOCKS(8, words - 1, WRITE_SHIFTED)
      IN_BLOCKS(1, (words - 1) % 8, WRITE_SHIFTED)
      bytes += 4 * (words - 1);
      words = 1;
    }
    for (; words > 0; words--, bytes += 4) WRITE(KF_DATA_IN, word_at(bytes));
  }
  return 0;
}

static int receive_unaligned(uintptr_t base, uint8_t *bytes, uint32_t left) {
  const unsigned skew = 8 * ((uintptr_t)bytes % 4), rest = 32 - skew;
  while (left > 0) {
    CLAIM(KF_STATUS_OUTPUT, left);
    if (WHOLE_WORDS) {
      memory_word *word = (void *)(bytes + rest / 8);
      uint32_t next = READ(KF_DATA_OUT), carry = next >> rest;
      set_word(bytes, next);
      IN_BLOCKS(8, words - 1, READ_SHIFTED)
      IN_BLOCKS(1, (words - 1) % 8, READ_SHIFTED)
      bytes += 4 * words;
      set_word(bytes - 4, next);
    } else {
      for (; words > 0; words--, bytes += 4) set_word(bytes, READ(KF_DATA_OUT));
    }
  }
  return 0;
}

static int send_aligned(uintptr_t base, const memory_word *word, uint32_t left) {
  while (left > 0) {
    CLAIM(KF_STATUS_INPUT, left);
    IN_BLOCKS(${block}, words, WRITE_WORD)
    IN_BLOCKS(8, words % ${block}, WRITE_WORD)
    IN_BLOCKS(1, words % 8, WRITE_WORD)
  }
  return 0;
}

static int receive_aligned(uintptr_t base, memory_word *word, uint32_t left) {
  while (left > 0) {
    CLAIM(KF_STATUS_OUTPUT, left);
    IN_BLOCKS(${block}, words, READ_WORD)
    IN_BLOCKS(8, words % ${block}, READ_WORD)
    IN_BLOCKS(1, words % 8, READ_WORD)
  }
  return 0;
}

#define IS_ALIGNED(buffer) (WHOLE_WORDS && (uintptr_t)(buffer) % 4 == 0)
#define MOVE(way, buffer, bytes) \\
  (IS_ALIGNED(buffer) ? way##_aligned(base, buffer, (bytes) / 4) : way##_unaligned(base, buffer, (bytes) / 4))`;
}
