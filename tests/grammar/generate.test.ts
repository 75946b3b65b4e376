import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import test from "ava";
import { transformSync } from "esbuild";
import fc from "fast-check";
import { grammar } from "ohm-js";
import { grammarText, IrParser } from "../../src/generated/ir.js";
import { packagePath } from "../../src/support/package-files.js";
import { everything } from "../ir/samples.js";
import { attemptTool, scratchFolder } from "../support/tools.js";

/** Each action gives its rule's name and its values. */
const recorder = new Proxy(
  {},
  {
    get:
      (_, rule) =>
      (...values) => [rule, ...values.slice(0, -2)],
  },
);

function runGenerator(text) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "g.ohm"), text);
  return { folder, ...attemptTool(process.execPath, [packagePath("dist/grammar/generate.js"), folder, folder]) };
}

async function generatedParser(text) {
  const { folder, stderr } = runGenerator(text);
  if (stderr) throw new Error(stderr);
  const runTime = pathToFileURL(packagePath("dist/src/support/parser.js"));
  const source = readFileSync(join(folder, "g.ts"), "utf8").replace("../support/parser.js", runTime.href);
  writeFileSync(join(folder, "g.mjs"), transformSync(source, { loader: "ts" }).code);
  return (await import(pathToFileURL(join(folder, "g.mjs")).href)).GParser;
}

test("values follow the stated rules", async (t) => {
  const Parser = await generatedParser(`G {
    Line = word<caseInsensitive<"mov">> word<"s">? ListOf<Operand, ","> condition? Note? ("+" name name)* end
    Operand = "[" Operand ("," Operand)? "]"  -- memory
            | name
            | number
    // @silent
    Note = "!" Operand
    condition = word<caseInsensitive<"eq">> | word<"ne">
    word<text> = text ~alnum
    name = letter alnum*
    // @action
    number = digit+
  }`);
  const parse = (text) => new Parser(text, "in", recorder).parse("Line");
  t.deepEqual(parse(" MOV s é1, [b, 12] EQ !x + a b"), [
    "Line",
    true,
    ["é1", ["Operand_memory", "b", ["number"]]],
    "eq",
    [["a", "b"]],
  ]);
  t.deepEqual(parse("mov"), ["Line", false, [], null, []]);
  const error = t.throws(() => parse("mov\n [a b"));
  t.like(error, { message: `unexpected 'b'; expected "]" or ","`, place: { file: "in", line: 2, column: 5 } });
});

test("left recursion is refused when the parser is built", (t) => {
  t.regex(runGenerator('G { Sum = Sum "+" digit  -- plus\n | digit }').stderr, /left-recursive/);
});

test("parsers for random rules accept what Ohm accepts", async (t) => {
  const atom = fc.constantFrom(
    '"a"',
    '"b"',
    '"ab"',
    '"ab ba"',
    '" "',
    '"a".."b"',
    "any",
    "word",
    "keyword",
    'caseInsensitive<"aB">',
  );
  const { solid } = fc.letrec((tie) => ({
    // Never empty, so that it can repeat.
    solid: fc.oneof(
      { maxDepth: 3 },
      atom,
      fc.tuple(tie("loose"), tie("solid"), tie("loose")).map((parts) => `(${parts.join(" ")})`),
      fc.tuple(atom, atom, atom).map((parts) => `(${parts.join(" | ")})`),
      tie("solid").map((part) => `(${part}+)`),
      tie("solid").map((part) => `(#${part})`),
      fc.tuple(atom, atom).map((parts) => `nonemptyListOf<${parts}>`),
    ),
    loose: fc
      .tuple(tie("solid"), fc.constantFrom("X?", "X*", "~X", "&X", ""))
      .map(([part, form]) => form.replace("X", part)),
  }));
  const bodies = fc.sample(fc.tuple(solid, solid), { seed: 1, numRuns: 80 });
  const rules = bodies.map(
    ([a, b], index) => `// @start\nS${index} = R${index} end\nR${index} = ${a}  -- a\n | ${b}  -- b`,
  );
  const text = `G {\n${rules.join("\n")}
    word = ("a" | "b")+
    keyword = k<"a"> | k<"ab"> | k<"ba"> | k<"bb">
    k<text> = text ~("a" | "b")
  }`;
  const [Parser, oracle] = [await generatedParser(text), grammar(text)];
  const inputs = fc.sample(fc.string({ unit: fc.constantFrom("a", "b", "ab", " ", "B", "é"), maxLength: 4 }), {
    seed: 1,
    numRuns: 80,
  });
  let accepted = 0;
  for (const [index, rule] of rules.entries()) {
    const matches = (input) => new Parser(input, "in", recorder).tryParse(`S${index}`) !== undefined;
    const expected = inputs.filter((input) => oracle.match(input, `S${index}`).succeeded());
    t.deepEqual(inputs.filter(matches), expected, rule);
    accepted += expected.length;
  }
  t.true(accepted > 300);
});

test("the IR parser agrees with Ohm on whole and damaged lines", (t) => {
  const oracle = grammar(grammarText);
  t.true(oracle.match(everything, "Module").succeeded());
  const lines = everything.split("\n").filter((line) => /^( {2}|[@$a-z])/.test(line));
  const damage = fc.tuple(
    fc.constantFrom(...lines),
    fc.noBias(fc.nat()),
    fc.nat(6),
    fc.constantFrom("", " ", ",", "x", "1", '"', ")"),
  );
  const damaged = fc
    .sample(damage, { seed: 1, numRuns: 600 })
    .map(
      ([line, at, length, text]) => line.slice(0, at % line.length) + text + line.slice((at % line.length) + length),
    );
  for (const line of [...lines, ...damaged]) {
    const rule = line.startsWith(" ") ? "Statement" : "Entity";
    const parser = new IrParser(line, "in", recorder);
    const matches = parser.tryParse(rule) !== undefined && parser.tryParse("End", parser.end) !== undefined;
    t.is(matches, oracle.match(line, rule).succeeded(), line);
  }
});
