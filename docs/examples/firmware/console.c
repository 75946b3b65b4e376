/* Output and exit through semihosting, which QEMU and debuggers serve. */
#include "firmware.h"

enum { WRITE_TEXT = 0x04, EXIT_WITH_STATUS = 0x20, APPLICATION_EXIT = 0x20026 };

static void call_host(uint32_t operation, const void *argument) {
  register uint32_t r0 __asm__("r0") = operation;
  register const void *r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void print(const char *text) { call_host(WRITE_TEXT, text); }

void print_number(uint32_t number) {
  char digits[11], *first = &digits[10];
  *first = 0;
  do *--first = '0' + number % 10;
  while (number /= 10);
  print(first);
}

void finish(int status) {
  const uint32_t reason[] = {APPLICATION_EXIT, status};
  call_host(EXIT_WITH_STATUS, reason);
  for (;;) {}
}
