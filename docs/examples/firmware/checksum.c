/* A function that runs from RAM, as one that erases flash must. */
#include "firmware.h"

__attribute__((section(".ramfunc"))) uint32_t checksum_in_ram(const char *bytes, size_t count) {
  uint32_t here;
  __asm__("mov %0, pc" : "=r"(here));
  if (here < 0x20000000) return 0;
  uint32_t sum = 5381;
  while (count--) sum = sum * 33 ^ (uint8_t)*bytes++;
  return sum;
}
