import test from "ava";
import { linkAndRun, m0, m4 } from "../support/machines.js";
import { clangIr, llcObject } from "../support/peers.js";
import { functionCode, runProgram } from "../support/programs.js";

const source = `#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define SEPARATE __attribute__((noinline))
#define LITTLE(p) ((p)[0] | (p)[1] << 8 | (p)[2] << 16 | (uint32_t)(p)[3] << 24)
#define BIG(p) ((uint32_t)(p)[0] << 24 | (p)[1] << 16 | (p)[2] << 8 | (p)[3])
#define PUT(p, v) ((p)[0] = (v) >> 24, (p)[1] = (v) >> 16, (p)[2] = (v) >> 8, (p)[3] = (v))
SEPARATE uint32_t little(uint8_t *p) { return LITTLE(p); }
SEPARATE uint32_t several(uint8_t *p) { return LITTLE(p + 1) * LITTLE(p + 6) - BIG(p + 11) * BIG(p + 17); }
SEPARATE uint64_t wide(uint8_t *p) { return (uint64_t)BIG(p) << 32 | BIG(p + 4); }
SEPARATE uint32_t partial(uint8_t *p, uint32_t x) { return p[5] << 4 | p[6] << 12 | x << 20 | p[0] >> 4; }
SEPARATE uint32_t overwritten(uint8_t *p, uint8_t *q) { uint32_t low = p[0] | p[1] << 8; *q = 1; return low | p[2] << 16 | p[3] << 24; }
SEPARATE void put(uint8_t *p, uint32_t a, uint32_t b) { PUT(p, a); PUT(p + 5, b); PUT(p + 9, a + b); }
SEPARATE void interrupted(uint8_t *p, uint8_t *q, uint32_t a) { p[0] = a; p[1] = a >> 8; *q += 1; p[2] = a >> 16; p[3] = a >> 24; }
SEPARATE void copy(uint8_t *p) { uint64_t v; memcpy(&v, p, 8); v = __builtin_bswap64(v); memcpy(p + 3, &v, 8); }
SEPARATE __attribute__((section(".text.apart"))) uint32_t apart(uint8_t *p) { return LITTLE(p) + 1; }
SEPARATE __attribute__((hot)) uint32_t busy(uint8_t *p) { return LITTLE(p) + 2; }
SEPARATE uint64_t mix(uint64_t a, uint64_t b) { return __builtin_rotateleft64(a * b, 31) * 0x9e3779b185ebca87 + __builtin_clzll(a | 1); }
SEPARATE int scale(int a, int b, int c) { return ((int64_t)a * b >> 15) + ((int64_t)a * c >> 16) + ((int64_t)c * c >> 31); }
uint8_t bytes[32];
int main(void) {
  for (int i = 0; i < 32; i++) bytes[i] = i * 37 + 130;
  for (uint8_t *p = bytes; p < bytes + 4; p++) {
    uint64_t w = mix(wide(p), wide(p + 9));
    printf("%lx %lx %lx %lx %lx %lx", little(p), several(p), (uint32_t)w, (uint32_t)(w >> 32), partial(p, w), apart(p) ^ busy(p + 1));
    printf(" %lx %x\\n", overwritten(p, bytes + 2), scale(w, w >> 32, w >> 7));
    put(p + 1, w, w >> 20); interrupted(p, bytes + 1, w >> 9); copy(p + 7);
  }
}`;

for (const machine of [m0, m4]) {
  test(`${machine.name}: combined and shared operations compute the same`, (t) => {
    const ir = clangIr(source, machine);
    const expected = linkAndRun([llcObject(ir, machine)], machine);
    t.is(expected.status, 0);
    for (const force of [[], ["share-costly-operations"]]) t.deepEqual(runProgram(ir, machine, { force }), expected);
  });
}

test("Thumb-2 loads a word's bytes at once", (t) => {
  t.is(functionCode(clangIr(source, m4), "little", m4).bytes.length, 4);
});

test("Thumb-1 calls a helper, except from a hot function or another section", (t) => {
  const ir = clangIr(source, m0);
  const calls = (name: string) => /\bbl?\s+thimble\./.test(functionCode(ir, name, m0).listing);
  t.deepEqual(["several", "busy", "apart"].map(calls), [true, false, false]);
});
