/** Each form on both sides of the limit of its reach: its size is checked, and it is run. */
import test from "ava";
import { writeElf } from "../../src/elf/write.js";
import { Condition } from "../../src/isa/instruction.js";
import { Label } from "../../src/layout/program.js";
import { LR, PC } from "../../src/target/registers.js";
import { linkAndRun, m0, m4, m23 } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { scratchFile } from "../support/tools.js";
import {
  at,
  call,
  filler,
  flashBytes,
  jump,
  jumpIfZero,
  leave,
  load,
  plain,
  Sketch,
  setting,
  tableJump,
  tailCall,
} from "./sketch.js";

const { eq, ne, lt } = Condition;
const enter = plain("push", (1 << 4) | (1 << LR));
const exit = plain("pop", (1 << 4) | (1 << PC));
const compare = (value) => setting("cmp.i", 0, value);
const local = { linkage: "internal", unnamedAddress: "global" };

/**
 * A case has a name, the bytes that layout's own choices take on [M0, M4, M23], the results for r0 = 0, 1, ..., and a
 * function that makes the items from some fresh labels.
 */
const cases = [];
const add = (name, sizes, results, make, disabled = []) => cases.push({ name, sizes, results, make, disabled });

add("a jump to the next label", [0, 0, 0], [0], (a, b) => [jump(b), at(a), jump(b), at(b), leave]);
for (const [gap, sizes] of [
  [2048, [2, 2, 2]],
  [2050, [4, 4, 4]],
]) {
  add(`a jump over ${gap}`, sizes, [0], (a) => [enter, jump(a), ...filler(gap), at(a), exit]);
}
for (const [gap, sizes] of [
  [256, [2, 2, 2]],
  [258, [4, 4, 4]],
  [2048, [4, 4, 4]],
  [2050, [6, 4, 6]],
]) {
  add(`a conditional jump over ${gap}`, sizes, [0, 1 + gap / 2], (a) => [
    enter,
    compare(0),
    jump(a, eq),
    ...filler(gap),
    at(a),
    exit,
  ]);
}
for (const [gap, sizes] of [
  [250, [2, 2, 2]],
  [252, [4, 4, 4]],
]) {
  add(`a loop of ${gap}`, sizes, [gap], (a) => [at(a), ...filler(gap), compare(200), jump(a, lt), leave]);
}
for (const [gap, sizes] of [
  [128, [4, 2, 2]],
  [130, [4, 4, 4]],
  [258, [6, 4, 4]],
  [2050, [8, 6, 6]],
]) {
  add(`a test for zero over ${gap}`, sizes, [0, 1 + gap / 2], (a) => [
    enter,
    jumpIfZero(0, true, a),
    ...filler(gap),
    at(a),
    exit,
  ]);
}
const twoExits = (a) => [
  compare(0),
  jump(a, eq),
  ...filler(200),
  compare(101),
  jump(a, eq),
  ...filler(200),
  at(a),
  leave,
];
add("a hop through a like branch", [4, 4, 4], [0, 101, 202], twoExits);
add("no hop when disabled", [6, 6, 6], [0, 101, 202], twoExits, ["hop-branches"]);
add("no hop through an unlike branch", [6, 6, 6], [0, 201, 102], (a) => [
  compare(0),
  jump(a, eq),
  ...filler(200),
  compare(101),
  jump(a, ne),
  ...filler(200),
  at(a),
  leave,
]);
add("a pair whose far goal is the conditional one", [4, 4, 4], [0, 201], (a, b) => [
  compare(0),
  jump(a, eq),
  jump(b),
  leave,
  at(b),
  ...filler(400),
  at(a),
  leave,
]);

const threeWay = (gap) => (a, b, c) => [
  enter,
  plain("mov.r", 1, 0),
  tableJump(1, [a, b, c]),
  at(a),
  ...filler(2),
  at(b),
  ...filler(gap),
  at(c),
  exit,
];
for (const [gap, sizes] of [
  [250, [10, 8, 10]],
  [252, [12, 8, 12]],
  [504, [12, 8, 12]],
  [506, [12, 10, 12]],
  [4000, [14, 10, 14]],
]) {
  add(`a table over ${gap}`, sizes, [1 + gap / 2, 1 + gap / 2, 2], threeWay(gap));
}
add("a table with a backward target", [12, 10, 12], [0, 2], (a, b, c) => [
  enter,
  jump(c),
  at(a),
  ...filler(2),
  exit,
  at(c),
  plain("mov.r", 1, 0),
  tableJump(1, [b, a]),
  at(b),
  exit,
]);

