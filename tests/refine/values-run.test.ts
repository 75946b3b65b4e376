import test from "ava";
import { openModule } from "../../src/driver/optimize.js";
import { m0, m4 } from "../support/machines.js";
import { functionCode, irOf, sameAsLlc } from "../support/programs.js";

/** Each function is there for one pass, which must make it smaller. */
const program = String.raw`
#include <stdio.h>
#include <string.h>
#define CASE __attribute__((noinline))
typedef unsigned char byte;
struct far { unsigned pad[1500]; unsigned a, b, c, d; byte e, f; };
struct flags { unsigned word; byte a, b, c, d; };
volatile unsigned sink;
CASE void touch(void *p) { sink += p != 0; }

CASE unsigned rebase(struct far *p) { p->a = p->b + p->c; p->d += p->e; p->f = p->a; return p->d; }
CASE void derive_constants(volatile unsigned *p) { p[0] = 0xa5c30010; p[1] = 0xa5c30014; p[2] = 0xa5c30131; p[3] = 0xa5c30001; }
CASE void merge_stores(struct flags *p) { p->a = 0; p->b = 0; sink = 0; p->word = 0; p->c = 1; p->d = 0; }
CASE void float_moves(volatile float *to, volatile float *from, int second) { float v = 1.5f; if (second) v = from[1]; to[0] = v; to[1] = from[0]; }
CASE int simplify(const byte *text, const unsigned *word) { return ((byte)(*text - '0') < 10) + (*word >> 24); }
CASE int shape(unsigned low, unsigned high) { return (low | (high & 0x7fffffff)) == 0; }
CASE _Bool known_outcomes(int have, int need) { _Bool fits = have >= need; if (fits) touch(0); return fits; }
CASE void demanded_bits(unsigned short *to, unsigned short step) { *to = step + 65000; to[1] = 0xffff; to[2] = 0xff80; }

int main(void) {
  static const unsigned edges[] = {0, 1, '0' - 1, '0', '9', '9' + 1, 255, 256, 0x7fffffff, 0x80000000, 0xffffffff};
  static struct far far;
  for (unsigned i = 0; i < sizeof edges / sizeof *edges; i++) {
    unsigned edge = edges[i], words[4];
    far.b = edge, far.c = i, far.e = edge;
    printf("%x", rebase(&far));
    derive_constants(words);
    printf(" %x %x %x", far.a, far.f, words[i % 4]);
    struct flags flags;
    memset(&flags, edge, sizeof flags);
    merge_stores(&flags);
    memcpy(words, &flags, sizeof flags);
    float from[2], to[2];
    memcpy(from, edges + i / 2 + 4, sizeof from);
    float_moves(to, from, i & 1);
    memcpy(words + 2, to, sizeof to);
    printf(" %x %x %x %x", words[0], words[1], words[2], words[3]);
    byte letter = edge;
    unsigned short halves[3];
    demanded_bits(halves, edge);
    printf(" %d %d %d", simplify(&letter, &edge), shape(0, edge), shape(edge, 0));
    printf(" %d %x %x %x\n", known_outcomes(edge, '0'), halves[0], halves[1], halves[2]);
  }
}
`;

const passes = {
  [m0.name]: ["rebase", "derive-constants", "merge-stores", "simplify", "shape", "known-outcomes", "demanded-bits"],
  [m4.name]: ["rebase", "derive-constants", "merge-stores", "float-moves", "simplify", "shape", "known-outcomes"],
};

for (const machine of [m0, m4]) {
  test(`refined values behave as through llc on ${machine.name}`, (t) => {
    t.is(sameAsLlc(t, program, machine).trim().split("\n").length, 11);
  });

  test(`each value pass saves bytes on ${machine.name}`, (t) => {
    const ir = irOf(program, machine);
    const open = (disable) => openModule([{ name: "test.ll", text: ir }], { disable });
    const refined = open([]);
    for (const pass of passes[machine.name]) {
      const subject = refined.module.globals.get(pass.replace("-", "_"));
      const [bytes, without] = [refined, open([pass])].map((context) => context.measureBytes(subject));
      t.true(bytes < without, `${pass}: ${bytes} bytes against ${without}`);
    }
  });
}

test("volatile accesses are neither narrowed, joined nor forwarded", (t) => {
  const source = `
    unsigned f(volatile unsigned *word, volatile unsigned char *bytes) {
      bytes = __builtin_assume_aligned((void *)bytes, 4);
      bytes[0] = 0; bytes[1] = 0; *word = 1; *word = 2;
      return *word >> 24;
    }`;
  const accesses = functionCode(source, "f", m4).listing.match(/^(ldr|str|ldm|stm)\w*/gm);
  t.deepEqual(accesses, ["strb", "strb", "str", "str", "ldr"]);
});
