/* KeyGen, Encaps and Decaps, back to back, with every key in the CPU's memory. The host gives what a core without one
 * of the operations cannot make. */
#include "system.h"

#define EK_BYTES MACRO(EK_BYTES)(SET)
#define DK_BYTES MACRO(DK_BYTES)(SET)
#define C_BYTES MACRO(C_BYTES)(SET)

BUFFER(d, 32);
BUFFER(z, 32);
BUFFER(m, 32);
BUFFER(ek, EK_BYTES);
BUFFER(dk, DK_BYTES);
BUFFER(c, C_BYTES);
BUFFER(sent_key, 32);
BUFFER(received_key, 32);

int main(void) {
  uint32_t times[4];
  host_receive(d, 32);
  host_receive(z, 32);
  host_receive(m, 32);
  if (!HAS_KEYGEN) host_receive(ek, EK_BYTES), host_receive(dk, DK_BYTES);
  if (!HAS_ENCAPS) host_receive(c, C_BYTES), host_receive(sent_key, 32);
  if (!HAS_DECAPS) host_receive(received_key, 32);
  check(DRIVER(probe)(CORE));
  check(DRIVER(zeroize)(CORE));

  times[0] = cycles();
#if HAS_KEYGEN
  check(DRIVER(keygen)(CORE, SET, d, z, ek, dk));
#endif
  times[1] = cycles();
#if HAS_ENCAPS
  check(DRIVER(encaps)(CORE, SET, ek, m, sent_key, c));
#endif
  times[2] = cycles();
#if HAS_DECAPS
  check(DRIVER(decaps)(CORE, SET, dk, c, received_key));
#endif
  times[3] = cycles();

  host_send(times, sizeof times);
  host_send(ek, EK_BYTES);
  host_send(dk, DK_BYTES);
  host_send(c, C_BYTES);
  host_send(sent_key, 32);
  host_send(received_key, 32);
  return 0;
}
