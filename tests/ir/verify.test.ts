import test from "ava";
import { Builder } from "../../src/ir/builder.js";
import { wordConstant } from "../../src/ir/constants.js";
import { printFunction } from "../../src/ir/print/print.js";
import { i8, i32, structType } from "../../src/ir/types.js";
import { verifyFunction, verifyModule } from "../../src/ir/verify/verify.js";
import { complaint, read } from "./samples.js";

function sample() {
  const module = read(`
    @g = global i32 0
    @p = global ptr @g
    define i32 @f(i32 %x) {
    entry:
      %a = add i32 %x, 1
      br label %next
    next:
      %b = mul i32 %a, %a
      ret i32 %b
    }`);
  const [subject] = module.functions();
  const [entry, next] = subject.blocks;
  return { module, subject, entry, next, add: entry.first, multiply: next.first };
}

test("the mistakes that a pass can make are caught", (t) => {
  const mistakes = [
    [({ add }) => add.users.pop(), /use list of %a/],
    [({ add, multiply }) => multiply.users.splice(0, 1, add), /use list of %b/],
    [({ add }) => add.erase(), /%a is used but not in the function/],
    [({ add, next }) => next.insert(add, next.last), /%a does not dominate/],
    [({ next }) => next.predecessors.pop(), /predecessor list/],
    [({ next }) => next.predecessors.splice(0, 1, next), /predecessor list/],
    [({ next }) => next.last.erase(), /only terminator/],
    [({ subject }) => subject.addBlock(), /a block is empty/],
    [({ subject, entry }) => subject.setBlocks([entry]), /not in the function/],
    [({ subject }) => subject.blocks.reverse(), /wrong index/],
    [({ add }) => add.setOperand(0, sample().subject.parameters[0]), /foreign argument/],
    [({ add }) => Object.assign(add, { op: "rotr" }), /only in legal IR/],
    [({ module }) => module.globals.delete("g"), /@p: it refers to @g/],
  ];
  for (const [spoil, expected] of mistakes) {
    const parts = sample();
    spoil(parts);
    t.regex(complaint(() => verifyModule(parts.module)) ?? "accepted", expected);
  }
});

function legalSample() {
  const parts = sample();
  parts.subject.signature = { parameters: [0], results: [0], stackBytes: 0, pushedRegisters: 0 };
  const builder = Builder.before(parts.multiply);
  const wide = builder.emit("umulwide", structType([i32, i32]), [parts.add, wordConstant(3)]);
  const high = builder.extract(wide, 1, i32);
  const load = builder.load(i32, high, 1, i8);
  return { ...parts, high, load };
}

test("legal IR is verified and printed by its own rules", (t) => {
  const { subject } = legalSample();
  verifyFunction(subject);
  const text = printFunction(subject);
  t.regex(text, /\{ ; \(r0\) -> \(r0\)/);
  t.regex(
    text,
    /%0 = umulwide i32 %a, 3\n {2}%1 = extractvalue \{ i32, i32 \} %0, 1\n {2}%2 = load \(i8\) i32, i32 %1/,
  );

  const mistakes = [
    [({ multiply }) => Object.assign(multiply, { op: "urem" }), /urem is not legal/],
    [({ load }) => Object.assign(load, { type: i8 }), /load cannot give i8/],
    [({ load, module }) => load.setOperand(0, module.globals.get("g")), /not legal: variable/],
    [({ high, multiply, next }) => next.insert(multiply, high), /directly follow/],
    [({ next }) => next.last.setOperands([]), /one operand per result/],
  ];
  for (const [spoil, expected] of mistakes) {
    const parts = legalSample();
    spoil(parts);
    t.regex(complaint(() => verifyFunction(parts.subject)) ?? "accepted", expected);
  }
});
