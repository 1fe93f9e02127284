/* The three operations, asleep through the driver's example. It sends the outputs and how often the handler ran. */
#include "system.h"

#define SET MACRO(SET_ML_KEM_768)
#define MISALIGNMENT 0

void DRIVER(on_interrupt)(uintptr_t base);
int DRIVER(finish_asleep)(uintptr_t base, DRIVER(job) *job);

BUFFER(d, 32);
BUFFER(z, 32);
BUFFER(m, 32);
BUFFER(ek, MACRO(EK_BYTES)(SET));
BUFFER(dk, MACRO(DK_BYTES)(SET));
BUFFER(c, MACRO(C_BYTES)(SET));
BUFFER(sent_key, 32);
BUFFER(received_key, 32);
static volatile uint8_t interrupts;

void mask_interrupts(void) { allow_interrupt(0); }
void unmask_interrupts(void) { allow_interrupt(1); }
void wait_for_interrupt(void) { sleep_until_interrupt(); }

void on_interrupt(void) {
  interrupts++;
  DRIVER(on_interrupt)(CORE);
}

int main(void) {
  DRIVER(job) job;
  host_receive(d, 32);
  host_receive(z, 32);
  host_receive(m, 32);
  check(DRIVER(keygen_start)(CORE, &job, SET, d, z, ek, dk));
  check(DRIVER(finish_asleep)(CORE, &job));
  check(DRIVER(encaps_start)(CORE, &job, SET, ek, m, sent_key, c));
  check(DRIVER(finish_asleep)(CORE, &job));
  check(DRIVER(decaps_start)(CORE, &job, SET, dk, c, received_key));
  check(DRIVER(finish_asleep)(CORE, &job));

  const uint8_t count = interrupts;
  host_send(sent_key, 32);
  host_send(received_key, 32);
  host_send(&count, 1);
  return 0;
}
