/**
 * SSA instructions, all of one shape. Operand layouts:
 *
 *     br           operands [] or [condition]        targets [then] or [then, else]
 *     switch       operands [value, ...cases]        targets [default, ...destinations]
 *     indirectbr   operands [address]                targets, the possible destinations
 *     phi          one operand per distinct predecessor, which is the target at the same position
 *     call         operands [callee, ...arguments]; callbr adds targets [fallthrough, ...labels]
 *     store        operands [value, address]         load: [address]
 *     alloca       operands [count], of accessType   getelementptr: [base, ...indices], into accessType
 *
 * The rest follow the order of LLVM's text. Legal IR, described in legal.ts, has a few operations of its own.
 */
import type { Block } from "./block.js";
import type { Constant } from "./constants.js";
import type { LegalOpcode, Signature } from "./legal.js";
import { type FunctionType, type Type, voidType } from "./types.js";

// biome-ignore format: grouped by kind
export type Opcode =
  | "ret" | "br" | "switch" | "indirectbr" | "callbr" | "unreachable"
  | "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr" | "and" | "or" | "xor"
  | "fneg" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem"
  | "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp"
  | "ptrtoint" | "inttoptr" | "bitcast"
  | "icmp" | "fcmp" | "phi" | "select" | "freeze" | "call" | "va_arg"
  | "alloca" | "load" | "store" | "getelementptr" | "fence" | "cmpxchg" | "atomicrmw"
  | "extractvalue" | "insertvalue" | "extractelement" | "insertelement" | "shufflevector"
  | LegalOpcode;

export type IntegerPredicate = "eq" | "ne" | "ugt" | "uge" | "ult" | "ule" | "sgt" | "sge" | "slt" | "sle";
// biome-ignore format: ordered, then unordered
export type FloatPredicate =
  | "false" | "oeq" | "ogt" | "oge" | "olt" | "ole" | "one" | "ord"
  | "true" | "ueq" | "ugt" | "uge" | "ult" | "ule" | "une" | "uno";
export type Predicate = IntegerPredicate | FloatPredicate;

// biome-ignore format: a table
export const Flag = {
  nuw: 1, nsw: 2, exact: 4, disjoint: 8, nneg: 16, samesign: 32, inbounds: 64, nusw: 128,
  nnan: 256, ninf: 512, nsz: 1024, arcp: 2048, contract: 4096, afn: 8192, reassoc: 16384,
  volatile: 1 << 15, weak: 1 << 16, tail: 1 << 17, musttail: 1 << 18, notail: 1 << 19,
  /** Legal IR: the load sign-extends. */
  signed: 1 << 20,
} as const;

/** Flags that make a result poison when their promise is broken; dropping them is always right. */
export const PROMISE_FLAGS = Flag.volatile - 1;

/** Name to argument text: `noinline` gives "", `align 4` gives "4", `"a"="b"` gives "b". `byval(T)` gives its type. */
export type Attributes = ReadonlyMap<string, string | Type>;
export const noAttributes: Attributes = new Map();

/** Everything that a definition, declaration or call site says about how it is called. Immutable, so shared freely. */
export interface Prototype {
  readonly type: FunctionType;
  /** As LLVM spells it; "" is the C convention. */
  readonly callingConvention: string;
  readonly attributes: Attributes;
  readonly resultAttributes: Attributes;
  /** One per parameter; at a call site, one per argument. */
  readonly parameterAttributes: readonly Attributes[];
}

export type Ordering = "unordered" | "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst";

export type Detail =
  /** call and callbr. `signature` is set in legal IR, except for inline assembly. */
  | { readonly kind: "call"; readonly prototype: Prototype; readonly signature: Signature | null }
  /** extractvalue and insertvalue. */
  | { readonly kind: "indices"; readonly indices: readonly number[] }
  /** fence, cmpxchg, atomicrmw, and atomic loads and stores. `operation` is atomicrmw's. */
  | {
      readonly kind: "atomic";
      readonly ordering: Ordering;
      readonly failureOrdering: Ordering | null;
      readonly singleThread: boolean;
      readonly operation: string;
    }
  /** Legal IR's `target`. */
  | { readonly kind: "target"; readonly operation: string; readonly hasSideEffects: boolean };

/** Where an instruction came from. Immutable; instructions made from another share its origin. */
export interface Origin {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The number of the `!dbg` node in that file's metadata, or -1. It never influences code. */
  readonly debugNode: number;
  /** Set on code with a `!dbg` node that thimble has inlined: its origin in the callee, and the call's. */
  readonly inlining?: { readonly body: Origin; readonly call: Origin };
  /** Set on a call or jump that has replaced code with `!dbg` nodes: the origins of that code. */
  readonly replaced?: readonly Origin[];
}

