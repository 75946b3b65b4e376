/** One walk over the module that says who mentions each global, and what may be assumed about it. */
import type { Instruction, Value } from "../../ir/instruction.js";
import { isInNamedSection, runTimeHelpers } from "../../ir/internalize.js";
import type { GlobalValue, GlobalVariable, IrFunction, Module } from "../../ir/module.js";
import {
  forEachConstantOperand,
  forEachGlobalIn,
  forEachReference,
  isGlobal,
  namesInAssembly,
  usedGlobals,
} from "../../ir/references.js";
import { pointerType } from "../../ir/types.js";
import { addTo } from "../../support/lists.js";

/** The global that a constant pointer points into. */
export function pointee(value: Value): GlobalValue | null {
  if (isGlobal(value)) return value;
  return value.kind === "address" && value.type === pointerType ? value.global : null;
}

export function isKeptAsWritten(subject: IrFunction): boolean {
  return subject.hasAttribute("optnone") || subject.hasAttribute("naked");
}

/** This body is the one that runs, and does only what its IR says. Another copy of an `odr` one may be optimised otherwise. */
export function isTrusted(subject: IrFunction): boolean {
  return !subject.isDeclaration && (subject.isLocal || subject.linkage === "external") && !isKeptAsWritten(subject);
}

/** The function that it calls by name, with the type that the function has. */
export function directCallee({ op, operands: [callee], detail }: Instruction): IrFunction | null {
  if (op !== "call" || callee.kind !== "function" || detail?.kind !== "call") return null;
  return detail.prototype.type === callee.prototype.type ? callee : null;
}

export class Survey {
  private readonly users = new Map<GlobalValue, Instruction[]>();
  private readonly calls = new Map<GlobalValue, Instruction[]>();
  /** Mentioned by data, inside an expression, or by a function that must stay as it is. */
  private readonly outOfSight = new Set<GlobalValue>();
  private readonly pinned: Set<GlobalValue>;

  constructor(module: Module) {
    const loseSight = (global: GlobalValue): unknown => this.outOfSight.add(global);
    let hasAssembly = module.assembly !== "";
    for (const owner of module.globals.values()) {
      if (owner.kind !== "function") {
        forEachReference(owner, loseSight);
        continue;
      }
      const isOpen = !isKeptAsWritten(owner);
      forEachConstantOperand(owner, (constant, user, position) => {
        const global = isOpen ? pointee(constant) : null;
        if (constant.kind === "assembly") hasAssembly = true;
        else if (global === null) forEachGlobalIn(constant, loseSight);
        else addTo(position === 0 && directCallee(user) ? this.calls : this.users, global, user);
      });
    }
    this.pinned = usedGlobals(module);
    const named = hasAssembly ? namesInAssembly(module) : null;
    const isHelper = runTimeHelpers(module);
    for (const global of module.globals.values()) {
      if (named?.has(global.name) || (global.kind === "function" && isHelper(global.name))) this.pinned.add(global);
    }
  }

  /** Something that the IR does not show may name it: assembly text, `used`, or a call that a later stage makes. */
  isPinned(global: GlobalValue): boolean {
    return this.pinned.has(global);
  }

  /** `callsOf` and `usersOf` give every use that there can be. */
  seesAllUses(global: GlobalValue): boolean {
    return global.isLocal && global.comdat === null && !this.pinned.has(global) && !this.outOfSight.has(global);
  }

  /** Its place and its first value are ours to choose. */
  isMovable(variable: GlobalVariable): boolean {
    if (variable.initializer === null || variable.threadLocal || variable.externallyInitialized) return false;
    return variable.comdat === null && !isInNamedSection(variable) && !this.pinned.has(variable);
  }

  isOnlyCalled(subject: IrFunction): boolean {
    return this.seesAllUses(subject) && !this.users.has(subject);
  }

  callsOf(subject: IrFunction): Instruction[] {
    return this.calls.get(subject)?.filter(({ placed }) => placed) ?? [];
  }

  /** Once for each operand that points into it, other than as a callee. */
  usersOf(global: GlobalValue): Instruction[] {
    return this.users.get(global)?.filter(({ placed }) => placed) ?? [];
  }
}
