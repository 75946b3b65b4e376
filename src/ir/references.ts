/** Which globals are mentioned where: by code, initialisers, aliases, `llvm.used` and assembly text. */
import { constantExpression } from "./constant-expressions.js";
import { type Constant, wordConstant } from "./constants.js";
import type { Instruction, Value } from "./instruction.js";
import type { GlobalValue, GlobalVariable, IrFunction, Module } from "./module.js";
import { pointerType } from "./types.js";

export function isGlobal(value: Value): value is GlobalValue {
  const { kind } = value;
  return kind === "function" || kind === "variable" || kind === "alias";
}

export function isDefinition(global: GlobalValue): boolean {
  if (global.kind === "function") return !global.isDeclaration;
  return global.kind === "alias" || global.initializer !== null;
}

/** A `blockaddress` mentions its function. */
export function forEachGlobalIn(value: Value, visit: (global: GlobalValue) => void): void {
  if (isGlobal(value)) visit(value);
  else if (value.kind === "address") visit(value.global);
  else if (value.kind === "blockaddress") visit(value.block.parent);
  else if (value.kind === "aggregate") for (const element of value.elements) forEachGlobalIn(element, visit);
  else if (value.kind === "expression") for (const operand of value.operands) forEachGlobalIn(operand, visit);
}

export function forEachConstantOperand(
  subject: IrFunction,
  visit: (constant: Constant, user: Instruction, position: number) => void,
): void {
  const { blocks } = subject;
  for (let index = 0; index < blocks.length; index++) {
    for (let user = blocks[index].first; user !== null; user = user.next) {
      const { operands } = user;
      for (let position = 0; position < operands.length; position++) {
        const { kind } = operands[position];
        if (kind !== "instruction" && kind !== "integer" && kind !== "argument")
          visit(operands[position] as Constant, user, position);
      }
    }
  }
}

/**
 * Visits each mention of a global in `owner`'s body, initialiser or aliasee. `user` is null outside a body, and
 * `isCallee` is true where the global is called directly. Assembly text is not searched.
 */
export function forEachReference(
  owner: GlobalValue,
  visit: (global: GlobalValue, user: Instruction | null, isCallee: boolean) => void,
): void {
  if (owner.kind === "function") {
    forEachConstantOperand(owner, (constant, user, position) => {
      if (isGlobal(constant)) visit(constant, user, position === 0 && user.op === "call");
      else if (constant.kind !== "zero") forEachGlobalIn(constant, (global) => visit(global, user, false));
    });
    return;
  }
  const value = owner.kind === "alias" ? owner.aliasee : owner.initializer;
  if (value !== null) forEachGlobalIn(value, (global) => visit(global, null, false));
}

/** Each replacement is a pointer constant: usually a global, or an address within one. */
export type Replacements = ReadonlyMap<GlobalValue, Constant>;

/** Gives the same object if nothing in it is replaced. Block addresses stay as they are. */
function replaceInConstant(constant: Constant, replacements: Replacements): Constant {
  if (isGlobal(constant)) return replacements.get(constant) ?? constant;
  if (constant.kind === "address") {
    const base = replacements.get(constant.global);
    if (base === undefined) return constant;
    const pointer = constantExpression("getelementptr", pointerType, [base, wordConstant(constant.offsetBytes)]);
    return constant.type === pointerType ? pointer : constantExpression("ptrtoint", constant.type, [pointer]);
  }
  if (constant.kind !== "aggregate" && constant.kind !== "expression") return constant;
  const parts = constant.kind === "aggregate" ? constant.elements : constant.operands;
  const replaced = parts.map((part) => replaceInConstant(part, replacements));
  if (replaced.every((part, index) => part === parts[index])) return constant;
  if (constant.kind === "aggregate") return { kind: "aggregate", type: constant.type, elements: replaced };
  return constantExpression(constant.op, constant.type, replaced, constant.predicate);
}

/** One walk makes all the replacements, so gather them first. */
export function replaceReferences(owners: Iterable<GlobalValue>, replacements: Replacements): void {
  if (replacements.size === 0) return;
  for (const owner of owners) {
    if (owner.kind === "function") {
      forEachConstantOperand(owner, (constant, user, position) => {
        user.setOperand(position, replaceInConstant(constant, replacements));
      });
    } else if (owner.kind === "alias") owner.aliasee = replaceInConstant(owner.aliasee, replacements);
    else if (owner.initializer !== null) owner.initializer = replaceInConstant(owner.initializer, replacements);
  }
}

/** The entries of an array such as `llvm.used` or `llvm.global_ctors`; none if it is all zeros. */
export function entriesOf({ initializer }: GlobalVariable): readonly Constant[] {
  return initializer?.kind === "aggregate" ? initializer.elements : [];
}

/** What `llvm.used` and `llvm.compiler.used` hold. */
export function usedGlobals(module: Module): Set<GlobalValue> {
  const used = new Set<GlobalValue>();
  for (const name of ["llvm.used", "llvm.compiler.used"]) {
    const list = module.globals.get(name);
    if (list) forEachReference(list, (global) => used.add(global));
  }
  return used;
}

/** A symbol's name in assembly, bare or in quotes. */
export const assemblyWord = /"([^"\n]*)"|[\w.$\u0080-\uffff]+/g;

/** Every word in the module's assembly, inline or not, that might be a symbol. Mnemonics are among them. */
export function namesInAssembly(module: Module): Set<string> {
  const texts = new Set([module.assembly]);
  for (const subject of module.functions()) {
    for (const block of subject.blocks) {
      for (let at = block.first; at !== null; at = at.next) {
        const callee = at.op === "call" || at.op === "callbr" ? at.operands[0] : null;
        if (callee?.kind === "assembly") texts.add(callee.text.replaceAll("$$", "$"));
      }
    }
  }
  const names = new Set<string>();
  for (const text of texts) for (const [word, quoted] of text.matchAll(assemblyWord)) names.add(quoted ?? word);
  return names;
}
