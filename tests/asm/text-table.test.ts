import test from "ava";
import fc from "fast-check";
import { TextTable } from "../../src/asm/text-table.js";

/** Keeps each text as its own meaning, and returns what was found for each. */
function lookUp(texts, table = new TextTable(15)) {
  const codes = new DataView(Uint8Array.from(Buffer.from(`${texts.join("")}...`, "latin1")).buffer);
  let end = 0;
  return texts.map((text) => {
    const start = end;
    end += text.length;
    const found = table.find(codes, start, end);
    if (found === null) table.keep(text);
    return found;
  });
}

test("a text is found exactly when it came before", (t) => {
  const text = fc.string({ unit: fc.constantFrom("a", "\0"), minLength: 1, maxLength: 9 });
  fc.assert(
    fc.property(fc.array(text, { minLength: 50, maxLength: 200 }), (texts) => {
      const expected = texts.map((each, at) => (texts.indexOf(each) < at ? each : null));
      t.deepEqual(lookUp(texts), expected);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("a text with the hash of another is not taken for it", (t) => {
  // There are more of them than slots.
  const texts = Array.from({ length: 200_000 }, (_, number) => `\tmovw r0, #${(number * 2654435761) % 2 ** 32}\n`);
  t.true(lookUp(texts).every((found) => found === null));
});

test("a text that is not ASCII is never kept, since its codes do not spell it", (t) => {
  const texts = [' .ascii "\x80"\n', "\t\x80 and more\n"];
  t.deepEqual(lookUp([...texts, ...texts]), [null, null, null, null]);
});

test("clearing forgets every text", (t) => {
  const table = new TextTable(15);
  lookUp(["one", "two"], table);
  table.clear();
  t.deepEqual(lookUp(["two", "one", "two"], table), [null, null, "two"]);
});

test("a full table starts afresh", (t) => {
  const texts = Array.from({ length: 6000 }, (_, number) => `${number}`.padEnd(200));
  const last = texts.slice(-10);
  t.deepEqual(lookUp([...texts, ...last, texts[0]]).slice(-11), [...last, null]);
});
