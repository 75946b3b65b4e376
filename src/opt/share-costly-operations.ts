/**
 * Gives an operation that expands to many instructions one helper function, where the module has enough uses of it to
 * pay for that. It runs last on ordinary IR, when the uses are final. A helper is only made of an operation that is
 * several times the size of its call, which also keeps the extra instructions executed to a fraction.
 *
 *     %a = load i32, ptr %p, align 1      =>      %a = call i32 @thimble.load(ptr %p)
 *     %b = load i32, ptr %q, align 1              %b = call i32 @thimble.load(ptr %q)
 */
import { Builder } from "../ir/builder.js";
import { isOrdered } from "../ir/effects.js";
import type { Instruction, Value } from "../ir/instruction.js";
import { runTimeHelpers } from "../ir/internalize.js";
import { IrFunction, plainPrototype } from "../ir/module.js";
import { functionType, i32, i64, voidType } from "../ir/types.js";
import { addTo } from "../support/lists.js";
import { Feature, has, type Target } from "../target/target.js";
import type { ModulePass, PassContext } from "./pass.js";

const NAME = "share-costly-operations";
const CALL_BYTES = 4;
const RETURN_BYTES = 2;
/** What a call costs in moves and spills, for each word that it takes or gives. */
const BYTES_PER_WORD = 1.5;

/** An operation with the instructions that feed it, and the values that they take from outside. */
interface Use {
  readonly chain: readonly Instruction[];
  readonly inputs: readonly Value[];
}

function intrinsicOf(value: Value | undefined): string {
  const callee = value?.kind === "instruction" && value.op === "call" ? value.operands[0] : null;
  return callee?.kind === "function" && callee.name.startsWith("llvm.") ? callee.name.split(".")[1] : "";
}

function isExtension(value: Value): value is Instruction {
  return value.kind === "instruction" && (value.op === "zext" || value.op === "sext");
}

/** Intrinsics that may expand to many instructions on one word, and on more. */
const costlyOnThumb1 = new Set(["ctlz", "cttz", "bitreverse", "sadd", "ssub", "fptosi", "fptoui"]);
const costlyWhenWide = new Set([...costlyOnThumb1, "fshl", "fshr", "ctpop", "uadd", "usub", "umul", "smul"]);

/** The instructions that make up the costly operation that this one is; empty if it is not one. */
function costlyChain(start: Instruction, target: Target): Instruction[] {
  const { op, operands, users } = start;
  if (op === "load" || op === "store") {
    const { bits, kind } = start.accessType;
    const isSplit = !target.allowsUnaligned && start.alignBytes < 4 && bits >= 32 && bits <= 64 && kind !== "vector";
    if (!isSplit || isOrdered(start)) return [];
    const swap = op === "load" ? users[0] : operands[0];
    if (intrinsicOf(swap) !== "bswap" || swap.kind !== "instruction") return [start];
    if (op === "load") return users.length === 1 ? [start, swap] : [start];
    return swap.users.length === 1 ? [swap, start] : [start];
  }
  if (op === "mul" && start.type.kind === "integer" && start.type.bits >= 64) {
    return operands.every(isExtension) ? [...new Set(operands), start] : [start];
  }
  if (op === "call") {
    const { kind, bits } = operands[1]?.type ?? voidType;
    const costly = bits > 32 ? costlyWhenWide : has(target, Feature.thumb2) ? null : costlyOnThumb1;
    return kind !== "vector" && costly?.has(intrinsicOf(start)) ? [start] : [];
  }
  return start.type.bits > i64.bits && start.type.kind === "integer" && /^(shl|[la]shr|[su](div|rem))$/.test(op)
    ? [start]
    : [];
}

export function isCostly(instruction: Instruction, target: Target): boolean {
  return costlyChain(instruction, target).length > 0;
}

/** Constants stay in the helper, where they are cheaper and where intrinsics may need them. */
function staysInside(operand: Value, instruction: Instruction, position: number): boolean {
  if (instruction.op === "call" && position === 0) return true;
  return operand.kind === "integer" && instruction.op !== "store";
}

/** Uses with equal keys can call the same helper. */
function describe(chain: readonly Instruction[], section: string | null): [key: string, use: Use] {
  const inputs: Value[] = [];
  const words = chain.flatMap((instruction) => {
    const operands = instruction.operands.map((operand, position) => {
      if (operand.kind === "instruction" && chain.includes(operand)) return `#${chain.indexOf(operand)}`;
      if (staysInside(operand, instruction, position))
        return operand.kind === "integer" ? operand.value : (operand as IrFunction).name;
      if (!inputs.includes(operand)) inputs.push(operand);
      return `%${inputs.indexOf(operand)}:${operand.type.id}`;
    });
    return [instruction.op, instruction.type.id, instruction.alignBytes, ...operands];
  });
  return [JSON.stringify([section, words.join()]), { chain, inputs }];
}

