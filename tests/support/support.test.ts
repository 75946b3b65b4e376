import test from "ava";
import { allMachines, linkAndRun, m0 } from "./machines.js";
import { clangIr, clangObject, gccObject, llcObject } from "./peers.js";

const main = `#include <stdio.h>
  double half(double), twice(double);
  int main(void) { printf("%.2f %.2f\\n", half(3), twice(4)); return 7; }`;

for (const machine of allMachines) {
  test(`the peers' objects link and run on ${machine.name}`, (t) => {
    const objects = [
      llcObject(clangIr(main, machine), machine),
      gccObject("double half(double x) { return x / 2; }", machine),
      clangObject('#include <algorithm>\nextern "C" double twice(double x) { return std::max(x, 2 * x); }', machine, [
        "-x",
        "c++",
      ]),
    ];
    t.deepEqual(linkAndRun(objects, machine), { output: "1.50 8.00\n", status: 7 });
  });
}

test("an unaligned access on the Cortex-M0 ends the run as a hard fault", (t) => {
  const source = "int *volatile address = (int *)0x20000001; int main(void) { return *address; }";
  t.is(linkAndRun([gccObject(source, m0)], m0).status, 131);
});
