/** The KEM interface of NIST's competition and of PQClean, on top of the driver. */
import { type KemName, PARAMETER_SETS } from '../../src/mlkem/params.ts';
import type { KemInterface } from '../block.ts';
import { type KemOperation, SEED_BYTES } from '../mlkem/interface.ts';
import { named } from './driver.ts';
import { WORD_BYTES } from './register-map.ts';

interface CFunction {
  readonly doc: string;
  readonly signature: string;
  readonly body: string;
}

const numberOf = (set: KemName): string => set.replace('ML-KEM-', '');

/** A body that draws random bytes, makes `call` with them, and wipes them. */
function withCoins(bytes: number, call: string, secret: string): string {
  return `\
  uint32_t words[${bytes / WORD_BYTES}]; /* aligned, so that the driver can move whole words */
  uint8_t *coins = (uint8_t *)words;
  int result = randombytes(coins, sizeof words);
  result = result ? fail(${secret}) : ${call};
  wipe(words, ${bytes / WORD_BYTES});
  return result;`;
}

/** When it fails, the driver itself leaves zeros in the outputs. */
const driverCall = (name: string, buffers: string): string => `  return kf_${name}(BASE, SET, ${buffers}) ? -1 : 0;`;

function functionsOf({ keySlots }: KemInterface): Record<KemOperation, CFunction[]> {
  const encaps = withCoins(SEED_BYTES, 'crypto_kem_enc_derand(ct, ss, pk, coins)', 'ss, CRYPTO_BYTES');
  const orFromPort = `#ifdef KF_RANDOM_PORT\n${driverCall('random_encaps', 'pk, ss, ct')}\n#else\n${encaps}\n#endif`;
  return {
    keygen: [
      {
        doc: 'ML-KEM.KeyGen.',
        signature: 'crypto_kem_keypair(uint8_t *pk, uint8_t *sk)',
        body: withCoins(2 * SEED_BYTES, 'crypto_kem_keypair_derand(pk, sk, coins)', 'sk, CRYPTO_SECRETKEYBYTES'),
      },
      {
        doc: `The same from ${2 * SEED_BYTES} bytes of yours, d and then z: for tests, or to expand a stored seed.`,
        signature: 'crypto_kem_keypair_derand(uint8_t *pk, uint8_t *sk, const uint8_t *coins)',
        body: driverCall('keygen', `coins, coins + ${SEED_BYTES}, pk, sk`),
      },
    ],
    encaps: [
      {
        doc: "ML-KEM.Encaps. It fails for a pk that does not pass FIPS 203's check.",
        signature: 'crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)',
        body: keySlots > 0 ? orFromPort : encaps,
      },
      {
        doc: `The same from ${SEED_BYTES} bytes of yours. FIPS 203 allows this only for tests.`,
        signature: 'crypto_kem_enc_derand(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *coins)',
        body: driverCall('encaps', 'pk, coins, ss, ct'),
      },
    ],
    decaps: [
      {
        doc: "ML-KEM.Decaps. It fails for an sk that does not pass FIPS 203's check. A wrong ct gives an unrelated ss.",
        signature: 'crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)',
        body: driverCall('decaps', 'sk, ct, ss'),
      },
    ],
  };
}

function sizes(set: KemName, index: number): string {
  const { publicKey, secretKey, cipherText } = PARAMETER_SETS[set].lengths;
  return `#${index === 0 ? 'if' : 'elif'} KF_PARAMETER_SET == ${numberOf(set)}
#define KF_API_SET KF_SET_ML_KEM_${numberOf(set)}
#define CRYPTO_ALGNAME "${set}"
#define CRYPTO_PUBLICKEYBYTES ${publicKey}
#define CRYPTO_SECRETKEYBYTES ${secretKey}
#define CRYPTO_CIPHERTEXTBYTES ${cipherText}`;
}

function header(sets: readonly KemName[], functions: readonly CFunction[]): string {
  return `#ifndef KF_API_H
#define KF_API_H

#include <stddef.h>
#include <stdint.h>

#ifndef KF_PARAMETER_SET
#define KF_PARAMETER_SET ${numberOf(sets.find((set) => set === 'ML-KEM-768') ?? sets[0]!)}
#endif

${sets.map(sizes).join('\n')}
#else
#error "KF_PARAMETER_SET must be one of ${sets.map(numberOf).join(', ')}"
#endif
#define CRYPTO_BYTES ${SEED_BYTES}

#ifdef __cplusplus
extern "C" {
#endif

/* You supply this, from an approved random bit generator. It returns 0 once it has filled the buffer. If yours has
 * other parameter types, as NIST's rng.h does, define the macro below as "rng.h". */
#ifdef KF_RANDOMBYTES_HEADER
#include KF_RANDOMBYTES_HEADER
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

const WIPING = `/* The stores of these two are volatile, so that the compiler keeps them. */
static inline void wipe(volatile uint32_t *words, size_t count) {
  while (count--) *words++ = 0;
}

static inline int fail(volatile uint8_t *secret, size_t count) {
  while (count--) *secret++ = 0;
  return -1;
}

`;

function source(functions: readonly CFunction[]): string {
  const definitions = functions.map(({ signature, body }) => `int ${signature} {\n${body}\n}`).join('\n\n');
  return `#ifndef KF_BASE
#error "define KF_BASE as the address of the core's registers"
#endif
#define BASE ((uintptr_t)(KF_BASE))
#define SET KF_API_SET

${definitions.includes('wipe(') ? WIPING : ''}${definitions}
`;
}

/** The header and the source, by file name. A core without an operation has no function for it. */
export function cryptoKemFiles(top: string, kem: KemInterface, origin: string): Record<string, string> {
  const byOperation = functionsOf(kem);
  const functions = kem.operations.flatMap((operation) => byOperation[operation]);
  const head = `/* The KEM interface of NIST and PQClean, on ${top}. Link the driver too.\n *\n * ${origin} */\n\n`;
  return {
    'api.h': head + named(header(kem.sets, functions), top),
    'kem.c': `${head}#include "api.h"\n#include "../driver/${top}.h"\n\n${named(source(functions), top)}`,
  };
}
