/* The crypto_kem functions on the simulated CPU. After each call it sends the result, the outputs and the dead stack. */
#include "crypto_kem/api.h"
#include "system.h"

#define DEAD_STACK_BYTES 1024

static uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES], ct[CRYPTO_CIPHERTEXTBYTES], ss[CRYPTO_BYTES];
static int generator_fails;

/* Also when it fails, it has written secrets. */
int randombytes(uint8_t *out, size_t count) {
  host_receive(out, count);
  return generator_fails;
}

static inline __attribute__((always_inline)) void report(int result, const void *secret, size_t count) {
  static int kept;
  const uint8_t *stack;
  __asm__ volatile("mv %0, sp" : "=r"(stack));
  host_send(stack - DEAD_STACK_BYTES, DEAD_STACK_BYTES);
  kept = result;
  host_send(&kept, sizeof kept);
  host_send(secret, count);
}

int main(void) {
  report(crypto_kem_keypair(pk, sk), sk, sizeof sk);
  report(crypto_kem_enc(ct, ss, pk), ss, sizeof ss);
  host_send(pk, sizeof pk);
  host_send(ct, sizeof ct);
  ss[0] ^= 1;
  report(crypto_kem_dec(ss, ct, sk), ss, sizeof ss);
  ct[0] ^= 1;
  report(crypto_kem_dec(ss, ct, sk), ss, sizeof ss);

  /* The hash of ek, within dk. */
  sk[sizeof sk - 33] ^= 1;
  report(crypto_kem_dec(ss, ct, sk), ss, sizeof ss);
  pk[0] = pk[1] = ss[0] = 0xff;
  report(crypto_kem_enc(ct, ss, pk), ss, sizeof ss);
  generator_fails = 1;
  report(crypto_kem_keypair(pk, sk), sk, sizeof sk);
  return 0;
}
