/* Firmware for the LiteX SoC, which prints each word that is written to OUTPUT. */
#include "crypto_kem/api.h"
#include "system.h"

#define OUTPUT (*(volatile uint32_t *)0xfff0)
#define REGISTER(name) (*(volatile uint32_t *)(CORE + MACRO(name)))
#define MISALIGNMENT 0

BUFFER(pk, CRYPTO_PUBLICKEYBYTES);
BUFFER(sk, CRYPTO_SECRETKEYBYTES);
BUFFER(ct, CRYPTO_CIPHERTEXTBYTES);
BUFFER(ss, CRYPTO_BYTES);
static volatile int interrupted;

int randombytes(uint8_t *out, size_t count) {
  while (count--) out[count] = (uint8_t)count;
  return 0;
}

void on_interrupt(void) {
  REGISTER(IRQ_ENABLE) = 0;
  interrupted = 1;
}

static void print_and_clear_secret(void) {
  for (uint32_t *word = ss; word < (uint32_t *)ss + CRYPTO_BYTES / 4; word++) OUTPUT = *word, *word = 0;
}

int main(void) {
  check(DRIVER(probe)(CORE));
  check(crypto_kem_keypair(pk, sk));
  check(crypto_kem_enc(ct, ss, pk));
  print_and_clear_secret();
  check(crypto_kem_dec(ss, ct, sk));
  print_and_clear_secret();

#if HAS_SLOTS
  check(DRIVER(slot_keygen)(CORE, MACRO(API_SET), 0, 0, pk));
  check(DRIVER(random_encaps)(CORE, MACRO(API_SET), pk, ss, ct));
  print_and_clear_secret();
  check(DRIVER(slot_decaps_sideload)(CORE, MACRO(API_SET), 0, ct));
#endif

  /* A refused access must end, and raise the interrupt. */
  allow_interrupt(1);
  REGISTER(IRQ_ENABLE) = MACRO(IRQ_ENABLE_REFUSED);
  check(interrupted);
  REGISTER(ID) = 0;
  while (!interrupted) continue;
  return 0;
}
