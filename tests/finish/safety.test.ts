/** Rare corners of frames, code motion and fragments, in which a register or the stack could be lost. */
import test from "ava";
import { buildFrame } from "../../src/finish/frame.js";
import { Line } from "../../src/finish/listing.js";
import { IrFunction, plainPrototype } from "../../src/ir/module.js";
import { functionType, voidType } from "../../src/ir/types.js";
import { standardConvention } from "../../src/machine/convention.js";
import { MachineFunction } from "../../src/machine/function.js";
import { Boundary, MachineInstruction } from "../../src/machine/instruction.js";
import { opcodeNamed } from "../../src/machine/opcode.js";
import { LINK, readSet, setOf } from "../../src/machine/register-set.js";
import { sequenceMoves } from "../../src/regalloc/parallel-move.js";
import { fragmentLines, shapeOf } from "../../src/share/fragment.js";
import { Text } from "../../src/share/repeats.js";
import { LR, S0, SP } from "../../src/target/registers.js";
import { m0, m4 } from "../support/machines.js";
import { compileText, functionCode, sameAsLlc } from "../support/programs.js";

const { target } = compileText("define void @f() { ret void }", m0);
const subject = new IrFunction("f", plainPrototype(functionType(voidType, [])));
const make = (name, ...operands) => new MachineInstruction(opcodeNamed(name), operands);
const callDestroying = (clobbers) =>
  Object.assign(make("call"), { boundary: new Boundary([]).changed({ callee: subject, clobbers }) });

test("a parameter in r4 survives the saving of high registers on Thumb-1", (t) => {
  const program = `#include <stdio.h>
    volatile int in[5] = {2, 3, 5, 7, 11};
    __attribute__((noinline)) static int five(int a, int b, int c, int d, int e) {
      __asm__ volatile("mov r8, %0; mov r10, %0" : : "l"(a) : "r8", "r10");
      return a * b * c * d * e;
    }
    int main(void) { printf("%d\\n", five(in[0], in[1], in[2], in[3], in[4])); }`;
  t.is(sameAsLlc(t, program, m0, { disable: ["inline"] }), "2310\n");
});

test("a variadic function that promises to keep r3 saves it on Thumb-1", (t) => {
  const standard = standardConvention({ parameters: [0], results: [], stackBytes: 0, pushedRegisters: 3 });
  const machine = new MachineFunction(subject, target, { ...standard, clobbers: standard.clobbers & ~0x8 });
  machine.addBlock().instructions = [make("entry"), callDestroying(LINK), make("return", 0, 0)];
  t.is(buildFrame(machine, false).savedRegisters & 0x8, 0x8);
});

test("a dynamic allocation is read before sp rises above it", (t) => {
  const ir = `declare void @use(ptr)
    define i32 @f(i32 %n, i1 %c) {
      %saved = call ptr @llvm.stacksave()
      %array = alloca i32, i32 %n
      call void @use(ptr %array)
      br i1 %c, label %x, label %y
    x:
      %a = load i32, ptr %array
      call void @llvm.stackrestore(ptr %saved)
      call void @use(ptr null)
      ret i32 %a
    y:
      %second = getelementptr i32, ptr %array, i32 1
      %b = load i32, ptr %second
      call void @llvm.stackrestore(ptr %saved)
      call void @use(ptr %saved)
      call void @use(ptr %saved)
      ret i32 %b
    }`;
  t.regex(functionCode(ir, "f", m4).listing, /bl use\n((?!mov sp).*\n)*ldr/);
});

test("disable-tail-calls keeps a call a call", (t) => {
  const ir = `declare void @use()\ndefine void @f() "disable-tail-calls"="true" { call void @use() ret void }`;
  t.regex(functionCode(ir, "f", m4).listing, /^bl use$/m);
});

test("no shared code is called ahead of inline assembly that reads lr", (t) => {
  const define = (n) => `void f${n}(void) {
    port = ${n}; port = port * 3 + 1; port ^= 5; port += port;
    __asm__ volatile("mov r0, lr" : : : "r0");
    use(${n}); port = ${n};
  }`;
  const program = `volatile int port; void use(int);\n${[1, 2, 3].map(define).join("\n")}`;
  const { listing } = functionCode(program, "f1", m0);
  t.regex(listing, /^((?!bl ).*\n)*mov r0, lr/);
});

test("a float that waits on the stack during a swap counts as read", (t) => {
  const code = [];
  const swap = [0, 1].map((at) => ({ to: S0 + at, from: S0 + 1 - at }));
  sequenceMoves(swap, -1, make("entry"), code);
  const both = setOf(S0) | setOf(S0 + 1);
  t.is(code.reduce((read, each) => read | readSet(each), 0) & both, both);
});

test("Armv6-M does not jump to code that leaves no low register for a far jump", (t) => {
  const mannerWith = (clobbers) => {
    const lines = [make("mov.i", 0, 1), callDestroying(clobbers)].map((each) => new Line(each, 0, 0, 2));
    return shapeOf(new Text([lines]), 0, 2, target).manner;
  };
  t.deepEqual([mannerWith(0x7f | LINK), mannerWith(0xff | LINK)], ["thunk", "framed"]);
});

test("lr is live in a fragment that restores it and returns", (t) => {
  const text = new Text([
    [
      new Line(make("mov.r", LR, 3), 0, LINK, 2),
      new Line(make("add.i", SP, SP, 16), LINK, LINK, 2),
      new Line(make("return", 0, LINK), LINK, 0, 2),
    ],
  ]);
  const lines = fragmentLines(text, 0, 3, shapeOf(text, 0, 3, target), 0, target);
  t.deepEqual(
    lines.map(({ liveBefore }) => liveBefore & LINK),
    [0, LINK, LINK],
  );
});

test("musttail jumps to a weak callee, and beside an ordinary call to it", (t) => {
  const program = `__attribute__((weak)) int g(int, int, int, int, int);
    int f(int a, int b, int c, int d, int e) {
      if (a) __attribute__((musttail)) return g(a, b, c, d, e + 1);
      return g(a, b, c, d, 7);
    }`;
  const { listing } = functionCode(program, "f", m4, { clangFlags: ["-O0"] });
  t.regex(listing, /^b\.w g$/m);
  t.regex(listing, /^bl g$/m);
  const callWith = (tail) => Object.assign(make("call"), { boundary: new Boundary([]).changed({ tail }) });
  t.false(callWith("must").equals(callWith("never")));
});

test("inline assembly may not take the frame pointer", (t) => {
  const program = `void use(char *); void f(int n) { char b[n]; use(b); __asm__ volatile("movs r7, #1" ::: "r7"); }`;
  t.throws(() => compileText(program, m0), { message: /cannot use r7/ });
});

test("a handler that realigns the stack may not read lr", (t) => {
  const program = `void use(void *); __attribute__((interrupt)) void f(void) { use(__builtin_return_address(0)); }`;
  t.throws(() => compileText(program, m0), { message: /cannot both realign/ });
});

test("no fragment refers to the interior of a comdat", (t) => {
  const ir = `$f = comdat any
    @table = internal global [4 x i32] zeroinitializer, comdat($f)
    declare void @use(ptr, i32, i32, i32)
    define weak_odr void @f() comdat {
      ${"call void @use(ptr @table, i32 1, i32 2, i32 3)\n".repeat(5)}
      ret void
    }`;
  t.regex(functionCode(ir, "f", m0, { disable: ["reroll", "extract"] }).listing, /^ldr r\d, /m);
});
