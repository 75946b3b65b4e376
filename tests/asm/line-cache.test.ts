import test from "ava";
import fc from "fast-check";
import { LineCache } from "../../src/asm/line-cache.js";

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
