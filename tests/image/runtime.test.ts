import test from "ava";
import { writeElf } from "../../src/elf/write.js";
import { smallHelpers } from "../../src/image/runtime.js";
import { makeTarget } from "../../src/target/target.js";
import { linkAndRun, m0, m3 } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { scratchFile, tool } from "../support/tools.js";

/** Calls each helper beside libgcc's or newlib's, on pairs of edge values and then of random ones. */
const comparison = String.raw`
#include <stdint.h>
#include <stdio.h>
#include <string.h>
typedef uint64_t u64;
#define HELPERS(X) X(__aeabi_uidivmod) X(__aeabi_idivmod) X(__aeabi_uidiv) X(__aeabi_idiv) X(__aeabi_uldivmod) \
  X(__aeabi_ldivmod) X(__aeabi_lmul) X(__aeabi_llsl) X(__aeabi_llsr) X(__aeabi_lasr) X(__clzsi2) X(__ctzsi2) X(__popcountsi2)
#define DECLARE(name) extern char theirs##name[] __asm__(#name), ours##name[];
HELPERS(DECLARE)
void *oursmemcpy(void *, const void *, size_t), *oursmemmove(void *, const void *, size_t), *oursmemset(void *, int, size_t);
void ours__aeabi_memset(void *, size_t, int), ours__aeabi_memclr(void *, size_t);

static unsigned checks, faults;
static void call(void *helper, u64 a, u64 b, u64 *results) {
  register u64 low __asm__("r0") = a, high __asm__("r2") = b;
  __asm__ volatile("blx %2" : "+r"(low), "+r"(high) : "r"(helper) : "ip", "lr", "cc");
  results[0] = low;
  results[1] = high;
}
static void compare(const char *name, void *theirs, void *ours, u64 a, u64 b, int resultBytes) {
  u64 expected[2], actual[2];
  call(theirs, a, b, expected);
  call(ours, a, b, actual);
  checks++;
  if (memcmp(expected, actual, resultBytes) && faults++ < 5) printf("%s %llx %llx\n", name, a, b);
}
#define COMPARE(name, a, b, bytes) compare(#name, theirs##name, ours##name, a, b, bytes)

static void pair(u64 a, u64 b) {
  u64 words = (uint32_t)a | b << 32;
  if ((uint32_t)b) {
    COMPARE(__aeabi_uidivmod, words, 0, 8); COMPARE(__aeabi_idivmod, words, 0, 8);
    COMPARE(__aeabi_uidiv, words, 0, 4); COMPARE(__aeabi_idiv, words, 0, 4);
    COMPARE(__clzsi2, b, 0, 4); COMPARE(__ctzsi2, b, 0, 4);
  }
  if (b) { COMPARE(__aeabi_uldivmod, a, b, 16); COMPARE(__aeabi_ldivmod, a, b, 16); }
  COMPARE(__aeabi_lmul, a, b, 8); COMPARE(__popcountsi2, a, 0, 4);
  COMPARE(__aeabi_llsl, a, b & 63, 8); COMPARE(__aeabi_llsr, a, b & 63, 8); COMPARE(__aeabi_lasr, a, b & 63, 8);
}

static u64 random64(void) {
  static u64 state = 88172645463325252;
  state ^= state << 13; state ^= state >> 7; state ^= state << 17;
  return (int64_t)(state * 2685821657736338717) >> (state & 63);
}

static void memory(int to, int from, int count) {
  char expected[40], actual[40];
  for (int kind = 0; kind < 5; kind++) {
    for (int at = 0; at < 40; at++) expected[at] = actual[at] = at + 1;
    void *result = actual + to;
    if (kind == 0) memmove(expected + to, expected + from, count), result = oursmemmove(actual + to, actual + from, count);
    if (kind == 1) memcpy(expected + to, expected + 20 + from, count), result = oursmemcpy(actual + to, actual + 20 + from, count);
    if (kind == 2) memset(expected + to, 0x1ab, count), result = oursmemset(actual + to, 0x1ab, count);
    if (kind == 3) memset(expected + to, 0xcd, count), ours__aeabi_memset(actual + to, count, 0xcd);
    if (kind == 4) memset(expected + to, 0, count), ours__aeabi_memclr(actual + to, count);
    checks++;
    if ((result != actual + to || memcmp(expected, actual, 40)) && faults++ < 5) printf("memory %d %d %d %d\n", kind, to, from, count);
  }
}

int main(void) {
  static const u64 edges[] = {0, 1, 2, 3, 10, 31, 32, 33, 63, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 0x80000001,
                              0xffffffff, 0x100000000, 0x100000001, 0x7fffffffffffffff, 0x8000000000000000};
  for (int a = 0; a < 38; a++)
    for (int b = 0; b < 38; b++) pair(a & 1 ? -edges[a / 2] : edges[a / 2], b & 1 ? -edges[b / 2] : edges[b / 2]);
  for (int round = 0; round < 3000; round++) pair(random64(), random64());
  for (int at = 0; at < 6 * 6 * 10; at++) memory(at % 6, at / 6 % 6, at / 36);
  printf("%s, %u faults\n", checks > 50000 ? "checked" : "too few", faults);
}`;

for (const machine of [m0, m3]) {
  test(`the small helpers agree with libgcc and newlib on ${machine.name}`, (t) => {
    const ours = scratchFile("ours.o", writeElf(smallHelpers(makeTarget(machine))));
    tool("arm-none-eabi-objcopy", ["--prefix-symbols=ours", ours]);
    t.deepEqual(linkAndRun([gccObject(comparison, machine), ours], machine), {
      output: "checked, 0 faults\n",
      status: 0,
    });
  });
}
