import test from "ava";
import fc from "fast-check";
import { MAX_ERRORS } from "../../src/asm/assembler.js";
import { InputError } from "../../src/support/errors.js";
import { errorsOf, objectOf } from "./peers.js";
import { samples } from "./samples.js";

/** The text, after `.syntax unified` on its first line; the only message; and the CPU. */
// biome-ignore format: a table
const cases: [string, RegExp, string?][] = [
  ["ldr r0, [r1, #132]", /^2:1: offset 132 is beyond this form's 0–124.*; cortex-m0 has no wider one/, "cortex-m0"],
  ["  sdiv r0, r1, r2", /^2:3: `sdiv` needs Armv7-M/, "cortex-m0"],
  ["vadd.f32 s0, s1, s2", /needs an FPU/, "cortex-m3"],
  ["moveq r0, r1", /on cortex-m0 only `b` can have a condition/, "cortex-m0"],
  ["moveq r0, r1", /needs `it eq` before it, or -mimplicit-it=always/],
  ["ite eq; moveq r0, r1; moveq r0, r2", /^2:23: this place in the IT block needs the condition `ne`/],
  ["itt eq; beq .; moveq r0, r1", /a branch must be the last instruction of its IT block/],
  ["it eq; cbzeq r0, .", /not allowed inside an IT block/],
  ["ldr r0, [r0], #4", /unpredictable/],
  ["umull r0, r0, r1, r2", /unpredictable/],
  ["adds.n r0, r1, #8", /leave out `.n`/],
  [".syntax divided; add r0, r1, #100", /write `.syntax unified` first/],
  ["mov r0, r16", /`r16` is neither a register nor a constant/],
  ["mov r0, #0x100000000", /does not fit in 32 bits/],
  ["mov r0, #:lower16:x", /goes only with `movw` and `movt`/],
  ["mov r0, [r1]", /do not suit `mov`, which takes `Rd, #imm` or `Rd, Rm`/],
  ["mrs r0, cpsr", /cannot take `cpsr`; choose from apsr/],
  ["vadd s0, s1, s2", /needs a data type: .f32, .f64/],
  ["vmov.f32 s0, #0.1", /load it with `vldr`/],
  [".set V, 1; .eqv E, V + 1; .word E; .set V, 2", /`V` cannot change, since `E` was made from it/],
  ["E == . + 4", /would change with `.` at each use/],
  ["push {r3-r1}", /runs backwards/],
  ["vpush {s0, s2}", /must be consecutive/],
  ["frob r0", /unknown instruction `frob`/],
  ["ldr r0, [r1, #4", /^2:16: unexpected end of/],
  [".size 1, 4", /unexpected '1'/],
  [".byte 1; .p2align 3,,1; nop", /odd address/],
  ["cbz r0, 1f; .space 200; 1:", /^2:1: distance 198 is beyond/],
  ["ldr r0, =x; .space 2000", /^2:1: distance/, "cortex-m0"],
  [".byte 1\nnop", /^3:1: the instruction is at an odd address/],
  ["b 1f", /^2:1: there is no label `1:` after `1f`/],
  ["b 1b", /there is no label `1:` before `1b`/],
  ["b .Lnowhere", /^2:1: '.Lnowhere' is not defined/],
  ["x: nop\nx: nop", /^3:1: `x` is already defined/],
  [".word 1 / 0", /division by zero/],
  [".word 089", /octal/],
  [".set a, b; .set b, a; .word a", /defined in terms of itself/],
  [".if later\n.endif\nlater = 1", /must be a constant here, but `later` is not defined yet/],
  [".if 1\nnop", /^2:1: this conditional has no `.endif`/],
  [".if 0\nnop", /^2:1: `.if` has no `.endif`/],
  [".macro m\nnop", /`.macro` has no `.endm`/],
  [".macro m a\n  movs \\a, #1\n.endm\nm pc", /^5:1: pc is not allowed.*\(in `movs pc, #1`, expanded from test.s:3\)/],
  [".macro m a:req\n.endm\nm", /needs a value for `a`/],
  ['# 40 "other.S"\n\n.error "stop here"', /^41:1: stop here/],
  ['.include "missing.s"', /cannot find the file 'missing.s'; name its folder with -I/],
  ['.ascii "\ufffd"', /not UTF-8/],
  [".bss; .word 1", /holds only zeros/],
  [".balign 3", /must be a power of 2/],
  [".arm", /only Thumb code/],
  [".cpu cortex-a9", /unknown CPU `cortex-a9`; choose from cortex-m0/],
  [".frob", /unknown directive `.frob`/],
  [".save {r4}", /needs a `.fnstart`/],
  [".cfi_startproc", /^2:1: this has no `.cfi_endproc`/],
  [".loc 1 1", /there is no `.file 1`/],
  [".macro m\nm\n.endm\nm", /nest more than 100 deep/],
  [".rept 1000000000\nnop\n.endr", /limit of 16 MiB/],
  [".rept 1000\n.rept 1000\n.rept 1000\n.endr\n.endr\n.endr", /^4:1: .*limit of 16 MiB/],
  [".macro m a\nm \\a\\a\n.endm\nm x", /limit of 16 MiB/],
  [`.word ${"(".repeat(5000)}1${")".repeat(5000)}`, /nested too deeply/],
  [`.word x${" + x".repeat(5000)}`, /at most 500 symbols/],
  [".space 1 << 40", /from 0 to 4 GiB/],
];

test("each fault has one message, with its place and the way out", (t) => {
  for (const [text, message, cpu] of cases) {
    const errors = errorsOf(`.syntax unified\n${text}\n`, cpu);
    t.regex(errors[0] ?? "no error", message, text.slice(0, 80));
    if (!text.includes(".set a")) t.is(errors.length, 1, errors.join("\n"));
  }
});

test("every error of a file is reported, up to a limit", (t) => {
  const text = ".syntax unified\nfrob\nmov r0,, r1 ; .frob\nnop\n.rept x\nfrob\n.endr\nit eq\nfrobeq r0\nnop\nb 1f\n";
  t.deepEqual(
    errorsOf(text).map((error) => Number.parseInt(error, 10)),
    [2, 3, 3, 5, 9, 11],
  );
  const many = errorsOf("frob\n".repeat(MAX_ERRORS * 2));
  t.is(many.length, MAX_ERRORS + 1);
  t.regex(many.at(-1), /stopping after/);
});

test("doubtful text gets a warning", (t) => {
  const warnings = [];
  const onWarning = (message, { line }) => warnings.push(`${line}: ${message}`);
  objectOf('#include "x.h"\n .byte 256\n .byte 256\n.warning "mind"\n', undefined, { onWarning });
  t.deepEqual(warnings, [
    "1: this line is a comment; to preprocess it, name the file .S",
    "2: 256 does not fit in 8 bits, and is cut short",
    "3: 256 does not fit in 8 bits, and is cut short",
    "4: mind",
  ]);
});

const tokenLists = Object.values(samples).map((text) => text.match(/[\w.]+|\s+|./g));
const pieces = [...new Set(tokenLists.flat()), "-1", "0x7fffffff", "99999999999999999999", '""', "constructor", "\0"];

test("mutated text gives an object or clean errors", (t) => {
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...pieces));
  const outcomes = new Set();
  const property = fc.property(
    fc.constantFrom(...tokenLists),
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    (original, edits) => {
      const tokens = [...original];
      for (const [position, removed, piece] of edits) tokens.splice(position % tokens.length, removed, piece);
      try {
        objectOf(tokens.join(""));
        outcomes.add("object");
      } catch (error) {
        for (const each of error.errors ?? [error]) if (!(each instanceof InputError)) throw each;
        outcomes.add("errors");
      }
    },
  );
  fc.assert(property, { seed: 3, numRuns: 1000 });
  t.is(outcomes.size, 2);
});
