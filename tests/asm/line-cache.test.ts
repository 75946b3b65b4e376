import test from "ava";
import fc from "fast-check";
import { LineCache } from "../../src/asm/line-cache.js";

/** Keeps each line as its own meaning, and returns what was found for each. */
function lookUp(lines) {
  const bytes = Buffer.from(lines.join(""), "latin1");
  const codes = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const cache = new LineCache();
  let end = 0;
  return lines.map((line) => {
    const start = end;
    end += line.length;
    const found = cache.find(codes, start, end);
    if (found === null) cache.keep(codes, start, end, line);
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
  // Among this many, some share the hash's 31 bits.
  const lines = Array.from({ length: 200_000 }, (_, number) => `\tmovw r0, #${(number * 2654435761) % 2 ** 32}\n`);
  t.true(lookUp(lines).every((found) => found === null));
});

test("a line that is not ASCII is never kept, since its codes do not spell it", (t) => {
  const lines = [' .ascii "\x80"\n', "\t\x80 and more\n"];
  t.deepEqual(lookUp([...lines, ...lines]), [null, null, null, null]);
});
