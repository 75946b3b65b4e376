/** Replacing one call by the callee's body, and when that is allowed. */
import { Builder } from "../../ir/builder.js";
import { cloneBlocks } from "../../ir/clone.js";
import { undefinedConstant } from "../../ir/constants.js";
import { joinValues, moveTail } from "../../ir/edit.js";
import { callAttribute, isInlineAssembly } from "../../ir/effects.js";
import { Flag, type Instruction, replaceAllUses, type Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { present } from "../../support/errors.js";
import { instructionsOf, sum } from "../similar/estimate.js";
import { intrinsicName, prototypeOf } from "../similar/operations.js";
import { canRearrange, HELPER_ATTRIBUTE, reachesIntoComdat } from "../similar/safety.js";

/** Attributes that say where code lies or how it may be treated, and would be lost in a caller that lacks them. */
const KEPT_ATTRIBUTES = ["hot", "nooutline", "nomerge", "strictfp", "implicit-section-name"];

function isFixedSlot({ block, operands: [count] }: Instruction): boolean {
  return block.index === 0 && count.kind === "integer";
}

export function slotBytes({ blocks: [entry] }: IrFunction): number {
  return sum(entry.instructions(), ({ op, accessType, operands: [count] }) =>
    op === "alloca" && count.kind === "integer" ? accessType.sizeBytes * count.word : 0,
  );
}

/** Whether its body may stand in for a call. */
export function canInline(callee: IrFunction): boolean {
  const { type, parameterAttributes } = callee.prototype;
  if (callee.isReplaceable || type.variadic || parameterAttributes.some((each) => each.has("byval"))) return false;
  if (["noinline", "interrupt", "returns_twice", HELPER_ATTRIBUTE].some((name) => callee.hasAttribute(name)))
    return false;
  const bars = (at: Instruction): boolean =>
    (at.op === "alloca" && !isFixedSlot(at)) ||
    (at.op === "call" && (at.operands[0] === callee || intrinsicName(at).startsWith("llvm.stack"))) ||
    reachesIntoComdat(at);
  return canRearrange(callee) && !instructionsOf(callee).some(bars);
}

/** Its body may move, but there must never be two of it. */
export function mustStaySingle(callee: IrFunction): boolean {
  const isUnique = (at: Instruction): boolean => isInlineAssembly(at) || callAttribute(at, "noduplicate") !== undefined;
  return callee.hasAttribute("noduplicate") || instructionsOf(callee).some((at) => at.op === "call" && isUnique(at));
}

export function canInlineAt(call: Instruction, callee: IrFunction): boolean {
  const caller = call.block.parent;
  // A function in RAM may count on what it always inlines being there too.
  const goesAnywhere =
    callee.hasAttribute("alwaysinline") && callee.section === null && !callee.hasAttribute("implicit-section-name");
  if (caller === callee || (caller.section !== callee.section && !goesAnywhere) || call.flags & Flag.musttail)
    return false;
  const keeps = (name: string): boolean =>
    !callee.hasAttribute(name) || callee.prototype.attributes.get(name) === caller.prototype.attributes.get(name);
  const isPlacedAlike = callee.hasAttribute("implicit-section-name") === caller.hasAttribute("implicit-section-name");
  const { attributes } = present(prototypeOf(call));
  return (
    (isPlacedAlike || goesAnywhere) &&
    KEPT_ATTRIBUTES.every(keeps) &&
    !attributes.has("noinline") &&
    !attributes.has("nomerge")
  );
}

/** Returns the copies of the callee's instructions. The caller needs cleaning up afterwards. */
export function inlineCall(call: Instruction, callee: IrFunction): Instruction[] {
  const { block } = call;
  const caller = block.parent;
  const values: (Value | undefined)[] = new Array(callee.valueCount);
  for (const { id, position } of callee.parameters) values[id] = call.operands[position + 1];
  const blocks = [...cloneBlocks(callee.blocks, caller, values).values()];
  const copies = instructionsOf({ blocks });
  // `tail` promises that a call leaves the frame alone, which holds of the caller's only if this call promised it too.
  for (const copy of copies) {
    if (copy.op === "call" && !(call.flags & Flag.tail)) copy.flags &= ~Flag.tail;
    if (copy.op === "call" && call.flags & Flag.notail && !isInlineAssembly(copy)) copy.flags |= Flag.notail;
    if (copy.origin.debugNode >= 0)
      copy.origin = { ...copy.origin, inlining: { body: copy.origin, call: call.origin } };
  }

  const exits = copies.filter(({ op }) => op === "ret");
  const results = exits.map(({ operands }) => operands[0]);
  const sources = exits.map((exit) => exit.block);
  for (const exit of exits) exit.erase();
  if (blocks.length === 1 && exits.length === 1) {
    for (const copy of blocks[0].instructions()) block.insert(copy, call);
    caller.blocks.pop();
    if (call.users.length > 0) replaceAllUses(call, results[0]);
  } else {
    const rest = caller.addBlock();
    moveTail(present(call.next), rest);
    new Builder(block).jump(blocks[0]).origin = call.origin;
    for (const source of sources) new Builder(source).jump(rest).origin = call.origin;
    if (call.users.length > 0) {
      replaceAllUses(call, exits.length === 0 ? undefinedConstant(call.type) : joinValues(rest, results, sources));
    }
  }
  call.erase();
  const [entry] = caller.blocks;
  for (const copy of copies) if (copy.op === "alloca" && entry.first !== copy) entry.insert(copy, entry.first);
  return copies;
}
