/* KeyGen, Encaps and Decaps, back to back, with dk in a key slot, and d, z and m from the random port. */
#include "system.h"

#define EK_BYTES MACRO(EK_BYTES)(SET)
#define C_BYTES MACRO(C_BYTES)(SET)
#define SLOT 0

BUFFER(ek, EK_BYTES);
BUFFER(c, C_BYTES);
BUFFER(sent_key, 32);
BUFFER(received_key, 32);

int main(void) {
  uint32_t times[4];
  check(DRIVER(probe)(CORE));
  check(DRIVER(zeroize)(CORE));

  times[0] = cycles();
  check(DRIVER(slot_keygen)(CORE, SET, SLOT, 0, ek));
  times[1] = cycles();
  check(DRIVER(random_encaps)(CORE, SET, ek, sent_key, c));
  times[2] = cycles();
  check(DRIVER(slot_decaps)(CORE, SET, SLOT, c, received_key));
  times[3] = cycles();

  host_send(times, sizeof times);
  host_send(ek, EK_BYTES);
  host_send(c, C_BYTES);
  host_send(sent_key, 32);
  host_send(received_key, 32);
  return 0;
}
