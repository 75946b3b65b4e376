import { readFileSync } from "node:fs";
import test from "ava";
import { attemptTool, scratchFile, tool } from "../support/tools.js";
import { codeOf, gnuFile, linkedView, objectOf, thimbleFile } from "./peers.js";
import { samples } from "./samples.js";

function llvmFile(text) {
  const path = scratchFile("llvm.o");
  tool("llvm-mc", ["-triple=thumbv7em-none-eabi", "-filetype=obj", "-o", path], { input: text });
  return path;
}

for (const [name, text] of Object.entries({ ...samples, example: readFileSync("docs/examples/startup.s", "utf8") })) {
  test(`${name}: the same object as from GNU as`, (t) => {
    t.deepEqual(linkedView(thimbleFile(text)), linkedView(gnuFile(text)));
  });
}

test("implicit IT blocks are those of GNU as", (t) => {
  const text = `.syntax unified
    moveq r0, #1; movne r0, #2; addeq r0, r1; moveq r0, r1; moveq r0, r2; beq 1f
    bne 1f; movgt r0, #1; 1: movgt r0, #2; adds r0, #1; bxlt lr; movlt r0, #1; it eq; moveq r0, #1; movne r0, #1; bne 1b; bne 1b
  `;
  const ours = thimbleFile(text, undefined, { implicitIt: true });
  t.deepEqual(linkedView(ours), linkedView(gnuFile(text, undefined, ["-mimplicit-it=always"])));
});

test("what clang prints gets the encodings and padding of LLVM's assembler", (t) => {
  const text = `.syntax unified
    .cpu cortex-m7; .eabi_attribute 6, 13; .globl hidden; .hidden hidden
    hidden: adds r0, r0, #1; adds r0, #1; it eq; addeq r0, r1; it eq; addeq r0, r0, r1; b hidden
    .p2align 4; nop
    .local first; .comm first, 4, 4; .bss; second: .zero 1
    .addrsig
  `;
  const { contents, symbols } = linkedView(llvmFile(text));
  t.like(linkedView(thimbleFile(text)), { contents, symbols });
});

test("line endings, tabs and letter case change nothing", (t) => {
  const contents = (text) => objectOf(text).sections.map(({ bytes }) => Buffer.from(bytes).toString("hex"));
  for (const text of Object.values(samples)) {
    for (const ending of ["\r\n", "\r"]) t.deepEqual(contents(text.replaceAll("\n", ending)), contents(text));
    t.deepEqual(contents(text.replace(/^ +/gm, "\t").trimEnd()), contents(text));
  }
  t.is(codeOf(samples["IT blocks"].toUpperCase()), codeOf(samples["IT blocks"]));
});

test("a repeated line means what it means at each place", (t) => {
  const text = [
    ["mov r0, r1", ".syntax unified", "mov r0, r1", "2: beq 2b", "beq 2b", "it eq", "beq 2b", "beq 2b"],
    ["x .req r1", "movs x, #1", ".unreq x", "x .req r2", "movs x, #1"],
    ["n = 1", ".short n", "movs r0, #n", "n = 2", ".short n", "movs r0, #n"],
    ["1: to = 1b", "b to", "b to", "1: to = 1b", "b to", "b to", "b .", "b .", "b ."],
    ["nop", ".macro nop", ".short 7", ".endm", "nop"],
  ]
    .flatMap((lines) => lines.map((line) => ` ${line}\n`))
    .join("");
  t.is(linkedView(thimbleFile(text)).contents, linkedView(gnuFile(text)).contents);
});

const frames = `.syntax unified
  .cfi_sections .debug_frame, .eh_frame
  .type f, %function
  f: .cfi_startproc
  push {r4, lr}; .cfi_def_cfa_offset 8; .cfi_offset r4, -8; .cfi_rel_offset 14, 4
  vpush {d8}; .cfi_adjust_cfa_offset 8; .cfi_offset d8, -16
  beq 1f; .cfi_remember_state; .cfi_def_cfa_register r7; .cfi_register r5, r6; .cfi_undefined r0; .cfi_same_value r1
  .space 200; .cfi_restore r4, lr; .cfi_def_cfa sp, 0; .cfi_offset r6, 4
  1: .space 1000; .cfi_restore_state; .cfi_escape 0x0e, 4; bx lr
  .cfi_endproc
  g: .cfi_startproc; nop; .cfi_def_cfa_offset 4; nop; .cfi_endproc
`;

test("repeated IT blocks, calls, loads and alignments are those of GNU as", (t) => {
  const round = (number) => `
    ite eq
    moveq r0, #1
    movne r0, #2
    bl callee
    .align 1
    ldr r1, .Lpool+${number * 4}
    adr r2, .Lpool+${number * 4}
    b . + ${number * 1500}
    .byte ${number}
    .align 1
  `;
  const text = `.syntax unified\ncallee:${[0, 1, 2, 3].map(round).join("")}.align 2\n.Lpool: .word 1, 2, 3, . - callee\n`;
  t.deepEqual(linkedView(thimbleFile(text)), linkedView(gnuFile(text)));
});

