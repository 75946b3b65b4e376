/* What generated programs call. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

extern uint32_t sum;
int zero;
uint32_t shared[64] __attribute__((aligned(8)));
static uint32_t hash, state = 1;

static uint32_t next(void) {
  state ^= state << 13, state ^= state >> 17, state ^= state << 5;
  return state;
}

void fold(uint32_t word, uint32_t sp) {
  if (sp & 7) exit(8);
  hash = (hash ^ hash >> 15 ^ word) * 2654435761u + 1;
}

/* Checks the stack's alignment, and destroys all that a callee may. */
__attribute__((naked)) void note(uint32_t word) {
  __asm__(".syntax unified\n mov r1, sp\n push {r4, lr}\n bl fold\n"
          "ldr r0, =0xdeadbeef\n mov r1, r0\n mov r2, r0\n mov r3, r0\n mov r12, r0\n cmn r0, r0\n"
#ifdef __ARM_FP
          ".irp d, 0, 1, 2, 3, 4, 5, 6, 7\n vmov d\\d, r0, r0\n .endr\n"
#endif
          "pop {r4, pc}\n .ltorg");
}

void note_bytes(const uint8_t *bytes, uint32_t count) {
  while (count--) hash = hash * 33 + *bytes++;
}

static uint32_t edge(void) {
  static const uint8_t places[] = {0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 31, 31, 32, 32, 32, 32};
  uint32_t roll = next(), place = places[roll & 15];
  uint32_t word = (place < 32 ? 1u << place : 0) + (roll >> 4 & 1) - (roll >> 5 & 1);
  if ((roll >> 6 & 3) == 0) return next() >> (roll >> 8 & 24);
  return roll >> 16 & 3 ? word : -word;
}

/* Enough words for the widest integer. */
uint32_t *draw(void) {
  static uint32_t words[5];
  for (int at = 0; at < 5; at++) words[at] = edge();
  return words;
}

__attribute__((constructor)) static void refill(void) {
  for (int at = 0; at < 64; at++) shared[at] = edge();
}

/* Prints the function's number and a hash of all that has happened since the last report. */
void report(int index) {
  char line[] = "00 00000000\n";
  note_bytes((uint8_t *)shared, sizeof shared);
  hash += sum;
  for (int at = 0; at < 8; at++) line[3 + at] = "0123456789abcdef"[hash >> 4 * at & 15];
  line[0] += (index + 1) / 10, line[1] += (index + 1) % 10;
  write(1, line, sizeof line - 1);
  hash = sum = 0;
  refill();
}