export const unknownOrigin: Origin = { file: "", line: 0, column: 0, debugNode: -1 };

/** An empty array with room for four. The first push to `[]` makes room for seventeen, which a large module feels. */
export function shortList<T>(): T[] {
  // biome-ignore lint/style/useArrayLiterals: see above
  return new Array<T>();
}

export class Argument {
  readonly kind = "argument";
  /** One entry per use. */
  readonly users = shortList<Instruction>();
  name = "";

  constructor(
    /** Indexes side arrays; shared with instructions, below the function's `valueCount`. */
    readonly id: number,
    readonly type: Type,
    public position: number,
  ) {}
}

export type Local = Instruction | Argument;
export type Value = Local | Constant;

export function isLocal(value: Value): value is Local {
  const { kind } = value;
  return kind === "instruction" || kind === "argument";
}

function addUse(value: Value, user: Instruction): void {
  if (isLocal(value)) value.users.push(user);
}

function addUses(values: readonly Value[], user: Instruction): void {
  for (let at = 0; at < values.length; at++) {
    const { kind } = values[at];
    if (kind === "instruction" || kind === "argument") (values[at] as Local).users.push(user);
  }
}

function removeUse(value: Value, user: Instruction): void {
  if (!isLocal(value)) return;
  const { users } = value;
  users[users.lastIndexOf(user)] = users[users.length - 1];
  users.pop();
}

export function replaceAllUses(old: Local, replacement: Value): void {
  if (old === replacement) return;
  for (const user of old.users) {
    const operands = user.operands as Value[];
    operands[operands.indexOf(old)] = replacement;
    addUse(replacement, user);
  }
  old.users.length = 0;
}

export function isTerminator(op: Opcode): boolean {
  return (
    op === "br" || op === "ret" || op === "switch" || op === "unreachable" || op === "indirectbr" || op === "callbr"
  );
}

const noTargets: readonly Block[] = [];

/** Made by `IrFunction.create`, and placed and removed through `Block`, which keep ids and predecessors right. */
export class Instruction {
  readonly kind = "instruction";
  /** One entry per use. */
  readonly users = shortList<Instruction>();
  /** Owned by this instruction; change it through the methods, which keep `users` right. */
  operands: readonly Value[];
  /** Never changed in place; a placed terminator's changes through `Block.setTargets`. */
  targets = noTargets;
  /** Meaningless while the instruction is not placed. */
  block: Block;
  placed = false;
  previous: Instruction | null = null;
  next: Instruction | null = null;
  flags = 0;
  predicate: Predicate | null = null;
  /** Of a memory access or alloca. */
  alignBytes = 0;
  /** What a load or store moves, an alloca holds or a getelementptr indexes. */
  accessType: Type = voidType;
  detail: Detail | null = null;
  origin = unknownOrigin;
  name = "";

  constructor(
    /** Indexes side arrays; below the function's `valueCount`. */
    readonly id: number,
    public op: Opcode,
    public type: Type,
    operands: Value[],
    block: Block,
  ) {
    this.operands = operands;
    this.block = block;
    addUses(operands, this);
  }

  setOperand(position: number, value: Value): void {
    removeUse(this.operands[position], this);
    (this.operands as Value[])[position] = value;
    addUse(value, this);
  }

  /** Takes ownership of the array. */
  setOperands(operands: Value[]): void {
    for (let at = 0; at < this.operands.length; at++) removeUse(this.operands[at], this);
    this.operands = operands;
    addUses(operands, this);
  }

  /** A phi's value on the edge from `predecessor`. */
  incoming(predecessor: Block): Value {
    return this.operands[this.targets.indexOf(predecessor)];
  }

  addIncoming(value: Value, predecessor: Block): void {
    (this.operands as Value[]).push(value);
    addUse(value, this);
    this.targets = [...this.targets, predecessor];
  }

  removeIncoming(predecessor: Block): void {
    const position = this.targets.indexOf(predecessor);
    if (position < 0) return;
    removeUse(this.operands[position], this);
    (this.operands as Value[]).splice(position, 1);
    this.targets = this.targets.toSpliced(position, 1);
  }

  /** Takes everything but the operation, type, operands, targets and place from another instruction. */
  copyProperties(source: Instruction): this {
    this.flags = source.flags;
    this.predicate = source.predicate;
    this.alignBytes = source.alignBytes;
    this.accessType = source.accessType;
    this.detail = source.detail;
    this.origin = source.origin;
    return this;
  }

  /** Removes it for good. Whatever still uses it must be erased too. */
  erase(): void {
    if (this.placed) this.block.unlink(this);
    this.setOperands([]);
  }

  replaceWith(value: Value): void {
    replaceAllUses(this, value);
    this.erase();
  }
}
