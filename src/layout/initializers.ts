/** Turns IR constants into bytes, with expressions for the parts that depend on addresses. */

import type { Constant, ExpressionConstant } from "../ir/constants.js";
import { MAX_STORED_BYTES } from "../ir/limits.js";
import type { GlobalValue, GlobalVariable } from "../ir/module.js";
import { type SequenceType, storeBytes } from "../ir/types.js";
import { InputError } from "../support/errors.js";
import { offsetFrom } from "./addresses.js";
import type { ModuleLabels } from "./labels.js";
import type { Expression, Fixup, Label, Operator, Provenance, SourceItem } from "./program.js";

// biome-ignore format: a table
const operators: Readonly<Record<string, Operator>> = {
  add: "+", getelementptr: "+", sub: "-", mul: "*", shl: "<<", and: "&", or: "|", xor: "^",
};

export interface Contents {
  readonly sizeBytes: number;
  /** Null if it is all zero or undefined. */
  readonly bytes: Uint8Array | null;
  /** In order of offset. */
  readonly fixups: readonly Fixup[];
  readonly references: readonly Label[];
}

/** Makes expressions for the initialiser or aliasee of one global. */
export class Expressions {
  readonly references: Label[] = [];

  constructor(
    private readonly owner: GlobalValue,
    private readonly labels: ModuleLabels,
  ) {}

  of(constant: Constant): Expression {
    switch (constant.kind) {
      case "integer":
        return BigInt.asIntN(constant.type.bits, constant.value);
      case "float":
        return constant.bits;
      case "zero":
      case "undef":
      case "poison":
        return 0n;
      case "function":
      case "variable":
      case "alias":
        return this.refer(this.labels.ofGlobal(constant), 0);
      case "address":
        return this.refer(this.labels.ofGlobal(constant.global), constant.offsetBytes);
      case "blockaddress":
        return this.refer(this.labels.ofBlock(constant.block), 1);
      case "expression":
        return this.ofOperation(constant);
      default:
        throw this.unsupported(constant.kind);
    }
  }

  unsupported(what: string): InputError {
    return new InputError(`'${what}' cannot be computed at link time, in @${this.owner.name}`, this.owner.origin);
  }

  private refer(label: Label, addend: number): Expression {
    this.references.push(label);
    return offsetFrom(label, addend);
  }

  private ofOperation({ op, operands, type }: ExpressionConstant): Expression {
    const [first, second] = operands;
    if (type.kind === "vector" || first.type.kind === "vector") throw this.unsupported(`${op} of a vector`);
    if (Object.hasOwn(operators, op)) return { operator: operators[op], left: this.of(first), right: this.of(second) };
    const keepsValue =
      op === "trunc" || op === "bitcast" || op === "ptrtoint" || (op === "inttoptr" && first.type.bits >= 32);
    if (keepsValue || (op === "zext" && first.kind === "address")) return this.of(first);
    throw this.unsupported(op);
  }
}

class Flattener {
  bytes: Uint8Array | null = null;
  readonly fixups: Fixup[] = [];
  readonly expressions: Expressions;

  constructor(
    private readonly variable: GlobalVariable,
    labels: ModuleLabels,
  ) {
    this.expressions = new Expressions(variable, labels);
  }

  flatten(initializer: Constant): void {
    const constants = [initializer];
    const offsets = [0];
    for (let constant = constants.pop(); constant; constant = constants.pop()) {
      const offsetBytes = offsets.pop() ?? 0;
      const { type } = constant;
      if (constant.kind !== "aggregate") {
        this.addLeaf(constant, offsetBytes);
      } else if (type.kind === "vector" && type.element.bits !== type.element.sizeBytes * 8) {
        this.addBits(this.packed(constant.elements, type), offsetBytes);
      } else {
        for (let index = constant.elements.length - 1; index >= 0; index--) {
          const element = constant.elements[index];
          constants.push(element);
          offsets.push(
            offsetBytes + (type.kind === "struct" ? type.offsetsBytes[index] : index * element.type.sizeBytes),
          );
        }
      }
    }
  }

  private storage(): Uint8Array {
    const { name, valueType, origin } = this.variable;
    if (valueType.sizeBytes > MAX_STORED_BYTES) {
      throw new InputError(
        `@${name} has ${valueType.sizeBytes} bytes of data; the limit is ${MAX_STORED_BYTES}`,
        origin,
      );
    }
    this.bytes ??= new Uint8Array(valueType.sizeBytes);
    return this.bytes;
  }

  private addLeaf(constant: Constant, offsetBytes: number): void {
    if (constant.kind === "integer" && constant.type.bits <= 32) {
      for (let rest = constant.word, at = offsetBytes; rest !== 0; rest >>>= 8) this.storage()[at++] = rest;
    } else if (constant.kind === "integer" || constant.kind === "float") {
      this.addBits(constant.kind === "integer" ? constant.value : constant.bits, offsetBytes);
    } else if (constant.kind === "bytes") {
      if (constant.bytes.some((byte) => byte !== 0)) this.storage().set(constant.bytes, offsetBytes);
    } else {
      const value = this.expressions.of(constant);
      if (value === 0n) return;
      const isWidenedAddress = constant.kind === "expression" && (constant.op === "ptrtoint" || constant.op === "zext");
      const sizeBytes = isWidenedAddress ? Math.min(4, storeBytes(constant.type)) : storeBytes(constant.type);
      if (![1, 2, 4, 8].includes(sizeBytes)) throw this.expressions.unsupported(`i${constant.type.bits}`);
      this.storage();
      this.fixups.push({ offsetBytes, sizeBytes, value });
    }
  }

  private addBits(bits: bigint, offsetBytes: number): void {
    for (let rest = bits, at = offsetBytes; rest !== 0n; rest >>= 8n) this.storage()[at++] = Number(rest & 0xffn);
  }

  /** A vector's elements have no padding between them. */
  private packed(elements: readonly Constant[], { element }: SequenceType): bigint {
    return elements.reduceRight((bits, constant) => {
      const value = this.expressions.of(constant);
      if (typeof value !== "bigint") throw this.expressions.unsupported(`a vector of i${element.bits}`);
      return (bits << BigInt(element.bits)) | BigInt.asUintN(element.bits, value);
    }, 0n);
  }
}

export function contentsOf(variable: GlobalVariable, initializer: Constant, labels: ModuleLabels): Contents {
  const flattener = new Flattener(variable, labels);
  flattener.flatten(initializer);
  const { bytes, fixups, expressions } = flattener;
  return { sizeBytes: variable.valueType.sizeBytes, bytes, fixups, references: expressions.references };
}

export function itemsOf({ sizeBytes, bytes, fixups }: Contents, provenance: Provenance): SourceItem[] {
  if (!bytes) return [{ kind: "fill", count: BigInt(sizeBytes), unitBytes: 1, value: 0n, provenance }];
  const items: SourceItem[] = [];
  let doneBytes = 0;
  const addBytes = (endBytes: number): void => {
    if (endBytes > doneBytes)
      items.push({ kind: "bytes", bytes, start: doneBytes, end: endBytes, isCode: false, provenance });
  };
  for (const fixup of fixups) {
    addBytes(fixup.offsetBytes);
    items.push({ kind: "value", value: fixup.value, sizeBytes: fixup.sizeBytes, relocationType: 0, provenance });
    doneBytes = fixup.offsetBytes + fixup.sizeBytes;
  }
  addBytes(sizeBytes);
  return items;
}
