/**
 * Rewrites golden/encodings: sources with a few instructions for each row of the table, and the objects that other
 * assemblers make of them. Run it after adding a row: `node dist/tests/isa/make-golden.js`.
 */
import { writeFileSync } from "node:fs";
import { decode } from "../../src/isa/decode.js";
import { encode } from "../../src/isa/encode.js";
import { packagePath } from "../../src/support/package-files.js";
import { tool } from "../support/tools.js";
import { allEncodings, everyFeature, patternsOf, withBlockClosed } from "./samples.js";

const SAMPLES_PER_ROW = 3;

/** Loading pc from an unaligned address is unpredictable, and moving pc to itself is deprecated. */
const unwise = /^(ldr\.w|mov|add) pc, \[?pc/;

function linesFor(form) {
  const samples = patternsOf(form)
    .map((bits) => ({ bits, decoded: decode(bits, everyFeature) }))
    .filter(({ bits, decoded }) => decoded?.encoding === form && encode(decoded.instruction, everyFeature) === bits)
    .map(({ decoded }) => withBlockClosed(decoded))
    .filter(([text]) => !unwise.test(text));
  const lines = samples.slice(0, SAMPLES_PER_ROW).flat();
  return [`@ ${form.operation.name} ${form.name}`, ...lines.map((text) => `\t${text}`)];
}

function write(name, forms, assembler, words) {
  const header = [".syntax unified", ".cpu cortex-m33", ".fpu fpv5-d16", ".thumb", ".balign 4"];
  const stem = packagePath(`golden/encodings/${name}`);
  writeFileSync(`${stem}.s`, `${[...header, ...forms.flatMap(linesFor)].join("\n")}\n`);
  tool(assembler, [...words, `${stem}.s`, "-o", `${stem}.o`]);
}

// GNU as refuses APSR_nzcv in mrc2, and scales the offsets of coprocessor 9 as for half-precision floats.
const isForLlvm = (form) => /^(mrc2\.flags|ldc|stc)/.test(form.operation.name);
const forms = allEncodings.filter((form) => !form.isAlias);
write(
  "gnu-as",
  forms.filter((form) => !isForLlvm(form)),
  "arm-none-eabi-as",
  [],
);
write("llvm-mc", forms.filter(isForLlvm), "llvm-mc", ["-triple=thumbv8m.main-none-eabi", "-filetype=obj"]);
