/** A summary or plan that is stale or corrupt is refused, never used. */
import test from "ava";
import fc from "fast-check";
import { compile, InputError, thinCompile, thinLink, thinSummarize, UsageError } from "../../src/index.js";
import { moduleNames } from "../../src/thin/names.js";
import { planFormat } from "../../src/thin/plan.js";
import { summaryFormat } from "../../src/thin/summary.js";
import { m4 } from "../support/machines.js";
import { modulesOf, summariesOf, summingLoop } from "./support.js";

const modules = modulesOf(
  {
    a: `${summingLoop("first")} int a(void) { return 111; }`,
    b: `${summingLoop("second")} int b(void) { return 111; }`,
  },
  m4,
);
const summaries = summariesOf(modules);
const plans = thinLink(summaries);
const host = plans.findIndex(({ imports }) => imports.length > 0);
const compileHost = (own = modules[host], plan = plans[host], other = modules[1 - host]) =>
  thinCompile(own, plan, [other]).output;
const edited = (input, old, replacement) => ({ ...input, text: input.text.replace(old, replacement) });

test("any change to a summary or plan is refused, unless it says the same", (t) => {
  const change = fc.tuple(
    fc.nat(),
    fc.nat(3),
    fc.constantFrom("", "0", "7", '"', "x", ",", "]", "}", "-", "\0", "null"),
  );
  for (const [format, { text }] of [
    [summaryFormat, summaries[0]],
    [planFormat, plans[host]],
  ]) {
    const expected = format.read(text, "file");
    const property = fc.property(change, ([position, length, insertion]) => {
      const at = position % text.length;
      let content: unknown;
      try {
        content = format.read(text.slice(0, at) + insertion + text.slice(at + length), "file");
      } catch (error) {
        return error instanceof InputError && error.message.startsWith("'file' ");
      }
      return JSON.stringify(content) === JSON.stringify(expected);
    });
    t.notThrows(() => fc.assert(property, { seed: 9, numRuns: 500 }));
  }
});

test("the refusal says what is wrong", (t) => {
  const refusal = (summary) => t.throws(() => thinLink([summary]), { instanceOf: InputError }).message;
  t.regex(
    refusal(edited(summaries[0], '"version":1', '"version":2')),
    /^'a.summary' is not in version 1 of the format; run/,
  );
  t.regex(refusal(edited(summaries[0], /"thimble":"[^"]*"/, '"thimble":"0"')), /was not written by thimble \d/);
  t.regex(refusal(edited(summaries[0], '"first"', '"fist"')), /checksum does not match/);
  t.regex(refusal(edited(summaries[0], /"bytes":\d+/, '"bytes":-1')), /corrupt at 'definitions.0.bytes'/);
  for (const text of ["", "null", plans[0].text, modules[0].text])
    t.regex(refusal({ name: "x", text }), /is not a summary/);
});

test("a plan is refused for other IR, and for imports that have changed", (t) => {
  const [own, other] = [modules[host], modules[1 - host]];
  const stale = ({ name }) => ({ instanceOf: InputError, message: new RegExp(`is stale: '${name}'`) });
  t.throws(() => compileHost(edited(own, "111", "112")), stale(own));
  t.throws(() => compileHost(other), stale(other));
  t.throws(() => compileHost(own, plans[host], edited(other, /(ashr i32 %\w+), 5/, "$1, 6")), stale(other));
  t.throws(() => compileHost(own, plans[host], edited(other, /@(first|second)/, "@third")), stale(other));
  t.throws(() => thinCompile(own, plans[host], []), { instanceOf: UsageError, message: /imports from/ });
  t.deepEqual(compileHost(own, plans[host], edited(other, "111", "112")), compileHost());
});

test("CRLF and a byte order mark change nothing", (t) => {
  const variant = (input) => ({ ...input, text: `\ufeff${input.text.replaceAll("\n", "\r\n")}` });
  t.is(thinSummarize(variant(modules[0])), summaries[0].text);
  t.deepEqual(thinLink(summaries.map(variant)), plans);
  t.deepEqual(compileHost(...[modules[host], plans[host], modules[1 - host]].map(variant)), compileHost());
});

test("a plan with nothing to say gives the object of thimble compile, for the CPU that the summary was given", (t) => {
  const module = { name: "bare.ll", text: "define i32 @half(i32 %x) {\n  %y = sdiv i32 %x, 7\n  ret i32 %y\n}" };
  const [plan] = thinLink([{ name: "bare.summary", text: thinSummarize(module, { cpu: "cortex-m0" }) }]);
  t.deepEqual(thinCompile(module, plan, []).output, compile([module], { cpu: "cortex-m0" }).output);
});

test("modules of one file name are told apart by their folders", (t) => {
  const paths = ["/x/util", "/x/b/util", "/x/b/main", "/x/b/../b/main"];
  t.deepEqual(moduleNames(paths), ["util", "b/util", "main", "main.2"]);
});
