import test from "ava";
import fc from "fast-check";
import { printModule } from "../../src/ir/print/print.js";
import { m4 } from "../support/machines.js";
import { clangIr } from "../support/peers.js";
import { complaint, cProgram, everything, read } from "./samples.js";

/** The body starts on line 2. */
const body = (text) => `define i32 @f(i32 %x, ptr %p) {\n${text}\n}`;
const line = (text) => body(`${text}\nret i32 0`);
const nested = (open, core, close, levels) => open.repeat(levels) + core + close.repeat(levels);
const deepTypes = Array.from({ length: 300 }, (_, level) => `%t${level} = type { %t${level + 1} }`).join("\n");

const cases = [
  ["", /^1:1: there is no LLVM IR/],
  ["; only a comment\n", /^1:1: there is no LLVM IR/],
  ["\x7fELF\x01\0\0", /^1:1: this is a binary file/],
  ["BC\ufffd\ufffd5\x14\0", /^1:1: this is LLVM bitcode/],
  ["int main(void) { return 0; }", /^1:1: unexpected 'int'/],
  ['\ntarget triple = "x86_64-pc-linux-gnu"', /^2:1: the target 'x86_64-pc-linux-gnu' is not a Cortex-M/],
  ['target triple = "armv7a-none-eabi"', /not a Cortex-M/],
  ['target triple = "thumbv7m-apple-macho"', /not a Cortex-M/],
  ['target triple = "thumbebv7m-none-eabi"', /^1:1: big-endian/],
  ['target datalayout = "e-p:64:64"', /^1:1: 'p:64:64' in the data layout/],
  ['!llvm.module.flags = !{!0}\n!0 = !{i32 8, !"PIC Level", i32 2}', /^2:1: position-independent/],
  ['declare void @f() #0\nattributes #0 = { cold "cmse_nonsecure_entry" }', /^2:24: .*CMSE/],
  ["declare void @f() sspstrong", /^1:19: .*-fno-stack-protector/],
  ["declare swiftcc void @f()", /^1:1: the calling convention 'swiftcc'/],
  ["define void @f() prefix i32 1 { ret void }", /^1:18: 'prefix' is not supported/],
  ["@f = ifunc void (), ptr @g", /^1:1: ifunc/],
  ["@g = global fp128 zeroinitializer", /^1:13: the type fp128 is not supported/],
  ["@g = addrspace(1) global i8 0", /^1:6: addrspace\(1\)/],
  ["@g = external global <vscale x 4 x i32>", /^1:22: scalable/],
  [line("invoke void %p() to label %a unwind label %b"), /^2:1: 'invoke' .*-fno-exceptions/],
  [line('call void %p() [ "kcfi"(i32 1) ]'), /^2:6: the operand bundle "kcfi"/],

  [line("%y = ad i32 %x, 1"), /^2:6: unexpected 'ad'; expected an instruction/],
  [line("stor i32 %x, ptr %p"), /^2:1: unexpected 'stor'; expected an instruction/],
  [line("%y = add int %x, 1"), /^2:10: unexpected 'int'; expected a type/],
  [line("%y = add i32 %x 1"), /^2:17: unexpected '1'; expected ","/],
  [line("%y = load i32, ptr %p, algn 4"), /^2:24: unexpected 'algn'/],
  [line("%y = icmp less i32 %x, 1"), /^2:11: unexpected 'less'; expected an integer comparison/],
  [line("store { i8 } i8 1 }, ptr %p"), /^2:14: unexpected 'i8'/],
  ["define void @f() {\n  ret void\n", /^2:11: unexpected end of input/],
  ["define void @f() {\n  ret void\ndefine void @g() {\n  ret void\n}", /^3:1: unexpected 'define'/],
  ['@g = global [1 x i8] c"a\n@h = global i8 0', /^1:23: .*a string that ends on its line/],
  ["declare void @f(void)", /^1:1: void cannot be part/],
  ["declare void @f(i32 byval(i32))", /^1:1: 'byval' needs a pointer/],
  ["define ptr @f() { a: ret ptr blockaddress(@f, %a) }", /^1:1: the address of an entry block/],
  ["@g = global i32", /^1:16: @g is not external, so it needs an initialiser/],
  ["@g = global i32 0\n@g = global i32 1", /^2:1: @g is defined twice/],
  ["@g = global [2 x i8] [i8 1]", /^1:\d+: expected a value of type \[2 x i8\], but found one of type \[1 x i8\]/],
  ["@g = global float 0.1", /^1:19: 0.1 is not exactly a float/],
  ["@g = global ptr @h", /^1:17: @h is not defined/],
  ["@g = global i8 0, align 3", /^1:19: an alignment must be a power of two/],
  ["@g = global i8 0, comdat", /^1:19: the comdat \$g is not defined/],
  ["@g = global %t zeroinitializer", /^1:13: the type %t is not defined/],
  ["%a = type { %b }\n%b = type [2 x %a]", /^2:16: the type %a contains itself/],
  ["@a = alias i8, ptr @b\n@b = alias i8, ptr @a", /^1:1: @a: this alias leads back to itself/],
  ["@llvm.global_ctors = appending global [1 x i32] [i32 1]", /^1:1: .*must be an array of/],
  [body("ret i32 %y"), /^2:9: %y is not defined/],
  [body("br label %nowhere"), /^2:4: @f has no label %nowhere/],
  [line("%x = add i32 1, 2"), /^2:1: %x is defined twice/],
  [line("%5 = add i32 1, 2\n%4 = add i32 1, 2"), /^3:1: numbers must rise/],
  [line("%y = add i8 %x, 1"), /^2:10: expected a value of type i8, but found one of type i32/],
  [line("%y = add exact i32 %x, 1"), /^2:1: this add has a flag/],
  [line("%y = store i32 1, ptr %p"), /^2:1: %y names an instruction that has no result/],
  [body("%y = add i32 1, 2\nnext:\nret i32 0"), /^3:1: the block before this label does not end/],
  [body("%y = add i32 1, 2"), /^3:1: the last block does not end/],

  [body("ret i8 0"), /^2:1: in @f: ret needs i32/],
  [line("%y = fadd i32 %x, 1"), /^2:1: in @f: fadd needs float operands/],
  [line("%y = zext i32 %x to i8"), /^2:1: in @f: zext cannot turn i32 into i8/],
  [line("%y = load i32, i32 %x"), /^2:1: in @f: load needs a pointer/],
  [line("%y = getelementptr { i8 }, ptr %p, i32 0, i32 1"), /^2:1: .*constant index below 1/],
  [line("call void (i8, ...) %p(i32 1)"), /^2:1: .*do not fit its type/],
  [line("call void @llvm.memcpy.p0.p0.i32(ptr %p)"), /^2:1: .*cannot have the type void \(ptr\)/],
  [line("store atomic i32 1, ptr %p acquire, align 4"), /^2:1: .*store cannot be 'acquire'/],
  [line("%y = add i32 %z, 1\n%z = add i32 %x, 1"), /^2:1: in @f: %z does not dominate/],
  [
    body("br i1 true, label %a, label %b\na:\n%y = add i32 1, 2\nbr label %b\nb:\nret i32 %y"),
    /^7:1: .*%y does not dom/,
  ],
  [
    body("br i1 true, label %a, label %b\na:\nbr label %b\nb:\n%y = phi i32 [1, %a]\nret i32 %y"),
    /^6:1: .*each of its/,
  ],
  [body("br label %a\na:\n%y = phi i32 [1, %a]\nret i32 %y"), /^4:1: .*%a, which is not a predecessor/],
  [line("br i1 true, label %a, label %a\na:\nphi { i8 } [{ i8 1 }, %0], [{ i8 2 }, %0]"), /^4:28: .*two different/],
  [body("a:\nbr label %a"), /^3:1: .*entry block/],
  [body("switch i32 %x, label %a [i32 1, label %a i32 1, label %a]\na:\nret i32 0"), /^2:1: .*same case twice/],

  ["@g = global i4097 0", /^1:13: an integer may have 1 to 4096 bits/],
  [`@g = global i8 ${"9".repeat(100_000)}`, /^1:16: .*beyond the limit/],
  ["@g = external global [4294967296 x {}]", /^1:22: an array may have at most/],
  ["@g = external global [65536 x [65536 x i8]]", /^1:22: this type does not fit/],
  ["@g = external global <4097 x i8>", /^1:22: a vector may have/],
  [line("%y = load [100000 x i8], ptr %p"), /^2:1: .*at most 65536 members/],
  [`${deepTypes}\n%t300 = type i8`, /types may nest at most 200 deep/],
  [`@g = external global ${nested("{", "i8", "}", 100_000)}`, /^1:\d+: this is nested too deeply/],
  [`@g = global i32 ${nested("xor (i32 1, i32 ", "1", ")", 100_000)}`, /^1:\d+: this is nested too deeply/],
  [`!0 = ${nested("!{", "", "}", 100_000)}`, /^1:\d+: this is nested too deeply/],
  [`@g = external global ${nested("{", "oops", "}", 300)}`, /^1:\d+: (syntax error|unexpected)/],
];

