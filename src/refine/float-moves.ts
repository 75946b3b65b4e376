/**
 * Keeps floats that are only moved in core registers, where loads, stores and constants have 16-bit forms. Needs
 * legal IR. A web of phis and selects changes as a whole, and only if no arithmetic touches it.
 *
 *     %f = load float %p          =>       %w = load i32 %p
 *     store float %f, %q                   store i32 %w, %q
 */
import { undefinedConstant, wordConstant } from "../ir/constants.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { floatType, i32 } from "../ir/types.js";
import type { PassContext } from "../opt/pass.js";
import { uint8s } from "../support/slab.js";
import { Feature, has } from "../target/target.js";

function onlyMoves({ op }: Instruction): boolean {
  return op === "load" || op === "store" || op === "phi" || op === "select" || op === "bitcast";
}

/** The moves connected to `start` by floats, or null if anything else makes or uses one of those floats. */
function findWeb(start: Instruction, visited: Uint8Array): Instruction[] | null {
  const web = [start];
  let isClosed = true;
  visited[start.id] = 1;
  const reach = (value: Value): void => {
    if (value.kind === "float" || value.kind === "undef") return;
    if (value.kind !== "instruction" || !onlyMoves(value)) isClosed = false;
    else if (visited[value.id] === 0) {
      visited[value.id] = 1;
      web.push(value);
    }
  };
  for (const member of web) {
    for (const operand of member.operands) if (operand.type === floatType) reach(operand);
    if (member.type === floatType) member.users.forEach(reach);
  }
  return isClosed ? web : null;
}

function moveToCoreRegisters(web: readonly Instruction[]): void {
  for (const member of web) {
    if (member.type === floatType) member.type = i32;
    if (member.accessType === floatType) member.accessType = i32;
    member.operands.forEach((operand, position) => {
      if (operand.kind === "float") member.setOperand(position, wordConstant(Number(operand.bits)));
      else if (operand.kind === "undef" && operand.type === floatType)
        member.setOperand(position, undefinedConstant(i32));
    });
  }
  for (const member of web) if (member.op === "bitcast") member.replaceWith(member.operands[0]);
}

export function moveFloatsAsWords(subject: IrFunction, { target }: PassContext): boolean {
  if (!has(target, Feature.singleFloat)) return false;
  const visited = uint8s(subject.valueCount);
  const webs: Instruction[][] = [];
  for (const block of subject.blocks) {
    for (let at = block.first; at !== null; at = at.next) {
      if ((at.type !== floatType && at.accessType !== floatType) || visited[at.id] === 1 || !onlyMoves(at)) continue;
      const web = findWeb(at, visited);
      if (web !== null) webs.push(web);
    }
  }
  webs.forEach(moveToCoreRegisters);
  return webs.length > 0;
}
