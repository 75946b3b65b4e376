import test from "ava";
import { parseModule } from "../../src/ir/parse/parse.js";
import { CallGraph } from "../../src/share/call-graph.js";
import { StackAccount } from "../../src/share/stack-account.js";

/** Each function is its name, its callees' names, its frame under AAPCS and how much that has grown. */
function culpritsAmong(functions) {
  const definitions = functions.map(
    ([name, callees]) =>
      `define void @${name}() {\n${[...callees].map((callee) => `call void @${callee}()\n`).join("")}ret void\n}`,
  );
  const module = parseModule(definitions.join("\n"), "calls.ll");
  const graph = new CallGraph(
    module,
    module.functions().map((subject) => [subject, subject]),
  );
  const [frames, growths] = [2, 3].map((column) => functions.map((row) => row[column]));
  return new StackAccount(graph, frames, growths).culprits().map(({ subject }) => subject.name);
}

test("a path may grow by 32 bytes, and past that the worst function goes back", (t) => {
  const chain = (growth) => [
    ["a", "b", 16, 8],
    ["b", "c", 16, growth],
    ["c", "", 16, 8],
  ];
  t.deepEqual(culpritsAmong(chain(16)), []);
  t.deepEqual(culpritsAmong(chain(20)), ["b"]);
});

test("growth on different paths does not add up", (t) => {
  const fork = [
    ["a", "bc", 16, 8],
    ["b", "", 16, 24],
    ["c", "", 16, 24],
  ];
  t.deepEqual(culpritsAmong(fork), []);
});

test("a trip round a cycle may grow by 8 bytes or 15%", (t) => {
  const cycle = (frame, growth) => [
    ["a", "b", frame, growth],
    ["b", "a", frame, 0],
  ];
  t.deepEqual(culpritsAmong(cycle(8, 8)), []);
  t.deepEqual(culpritsAmong(cycle(8, 12)), ["a"]);
  t.deepEqual(culpritsAmong(cycle(40, 12)), []);
  t.deepEqual(culpritsAmong(cycle(40, 16)), ["a"]);
});
