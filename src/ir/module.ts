/** Modules and the things in them that have symbols. */
import { Block } from "./block.js";
import type { AddressConstant, Constant } from "./constants.js";
import {
  Argument,
  type Attributes,
  Instruction,
  noAttributes,
  type Opcode,
  type Prototype,
  unknownOrigin,
  type Value,
} from "./instruction.js";
import type { Signature } from "./legal.js";
import type { Metadata } from "./metadata.js";
import { type FunctionType, pointerType, type Type } from "./types.js";

// biome-ignore format: grouped by kind
export type Linkage =
  | "private" | "internal" | "external" | "extern_weak" | "available_externally" | "appending"
  | "weak" | "linkonce" | "common" | "weak_odr" | "linkonce_odr";

export interface Comdat {
  readonly name: string;
  readonly selection: string;
}

abstract class Global {
  readonly type: Type = pointerType;
  linkage: Linkage = "external";
  visibility: "default" | "hidden" | "protected" = "default";
  /** "global" is `unnamed_addr`, and "local" is `local_unnamed_addr`. */
  unnamedAddress: "none" | "local" | "global" = "none";
  section: string | null = null;
  comdat: Comdat | null = null;
  /** 0 if not stated. */
  alignBytes = 0;
  threadLocal = false;
  origin = unknownOrigin;
  /** The table behind `addressConstant`. */
  readonly addresses = new Map<number, AddressConstant>();

  /** The symbol's name, without `@`, quotes or a leading \01. */
  constructor(public name: string) {}

  get isLocal(): boolean {
    return this.linkage === "private" || this.linkage === "internal";
  }

  /** The linker may put a different definition in its place, so nothing about this one can be trusted. */
  get isReplaceable(): boolean {
    const { linkage } = this;
    return linkage === "weak" || linkage === "linkonce" || linkage === "common" || linkage === "extern_weak";
  }
}

export class GlobalVariable extends Global {
  readonly kind = "variable";
  /** Null in a declaration. */
  initializer: Constant | null = null;
  isConstant = false;
  externallyInitialized = false;
  attributes: Attributes = noAttributes;

  constructor(
    name: string,
    public valueType: Type,
  ) {
    super(name);
  }
}

export class GlobalAlias extends Global {
  readonly kind = "alias";

  constructor(
    name: string,
    public valueType: Type,
    public aliasee: Constant,
  ) {
    super(name);
  }
}

export function plainPrototype(type: FunctionType): Prototype {
  const parameterAttributes = type.parameters.map(() => noAttributes);
  return { type, callingConvention: "", attributes: noAttributes, resultAttributes: noAttributes, parameterAttributes };
}

export class IrFunction extends Global {
  readonly kind = "function";
  parameters: Argument[];
  /** The entry comes first and has no predecessors. Empty in a declaration. */
  blocks: Block[] = [];
  /** Above every argument's and instruction's id. */
  valueCount: number;
  /** Set in legal IR only. */
  signature: Signature | null = null;

  constructor(
    name: string,
    public prototype: Prototype,
  ) {
    super(name);
    this.parameters = prototype.type.parameters.map((type, position) => new Argument(position, type, position));
    this.valueCount = this.parameters.length;
  }

  get isDeclaration(): boolean {
    return this.blocks.length === 0;
  }

  hasAttribute(name: string): boolean {
    return this.prototype.attributes.has(name);
  }

  addBlock(name = ""): Block {
    const block = new Block(this, this.blocks.length, name);
    this.blocks.push(block);
    return block;
  }

  /** Reorders or drops blocks. The instructions of dropped ones must be erased already. */
  setBlocks(blocks: Block[]): void {
    this.blocks = blocks;
    for (let index = 0; index < blocks.length; index++) blocks[index].index = index;
  }

  /** A new instruction, not yet placed. It takes ownership of `operands`. */
  create(op: Opcode, type: Type, operands: Value[]): Instruction {
    return new Instruction(this.valueCount++, op, type, operands, this.blocks[0]);
  }
}

export type GlobalValue = GlobalVariable | GlobalAlias | IrFunction;

export class Module {
  sourceName = "";
  triple = "";
  dataLayout = "";
  /** `module asm` lines. */
  assembly = "";
  /** Where the triple and the first `module asm` line are. */
  targetOrigin = unknownOrigin;
  assemblyOrigin = unknownOrigin;
  /** By `Origin.file`. */
  readonly metadata = new Map<string, Metadata>();
  /** By name, in order of appearance. `llvm.used` and `llvm.global_ctors` are ordinary variables here. */
  readonly globals = new Map<string, GlobalValue>();
  /** The integer-valued entries of `!llvm.module.flags`, such as wchar_size. */
  readonly flags = new Map<string, number>();
  private suffixCount = 0;

  add<T extends GlobalValue>(global: T): T {
    this.globals.set(global.name, global);
    return global;
  }

  /** Definitions only. */
  functions(): IrFunction[] {
    return [...this.globals.values()].filter(
      (global): global is IrFunction => global.kind === "function" && !global.isDeclaration,
    );
  }

  variables(): GlobalVariable[] {
    return [...this.globals.values()].filter((global) => global.kind === "variable");
  }

  unusedName(stem: string): string {
    let name = stem;
    while (this.globals.has(name)) name = `${stem}.${++this.suffixCount}`;
    return name;
  }
}
