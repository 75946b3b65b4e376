/** Every selection rule, on boundary values, against llc. */
import test from "ava";
import { conditionRules } from "../../src/select/conditions.js";
import { valueRules } from "../../src/select/select.js";
import { m0, m4, m7, m23 } from "../support/machines.js";
import { compileText, irOf, sameAsLlc } from "../support/programs.js";

// biome-ignore format: a table
const constants = [
  "1", "7", "8", "31", "0xff", "0x100", "389", "0xff0", "0xffff", "0x12345", "0xff00ff", "0x7fffffff", "0x80000000",
  "0xffff0fff", "0xfffffff0", "-1u", "-8u", "-300u", "-0x12345u",
];
const comparisons = ["==", "!=", "<", "<=", ">", ">="];

// biome-ignore format: a table
const values = [
  ...constants.flatMap((k) => ["+", "&", "|", "^", "*"].map((operator) => `a ${operator} ${k}`).concat(`${k} - a`)),
  ...["+", "-", "&", "|", "^", "*"].flatMap((operator) => [`a ${operator} b`, `a ${operator} b << 3`, `(a >> 5) ${operator} b`]),
  "a & ~b", "a | ~b", "-a", "a * 5", "a * 14", "a * b + c", "c - a * b", "b ? a / b : 0", "(a << 8) | (b & 0xff)",
  "a << (b & 31)", "a >> (b & 31)", "(int)a >> (b & 31)", "(int)a >> 9", "__builtin_rotateright32(a, b)",
  "__builtin_rotateright32(a, 7)", "__builtin_bswap32(a)", "(short)__builtin_bswap16(a)", "__builtin_bswap16(half[a & 3])",
  "a ? __builtin_clz(a) : 0", "__builtin_bitreverse32(a)", "(a >> 4) & 0xfff", "(a & 0xf0) << 3", "(a >> 3) & 0xff0", "(signed char)a", "(short)a",
  "(int)(a << 3) >> 20", "-(a & 1)", "-(a >> 4 & 1)", "a + (unsigned char)b", "a + (short)b", "a + (b >> 8 & 0xff)",
  "(a << 8 | b >> 24) ^ a ^ b", "(a & 0xff0000ff) + b", "a & 0xffff000f", "(short)__builtin_bswap16(a + b)", "a - (b < c) - words[1]", "(int)__builtin_bswap32(a) >> 16", "!(a & 16) ^ b", "(a & 64 ? 0 : 1) + 2 * b",
  "({ volatile char local[9]; local[5] = a; local[6] = b; local[5]; })", "(a + (b >= c)) + words[1]",
  "(a & ~0xf0) | (b & 0xf) << 4", "(a & ~0x3fff) | (b >> 3 & 0x3fff)", "(a << 20) | (b >> 2 & 0x1ff) << 5",
  ...comparisons.flatMap((is) => [
    `a ${is} b`, `a ${is} 9`, `a ${is} 0x1234`, `(int)a ${is} (int)b`, `(int)a ${is} 0`, `-(a ${is} b)`, `-((int)a ${is} 0)`,
    `c + (a ${is} b)`, `c - (a ${is} b)`, `c + (a ${is} 9)`, `a + c + (a ${is} b)`, `(c + (a ${is} b)) + b`, `a - c - (a ${is} b)`,
    `WIDE(a, b) ${is} WIDE(c, a)`,
  ]),
  "!(a & 16)", "-!(a & 16)", "c + !!(a & 16)", "a + b < a", "(WIDE(a, b) + WIDE(c, a)) >> 7", "(WIDE(a, b) - WIDE(c, a)) >> 7",
  "(WIDE(a, b) + 5) >> 7", "(WIDE(a, b) - 5) >> 7", "-WIDE(a, b) >> 7", "(wide)a * b >> 9", "(long long)(int)a * (int)b >> 9",
  "((wide)a * b + WIDE(c, a)) >> 9", "(int)a < 0 ? 0 : a", "(int)a > 0 ? 0 : a", "CLAMP((int)a, -128, 127)", "CLAMP((int)a, 0, 255)",
  "words[a & 63]", "words[7]", "words[90]", "half[a & 3]", "signedBytes[a & 3]", "AT(words, 2)", "AT(words, 40)", "AT(words, 75)",
  "AT(signedBytes, 2)", "({ volatile unsigned local[3] = {a, b, c}; local[1]; })",
  "({ volatile char *vla = __builtin_alloca((a & 15) + 1); vla[0] = b; vla[0]; })",
  "({ unsigned sum = 0; for (int i = 0; i < 3; i++) { volatile char vla[(a & 7) + i + 1]; vla[i] = b; sum += vla[i]; } sum; })",
  "({ struct big local = {{a, b, c}}; last(local); })",
  ...["+", "-", "*"].map((operator) => `BITS(REAL(a) ${operator} REAL(b))`), "BITS(REAL(a) * REAL(b) + REAL(c))",
  "BITS(REAL(c) - REAL(a) * REAL(b))", "BITS(REAL(a) * REAL(b) - REAL(c))", "BITS(1 / -(REAL(a | 1 << 12) * REAL(b | 1 << 12)) + 2)", "(int)(REAL(a) / 3)",
  "BITS((float)((double)REAL(a) / 7.3))", "(unsigned)((float)(a >> 9) * 1.5f)",
];