test("bad input is refused with its place and cause", (t) => {
  for (const [text, expected] of cases)
    t.regex(complaint(() => read(text)) ?? "accepted", expected, text.slice(0, 200));
});

test("damaged IR gives a module that prints and reads again, or a placed error", (t) => {
  const samples = [everything, clangIr(cProgram, m4, ["-O1"]).replace(/"target-features"="[^"]*"/g, "")];
  const tokenLists = samples.map((text) => text.match(/[\w.%@!#$-]+\s*|[^\w]\s*/g));
  const kindOf = (token) => /^[%@]|^i\d|^-?\d/.exec(token)?.[0].replace(/-?\d/, "0") ?? /\w/.test(token);
  const outcomes = { accepted: 0, refused: 0 };
  const check = (sample, change, [first, second]) => {
    const tokens = tokenLists[sample].slice();
    const at = first % tokens.length;
    // A token of the same kind gets past the syntax, to the checks behind it.
    const donors = change === "alike" ? tokens.filter((token) => kindOf(token) === kindOf(tokens[at])) : tokens;
    if (change === "cut") tokens.length = at;
    else tokens[at] = change === "drop" ? "" : `${donors[second % donors.length]} `;
    let module = null;
    const message = complaint(() => {
      module = read(tokens.join(""));
    });
    outcomes[message === null ? "accepted" : "refused"]++;
    if (message === null) read(printModule(module));
    else t.regex(message, /^[1-9]\d*:[1-9]\d*: /);
  };
  const change = fc.constantFrom("alike", "alike", "alike", "alike", "alike", "any", "drop", "cut");
  const position = fc.noBias(fc.nat());
  fc.assert(fc.property(fc.nat(1), change, fc.tuple(position, position), check), {
    seed: 1,
    numRuns: Number(process.env.FUZZ_RUNS ?? 500),
  });
  t.true(outcomes.accepted > 20 && outcomes.refused > 100);
});
