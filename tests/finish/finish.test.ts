/** Each clean-up after allocation: the code that it leaves, and that the code runs. */
import test from "ava";
import { m0, m4 } from "../support/machines.js";
import { functionCode, runProgram, sameAsLlc } from "../support/programs.js";

const functions = `
#define APART __attribute__((noinline))
volatile unsigned port;
APART void adjust(int *value) { *value += port + 1; }
APART int adjusted(int value) { adjust(&value); return value; }
APART void report(unsigned events, unsigned seen) { unsigned fresh = events & ~seen; if ((int)fresh < 0) port = fresh; }
APART void bump(unsigned *counter, unsigned amount) { unsigned sum; if (!__builtin_add_overflow(*counter, amount, &sum)) *counter = sum; }
APART int sign(int a, int b) { int sum = a + b; port = sum; return sum > 0 ? 7 : sum; }
APART unsigned total(const unsigned *words, const unsigned *end) { unsigned sum = 0; do sum += *words++; while (words != end); return sum; }
APART unsigned both(volatile unsigned *pair) { return pair[0] + pair[1]; }
APART int wrapper(int value) { return adjusted(value + 1); }
APART int roomy(int index) {
  volatile int big[700]; volatile char small[5];
  big[699] = index; big[300] = 2; small[3] = 5; big[index] = 9;
  return big[699] + big[300] + small[3];
}
`;

const program = `#include <stdio.h>\n${functions}
int main(void) {
  static const int edges[] = {0, 1, -1, 0x7fffffff, -0x7fffffff - 1, 300};
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 6; j++) {
      unsigned pair[2] = {edges[i], edges[j]};
      report(pair[0], pair[1]);
      printf("%x %x %x ", port, both(pair), total(pair, pair + 2));
      bump(pair, pair[1]);
      printf("%x %d %d %d\\n", pair[0], sign(edges[i], edges[j]), wrapper(j), roomy(edges[i] & 511));
    }
}`;
const options = { clangFlags: ["-fwrapv"] };

for (const machine of [m0, m4]) {
  const listing = (name) => functionCode(functions, name, machine, options).listing;

  test(`the cleaned code runs right on ${machine.name}`, (t) => {
    sameAsLlc(t, program, machine, options);
  });

  test(`push makes and fills a local, and pop fetches it, on ${machine.name}`, (t) => {
    t.regex(listing("adjusted"), /^push \{r0, lr\}\nmov r0, sp\nbl adjust\npop \{r0, pc\}$/);
  });

  test(`branches use the flags that arithmetic left on ${machine.name}`, (t) => {
    t.notRegex(listing("report"), /cmp/);
    t.notRegex(listing("bump"), /cmp/);
  });

  test(`a load and its step join, and volatile loads do not, on ${machine.name}`, (t) => {
    t.regex(listing("total"), /ldm r\d!/);
    t.notRegex(listing("both"), /ldm|ldrd/);
  });

  test(`a wrapper saves nothing on ${machine.name}`, (t) => {
    t.notRegex(listing("wrapper"), /push/);
  });

  test(`musttail calls take no stack on ${machine.name}`, (t) => {
    const source = `#include <stdio.h>
      volatile int steps;
      __attribute__((noinline)) void count(void) { steps++; }
      int odd(int n, int a, int b, int c, int d, int e);
      __attribute__((noinline)) int even(int n, int a, int b, int c, int d, int e) {
        count();
        if (n == 0) return a + 2 * b + 3 * c + 5 * d + 7 * e;
        __attribute__((musttail)) return odd(n - 1, e, a, b, c, d);
      }
      __attribute__((noinline)) int odd(int n, int a, int b, int c, int d, int e) {
        count();
        __attribute__((musttail)) return even(n - 1, a, b, c, e, d);
      }
      int main(void) { int result = even(2000000, 1, 2, 3, 4, 5); printf("%d %d\\n", result, steps); }`;
    t.deepEqual(runProgram(source, machine), { output: "69 2000001\n", status: 0 });
  });

  test(`an interrupt handler aligns the stack for its calls on ${machine.name}`, (t) => {
    const source = `#include <stdio.h>
      volatile unsigned seen = 1;
      __attribute__((weak)) void look(void) { unsigned sp; __asm__ volatile("mov %0, sp" : "=r"(sp)); seen = sp & 7; }
      __attribute__((interrupt, used)) void handler(void) { look(); seen += 10; }
      __attribute__((naked)) void askew(void) { __asm__("push {lr}; bl handler; pop {pc}"); }
      int main(void) { askew(); printf("%u\\n", seen); }`;
    t.deepEqual(runProgram(source, machine, { clangFlags: ["-w"] }), { output: "10\n", status: 0 });
  });
}

test("an if and else become one IT block", (t) => {
  const source = "int f(int a, int b, volatile int *p) { if (a < b) p[1] = a; else p[2] = 2 * b; return a; }";
  t.regex(functionCode(source, "f", m4, {}).listing, /^it[te]+ /m);
});
