import { readFileSync } from "node:fs";
import test from "ava";
import fc from "fast-check";
import { LineCache } from "../../src/asm/line-cache.js";
import { errorsOf, thimbleFile } from "./peers.js";

/** Keeps each line as its own meaning, and returns what was found for each. */
function lookUp(lines) {
  const codes = Buffer.from(lines.join(""), "latin1");
  const cache = new LineCache();
  let end = 0;
  return lines.map((line) => {
    const start = end;
    end += line.length;
    const found = cache.find(codes, start);
    if (found === null) cache.keep(line);
    return found;
  });
}

test("a line is found exactly when it came before", (t) => {
  const line = fc.string({ unit: fc.constantFrom("a", "b"), minLength: 3, maxLength: 9 }).map((text) => `${text}\n`);
  fc.assert(
    fc.property(fc.array(line, { minLength: 50, maxLength: 200 }), (lines) => {
      const expected = lines.map((text, at) => (lines.indexOf(text) < at ? text : null));
      t.deepEqual(lookUp(lines), expected);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("a line with the hash of another is not taken for it", (t) => {
  // There are more of them than slots.
  const lines = Array.from({ length: 200_000 }, (_, number) => `\tmovw r0, #${(number * 2654435761) % 2 ** 32}\n`);
  t.true(lookUp(lines).every((found) => found === null));
});

test("a line that is not ASCII is never kept, since its codes do not spell it", (t) => {
  const lines = [' .ascii "\x80"\n', "\t\x80 and more\n"];
  t.deepEqual(lookUp([...lines, ...lines]), [null, null, null, null]);
});

test("an opening is found for any last word, until the cache is cleared", (t) => {
  const lines = ["\tcbz r0, one\n", "\tcbz r0, another\n", "\tcbz r1, one\n"];
  const cache = new LineCache();
  const openingOf = (line) => {
    cache.find(Buffer.from(line), 0);
    return cache.findOpening();
  };
  t.is(openingOf(lines[0]), null);
  cache.keepOpening("r0");
  t.deepEqual(lines.map(openingOf), ["r0", "r0", null]);
  cache.clear();
  t.is(openingOf(lines[1]), null);
});

test("a tail is found after any opening", (t) => {
  const cache = new LineCache();
  const tailOf = (line) => {
    cache.find(Buffer.from(line), 0);
    return cache.findTail();
  };
  t.is(tailOf("\tldr r0, [r1, #4]\n"), null);
  cache.keepTail("word");
  t.deepEqual(["\tstrb r10, [r1, #4]\n", "\tldr r0, [r2, #4]\n"].map(tailOf), ["word", null]);
});

const unified = (lines, indentation) => `.syntax unified\n${lines.map((line) => indentation + line).join("\n")}\n`;

test("lines mean the same whether or not their parts came before", (t) => {
  // biome-ignore format: a list
  const line = fc.constantFrom(
    "b near", "b far", "b outside", "b near @ far", "b near + 2", "b .", "beq near", "beq far", "bl near", "bl moving",
    "blx near", "blx r3", "ldr r0, near", "ldr r0, [r1, #4]", "ldr r8, [r1, #4]", "ldr r0, =moving", "adr r0, near",
    "adds r0, r1", "adds r0, r1, #1", "adds r0, #-4", "adds r0, r1; nop", "movs r0, #count", "count = count + 1",
    ".set moving, .", ".space 100", ".align 2", ".word -1, near",
  );
  fc.assert(
    fc.property(fc.array(line, { minLength: 30, maxLength: 60 }), (lines) => {
      const whole = ["count = 0", "moving = 4", ...lines, ".align 2", "near:", ".space 3000", "far:"];
      // A line that starts in the first column is never looked up.
      const [cached, fresh] = ["\t", ""].map((indentation) => readFileSync(thimbleFile(unified(whole, indentation))));
      t.deepEqual(cached, fresh);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a fault after a known opening is reported as in a new line", (t) => {
  const known = ["b one", "b two", "adds r0, #1", "adds r0, r1"];
  for (const wrong of ["b .req", "b one two", "adds r0,", "adds r0, [", "adds r0, #09", "adds r0, {r1}"]) {
    const [after, alone] = [known, known.map(() => "")].map((lines) => errorsOf(unified([...lines, wrong], "\t")));
    t.deepEqual(after, alone);
    t.is(after.length, 1);
  }
});