// biome-ignore format: a table
const conditions = [
  ...comparisons.flatMap((is) => [
    ...["0", "9", "1024", "1023", "0x1234", "-1u", "-7u", "-200u", "-0x10000u"].flatMap((k) => [`a ${is} ${k}`, `(int)a ${is} (int)${k}`]),
    `a ${is} b`, `a ${is} b << 2`, `a >> 2 ${is} b`, `WIDE(a, b) ${is} WIDE(c, a)`, `(long long)WIDE(a, b) ${is} (long long)WIDE(c, a)`,
    `REAL(a) ${is} REAL(b)`, `REAL(a) ${is} 0`,
  ]),
  "a & 16", "a & 0xff", "a & 0xff00", "a & 0xffff0000", "a & 0x55", "a & 0x550000", "a & b", "(a >> 3) & 6", "(signed char)a < 0",
  "(short)a >= 0", "(int)(a << 5) >> 9 < 0", "a * b < 1u << 20", "a == -1000u", "(a ^ c) == -0x100u", "(int)a < (int)b >> 3", "__builtin_add_overflow(a, b, &c)", "__builtin_sub_overflow(a, b, &c)",
  "__builtin_add_overflow((int)a, (int)b, (int *)&c)", "__builtin_sub_overflow((int)a, (int)b, (int *)&c)",
];

const bodies = [
  ...values.map((value) => `return ${value};`),
  ...conditions.map((condition) => `if (${condition}) sink = c; return c;`),
];

const program = `
#include <stdio.h>
typedef unsigned long long wide;
#define WIDE(low, high) ((wide)(high) << 32 | (low))
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define REAL(x) ((float)((int)(x) >> 12))
#define BITS(x) ((union { float real; unsigned bits; }){x}).bits
#define AT(array, index) ({ __typeof__(&array[0]) volatile base = array; base[index]; })
struct big { unsigned words[24]; };
__attribute__((noinline)) unsigned last(struct big value) { return value.words[2] + value.words[23]; }
unsigned words[100] = {1, 2, 3, [7] = 4, [40] = 5, [63] = 6, [75] = 7, [90] = 8};
unsigned short half[4] = {1, 0x8001, 0xff00, 0x1234};
signed char signedBytes[4] = {1, -1, -128, 127};
volatile unsigned sink;
${bodies.map((body, index) => `unsigned f${index}(unsigned a, unsigned b, unsigned c) { ${body} }`).join("\n")}
unsigned (*const volatile cases[])(unsigned, unsigned, unsigned) = {${bodies.map((_, index) => `f${index}`)}};
static const unsigned edges[] = {0, 1, 8, 9, 10, 16, 127, 128, 255, 256, 1023, 1024, 0x1234, 0x8000, 0x5a5a5a5a, 0x7fffffff,
                                 0x80000000, -0x10000, -200, -129, -8, -7, -1};
int main(void) {
  enum { COUNT = sizeof edges / sizeof *edges };
  for (unsigned index = 0; index < ${bodies.length}; index++) {
    unsigned hash = 0;
    for (unsigned a = 0; a < COUNT; a++)
      for (unsigned b = 0; b < COUNT; b++) {
        sink = 0x3c3c;
        hash = (hash * 33 ^ cases[index](edges[a], edges[b], edges[(a + 2 * b) % COUNT])) * 33 + sink;
        hash ^= hash >> 13;
      }
    printf("f%u %x\\n", index, hash);
  }
}`;

const options = { clangFlags: ["-ffp-contract=off", "-w"], disable: ["merge-functions", "extract", "outline"] };
const machines = [m0, m23, m4, m7];
const inputs = new Map(machines.map((machine) => [machine, irOf(program, machine, options)]));

for (const machine of machines) {
  for (const effort of ["quick", "normal"]) {
    test(`the rules compute what llc's code does on ${machine.name} at ${effort} effort`, (t) => {
      t.is(sameAsLlc(t, inputs.get(machine), machine, { ...options, effort }).split("\n").length, bodies.length + 1);
    });
  }
}

test("those cases reach every rule", (t) => {
  const units = [m0, m7].flatMap((machine) =>
    ["quick", "normal"].flatMap((effort) => compileText(inputs.get(machine), machine, { ...options, effort }).units),
  );
  const used = new Set(units.flatMap(({ unit }) => unit.items.map(({ provenance }) => provenance?.madeBy)));
  const unused = [...valueRules.rules, ...conditionRules.rules]
    .map(({ name }) => name)
    .filter((name) => !used.has(name));
  t.deepEqual(unused, []);
});
