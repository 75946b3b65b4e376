/** The peepholes after allocation, each at the edges of what it accepts, on boundary values against llc. */
import test from "ava";
import { checkCases } from "../legalize/cases.js";
import { m0, m4 } from "../support/machines.js";

const relations = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const slot = (index) => `%out${index}`;
const slots = Array.from({ length: 16 }, (_, at) => `${slot(at)} = getelementptr i32, ptr %out, i32 ${at}`).join("\n");
const put = (value, index) => `store volatile i32 ${value}, ptr ${slot(index)}`;

/** Runs `work` if the test holds. */
const when = (name, compare, work) => `
  %${name}.holds = icmp ${compare}
  br i1 %${name}.holds, label %${name}, label %${name}.done
${name}:
  ${work}
  br label %${name}.done
${name}.done:`;

const operations = [
  "add i32 %a, %b",
  "sub i32 %a, %b",
  "and i32 %a, %b",
  "xor i32 %a, -1",
  "mul i32 %a, %b",
  "shl i32 %a, 1",
  "ashr i32 %a, 31",
];
const zeroTests = operations.flatMap((operation) =>
  ["eq", "slt", "sgt", "sle"].map(
    (relation) => `%r = ${operation}\n${when("t", `${relation} i32 %r, 0`, put("%c", 4))}`,
  ),
);

const differences = relations.flatMap((relation) => [
  `%r = sub i32 %a, %b\n${put("%r", 5)}\n${when("t", `${relation} i32 %a, %b`, put("%c", 4))}`,
  ...[0, 1, 2].map(
    (bound) => `%r = add i32 %a, -1\n${put("%r", 5)}\n${when("t", `${relation} i32 %a, ${bound}`, put("%c", 4))}`,
  ),
]);

const neighbouringCompares = relations
  .slice(2)
  .flatMap((relation) =>
    [0, 1, 2].map(
      (bound) =>
        `%r = add i32 %b, 0\n${when("t", "ne i32 %a, 1", when("u", `${relation} i32 %a, ${bound}`, put("%c", 4)))}`,
    ),
  );

const relatedConstants = [0x12345678, 0x7ffffffc, -0x7ffffff9].flatMap((first) =>
  [first + 7, first + 8, first - 7, first + 255, first - 255, first - 256, ~first, -first, first << 3, first >>> 5].map(
    (second) => `${put(first, 4)}\n${put(second | 0, 5)}\n%r = add i32 %a, 0`,
  ),
);

const knownValues = [0, 1, 33, -1].map(
  (value) =>
    `%r = add i32 %b, 0\n${when("t", `eq i32 %a, ${value}`, `${put(value, 4)}\n%s = add i32 %b, ${value}\n${put("%s", 5)}`)}`,
);

const diamonds = relations.flatMap((relation) =>
  [
    ["add i32 %a, 1", "sub i32 %b, %c"],
    ["add i32 0, 300", "add i32 0, 305419896"],
  ].map(
    ([first, second]) => `%t = icmp ${relation} i32 %a, %b
      br i1 %t, label %yes, label %no
    yes:\n%x = ${first}\n${put("%x", 4)}\n${put("%c", 6)}\nbr label %join
    no:\n%y = ${second}\n${put("%y", 5)}\n${put("%c", 6)}\nbr label %join
    join:\n%r = phi i32 [%x, %yes], [%y, %no]`,
  ),
);

const putFromR3 = (offset) => `call void asm sideeffect "str r3, [$1, #${offset}]", "{r3},l"(i32 %c, ptr %out)`;

/** A copy can be the test, and constants can rise above a branch. */
const moves = ["eq", "slt", "sgt"].flatMap((relation) => [
  `%r = call i32 asm sideeffect "", "={r2},{r2}"(i32 %b)
  %s = call i32 asm sideeffect "", "={r2},{r2}"(i32 %a)
  ${when("t", `${relation} i32 %s, 0`, 'call void asm sideeffect "str r1, [$1, #20]", "{r1},l,~{r2}"(i32 %s, ptr %out)')}
  call void asm sideeffect "", "{r3},~{r2}"(i32 %s)`,
  ...["", putFromR3(24)].map(
    (first) => `%t = icmp ${relation} i32 %a, %b
    br i1 %t, label %yes, label %no
  yes:\n${first}\nbr label %join
  no:\n${putFromR3(20)}\nbr label %join
  join:\n%r = phi i32 [3, %yes], [77, %no]`,
  ),
]);

/** Neighbouring words, which assembly pins to rising registers; the base may then step past them. */
const runs = [1, 2, 3].flatMap((count) =>
  [0, 1].flatMap((first) =>
    [0, count, count + 1].flatMap((step) => {
      const each = (line, separator = "\n") => Array.from({ length: count }, (_, at) => line(at)).join(separator);
      const [registers, words] = [each((at) => `{r${at + 1}}`, ","), `{ ${each(() => "i32", ", ")} }`];
      const loads = `${each((at) => `%w${at} = load i32, ptr %at${at}`)}
        call void asm sideeffect "${each((at) => `str r${at + 1}, [$${count}, #${48 + 4 * at}]`, ";")}", "${registers},l"(${each((at) => `i32 %w${at}`, ", ")}, ptr %out)`;
      const stores = `%w = call ${count > 1 ? words : "i32"} asm sideeffect "${each((at) => `adds r${at + 1}, $${count}, #${at}`, ";")}", "${registers.replaceAll("{", "=&{")},l,~{cc}"(i32 %c)
        ${each((at) => (count > 1 ? `%w${at} = extractvalue ${words} %w, ${at}\nstore i32 %w${at}, ptr %at${at}` : "store i32 %w, ptr %at0"))}`;
      return [loads, stores].map(
        (accesses) => `${["%a", "%b", "%c", "%a.row"].map((value, at) => put(value, 4 + at)).join("\n")}
        %base = call ptr asm sideeffect "", "=l,0"(ptr ${slot(4)})
        ${each((at) => `%at${at} = getelementptr i32, ptr %base, i32 ${first + at}`)}
        ${accesses}
        %next = getelementptr i32, ptr %base, i32 ${step}
        %r = call i32 asm sideeffect "subs $0, $1, $2", "=l,l,l,~{cc}"(ptr %next, ptr %out)`,
      );
    }),
  ),
);

const bodies = [
  zeroTests,
  differences,
  neighbouringCompares,
  relatedConstants,
  knownValues,
  diamonds,
  moves,
  runs,
].flat();
const cases = bodies.map((body) => ({ operand: "i32", result: "i32", body: `${slots}\n${put(0, 4)}\n${body}` }));
/** These would get there first. */
const disable = ["merge-functions", "extract", "outline", "fuse-branches", "derive-constants", "sink-common", "reroll"];

for (const machine of [m0, m4]) {
  test(`the peepholes keep every result on ${machine.name}`, (t) => {
    checkCases(t, cases, machine, { disable });
  });
}
