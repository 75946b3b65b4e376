import test from "ava";
import { m0, m4 } from "../support/machines.js";
import { compileText, irOf, sameAsLlc } from "../support/programs.js";

const TABLES = `int printf(const char *, ...);
  #define APART __attribute__((noinline))
  static const int small[12] = {1, 3, 10, 24, 50, 96, 125, 200, 255, 0, 7, 9};
  static const int negative[12] = {-128, 127, -1, 0, 5, -77, 3, 2, 1, 9, 8, 7};
  static const int halves[12] = {-32768, 32767, 300, 4, 5, 6, 7, 8, 9, 10, 11, -12};
  static const unsigned biased[12] = {70000, 70255, 70001, 70100, 70004, 70005, 70066, 70007, 70008, 70009, 70010, 70011};
  static const unsigned shifted[12] = {0x100000, 0xff00000, 0, 0x300000, 0x500000, 0x700000, 0x900000, 0xa00000, 0xb00000, 0x1c00000, 0xd00000, 0xe00000};
  static const long long wide[12] = {-5, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  static const int grid[4][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}};
  static const int left[6] = {1, 2, 3, 4, 5, 6}, right[6] = {9, 8, 700, 6, 5, 4};
  static const int walked[12] = {5, 4, 3, 2, 1, 9, 8, 7, 6, 11, 12, 0};
  static const int escapes[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  static const int punned[12] = {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};
  const int exported[12] = {3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
  const int *volatile kept;
  APART void show(int i) {
    kept = escapes;
    int sum = 0;
    for (const int *at = walked + i; *at; at++) sum += *at;
    printf("%d %d %d %u %x %d %d %d %d %d %d %d\\n", small[i], negative[i], halves[i], biased[i], shifted[i], (int)(wide[i] >> 2 ^ wide[i] >> 40),
      grid[i / 3][i % 3], (i & 1 ? left : right)[i / 2], sum, escapes[i] + kept[i], ((const char *)punned)[i] + punned[i], exported[i]);
  }
  int main(void) { for (volatile int i = 0; i < 12; i++) show(i); }`;

const SWITCHES = `int printf(const char *, ...), puts(const char *);
  #define APART __attribute__((noinline))
  APART int partly(int x) {
    switch (x) {
    case -2: return 17; case -1: return 4; case 0: return 90; case 1: return 33; case 2: return 61; case 3: return 8;
    case 5: return 120; case 6: return 77; case 7: return 250; case 9: return puts("nine"); case 400: return 3;
    default: return 1;
    }
  }
  APART __attribute__((section(".text.fast"))) int placed(unsigned x) {
    switch (x) { case 0: return 1; case 1: return 3; case 2: return 10; case 3: return 24; case 4: return 50; default: return 0; }
  }
  int main(void) { for (volatile int x = -4; x < 12; x++) printf("%d %d %d\\n", partly(x), partly(x * 100), placed(x)); }`;

test("each table takes the width that its values need, unless a use cannot be seen", (t) => {
  const { module } = compileText(TABLES, m0);
  const expected = {
    small: 12,
    negative: 12,
    halves: 24,
    biased: 12,
    shifted: 12,
    wide: 12,
    grid: 12,
    left: 12,
    right: 12,
    walked: 12,
    escapes: 48,
    punned: 48,
    exported: 48,
  };
  const sizes = Object.keys(expected).map((name) => [name, module.globals.get(name).valueType.sizeBytes]);
  t.deepEqual(Object.fromEntries(sizes), expected);
});

test("a table that clang made for a function in a named section moves there", (t) => {
  const table = compileText(SWITCHES, m0).module.globals.get("switch.table.placed");
  t.deepEqual([table.section, table.valueType.sizeBytes], [".text.fast", 5]);
});

for (const machine of [m0, m4]) {
  test(`narrowed tables give the same values on ${machine.name}`, (t) => {
    sameAsLlc(t, TABLES, machine);
  });

  test(`the cases that only choose a constant become a table of bytes on ${machine.name}`, (t) => {
    const ir = irOf(SWITCHES, machine);
    t.is(compileText(ir, machine).module.globals.get("table.partly").valueType.sizeBytes, 10);
    sameAsLlc(t, ir, machine);
  });
}
