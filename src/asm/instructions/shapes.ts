/** Says what operands a mnemonic takes, when those written match none of its operations. */
import type { Operation } from "../../isa/operations.js";
import type { Operand, Pattern } from "../../isa/syntax.js";
import type { Written } from "../syntax.js";
import type { Mnemonic } from "./mnemonics.js";

function operandText({ kind, name }: Operand): string {
  if (kind.endsWith("immediate")) return `#${name}`;
  if (kind.endsWith("target")) return "label";
  return kind.endsWith("list") || kind === "braced-number" ? `{${name}}` : name;
}

function patternText(pattern: Pattern, operands: readonly Operand[]): string {
  if (pattern.kind === "keyword") return pattern.text;
  const text = (position: number): string => operandText(operands[position]);
  if (pattern.kind === "lane") return `${text(pattern.register)}[index]`;
  const writeBack = pattern.writeBack ? "!" : "";
  if (pattern.kind === "operand") return text(pattern.position) + writeBack;
  const parts = [pattern.base, pattern.offset, pattern.index].filter((position) => position >= 0).map(text);
  if (pattern.shift >= 0 || pattern.fixedShift > 0) parts.push(`lsl #${pattern.fixedShift || "amount"}`);
  return `[${parts.join(", ")}]${writeBack}`;
}

export function whyNoShape(
  { spelling }: Mnemonic,
  operations: readonly Operation[],
  written: readonly Written[],
): string {
  for (const [position, { names }] of operations[0].operands.entries()) {
    const word = written[position];
    if (names && word?.kind === "word" && !names.has(word.name.toLowerCase())) {
      return `\`${spelling}\` cannot take \`${word.name}\`; choose from ${[...names.keys()].join(", ")}`;
    }
  }
  const shapes = operations.map(({ patterns, operands }) =>
    patterns.map((pattern) => patternText(pattern, operands)).join(", "),
  );
  const choices = [...new Set(shapes)].map((shape) => (shape === "" ? "no operands" : `\`${shape}\``));
  return `these operands do not suit \`${spelling}\`, which takes ${choices.join(" or ")}`;
}
