/** C programs for what is not arithmetic. Each prints the lines whose checks fail, then "done". */
import test from "ava";
import { linkAndRun, type Machine, m0, m4, m7, m23, m33 } from "../support/machines.js";
import { clangIr, gccObject } from "../support/peers.js";
import { thimbleObject } from "../support/programs.js";

const header = `#include <stdint.h>
#include <string.h>
void check(int holds, int line);
void *opaque(const volatile void *);
#define CHECK(holds) check(holds, __LINE__)
#define SEPARATE __attribute__((noinline))
#line 1
`;

const harness = `#include <stdio.h>
#include <string.h>
void check(int holds, int line) { if (!holds) printf("line %d\\n", line); }
void *opaque(void *address) { return address; }
void run(void);
int main(void) { run(); puts("done"); }
`;

function program(title: string, machines: readonly Machine[], source: string, support = "", levels = ["-Oz", "-O0"]) {
  for (const machine of machines) {
    test(`${machine.name}: ${title}`, (t) => {
      const others = gccObject(harness + support, machine, ["-fno-builtin"]);
      for (const level of levels) {
        const object = thimbleObject(clangIr(header + source, machine, [level]), machine);
        t.deepEqual(linkAndRun([others, object], machine), { output: "done\n", status: 0 }, level);
      }
    });
  }
}

const atomicLibrary = `
#define FETCH(T, N, name, value) T name##N(T *p, T v, int order) __asm__("__atomic_" #name "_" #N); \\
  T name##N(T *p, T v, int order) { T old = *p; *p = value; return old; }
#define SIZED(T, N) FETCH(T, N, fetch_add, old + v) FETCH(T, N, fetch_sub, old - v) FETCH(T, N, fetch_and, old & v) \\
  FETCH(T, N, fetch_or, old | v) FETCH(T, N, fetch_xor, old ^ v) FETCH(T, N, fetch_nand, ~(old & v)) \\
  FETCH(T, N, exchange, v) FETCH(T, N, store, v) FETCH(T, N, load, old) \\
  _Bool swap##N(T *p, T *e, T v, int a, int b) __asm__("__atomic_compare_exchange_" #N); \\
  _Bool swap##N(T *p, T *e, T v, int a, int b) { if (*p != *e) return *e = *p, 0; return *p = v, 1; }
SIZED(unsigned char, 1) SIZED(unsigned short, 2) SIZED(unsigned, 4) SIZED(unsigned long long, 8)`;

program(
  "atomics",
  [m0, m4, m23],
  `#define ORDER __ATOMIC_SEQ_CST
#define TRY(T) { static T cells[3] = {1, 2, 3}; T *p = opaque(cells + 1), expected = 5; \\
  __atomic_store_n(p, -100, ORDER); CHECK(__atomic_load_n(p, __ATOMIC_ACQUIRE) == (T)-100); \\
  CHECK(__atomic_fetch_add(p, 112, ORDER) == (T)-100); CHECK(__atomic_sub_fetch(p, 2, __ATOMIC_RELAXED) == 10); \\
  CHECK(__atomic_or_fetch(p, 5, ORDER) == 15); CHECK(__atomic_and_fetch(p, 6, ORDER) == 6); \\
  CHECK(__atomic_xor_fetch(p, 3, ORDER) == 5); CHECK(__atomic_fetch_nand(p, 4, ORDER) == 5); \\
  CHECK(!__atomic_compare_exchange_n(p, &expected, 9, 0, ORDER, ORDER) && expected == (T)-5); \\
  CHECK(__atomic_compare_exchange_n(p, &expected, -9, 0, ORDER, ORDER)); \\
  CHECK(__atomic_fetch_max(p, 7, ORDER) == (T)-9); CHECK(__atomic_exchange_n(p, 1, ORDER) == ((T)-1 < 0 ? 7 : (T)-9)); \\
  CHECK(cells[0] == 1 && cells[1] == 1 && cells[2] == 3); }
float sum = 1;
void run(void) {
  TRY(signed char)
  TRY(unsigned short)
  TRY(int)
  TRY(long long)
  __atomic_thread_fence(ORDER); __atomic_signal_fence(ORDER);
  CHECK(__atomic_fetch_add(&sum, 1.5f, ORDER) == 1 && sum == 2.5f);
}`,
  atomicLibrary,
);

test("m0: atomics through the __sync functions, where the IR asks for them", (t) => {
  const source = `${header}int cell = 3;
void run(void) {
  int expected = 7;
  CHECK(__atomic_fetch_add(&cell, 4, 5) == 3 && __atomic_compare_exchange_n(&cell, &expected, 9, 0, 5, 5));
  CHECK(__atomic_exchange_n(&cell, 1, 5) == 9 && !__atomic_compare_exchange_n(&cell, &expected, 2, 0, 5, 5) && expected == 1);
}`;
  const library = `
#define DEFINE(name, value, ...) int name(int *p, __VA_ARGS__) __asm__("__sync_" #name "_4"); \\
  int name(int *p, __VA_ARGS__) { int old = *p; *p = value; return old; }
DEFINE(fetch_and_add, old + v, int v) DEFINE(lock_test_and_set, v, int v) DEFINE(val_compare_and_swap, old == e ? v : old, int e, int v)`;
  const ir = clangIr(source, m0, ["-Xclang", "-target-feature", "-Xclang", "+atomics-32"]);
  t.is(linkAndRun([gccObject(harness + library, m0), thimbleObject(ir, m0)], m0).output, "done\n");
});

