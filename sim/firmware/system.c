#include "system.h"

#define HOST ((volatile struct { uint32_t buffer, receive, send, exit; } *)0xfff0)
#define BARRIER() __asm__ volatile("" : : : "memory")

void host_receive(void *bytes, size_t count) {
  HOST->buffer = (uintptr_t)bytes;
  HOST->receive = count;
  BARRIER();
}

void host_send(const void *bytes, size_t count) {
  BARRIER();
  HOST->buffer = (uintptr_t)bytes;
  HOST->send = count;
}

void host_exit(int code) {
  for (;;) HOST->exit = (uint32_t)code;
}

/* A compiler may call these two even in a freestanding program. */

void *memcpy(void *to, const void *from, size_t count) {
  for (size_t i = 0; i < count; i++) ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
  return to;
}

void *memset(void *to, int byte, size_t count) {
  for (size_t i = 0; i < count; i++) ((volatile uint8_t *)to)[i] = (uint8_t)byte;
  return to;
}