add("a literal at the limit of reach", [6, 6, 6], [0x12345678 + 510], () => [
  load(0, 0x12345678),
  ...filler(1020),
  leave,
]);
add("a literal that needs an island", [8, 8, 8], [0x12345678 + 1000], () => [
  load(0, 0x12345678),
  ...filler(2000),
  leave,
]);
add("one entry for two loads", [8, 8, 8], [0x2468acf0], () => [
  load(0, 0x12345678),
  load(1, 0x12345678),
  plain("add.r", 0, 0, 1, 0),
  leave,
]);
add(
  "a wide load of an earlier entry",
  [14, 10, 14],
  [0x12345678],
  (_a, _b, _c, sketch) => {
    sketch.define("near", [load(1, 0x12345678), leave], local);
    const far = sketch.define("far", [...filler(1502), load(0, 0x12345678), leave], local);
    return [enter, call(far), exit];
  },
  ["order-functions"],
);
add("a move for a lone small literal", [6, 4, 4], [0x1234], () => [load(0, 0x1234), leave]);
add("loads for a small number that is used often", [14, 14, 14], [0x1234], () => [
  ...Array(5).fill(load(0, 0x1234)),
  leave,
]);
add("a string within reach of adr", [6, 6, 6], [98], (_a, _b, _c, sketch) => [
  load(0, sketch.text("text", "abc")),
  plain("ldrb.i", 0, 0, 1),
  plain("nop"),
  leave,
]);
add(
  "a string among the data",
  [10, 10, 10],
  [98],
  (_a, _b, _c, sketch) => [load(0, sketch.text("text", "abc")), plain("ldrb.i", 0, 0, 1), plain("nop"), leave],
  ["pool-objects"],
);

add("a string that leaves its pool's last halfword to code", [10, 10, 10], [97], (_a, _b, _c, sketch) => {
  const items = [load(0, sketch.text("text", "a")), load(1, 0x12345678), plain("ldrb.i", 0, 0, 0), leave];
  return [enter, call(sketch.define("callee", items, local)), exit];
});

add("a tail call that falls through", [0, 0, 0], [3], (_a, _b, _c, sketch) => {
  const callee = sketch.define("callee", [...filler(4), leave], local);
  sketch.define("between", [...filler(3000), leave], local);
  return [...filler(2), tailCall(callee)];
});
add("a tail call that keeps two addresses apart", [2, 2, 2], [2], (_a, _b, _c, sketch) => [
  tailCall(sketch.define("callee", [...filler(4), leave], { linkage: "internal" })),
]);
add("a tail call to another object", [8, 4, 4], [50], (_a, _b, _c, sketch) => [tailCall(sketch.label("library"))]);
add("two tail calls to another object", [10, 6, 6], [50, 52], (a, _b, _c, sketch) => {
  const library = tailCall(sketch.label("library"));
  return [compare(0), jump(a, ne), library, at(a), ...filler(2), library];
});
add("a conditional tail call to another object", [10, 4, 6], [50, 1], (a, _b, _c, sketch) => [
  compare(0),
  jump(a, ne),
  tailCall(sketch.label("library")),
  at(a),
  leave,
]);
add("a far jump in a function that has not saved lr", [null, null, null], [0, 1000], (a) => [
  compare(0),
  jump(a, eq),
  ...Array.from({ length: 500 }, (_, index) => load(0, (index + 1) * 0x1000001)),
  load(0, 1000),
  at(a),
  leave,
]);

function bytesOfChoices(sketch, object) {
  const fixed = sketch.units.flatMap(({ unit }) => unit.items).filter((item) => item.kind === "instruction");
  return flashBytes(object) - fixed.reduce((sum, item) => sum + (item.reference ? 4 : 2), 0);
}

for (const [column, machine] of [m0, m4, m23].entries()) {
  test(`every form has its size and runs on ${machine.name}`, (t) => {
    const wrongSizes = [];
    const files = cases.map(({ name, sizes, make, disabled }, index) => {
      const sketch = new Sketch(machine);
      sketch.disabled = disabled;
      sketch.define(`case${index}`, make(new Label(), new Label(), new Label(), sketch));
      const object = sketch.object();
      if (sizes[column] !== null && bytesOfChoices(sketch, object) !== sizes[column]) {
        wrongSizes.push(`${name}: ${bytesOfChoices(sketch, object)} bytes`);
      }
      return scratchFile("case.o", writeElf(object));
    });
    const calls = cases.flatMap(({ name, results }, index) =>
      results.map((_, input) => `{ int case${index}(int); printf("${name}: %d\\n", case${index}(${input})); }`),
    );
    const driver = gccObject(
      `#include <stdio.h>\nint library(int x) { return x + 50; }\nint main(void) { ${calls.join("\n")} }`,
      machine,
    );
    const output = cases.flatMap(({ name, results }) => results.map((result) => `${name}: ${result}\n`)).join("");
    t.deepEqual({ ...linkAndRun([driver, ...files], machine), wrongSizes }, { output, status: 0, wrongSizes: [] });
  });
}
