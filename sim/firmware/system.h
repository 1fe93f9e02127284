/* The simulated system, as its firmware sees it. sim/verilog/soc/system.vh is the other side. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stddef.h>
#include <stdint.h>

/* The build also defines DRIVER(name) and MACRO(NAME), which put the core's name before another. */
#include DRIVER_HEADER

#ifndef CORE
#define CORE 0x40000000u
#define CORE_IRQ 3
#endif

/* Room for `bytes` bytes, which starts MISALIGNMENT bytes after a word's boundary. */
#define BUFFER(name, bytes)                                                         \
  static uint8_t name##_room[(bytes) + MISALIGNMENT] __attribute__((aligned(4))); \
  static void *const name = name##_room + MISALIGNMENT

/* The host gives the inputs and checks the outputs, each in order. */
void host_receive(void *bytes, size_t count);
void host_send(const void *bytes, size_t count);
/* Ends the simulation. Anything but 0 is a failure. */
void host_exit(int code) __attribute__((noreturn));

/* Ends the simulation unless a call of the driver's succeeded. */
static inline __attribute__((always_inline)) void check(int result) {
  if (result) host_exit(result);
}

static inline __attribute__((always_inline)) uint32_t cycles(void) {
  uint32_t count;
  __asm__ volatile("rdcycle %0" : "=r"(count) : : "memory");
  return count;
}

/* PicoRV32's maskirq. The interrupts for illegal instructions and accesses stay masked, so that those trap. */
static inline void allow_interrupt(int allowed) {
  const uint32_t mask = allowed ? ~(1u << CORE_IRQ) : ~0u;
  __asm__ volatile(".insn r CUSTOM_0, 0, 3, zero, %0, zero" : : "r"(mask) : "memory");
}

/* PicoRV32's waitirq. Like wfi, it also ends for an interrupt that is masked. */
static inline void sleep_until_interrupt(void) {
  __asm__ volatile(".insn r CUSTOM_0, 0, 4, zero, zero, zero" : : : "memory");
}

void on_interrupt(void);

#endif
