/** The KEM interface of NIST's competition and of PQClean, on top of the driver. */
import { type KemName, PARAMETER_SETS } from '../../src/mlkem/params.ts';
import type { KemInterface } from '../block.ts';
import { type KemOperation, SEED_BYTES } from '../mlkem/interface.ts';

interface CFunction {
  readonly doc: string;
  readonly signature: string;
  readonly body: string;
}

const numberOf = (set: KemName): string => set.replace('ML-KEM-', '');

function functionsOf(top: string, hasRandomPort: boolean): Record<KemOperation, CFunction[]> {
  const withCoins = (bytes: number, call: string, secret: string): string => `\
  uint32_t words[${bytes / 4}]; /* aligned, so that the driver can move whole words */
  uint8_t *coins = (uint8_t *)words;
  int result = randombytes(coins, sizeof words);
  result = result ? fail(${secret}) : ${call};
  wipe(words, ${bytes / 4});
  return result;`;
  const [sk, ss] = ['sk, CRYPTO_SECRETKEYBYTES', 'ss, CRYPTO_BYTES'];
  const encaps = withCoins(SEED_BYTES, 'crypto_kem_enc_derand(ct, ss, pk, coins)', ss);
  const fromPort = `#ifdef ${top.toUpperCase()}_RANDOM_PORT
  return conclude(${top}_random_encaps(BASE, SET, pk, ss, ct), ${ss});
#else
${encaps}
#endif`;
  return {
    keygen: [
      {
        doc: 'ML-KEM.KeyGen.',
        signature: 'crypto_kem_keypair(uint8_t *pk, uint8_t *sk)',
        body: withCoins(2 * SEED_BYTES, 'crypto_kem_keypair_derand(pk, sk, coins)', sk),
      },
      {
        doc: `The same from ${2 * SEED_BYTES} bytes of yours, d and then z: for tests, or to expand a stored seed.`,
        signature: 'crypto_kem_keypair_derand(uint8_t *pk, uint8_t *sk, const uint8_t *coins)',
        body: `  return conclude(${top}_keygen(BASE, SET, coins, coins + ${SEED_BYTES}, pk, sk), ${sk});`,
      },
    ],
    encaps: [
      {
        doc: "ML-KEM.Encaps. It fails for a pk that does not pass FIPS 203's check.",
        signature: 'crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)',
        body: hasRandomPort ? fromPort : encaps,
      },
      {
        doc: `The same from ${SEED_BYTES} bytes of yours. FIPS 203 allows this only for tests.`,
        signature: 'crypto_kem_enc_derand(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *coins)',
        body: `  return conclude(${top}_encaps(BASE, SET, pk, coins, ss, ct), ${ss});`,
      },
    ],
    decaps: [
      {
        doc: "ML-KEM.Decaps. It fails for an sk that does not pass FIPS 203's check. A wrong ct gives an unrelated ss.",
        signature: 'crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)',
        body: `  return conclude(${top}_decaps(BASE, SET, sk, ct, ss), ${ss});`,
      },
    ],
  };
}

function sizes(macro: string, set: KemName, index: number): string {
  const { publicKey, secretKey, cipherText } = PARAMETER_SETS[set].lengths;
  return `#${index === 0 ? 'if' : 'elif'} ${macro}_PARAMETER_SET == ${numberOf(set)}
#define ${macro}_API_SET ${macro}_SET_ML_KEM_${numberOf(set)}
#define CRYPTO_ALGNAME "${set}"
#define CRYPTO_PUBLICKEYBYTES ${publicKey}
#define CRYPTO_SECRETKEYBYTES ${secretKey}
#define CRYPTO_CIPHERTEXTBYTES ${cipherText}`;
}

function header(macro: string, sets: readonly KemName[], functions: readonly CFunction[]): string {
  return `#ifndef ${macro}_API_H
#define ${macro}_API_H

#include <stddef.h>
#include <stdint.h>

#ifndef ${macro}_PARAMETER_SET
#define ${macro}_PARAMETER_SET ${numberOf(sets.find((set) => set === 'ML-KEM-768') ?? sets[0]!)}
#endif

${sets.map((set, i) => sizes(macro, set, i)).join('\n')}
#else
#error "${macro}_PARAMETER_SET must be one of ${sets.map(numberOf).join(', ')}"
#endif
#define CRYPTO_BYTES ${SEED_BYTES}

#ifdef __cplusplus
extern "C" {
#endif

/* You supply this, from an approved random bit generator. It returns 0 once it has filled the buffer. If yours has
 * other parameter types, as NIST's rng.h does, name its header: -D${macro}_RANDOMBYTES_HEADER='"rng.h"'. */
#ifdef ${macro}_RANDOMBYTES_HEADER
#include ${macro}_RANDOMBYTES_HEADER
#else
int randombytes(uint8_t *out, size_t count);
#endif

/* Each returns 0, or -1 with its secret output set to zero. That output must then not be used. */

${functions.map(({ doc, signature }) => `/* ${doc} */\nint ${signature};`).join('\n\n')}

#ifdef __cplusplus
}
#endif

#endif
`;
}

function source(top: string, { keySlots }: KemInterface, functions: readonly CFunction[]): string {
  const macro = top.toUpperCase();
  return `#include "api.h"
#include "../driver/${top}.h"

#ifndef ${macro}_BASE
#error "define ${macro}_BASE as the address of the core's registers"
#endif
#define BASE ((uintptr_t)(${macro}_BASE))
#define SET ${macro}_API_SET

static int fail(uint8_t *secret, size_t count) {
  for (volatile uint8_t *byte = secret; count > 0; count--) *byte++ = 0;
  return -1;
}

/* The stores are volatile, so that the compiler keeps them. */
static inline void wipe(volatile uint32_t *words, size_t count) {
  while (count--) *words++ = 0;
}

static int conclude(int result, uint8_t *secret, size_t count) {
  if (result == 0) return 0;
  /* After one of the driver's own errors, the command may still be under way, with secrets and the caller's buffers. */
  if (result < 0) (void)${top}_${keySlots > 0 ? 'abort' : 'zeroize'}(BASE);
  return fail(secret, count);
}

${functions.map(({ signature, body }) => `int ${signature} {\n${body}\n}`).join('\n\n')}
`;
}

/** The header and the source, by file name. A core without an operation has no function for it. */
export function cryptoKemFiles(top: string, kem: KemInterface, origin: string): Record<string, string> {
  const byOperation = functionsOf(top, kem.keySlots > 0);
  const functions = kem.operations.flatMap((operation) => byOperation[operation]);
  const head = `/* The KEM interface of NIST and PQClean, on ${top}. Link the driver too.\n *\n * ${origin} */\n\n`;
  return {
    'api.h': head + header(top.toUpperCase(), kem.sets, functions),
    'kem.c': head + source(top, kem, functions),
  };
}
