/** Rules for loads and stores: one for each way to form the address. */
import { Flag, type Instruction, type Value } from "../ir/instruction.js";
import { asNode, constantOperand, inputOf } from "../ir/match.js";
import { doubleType } from "../ir/types.js";
import type { MachineInstruction } from "../machine/instruction.js";
import type { Slot } from "../machine/source.js";
import { SP } from "../target/registers.js";
import { emitAddConstant } from "./arithmetic.js";
import type { Dag } from "./dag.js";
import { type Draft, TIE_BREAK_BYTES } from "./draft.js";
import { eitherWay, matched, type Rule } from "./rule.js";

/** How far above sp a word may be thought to lie and still be reached directly; the frame pass mends any that is not. */
const STACK_REACH_BYTES = 900;
const WIDE_STACK_REACH_BYTES = 3900;

const addressOf = ({ op, operands }: Instruction): Value => operands[op === "load" ? 0 : 1];

/** A float constant is stored from a core register, where it is cheaper to make. */
function storedWord({ op, operands: [value] }: Instruction): number | null {
  return op === "store" && value.kind === "float" && value.type !== doubleType ? Number(value.bits) : null;
}

function movesFloat(node: Instruction): boolean {
  return node.accessType.kind === "float" && storedWord(node) === null;
}

function operationFor(node: Instruction, form: ".i" | ".r", isSigned: boolean): string {
  const isLoad = node.op === "load";
  const { sizeBytes } = node.accessType;
  if (movesFloat(node)) return `${isLoad ? "vldr" : "vstr"}.f${sizeBytes * 8}`;
  return `${isLoad ? "ldr" : "str"}${isSigned ? "s" : ""}${["", "b", "h", "", ""][sizeBytes]}${form}`;
}

const namesByShape = new Map<number, string>();

/** Memoised, since building the name and hashing it would be most of a load's selection. */
function accessName(node: Instruction, form: ".i" | ".r", isSigned: boolean): string {
  const shape =
    node.accessType.sizeBytes * 16 +
    (node.op === "load" ? 8 : 0) +
    (movesFloat(node) ? 4 : 0) +
    (isSigned ? 2 : 0) +
    (form === ".i" ? 1 : 0);
  let name = namesByShape.get(shape);
  if (name === undefined) {
    name = operationFor(node, form, isSigned);
    namesByShape.set(shape, name);
  }
  return name;
}

function emitAccess(draft: Draft, result: number, form: ".i" | ".r", ...address: number[]): MachineInstruction {
  const { node, dag } = draft;
  const isSigned = (node.flags & Flag.signed) !== 0 && node.accessType.sizeBytes < 4;
  // Thumb-1 sign-extends only with a register offset.
  const extendsAfter = isSigned && form === ".i" && !dag.isThumb2;
  const word = storedWord(node);
  const loaded = extendsAfter ? draft.temporary() : result;
  const data = node.op === "load" ? loaded : word === null ? draft.use(node.operands[0]) : draft.number(word);
  const access = draft.emit(accessName(node, form, isSigned && !extendsAfter), data, ...address);
  access.isVolatile = (node.flags & Flag.volatile) !== 0;
  access.alignBytes = node.alignBytes;
  if (extendsAfter) draft.emit(node.accessType.sizeBytes === 1 ? "sxtb" : "sxth", result, loaded, 0);
  return access;
}

/** The offsets that the narrow form reaches, or for a float the only form. */
function narrowReachBytes(node: Instruction): number {
  return movesFloat(node) ? 1024 : 32 * node.accessType.sizeBytes;
}

function isStackReachable(dag: Dag, node: Instruction, slot: Slot, offsetBytes: number): boolean {
  const isWord = node.accessType.sizeBytes >= 4;
  const reachBytes = dag.isThumb2 && !movesFloat(node) ? WIDE_STACK_REACH_BYTES : isWord ? STACK_REACH_BYTES : -1;
  const distance = (dag.estimatedOffsets.get(slot) ?? 0) + offsetBytes;
  return distance <= reachBytes && (offsetBytes % 4 === 0 || (dag.isThumb2 && !movesFloat(node)));
}