program(
  "an odd offset from a function counts from its Thumb bit",
  [m0],
  `void run(void) {
  uintptr_t address = (uintptr_t)opaque(run);
  CHECK(opaque((void *)((uintptr_t)run + 5)) == (void *)(address + 5) && opaque((char *)run - 1) == (void *)(address - 1));
}`,
);

program(
  "stack objects",
  [m0, m4],
  `SEPARATE void fill(int count) {
  _Alignas(64) char fixed[10];
  char *dynamic = __builtin_alloca_with_align(count, 256);
  memset(opaque(fixed), 1, 10); memset(opaque(dynamic), 2, count);
  char *previous = 0;
  for (int round = 0; round < 3; round++) {
    short array[count];
    memset(opaque(array), 3, sizeof array);
    CHECK(!previous || previous == opaque(array));
    previous = opaque(array);
  }
  CHECK((uintptr_t)opaque(fixed) % 64 == 0 && (uintptr_t)opaque(dynamic) % 32 == 0);
  CHECK(fixed[0] == 1 && fixed[9] == 1 && dynamic[0] == 2 && dynamic[count - 1] == 2);
}
void *buffer[5];
SEPARATE void leave(void) { __builtin_longjmp(buffer, 1); }
void run(void) {
  for (int count = 1; count < 40; count += 3) fill(count);
  volatile int passes = 0;
  if (!__builtin_setjmp(buffer)) { passes++; leave(); passes++; }
  CHECK(passes == 1);
}`,
);

program(
  "only objects that are never alive together share a slot",
  [m0],
  `void run(void) {
  int outer[4];
  void *first, *second, *inner;
  { int a[8]; first = opaque(a); { int b[2]; inner = opaque(b); } }
  for (int round = 0; round < 2; round++) { int c[6]; second = opaque(c); }
  CHECK(first == second);
  CHECK(inner != first && opaque(outer) != first && opaque(outer) != inner);
}`,
  "",
  ["-Oz"],
);

const sizes = [1, 2, 3, 4, 6, 8, 9, 12, 16, 17, 40];
const blockCases = (operation: string) =>
  sizes.flatMap((size) => ["char", "short", "int"].map((type) => `${operation}(${type}, ${size})`)).join("\n");

program(
  "copying and filling",
  [m0, m4],
  `_Alignas(4) unsigned char area[128];
SEPARATE void reset(void) { for (int i = 0; i < 128; i++) ((volatile char *)area)[i] = i; }
SEPARATE int holds(int at, int size, int from, int step) {
  for (int i = 0; i < 128; i++) if (area[i] != (i >= at && i < at + size ? from + (i - at) * step : i)) return 0;
  return 1;
}
#define AT(T, offset) (T *)opaque(area + offset + sizeof(T))
#define TRY(T, N, call, from, step) reset(); call; CHECK(holds(4 + sizeof(T), N, from, step));
#define COPY(T, N) TRY(T, N, memcpy(AT(T, 4), AT(T, 64), N), 64 + sizeof(T), 1) \\
  TRY(T, N, __builtin_memcpy_inline(AT(T, 4), AT(T, 64), N), 64 + sizeof(T), 1)
#define MOVE(T, N) TRY(T, N, memmove(AT(T, 4), AT(T, 0), N), sizeof(T), 1)
#define FILL(T, N) TRY(T, N, memset(AT(T, 4), 0, N), 0, 0) TRY(T, N, memset(AT(T, 4), 200, N), 200, 0) \\
  TRY(T, N, memset(AT(T, 4), (int)opaque((void *)77), N), 77, 0)
void run(void) {\n${["COPY", "MOVE", "FILL"].map(blockCases).join("\n")}\n}`,
  "",
  ["-Oz"],
);

