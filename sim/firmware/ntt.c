/* A product of two polynomials, from the CPU's memory and back, by the fewest commands that the engine has. */
#include "system.h"

#define POLY_BYTES 512

BUFFER(a, POLY_BYTES);
BUFFER(b, POLY_BYTES);
BUFFER(product, POLY_BYTES);

#define COMPUTE(op, dst, a, b) check(DRIVER(compute)(CORE, MACRO(op), dst, a, b))

int main(void) {
  uint32_t times[4];
  host_receive(a, POLY_BYTES);
  host_receive(b, POLY_BYTES);
  check(DRIVER(probe)(CORE));
  check(DRIVER(zeroize)(CORE));

  times[0] = cycles();
  check(DRIVER(load)(CORE, 0, a));
  check(DRIVER(load)(CORE, 1, b));
  times[1] = cycles();
#if HAS_PRODUCT
  COMPUTE(OP_PRODUCT, 0, 0, 1);
#else
#if HAS_NTT2
  COMPUTE(OP_NTT2, 0, 0, 1);
#else
  COMPUTE(OP_NTT, 0, 0, 0);
  COMPUTE(OP_NTT, 1, 1, 0);
#endif
  COMPUTE(OP_BASEMUL, 0, 0, 1);
  COMPUTE(OP_INTT, 0, 0, 0);
#endif
  times[2] = cycles();
  check(DRIVER(unload)(CORE, 0, product));
  times[3] = cycles();

  host_send(times, sizeof times);
  host_send(product, POLY_BYTES);
  return 0;
}