test("call frames unwind as those of GNU as do", (t) => {
  const rows = (path) =>
    tool("llvm-dwarfdump", ["--debug-frame", path]).match(/^ +0x\w+: CFA.*|pc=.*|Augmentation.*/gm);
  const linked = (path) => {
    tool("ld.lld", ["-e", "0", "-Ttext=0x100000", path, "-o", `${path}.elf`]);
    return `${path}.elf`;
  };
  const ours = rows(linked(thimbleFile(frames)));
  t.true(ours.length > 16);
  t.deepEqual(ours, rows(linked(gnuFile(frames))));
});

const lineRows = (path) => tool("llvm-dwarfdump", ["--debug-line", path]).match(/^0x0{8}\w+ .*$/gm);

for (const header of ['.file 1 "a.c"', '.file 0 "/folder" "a.c"\n.file 1 "a.c"']) {
  test(`line numbers are those of GNU as, after ${header.split("\n")[0]}`, (t) => {
    const text = `.syntax unified\n${header}
      .file 2 "lib/b.h"
      .loc 1 10 3; nop; .loc 1 11 0 prologue_end; beq 1f; .loc 2 500 7 is_stmt 0 discriminator 3; .space 400; nop
      1: .loc 1 2 1 is_stmt 1 view first; .loc 1 3 1 view second; bx lr
      .section .text.other; .loc 1 40 0; nop
      .data; .byte first, second
    `;
    const [ours, theirs] = [thimbleFile(text), gnuFile(text)];
    t.deepEqual(lineRows(ours), lineRows(theirs));
    t.is(linkedView(ours).contents, linkedView(theirs).contents);
  });
}

test("-g describes the assembly's own lines, in every version", (t) => {
  const text = "nop\n.macro two\nnop\nnop\n.endm\ntwo\n.section .text.b\n\nbx lr\n";
  for (const dwarfVersion of [2, 3, 4, 5]) {
    const path = thimbleFile(text, undefined, { dwarfVersion, workingFolder: "/source" });
    t.is(attemptTool("llvm-dwarfdump", ["--verify", path]).status, 0);
    const lines = (section, ...addresses) => tool("arm-none-eabi-addr2line", ["-e", path, "-j", section, ...addresses]);
    t.is(
      lines(".text", "0", "2", "4") + lines(".text.b", "0"),
      [1, 6, 6, 9].map((line) => `/source/test.s:${line}\n`).join(""),
    );
  }
});

const source = `struct Guard { ~Guard(); }; int work(int); static int table[5];
  template <int N> __attribute__((noinline)) int twice(int x) { Guard guard; return work(x) * N; }
  float sum(int n) { float total = 0; for (int i = 0; i < n; i++) try { total += twice<2>(table[i]++); } catch (int) {} return total; }`;
const flags = ["-mcpu=cortex-m7", "-mfloat-abi=hard", "-mthumb", "-O2", "-g", "-S", "-xc++", "-", "-o", "-"];

test("GCC's output, with debugging information and exceptions", (t) => {
  const text = tool("arm-none-eabi-gcc", flags, { input: source });
  const [ours, theirs] = [thimbleFile(text), gnuFile(text)];
  t.deepEqual(linkedView(ours), linkedView(theirs));
  t.deepEqual(lineRows(ours), lineRows(theirs));
});

test("GCC's execute-only code for Armv6-M, which builds addresses a byte at a time", (t) => {
  const pure = ["-mcpu=cortex-m0", "-mfloat-abi=soft", "-mpure-code", "-g0"];
  const text = tool("arm-none-eabi-gcc", [...flags, ...pure], { input: source });
  t.deepEqual(linkedView(thimbleFile(text, "cortex-m0")), linkedView(gnuFile(text, "cortex-m0")));
});

test("clang's output, with debugging information and exceptions", (t) => {
  const text = tool("clang", ["--target=arm-none-eabi", ...flags], { input: source });
  const [ours, theirs] = [thimbleFile(text), llvmFile(text)];
  t.is(linkedView(ours).contents, linkedView(theirs).contents);
  t.deepEqual(lineRows(ours), lineRows(theirs));
  t.is(attemptTool("llvm-dwarfdump", ["--verify", ours]).status, 0);
});

test("`blx` to a label is `bl`, since there is no Arm state", (t) => {
  const calling = (mnemonic) => linkedView(thimbleFile(`.syntax unified\nf: ${mnemonic} f; nop; ${mnemonic} f\n`));
  t.deepEqual(calling("blx"), calling("bl"));
});
