/** Who refers to each function, kept right as functions are merged. */
import { isInlineAssembly } from "../../ir/effects.js";
import { Flag, type Instruction } from "../../ir/instruction.js";
import type { GlobalValue, IrFunction, Module } from "../../ir/module.js";
import { forEachReference, namesInAssembly, usedGlobals } from "../../ir/references.js";
import { addTo } from "../../support/lists.js";
import { instructionsOf } from "../similar/estimate.js";
import { canBeShared, haveSameAbi, prototypeOf } from "../similar/operations.js";

/** Whether it is a direct call that passes what its callee expects, and need not stay distinct from others. */
export function canRewrite(call: Instruction): boolean {
  const [callee] = call.operands;
  const prototype = prototypeOf(call);
  return (
    prototype !== null && callee.kind === "function" && haveSameAbi(prototype, callee.prototype) && canBeShared(call)
  );
}

export class Callers {
  private readonly calls = new Map<GlobalValue, Instruction[]>();
  /** Mentioned in some other way than by a call that may be rewritten. */
  private readonly escaped = new Set<GlobalValue>();
  /** Wanted under its own name. */
  private readonly named: Set<GlobalValue>;
  private readonly comdatSizes = new Map<string, number>();

  constructor(private readonly module: Module) {
    this.named = usedGlobals(module);
    const names = namesInAssembly(module);
    for (const global of module.globals.values()) {
      if (names.has(global.name) || global.section !== null) this.named.add(global);
      if (global.comdat) this.comdatSizes.set(global.comdat.name, (this.comdatSizes.get(global.comdat.name) ?? 0) + 1);
      this.scan(global);
    }
  }

  /** Call it once for each body that is made. */
  scan(owner: GlobalValue): void {
    const isFixed = owner.kind === "function" && (owner.hasAttribute("optnone") || owner.hasAttribute("naked"));
    forEachReference(owner, (global, user, isCallee) => {
      if (global.kind !== "function") return;
      if (isFixed || (user !== null && (user.flags & Flag.musttail || isInlineAssembly(user)))) this.named.add(global);
      else if (user !== null && isCallee && canRewrite(user)) this.addCall(global, user);
      else this.escaped.add(global);
    });
  }

  addCall(callee: IrFunction, call: Instruction): void {
    addTo(this.calls, callee, call);
  }

  callsTo(callee: IrFunction): Instruction[] {
    return (this.calls.get(callee) ?? []).filter(({ placed, operands }) => placed && operands[0] === callee);
  }

  /** Whether it could go once nothing in the IR mentions it. */
  isDiscardable(subject: IrFunction): boolean {
    const { comdat, linkage } = subject;
    if (this.named.has(subject) || (comdat !== null && this.comdatSizes.get(comdat.name) !== 1)) return false;
    return subject.isLocal || linkage === "linkonce_odr";
  }

  /** Whether it must stay even when every call to it has been rewritten. */
  needsSymbol(subject: IrFunction): boolean {
    return this.escaped.has(subject) || !this.isDiscardable(subject);
  }

  /** `heir` is now mentioned wherever `subject` was. */
  bequeath(subject: IrFunction, heir: IrFunction): void {
    if (this.escaped.has(subject)) this.escaped.add(heir);
  }

  noteEscape(subject: IrFunction): void {
    this.escaped.add(subject);
  }

  emptyOut(subject: IrFunction): void {
    for (const instruction of instructionsOf(subject)) instruction.erase();
    subject.setBlocks([]);
  }

  remove(subject: IrFunction): void {
    this.emptyOut(subject);
    this.module.globals.delete(subject.name);
  }
}
