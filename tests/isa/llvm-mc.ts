/** llvm-mc as an oracle, many instructions to a run. */
import { runTool } from "../../src/driver/tools.js";
import { writeInstruction } from "../../src/isa/encode.js";
import { toolPath } from "../support/tools.js";

/**
 * Each case is a list of instructions, of which the one at `position` matters and the rest open or close an IT block.
 * Gives what llvm-mc printed for it, or null if it complained.
 */
async function runCases({ cpu, triple }, extraWords, cases, position) {
  const words = [`-triple=${triple}-none-eabi`, `-mcpu=${cpu}`, "-show-encoding", ...extraWords];
  const tool = toolPath("llvm-mc");
  const { output, errors } = await runTool(tool, words, { input: `${cases.flat().join("\n")}\n` });
  const complaints = new Map();
  for (const [, line, kind, message] of errors.matchAll(/^<stdin>:(\d+):\d+: (warning|error): (.*)/gm)) {
    complaints.set(Number(line), kind === "error" || message.startsWith("invalid") ? "not printed" : "printed");
  }
  const printed = output.toString().matchAll(/^\t(.*?) *@ encoding: \[(.*)\]/gm);
  let line = 0;
  const results = cases.map((lines) => {
    const each = lines.map(() => {
      const complaint = complaints.get(++line);
      if (complaint === "not printed") return null;
      const [, text, bytes] = printed.next().value;
      const [first, second, third, fourth] = bytes.split(",").map(Number);
      const halfword = first | (second << 8);
      const bits = third === undefined ? halfword : ((halfword << 16) | third | (fourth << 8)) >>> 0;
      return complaint ? null : { text: text.replace("\t", " "), bits };
    });
    return each[position];
  });
  if (!printed.next().done) throw new Error("llvm-mc printed more instructions than it was given");
  return results;
}

function bytesText(bits) {
  const bytes = new Uint8Array(4);
  return `[${bytes.subarray(0, writeInstruction(bytes, 0, bits)).join(" ")}]`;
}

export function llvmDisassemble(processor, cases, position = 0) {
  return runCases(
    processor,
    ["--disassemble"],
    cases.map((patterns) => patterns.map(bytesText)),
    position,
  );
}

export function llvmAssemble(processor, cases, position = 0) {
  return runCases(processor, [], cases, position);
}
