import test from "ava";
import { expandAssembly } from "../../src/asm/inline.js";
import { layOut } from "../../src/layout/lay-out.js";
import { Program } from "../../src/layout/program.js";
import { codeOf, targetOf } from "./peers.js";

const provenance = { origin: { file: "user.ll", line: 7, column: 3, debugNode: -1 }, madeBy: "inline" };

function expand(...texts) {
  const program = new Program(targetOf());
  for (const text of texts) expandAssembly(text, program, program.section(".text"), provenance);
  return layOut(program).sections.map(({ bytes }) => Buffer.from(bytes).toString("hex"));
}

test("macros, numeric labels and IT blocks carry over from text to text; the syntax and section do not", (t) => {
  const [code, data] = expand(
    ".macro bump r\nadds \\r, #1\n.endm",
    "1: bump r0; beq 1f; b 1b",
    "it eq",
    "mrseq r0, msp",
    "1: .syntax divided; .data; .byte 1",
    "mov r0, r1; movne r0, #1; .pushsection .data; .byte 2; .popsection; ldr r0, =0x12345678",
  );
  const expected = `.syntax unified; 1: adds r0, #1; beq 1f; b 1b; it eq; mrseq r0, msp
    1: mov r0, r1; it ne; movne r0, #1; ldr r0, =0x12345678`;
  t.deepEqual([code, data], [codeOf(expected), "0102"]);
});

test("the smallest encoding is taken even where GNU as takes a wide one", (t) => {
  const [code] = expand("adds r0, #-4; stmdb sp!, {r4, lr}; movs r0, #later; .equ later, 1");
  t.is(code, codeOf(".syntax unified; subs r0, #4; push {r4, lr}; movs r0, #1"));
});

test("an error quotes the statement, at the place of the text", (t) => {
  const error = t.throws(() => expand("nop\n\tfrob r0"), { message: /in the assembly `frob r0`: unknown instruction/ });
  t.like(error, { place: { file: "user.ll", line: 7 } });
});

test("a processor that one text chooses does not decide how the next is encoded", (t) => {
  const program = new Program(targetOf("cortex-m0"));
  const add = (text) => expandAssembly(text, program, program.section(".text"), provenance);
  add(".cpu cortex-m4\nmovs r0, #1\n");
  t.throws(() => add("movs r8, #1\n"), { message: /r8 is not allowed here/ });
});
