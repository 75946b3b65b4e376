/**
 * What selection knows about a function's values. Legal IR in SSA form, hash-consed by value numbering, is the DAG
 * itself: a rule may look through any pure node, in its own block or another, and that node is then emitted only if
 * something else still needs it.
 */
import type { Instruction, Local, Value } from "../ir/instruction.js";
import { wordOf } from "../ir/match.js";
import type { IrFunction } from "../ir/module.js";
import { doubleType, type Type } from "../ir/types.js";
import { LITERAL_BYTES, numberBytes } from "../machine/constants.js";
import { Bank, type MachineFunction, type Values } from "../machine/function.js";
import { FIRST_VIRTUAL } from "../machine/instruction.js";
import type { Slot, Source } from "../machine/source.js";
import { KnownBits } from "../refine/known-bits.js";
import { fail } from "../support/errors.js";
import { Feature, has, type Target } from "../target/target.js";

export function bankOf(type: Type): number {
  return type.kind !== "float" ? Bank.core : type === doubleType ? Bank.double : Bank.single;
}

/** Users that need the value itself in a register, whatever rule wins. */
function needsRegister(user: Instruction, value: Value): boolean {
  const { op } = user;
  return op === "phi" || op === "call" || op === "ret" || (op === "store" && user.operands[0] === value);
}

export class Dag {
  readonly target: Target;
  readonly values: Values;
  readonly isThumb2: boolean;
  /** By node id: what a user saves by looking through the node. */
  private readonly shares: Float32Array;
  /** By node id, for nodes that are only another name for a source. */
  private readonly sources: (Source | undefined)[];
  /** By virtual register, for those of nodes and parameters. */
  private readonly holders: (Local | undefined)[];
  private readonly registersBySource = [
    new Map<Source, number>(),
    new Map<Source, number>(),
    new Map<Source, number>(),
  ];
  private readonly constantUses = new Map<Source, number>();
  private readonly resultRegisters = new Map<Instruction, number[]>();
  /** Roughly where each local will lie, to tell whether sp can reach it. */
  readonly estimatedOffsets = new Map<Slot, number>();
  private knownBits: KnownBits | null = null;

  constructor(
    readonly subject: IrFunction,
    readonly machine: MachineFunction,
  ) {
    this.target = machine.target;
    this.values = machine.values;
    this.isThumb2 = has(this.target, Feature.thumb2);
    this.shares = new Float32Array(subject.valueCount);
    this.sources = new Array(subject.valueCount);
    this.holders = new Array(subject.valueCount);
    this.values.addCoreRegisters(subject.valueCount);
  }

  get known(): KnownBits {
    this.knownBits ??= new KnownBits(this.subject, false);
    return this.knownBits;
  }

  nameSource(local: { readonly id: number }, source: Source): void {
    this.sources[local.id] = source;
  }

  /** The source that a value can be loaded from at any time, if there is one. */
  sourceOf(value: Value): Source | null {
    if (value.kind === "instruction") return this.sources[value.id] ?? null;
    const { sources } = this.values;
    switch (value.kind) {
      case "argument":
        return this.sources[value.id] ?? null;
      case "integer":
        return sources.number(value.word);
      case "float":
        return sources.number(Number(BigInt.asIntN(32, value.bits)), Number(value.bits >> 32n));
      case "zero":
        return sources.number(0);
      case "undef":
      case "poison":
        return sources.undefined;
      case "address":
        return sources.address(value.global, value.offsetBytes);
      case "blockaddress":
        return sources.address(value.block, 0);
      case "function":
      case "variable":
      case "alias":
        return sources.address(value, 0);
      default:
        return fail(`a constant of kind '${value.kind}' is not legal`);
    }
  }

  registerFor(source: Source, bank: number): number {
    if (source.kind === "undefined") return this.values.addRegister(bank, source);
    let register = this.registersBySource[bank].get(source);
    if (register === undefined) {
      register = this.values.addRegister(bank, source);
      this.registersBySource[bank].set(source, register);
    }
    return register;
  }

  registerOf(value: Value): number {
    const source = this.sourceOf(value);
    return source === null ? this.registerOfLocal(value as Local) : this.registerFor(source, bankOf(value.type));
  }

  /** For one that has no source. */
  registerOfLocal(local: Local): number {
    const { id, type } = local;
    if (local.kind === "instruction" && (local.op === "freeze" || local.op === "zext"))
      return this.registerOf(local.operands[0]);
    if (type.kind === "float") this.values.banks[id] = bankOf(type);
    this.holders[id] = local;
    return FIRST_VIRTUAL + id;
  }

  /** The registers of a node's results: those of the `extractvalue`s that read them. */
  resultsOf(node: Instruction): number[] {
    if (node.type.kind === "void") return [];
    if (node.type.kind !== "struct") return [this.registerOf(node)];
    let registers = this.resultRegisters.get(node);
    if (!registers) {
      registers = node.type.fields.map((type, index) => {
        const reader = node.users.find((user) => resultIndex(user) === index);
        return reader ? this.registerOf(reader) : this.values.addRegister(bankOf(type));
      });
      this.resultRegisters.set(node, registers);
    }
    return registers;
  }

  countConstantUse(source: Source): void {
    this.constantUses.set(source, (this.constantUses.get(source) ?? 0) + 1);
  }

  /** A constant that several nodes need may share a pool entry or a register. */
  sourceBytes(source: Source): number {
    if (source.kind === "undefined") return 0;
    if (source.slot !== null) return source.value % 4 === 0 ? 2 : 4;
    const bytes = source.kind === "number" ? numberBytes(source.value, this.target) : LITERAL_BYTES;
    const uses = this.constantUses.get(source) ?? 1;
    return bytes === 2 ? 2 : Math.min(bytes, 2 + (LITERAL_BYTES - 2) / uses);
  }

  /** For one that has no source. */
  shareBytes({ id }: Local): number {
    return this.shares[id];
  }

  /** Records what a pure node costs, so that its users can tell whether looking through it pays. */
  setBytes(node: Instruction, bytes: number): void {
    const { users } = node;
    const isKept = users.length > 1 && users.some((user) => needsRegister(user, node));
    this.shares[node.id] = isKept || users.length === 0 ? 0 : bytes / users.length;
  }

  /** Whether a two-address form is likely to find its input free to overwrite. */
  chanceOfDying(register: number): number {
    const holder = this.holders[register - FIRST_VIRTUAL];
    return holder !== undefined && holder.users.length > 1 ? 0.3 : 0.95;
  }

  /** Whether the node adds: an `or` or `xor` of values with no bit in common does. */
  isSum(node: Instruction): boolean {
    if (node.op === "add") return true;
    if ((node.op !== "or" && node.op !== "xor") || node.type.bits !== 32) return false;
    return (this.known.nearZeros(node.operands[0]) | this.known.nearZeros(node.operands[1])) === -1;
  }

  /** What the value adds to its first operand, if it is a sum with a constant. */
  constantAddend(value: Value): number | null {
    if (value.kind !== "instruction" || value.operands.length !== 2) return null;
    const word = wordOf(value.operands[1]);
    if (word === null) return null;
    return value.op === "sub" ? -word | 0 : this.isSum(value) ? word : null;
  }
}

export function resultIndex({ detail }: Instruction): number {
  return detail?.kind === "indices" ? detail.indices[0] : -1;
}