function makeHelper({ chain, inputs }: Use, name: string): IrFunction {
  const last = chain[chain.length - 1];
  const access = chain.find(({ op }) => op === "load" || op === "store");
  const memory = access === undefined ? "none" : access.op === "load" ? "argmem: read" : "argmem: write";
  const { prototype, section } = last.block.parent;
  const inherited = [...prototype.attributes].filter(([attribute]) => attribute.startsWith("target-"));
  const helper = new IrFunction(name, {
    ...plainPrototype(
      functionType(
        last.type,
        inputs.map(({ type }) => type),
      ),
    ),
    attributes: new Map([...inherited, ["memory", memory], ["willreturn", ""], ["nounwind", ""], ["noinline", ""]]),
  });
  helper.linkage = "internal";
  helper.unnamedAddress = "global";
  helper.section = section;
  const builder = new Builder(helper.addBlock());
  const copies = new Map<Value, Value>(inputs.map((input, position) => [input, helper.parameters[position]]));
  for (const instruction of chain) {
    const operands = instruction.operands.map((operand, position) =>
      staysInside(operand, instruction, position) ? operand : (copies.get(operand) ?? operand),
    );
    const copy = builder.emit(instruction.op, instruction.type, operands).copyProperties(instruction);
    // One use's promises need not hold for another.
    copy.flags = 0;
    if (copy.detail?.kind === "call" && operands[0].kind === "function")
      copy.detail = { ...copy.detail, prototype: operands[0].prototype };
    copies.set(instruction, copy);
  }
  builder.emit("ret", voidType, last.type === voidType ? [] : [copies.get(last) ?? last]);
  return helper;
}

function pays(helper: IrFunction, useCount: number, context: PassContext): boolean {
  const { parameters, result } = helper.prototype.type;
  const words = [result, ...parameters].reduce((sum, { sizeBytes }) => sum + Math.ceil(sizeBytes / i32.sizeBytes), 0);
  const helperBytes = context.measureBytes(helper);
  return useCount * (helperBytes - RETURN_BYTES - CALL_BYTES - BYTES_PER_WORD * words) > helperBytes;
}

function findUses({ module, target }: PassContext): Map<string, Use[]> {
  const isRunTimeHelper = runTimeHelpers(module);
  const uses = new Map<string, Use[]>();
  for (const subject of module.functions()) {
    // A run-time helper might come to call itself.
    if (isRunTimeHelper(subject.name)) continue;
    if (["hot", "optnone", "naked"].some((attribute) => subject.hasAttribute(attribute))) continue;
    const taken = new Set<Instruction>();
    for (const block of subject.blocks) {
      for (let at = block.first; at !== null; at = at.next) {
        let chain = costlyChain(at, target);
        if (chain.length === 0) continue;
        // A swap between a load and a store goes with the load.
        if (taken.has(chain[0])) chain = [at];
        taken.add(chain[chain.length - 1]);
        const [key, use] = describe(chain, subject.section);
        addTo(uses, key, use);
      }
    }
  }
  return uses;
}

/** The call takes the place of the access, if there is one, since memory may change before or after it. */
function callHelper(helper: IrFunction, chain: readonly Instruction[]): void {
  // An input may have been replaced by a call since the use was found.
  const [, { inputs }] = describe(chain, null);
  const last = chain[chain.length - 1];
  last.replaceWith(Builder.before(chain[0].op === "load" ? chain[0] : last).call(helper, helper.prototype, inputs));
  for (const instruction of chain) if (instruction.users.length === 0) instruction.erase();
}

export const shareCostlyOperations: ModulePass = {
  name: NAME,
  effort: "quick",
  run(context) {
    for (const uses of findUses(context).values()) {
      if (uses.length < 2 && !context.isForced(NAME)) continue;
      const [, model] = describe(uses[0].chain, null);
      const main = model.chain.find((instruction) => !isExtension(instruction)) ?? model.chain[0];
      const helper = makeHelper(model, context.module.unusedName(`thimble.${intrinsicOf(main) || main.op}`));
      if (!(context.isForced(NAME) || pays(helper, uses.length, context)) || !context.permit(NAME, null)) continue;
      context.module.add(helper);
      for (const { chain } of uses) callHelper(helper, chain);
    }
  },
};
