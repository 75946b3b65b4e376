/** The table against objects that GNU as and llvm-mc made earlier, so this needs only Node. */
import { readFileSync } from "node:fs";
import test from "ava";
import { readElf } from "../../src/elf/read.js";
import { decode, readInstruction } from "../../src/isa/decode.js";
import { itConditions } from "../../src/isa/effects.js";
import { encode, encodeAs, encodingOf } from "../../src/isa/encode.js";
import { printAs } from "../../src/isa/print.js";
import { packagePath } from "../../src/support/package-files.js";
import { allEncodings, everyFeature, hex } from "./samples.js";

function readGolden(name) {
  const stem = packagePath(`golden/encodings/${name}`);
  const { bytes } = readElf(readFileSync(`${stem}.o`), name).sections.find((section) => section.name === ".text");
  const texts = Array.from(readFileSync(`${stem}.s`, "utf8").matchAll(/^\t(.*)/gm), ([, text]) => text);
  let offset = 0;
  let conditions = [];
  return texts.map((text) => {
    const bits = readInstruction(bytes, offset);
    offset += bits > 0xffff ? 4 : 2;
    const decoded = decode(bits, everyFeature, conditions.shift());
    if (decoded?.instruction.operation === "it") conditions = itConditions(...decoded.instruction.operands);
    return { text, bits, ...decoded };
  });
}

const cases = ["gnu-as", "llvm-mc"].flatMap(readGolden);

test("each instruction decodes to its source line and encodes to its bytes", (t) => {
  const ours = ({ instruction }) =>
    instruction &&
    `${hex(encode(instruction, everyFeature))} ${printAs(encodingOf(instruction, everyFeature), instruction)}`;
  t.deepEqual(
    cases.map(ours),
    cases.map(({ bits, text }) => `${hex(bits)} ${text}`),
  );
});

test("every row is covered", (t) => {
  const covered = new Set(cases.map(({ encoding }) => encoding));
  const coversAlias = (form) =>
    cases.some(
      ({ encoding, instruction, bits }) =>
        encoding.mnemonic === form.mnemonic &&
        form.fitsOperands(instruction.operands) &&
        encodeAs(form, instruction) === bits,
    );
  const missing = allEncodings.filter((form) => !(form.isAlias ? coversAlias(form) : covered.has(form)));
  t.deepEqual(
    missing.map((form) => `${form.operation.name} ${form.name}`),
    [],
  );
});
