/** One instruction as text. What only legal IR has is written in the same style, though LLVM could not read it. */
import { registerName } from "../../target/registers.js";
import type { Block } from "../block.js";
import { wordConstant } from "../constants.js";
import { Flag, type Instruction } from "../instruction.js";
import { type Location, type Signature, stackOffsetBytes } from "../legal.js";
import { voidType } from "../types.js";
import { allowedFlags, isCast } from "../typing.js";
import { type Speller, words } from "./speller.js";

const TAIL_FLAGS = Flag.tail | Flag.musttail | Flag.notail;
/** In the order that LLVM requires. */
const flagOrder = ["weak", ...Object.keys(Flag).filter((name) => name !== "weak")] as (keyof typeof Flag)[];

function spellFlags(instruction: Instruction, mask = ~TAIL_FLAGS): string {
  const flags = instruction.flags & mask & allowedFlags(instruction);
  return flags === 0 ? "" : flagOrder.filter((name) => flags & Flag[name]).join(" ");
}

export function spellSignature({ parameters, results, stackBytes, pushedRegisters }: Signature): string {
  const spell = (locations: readonly Location[]): string =>
    locations.map((at) => (at < 0 ? `[sp+${stackOffsetBytes(at)}]` : registerName(at))).join(", ");
  return words(
    `; (${spell(parameters)}) -> (${spell(results)})`,
    stackBytes > 0 && `stack ${stackBytes}`,
    pushedRegisters > 0 && `pushes ${pushedRegisters}`,
  );
}

const label = (speller: Speller, block: Block): string => `label %${speller.local(block)}`;
const labels = (speller: Speller, blocks: readonly Block[]): string =>
  blocks.map((block) => label(speller, block)).join(", ");

function spellCall(speller: Speller, call: Instruction): string {
  const { op, detail, targets, block } = call;
  const [callee, ...values] = call.operands;
  if (detail?.kind !== "call") return `${op} <missing>`;
  const { prototype, signature } = detail;
  const takesNode = callee.kind === "function" && /^llvm\..*_register\./.test(callee.name);
  const spelled = values.map((value, index) => {
    const text = speller.value(value);
    const attributes = speller.attributes(prototype.parameterAttributes[index]);
    return words(speller.type(value.type), attributes, takesNode && value.kind === "metadata" ? `!{${text}}` : text);
  });
  if (call.flags & Flag.musttail && block.parent.prototype.type.variadic) spelled.push("...");
  return words(
    spellFlags(call, TAIL_FLAGS),
    op,
    spellFlags(call),
    prototype.callingConvention,
    speller.attributes(prototype.resultAttributes),
    speller.type(prototype.type.variadic && signature === null ? prototype.type : call.type),
    `${speller.value(callee)}(${spelled.join(", ")})`,
    speller.group(prototype.attributes),
    op === "callbr" && `to ${label(speller, targets[0])} [${labels(speller, targets.slice(1))}]`,
    signature && spellSignature(signature),
  );
}

function spellAccess(speller: Speller, access: Instruction): string {
  const { op, type, operands, accessType, alignBytes } = access;
  const atomic = access.detail?.kind === "atomic" ? access.detail : null;
  const isPlain = op === "load" || op === "store";
  const text = words(
    op,
    isPlain && atomic && "atomic",
    spellFlags(access),
    atomic?.operation ?? "",
    isPlain && accessType !== (op === "load" ? type : operands[0].type) && `(${speller.type(accessType)})`,
    op === "load" && `${speller.type(type)},`,
    speller.list(operands),
    atomic && words(atomic.singleThread && 'syncscope("singlethread")', atomic.ordering, atomic.failureOrdering),
  );
  return alignBytes > 0 ? `${text}, align ${alignBytes}` : text;
}

/** LLVM wants an entry for each edge. */
function spellIncoming(speller: Speller, { operands, targets, block }: Instruction): string {
  const entries = targets.flatMap((from, index) => {
    const edgeCount = from.successors.filter((successor) => successor === block).length;
    return new Array(Math.max(1, edgeCount)).fill(`[ ${speller.value(operands[index])}, %${speller.local(from)} ]`);
  });
  return entries.join(", ");
}

function spellOperands(speller: Speller, instruction: Instruction): string {
  const { op, type, operands, targets, detail, accessType } = instruction;
  switch (op) {
    case "ret":
      return speller.list(operands) || "void";
    case "br":
      return words(operands.length > 0 && `${speller.list(operands)},`, labels(speller, targets));
    case "indirectbr":
      return `${speller.list(operands)}, [${labels(speller, targets)}]`;
    case "switch": {
      const [first, ...cases] = operands.map((value, at) => `${speller.typed(value)}, ${label(speller, targets[at])}`);
      return `${first} [${cases.map((text) => `\n    ${text}`).join("")}\n  ]`;
    }
    case "phi":
      return `${speller.type(type)} ${spellIncoming(speller, instruction)}`;
    case "alloca": {
      const counts = operands.filter((count) => count !== wordConstant(1)).map((count) => speller.typed(count));
      return [speller.type(accessType), ...counts, `align ${instruction.alignBytes || accessType.alignBytes}`].join(
        ", ",
      );
    }
    case "getelementptr":
      return `${speller.type(accessType)}, ${speller.list(operands)}`;
    case "va_arg":
      return `${speller.list(operands)}, ${speller.type(type)}`;
    case "select":
    case "extractelement":
    case "insertelement":
    case "shufflevector":
      return speller.list(operands);
    default: {
      if (detail?.kind === "indices") return [speller.list(operands), ...detail.indices].join(", ");
      if (isCast(op)) return `${speller.list(operands)} to ${speller.type(type)}`;
      const spelled = operands.map((value, at) =>
        at > 0 && value.type === operands[0].type ? speller.value(value) : speller.typed(value),
      );
      return words(detail?.kind === "target" && detail.operation, instruction.predicate, spelled.join(", "));
    }
  }
}

function spellOperation(speller: Speller, instruction: Instruction): string {
  const { op } = instruction;
  if (op === "call" || op === "callbr") return spellCall(speller, instruction);
  if (op === "load" || op === "store" || instruction.detail?.kind === "atomic")
    return spellAccess(speller, instruction);
  return words(op, spellFlags(instruction), spellOperands(speller, instruction));
}

export function spellInstruction(speller: Speller, instruction: Instruction): string {
  const text = spellOperation(speller, instruction);
  return instruction.type === voidType ? text : `%${speller.local(instruction)} = ${text}`;
}