program(
  "a helper's own body does not call it",
  [m0],
  `typedef unsigned long long Wide;
void __aeabi_memmove(void *to, const void *from, size_t size) { __builtin_memmove(to, from, size); }
void __aeabi_memclr(void *to, size_t size) { __builtin_memset(to, 0, size); }
SEPARATE Wide __aeabi_lmul(Wide a, Wide b) { return a * b; }
SEPARATE Wide __aeabi_llsl(Wide a, int n) { return a << n; }
SEPARATE long long __divdi3(long long a, long long b) { return a / b; }
SEPARATE int __clzsi2(unsigned a) { return __builtin_clz(a); }
SEPARATE int __ctzsi2(unsigned a) { return __builtin_ctz(a); }
SEPARATE int __popcountsi2(unsigned a) { return __builtin_popcount(a); }
volatile Wide big = 0xfedcba9876543210;
volatile int four = 4;
void run(void) {
  char text[] = "abcdefgh";
  memmove(text + 1, text, four); memmove(text + 4, text + 5, four - 2); memset(text + 7, 0, four - 3);
  CHECK(!strcmp(text, "aabcfgg"));
  CHECK(big * big == 0xfedcba9876543210 * 0xfedcba9876543210);
  CHECK(big << four == 0xedcba98765432100 && big << four * 9 == 0x6543210000000000);
  CHECK(__divdi3(big, 1000 * four) == (long long)0xfedcba9876543210 / 4000);
  CHECK(__builtin_clz(four) == 29 && __builtin_ctz(four) == 2 && __builtin_popcount(big) == 12);
}`,
);

program(
  "inline assembly",
  [m0, m4],
  `SEPARATE int jump(int value) {
  int low, high;
  __asm__ goto("movs %0, #1\\nmovs %1, #2\\ncmp %2, #0\\nbeq %l3\\nmovs %1, #5" : "=&l"(low), "=&l"(high) : "l"(value) : "cc" : zero);
  return low + high;
zero:
  return 10 * low + high;
}
void run(void) {
  long long wide = (uintptr_t)opaque((void *)7);
  __asm__("adds %R0, #3" : "+l"(wide) :: "cc"); CHECK(wide == 0x300000007);
  int cell = 4, copy;
  __asm__("ldr %0, %1" : "=l"(copy) : "m"(cell)); CHECK(copy == 4);
  __asm__("str %1, %0" : "=m"(cell) : "l"(9)); CHECK(cell == 9);
  __asm__("" : "+g"(cell), "+rm"(wide)); CHECK(cell == 9 && wide == 0x300000007);
  __asm__("adds %0, %1" : "+l"(cell) : "Il"(100) : "cc"); CHECK(cell == 109);
  __asm__("adds %0, %1" : "+l"(cell) : "Il"(0x12345) : "cc"); CHECK(cell == 109 + 0x12345);
  signed char byte; float real = 1.5f;
  __asm__("movs %0, #255" : "=l"(byte) :: "cc"); CHECK(byte == -1);
  __asm__("movs %0, %1" : "=l"(copy) : "l"(real) : "cc"); CHECK(copy == 0x3fc00000);
  register int fixed __asm__("r2") = 6;
  __asm__("lsls r2, r2, #1" : "+r"(fixed) :: "cc"); CHECK(fixed == 12);
#ifdef __ARM_FP
  __asm__("vadd.f32 %0, %1, %1" : "=t"(real) : "t"(real)); CHECK(real == 3);
#endif
  CHECK(jump(0) == 12 && jump(1) == 6);
}`,
);

program(
  "Arm intrinsics",
  [m7, m33],
  `#include <arm_acle.h>
volatile int big = 300, halves = 0x7fff0002;
register uintptr_t stackPointer __asm__("sp");
void run(void) {
  CHECK(__ssat(big, 8) == 127 && __usat(-big, 8) == 0 && __ssat16(halves, 4) == 0x00070002);
  CHECK(__qadd(halves, halves) == 0x7fffffff && __qadd16(halves, halves) == 0x7fff0004);
  __usub16(halves, big); CHECK(__sel(halves, big) == 0x7fff012c);
  CHECK(__smlad(halves, big, 1) == 601 && __smlald(halves, halves, 1ll << 40) == (1ll << 40) + 0x7fff * 0x7fff + 4);
  CHECK(__sxtb16(halves) == (int)0xffff0002 && __cls(big) == 22 && __clsll(-big) == 54);
  __dmb(15); __dsb(15); __isb(15); __nop(); __sev();
  short cell = 3;
  while (__builtin_arm_strex(__builtin_arm_ldrex(&cell) + 1, &cell));
  __builtin_arm_clrex(); CHECK(cell == 4);
  __builtin_arm_set_fpscr(1 << 22); CHECK(__builtin_flt_rounds() == 2);
  __builtin_arm_set_fpscr(0); CHECK(__builtin_arm_get_fpscr() == 0);
  __arm_wsr("basepri", 0x80); CHECK(__arm_rsr("basepri") == 0x80); __arm_wsr("basepri", 0);
  CHECK((uintptr_t)opaque(&cell) - stackPointer < 512);
}`,
);

program(
  "thread-local variables",
  [m0, m4],
  `_Thread_local int first, several[3];
extern char *threadPointer;
long long areas[2][8];
SEPARATE int bump(int by) { return several[2] += ++first * by; }
void run(void) {
  threadPointer = (char *)areas[0]; CHECK(bump(5) == 5);
  threadPointer = (char *)areas[1]; CHECK(bump(7) == 7);
  threadPointer = (char *)areas[0]; CHECK(bump(5) == 15);
}`,
  "char *threadPointer;\nvoid *__aeabi_read_tp(void) { return threadPointer; }",
);
