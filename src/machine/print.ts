/** Machine IR as text, for `--print-after` and for error reports. */
import { Condition } from "../isa/instruction.js";
import { conditionNames, nameOf } from "../isa/names.js";
import { registerName } from "../target/registers.js";
import type { MachineFunction, Values } from "./function.js";
import { FIRST_VIRTUAL, type MachineInstruction } from "./instruction.js";
import type { Source } from "./source.js";

function printSource({ kind, value, symbol, slot }: Source): string {
  if (kind === "number") return `#${value}`;
  return `${kind}(${slot ? `${slot.kind}${slot.id}` : (symbol?.name ?? "")}${value === 0 ? "" : `, ${value}`})`;
}

export function printMachineInstruction(instruction: MachineInstruction, values: Values): string {
  const { operands, defCount, registerCount, condition, slot, source, boundary } = instruction;
  const words = operands.map((operand, position) => {
    if (position >= registerCount) return `#${operand}`;
    if (operand < FIRST_VIRTUAL) return registerName(operand);
    const loaded = values.sourceOf(operand);
    return `v${operand}${loaded ? `=${printSource(loaded)}` : ""}`;
  });
  if (slot) words.push(`in ${slot.kind}${slot.id}`);
  if (source) words.push(printSource(source));
  if (boundary?.callee) words.push(`@${boundary.callee.name}`);
  const results = defCount > 0 ? `${words.slice(0, defCount).join(", ")} = ` : "";
  const predicate = condition === Condition.al ? "" : ` if ${nameOf(conditionNames, condition)}`;
  const flags = instruction.flags === "either" ? "" : ` (${instruction.flags} flags)`;
  return `${results}${instruction.name} ${words.slice(defCount).join(", ")}${predicate}${flags}`;
}

export function printMachineFunction({ subject, blocks, values }: MachineFunction): string {
  const lines = [`${subject.name}:`];
  for (const { index, instructions, successors } of blocks) {
    lines.push(`b${index}:`);
    for (const instruction of instructions) lines.push(`  ${printMachineInstruction(instruction, values)}`);
    if (successors.length > 0) lines.push(`  -> ${successors.map((next) => `b${next.index}`).join(", ")}`);
  }
  return `${lines.join("\n")}\n`;
}