const roots = ["load", "store"] as const;

const stackAccess: Rule = {
  name: "stack-access",
  isDecisive: true,
  roots,
  propose(node, draft, result) {
    const source = draft.dag.sourceOf(addressOf(node));
    if (source?.kind !== "slot-address" || !source.slot) return false;
    if (!isStackReachable(draft.dag, node, source.slot, source.value)) return false;
    const access = emitAccess(draft, result, ".i", SP, Math.max(0, source.value));
    access.operands[2] = source.value;
    access.slot = source.slot;
    return true;
  },
};

/** Accesses near one another share a base that is a multiple of the narrow form's reach. */
const windowAccess: Rule = {
  name: "window-access",
  roots,
  propose(node, draft, result) {
    const address = addressOf(node);
    const source = draft.dag.sourceOf(address);
    // A frozen address is a base that was chosen on purpose.
    if (source === null || asNode(address, "freeze") || (source.kind !== "address" && source.kind !== "slot-address"))
      return false;
    const offsetBytes = source.value & (narrowReachBytes(node) - 1);
    const base = draft.dag.values.sources.shifted(source, -offsetBytes);
    if (base === null || offsetBytes === 0) return false;
    draft.bytes -= draft.dag.sourceBytes(base) - Math.min(draft.dag.sourceBytes(base), draft.dag.sourceBytes(source));
    return matched(emitAccess(draft, result, ".i", draft.load(base), offsetBytes));
  },
};

const offsetAccess: Rule = {
  name: "offset-access",
  isDecisive: true,
  roots,
  propose(node, draft, result) {
    const offsetBytes = draft.dag.constantAddend(addressOf(node));
    return (
      offsetBytes !== null && matched(emitAccess(draft, result, ".i", draft.use(inputOf(addressOf(node))), offsetBytes))
    );
  },
};

const plainAccess: Rule = {
  name: "plain-access",
  roots,
  propose: (node, draft, result) => matched(emitAccess(draft, result, ".i", draft.use(addressOf(node)), 0)),
};

const indexedAccess: Rule = {
  name: "indexed-access",
  roots,
  propose(node, draft, result) {
    const sum = asNode(addressOf(node), "add");
    if (sum === null || movesFloat(node) || draft.dag.sourceOf(sum) !== null) return false;
    return matched(emitAccess(draft, result, ".r", draft.use(sum.operands[0]), draft.use(sum.operands[1]), 0));
  },
};

const scaledAccess: Rule = {
  name: "scaled-access",
  roots,
  propose(node, draft, result) {
    const sum = asNode(addressOf(node), "add");
    if (sum === null || movesFloat(node) || !draft.dag.isThumb2) return false;
    return eitherWay(sum, (base, index) => {
      const amount = constantOperand(index, "shl");
      if (amount === null || amount > 3) return false;
      draft.bytes -= TIE_BREAK_BYTES;
      return matched(emitAccess(draft, result, ".r", draft.use(base), draft.use(inputOf(index)), amount));
    });
  },
};

/** [x, #300]  =>  adds t, #176; [t, #124], where the offset alone would need a literal or two steps. */
const splitOffsetAccess: Rule = {
  name: "split-offset-access",
  roots,
  propose(node, draft, result) {
    const offsetBytes = draft.dag.constantAddend(addressOf(node));
    const lastBytes = narrowReachBytes(node) - node.accessType.sizeBytes;
    if (offsetBytes === null || offsetBytes <= 255 || offsetBytes > 255 + lastBytes || draft.dag.isThumb2) return false;
    const base = draft.temporary();
    emitAddConstant(draft, base, draft.use(inputOf(addressOf(node))), offsetBytes - lastBytes);
    return matched(emitAccess(draft, result, ".i", base, lastBytes));
  },
};

export const memoryRules: readonly Rule[] = [
  stackAccess,
  windowAccess,
  offsetAccess,
  plainAccess,
  indexedAccess,
  scaledAccess,
  splitOffsetAccess,
];
