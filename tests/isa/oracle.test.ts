/** The table against llvm-mc, in both directions, on each kind of processor. Sections cited are of the Armv7-M manual. */
import test from "ava";
import { decode, isWide } from "../../src/isa/decode.js";
import { encodeAs } from "../../src/isa/encode.js";
import { Condition } from "../../src/isa/instruction.js";
import { printAs } from "../../src/isa/print.js";
import { justifications } from "./differences.js";
import { llvmAssemble, llvmDisassemble } from "./llvm-mc.js";
import { allEncodings, hex, patternsOf, processors, randomWords, withBlockClosed } from "./samples.js";

const NOP = 0xbf00;
const IT_EQ = 0xbf08;

/** llvm-mc writes a branch's distance as a number. */
function textOf({ encoding, instruction }) {
  const isBranch = encoding.operation.operands.at(-1)?.kind === "branch-target";
  return printAs(encoding, instruction, isBranch ? `#${instruction.operands.at(-1)}` : "");
}

/** Removes differences of spelling. */
function normalised(text) {
  return text
    .toLowerCase()
    .replace(/^(add|sub)w?(\w* \w+), pc, #/, (_, mnemonic, rest) => `adr${rest}, #${mnemonic === "sub" ? "-" : ""}`)
    .replace(/\b([rsd])(\d+)-[rsd](\d+)/g, (_, bank, first, last) =>
      Array.from({ length: last - first + 1 }, (_, index) => bank + (Number(first) + index)).join(", "),
    )
    .replace(/#(-?)(0x[\da-f]+|[\d.]+(?:e[+-]\d+)?)/g, (_, sign, digits) => {
      const value = Number(digits) * (sign ? -1 : 1);
      return `#${Number.isInteger(value) ? value | 0 : value}`;
    })
    .replace(/\.w\b|, #0(?=\])|, \{d0 - d15\}|(?<=^v(?:ld|st)m)ia|_nzcvq\b/g, "");
}

/** Every way in which the two disagree on these patterns. */
async function differences(processor, patterns, insideIt) {
  const before = (it) => (insideIt ? [it] : []);
  const position = Number(insideIt);
  const isIt = (bits) => bits >> 8 === 0xbf && (bits & 15) !== 0;
  const cases = patterns.map((bits) => [
    ...before(IT_EQ),
    bits,
    ...(insideIt || isIt(bits) ? Array(isIt(bits) ? 4 : 1).fill(NOP) : []),
  ]);
  const ours = patterns.map((bits) => decode(bits, processor.target, insideIt ? Condition.eq : -1));
  const theirs = await llvmDisassemble(processor, cases, position);
  // Their disassembler lets much pass that their assembler refuses, so a pattern is valid to them only if it comes back.
  const sources = patterns.map((_, index) =>
    ours[index] ? withBlockClosed(ours[index], textOf(ours[index])) : [theirs[index]?.text ?? "nop"],
  );
  const padding = insideIt ? ["bkpt #0"] : [];
  const assembled = await llvmAssemble(
    processor,
    sources.map((lines) => [...before("it eq"), ...lines, ...padding]),
    position,
  );
  const found = [];
  patterns.forEach((bits, index) => {
    const decoded = ours[index];
    const theirText = theirs[index]?.text;
    const ourText = decoded ? textOf(decoded) : undefined;
    const report = (kind) =>
      found.push({ kind, bits, ourText, theirText, theirBits: assembled[index]?.bits, cpu: processor.cpu, insideIt });
    if (!decoded) {
      if (theirText && assembled[index]?.bits === bits) report("only theirs");
      return;
    }
    if (!theirText) report("only ours");
    else if (normalised(ourText) !== normalised(theirText)) report("text");
    if (assembled[index]?.bits !== encodeAs(decoded.encoding, decoded.instruction)) report("bits");
  });
  return found;
}

async function agree(t, processor, patterns, insideIt = false) {
  const unexplained = (await differences(processor, patterns, insideIt)).filter(
    (difference) =>
      !justifications.some(({ kinds, applies }) => kinds.includes(difference.kind) && applies(difference)),
  );
  const describe = ({ kind, bits, ourText, theirText, theirBits }) =>
    `${kind}: ${hex(bits)} is "${ourText}" to us and "${theirText}" to llvm-mc, which makes ${theirBits && hex(theirBits)}`;
  t.deepEqual(unexplained.slice(0, 20).map(describe), []);
}

const halfwords = Array.from({ length: 0x10000 }, (_, bits) => bits);
const narrowPatterns = halfwords.filter((bits) => !isWide(bits));
const widePatterns = [
  ...new Set(allEncodings.filter((form) => form.bytes === 4).flatMap((form) => patternsOf(form))),
  // Each halfword that starts a 32-bit instruction, to find rows that the table lacks.
  ...randomWords(3 * 0x1800, 1).map((word, index) => (((0xe800 + (index % 0x1800)) << 16) | (word >>> 16)) >>> 0),
];

for (const processor of processors) {
  test.serial(`all 16-bit patterns on ${processor.cpu}`, (t) => agree(t, processor, narrowPatterns));
  test.serial(`32-bit patterns on ${processor.cpu}`, (t) => agree(t, processor, widePatterns));
}

test.serial("every row inside an IT block", (t) => {
  const patterns = allEncodings.flatMap((form) => patternsOf(form).slice(0, 6));
  return agree(
    t,
    processors.find(({ cpu }) => cpu === "cortex-m7"),
    patterns,
    true,
  );
});
